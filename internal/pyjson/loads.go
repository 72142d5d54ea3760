// Package pyjson is Python's json module on the value model: keys keep their
// order, integers their size, and NaN and Infinity are allowed.
package pyjson

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"saltgate/internal/value"
)

// maxDigits is Python's limit on the text of an integer.
const maxDigits = 4300

// Error says why a text is not JSON, and where.
type Error struct {
	Problem            string
	Line, Column, Char int
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s: line %d column %d (char %d)", e.Problem, e.Line, e.Column, e.Char)
}

// Loads is json.loads, except that it skips a byte-order mark. Its errors are of type *Error.
func Loads(text string) (value.Value, error) {
	p := parser{text: strings.TrimPrefix(text, "\ufeff")}
	v, err := p.value(0)
	if p.skipSpace(); err == nil && p.pos < len(p.text) {
		return nil, p.fail("Extra data")
	}
	return v, err
}

type parser struct {
	text string
	pos  int
}

func (p *parser) fail(problem string) error {
	before := p.text[:p.pos]
	return &Error{
		Problem: problem,
		Line:    strings.Count(before, "\n") + 1,
		Column:  utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1,
		Char:    utf8.RuneCountInString(before),
	}
}

// skip passes over any bytes of set and says how many there were.
func (p *parser) skip(set string) int {
	start := p.pos
	for p.pos < len(p.text) && strings.IndexByte(set, p.text[p.pos]) >= 0 {
		p.pos++
	}
	return p.pos - start
}

func (p *parser) skipSpace() { p.skip(" \t\r\n") }

func (p *parser) accept(token string) bool {
	found := strings.HasPrefix(p.text[p.pos:], token)
	if found {
		p.pos += len(token)
	}
	return found
}

func (p *parser) punctuation(mark string) bool {
	p.skipSpace()
	return p.accept(mark)
}

func (p *parser) value(depth int) (value.Value, error) {
	switch {
	case depth > value.MaxDepth:
		return nil, p.fail(fmt.Sprintf("Nested past the limit of %d levels", value.MaxDepth))
	case p.punctuation(`"`):
		return p.string()
	case p.accept("{"):
		return p.object(depth)
	case p.accept("["):
		return p.array(depth)
	case p.accept("null"):
		return nil, nil
	case p.accept("true"):
		return true, nil
	case p.accept("false"):
		return false, nil
	case p.accept("NaN"):
		return math.NaN(), nil
	case p.accept("Infinity"):
		return math.Inf(1), nil
	case p.accept("-Infinity"):
		return math.Inf(-1), nil
	}
	return p.number()
}

// elements reads comma-separated elements up to closing.
func (p *parser) elements(closing string, element func() error) error {
	for first := true; !p.punctuation(closing); first = false {
		if !first && !p.accept(",") {
			return p.fail("Expecting ',' delimiter")
		}
		if err := element(); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) array(depth int) (value.Value, error) {
	list := value.NewList()
	return list, p.elements("]", func() error {
		item, err := p.value(depth + 1)
		list.Append(item)
		return err
	})
}

func (p *parser) object(depth int) (value.Value, error) {
	dict := value.NewDict(0)
	return dict, p.elements("}", func() error {
		if !p.punctuation(`"`) {
			return p.fail("Expecting property name enclosed in double quotes")
		}
		key, err := p.string()
		if err != nil {
			return err
		}
		if !p.punctuation(":") {
			return p.fail("Expecting ':' delimiter")
		}
		val, err := p.value(depth + 1)
		dict.Set(key, val)
		return err
	})
}

// string reads what follows an opening quote.
func (p *parser) string() (string, error) {
	start, escaped := p.pos-1, false
	for ; p.pos < len(p.text); p.pos++ {
		switch c := p.text[p.pos]; {
		case c == '\\':
			escaped = true
			p.pos++
		case c < ' ':
			return "", p.fail("Invalid control character at")
		case c == '"':
			p.pos++
			return p.unquote(start, escaped)
		}
	}
	p.pos = start
	return "", p.fail("Unterminated string starting at")
}

func (p *parser) unquote(start int, escaped bool) (string, error) {
	quoted := p.text[start:p.pos]
	if !utf8.ValidString(quoted) {
		p.pos = start
		return "", p.fail("Invalid UTF-8 in the string starting at")
	}
	if !escaped {
		// A copy, so that a value kept for long does not hold the whole document.
		return strings.Clone(quoted[1 : len(quoted)-1]), nil
	}
	var text string
	if json.Unmarshal([]byte(quoted), &text) != nil {
		p.pos = start
		return "", p.fail(`Invalid \escape in the string starting at`)
	}
	return text, nil
}

func (p *parser) number() (value.Value, error) {
	const digits = "0123456789"
	start := p.pos
	p.accept("-")
	if !p.accept("0") && p.skip(digits) == 0 {
		p.pos = start
		return nil, p.fail("Expecting value")
	}
	whole := p.pos
	end := whole
	if p.accept(".") && p.skip(digits) > 0 {
		end = p.pos
	}
	if p.pos = end; p.accept("e") || p.accept("E") {
		if _ = p.accept("+") || p.accept("-"); p.skip(digits) > 0 {
			end = p.pos
		}
	}
	p.pos = end
	text := p.text[start:end]
	if end > whole {
		f, _ := strconv.ParseFloat(text, 64) // beyond the range it is infinite, as in Python
		return f, nil
	}
	if n, err := strconv.Atoi(text); err == nil {
		return n, nil
	}
	if len(text) > maxDigits {
		return nil, p.fail(fmt.Sprintf("An integer is longer than the limit of %d digits", maxDigits))
	}
	n, _ := new(big.Int).SetString(text, 10)
	return n, nil
}
