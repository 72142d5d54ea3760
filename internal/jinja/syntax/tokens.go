package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

const decimal = "0123456789"

// tag emits a tag's tokens, up to where ends says that it does. Inside brackets it cannot.
func (l *lexer) tag(begin, end kind, ends func() (int, bool)) {
	l.emit(token{kind: begin})
	var expected []byte
	for {
		if len(expected) == 0 {
			if next, ok := ends(); ok {
				l.emit(token{kind: end})
				l.moveTo(next)
				return
			}
		}
		switch r, _ := utf8.DecodeRuneInString(l.src[l.pos:]); {
		case l.pos == len(l.src):
			return
		case py.IsSpace(r):
			l.moveTo(l.skipSpace(l.pos))
		case '0' <= r && r <= '9':
			l.number()
		case py.StartsName(r):
			rest := strings.TrimLeftFunc(l.src[l.pos:], py.ContinuesName)
			l.take(word, len(l.src)-len(rest)-l.pos)
		case r == '"' || r == '\'':
			l.quoted(byte(r))
		default:
			expected = l.operator(r, expected)
		}
	}
}

func (l *lexer) take(k kind, length int) {
	l.emit(token{kind: k, text: l.src[l.pos : l.pos+length]})
	l.pos += length
}

// operator emits an operator, and returns the closing brackets that are then expected.
func (l *lexer) operator(r rune, expected []byte) []byte {
	for _, op := range [...]string{"//", "**", "==", "!=", ">=", "<="} {
		if l.has(l.pos, op) {
			l.take(operator, len(op))
			return expected
		}
	}
	switch last := len(expected) - 1; {
	case strings.ContainsRune("([{", r):
		expected = append(expected, ")]}"[strings.IndexRune("([{", r)])
	case strings.ContainsRune("+-/*%~<>=.:|,;", r):
	case !strings.ContainsRune(")]}", r):
		l.fail("unexpected char %s", value.Repr(string(r)))
	case last < 0:
		l.fail("unexpected '%c'", r)
	case expected[last] != byte(r):
		l.fail("unexpected '%c', expected '%c'", r, expected[last])
	default:
		expected = expected[:last]
	}
	l.take(operator, 1)
	return expected
}

func (l *lexer) oneOf(pos int, set string) bool {
	return pos < len(l.src) && strings.IndexByte(set, l.src[pos]) >= 0
}

// digits returns the end of the digits at pos, each of which may follow an underscore.
func (l *lexer) digits(pos int, set string) int {
	for l.oneOf(pos, set) || l.oneOf(pos, "_") && l.oneOf(pos+1, set) {
		pos++
	}
	return pos
}

func (l *lexer) number() {
	whole := l.digits(l.pos, decimal)
	end := whole
	// After a dot, as in rows.0.1, digits are an index.
	if l.src[l.pos-1] != '.' {
		if l.oneOf(end, ".") && l.oneOf(end+1, decimal) {
			end = l.digits(end+1, decimal)
		}
		if l.oneOf(end, "eE") {
			if _, exponent := l.sign(end + 1); l.oneOf(exponent, decimal) {
				end = l.digits(exponent, decimal)
			}
		}
	}
	var n value.Value
	if end > whole {
		n, _ = py.ParseFloat(l.src[l.pos:end])
	} else {
		var ok bool
		end = l.integerEnd(whole)
		if n, ok = py.ParseInt(l.src[l.pos:end], 0); !ok {
			l.fail("a number is past the limit of %d digits", py.MaxDigits)
		}
	}
	l.emit(token{kind: number, number: n})
	l.pos = end
}

func (l *lexer) integerEnd(decimalEnd int) int {
	if l.src[l.pos] != '0' {
		return decimalEnd
	}
	for _, base := range [...][2]string{{"bB", "01"}, {"oO", "01234567"}, {"xX", decimal + "abcdefABCDEF"}} {
		if end := l.digits(l.pos+2, base[1]); l.oneOf(l.pos+1, base[0]) && end > l.pos+2 {
			return end
		}
	}
	return l.digits(l.pos, "0")
}

func (l *lexer) quoted(mark byte) {
	for end := l.pos + 1; end < len(l.src); end++ {
		switch l.src[end] {
		case '\\':
			end++
		case mark:
			l.emit(token{kind: quoted, text: l.unescape(strings.ReplaceAll(l.src[l.pos+1:end], "\n", l.Newline))})
			l.moveTo(end + 1)
			return
		}
	}
	l.fail("unexpected char %s: the string is not closed", value.Repr(string(mark)))
}

// unescape reads Python's backslash escapes. One that it does not know stays as it is.
func (l *lexer) unescape(s string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, `\`)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		c, size := utf8.DecodeRuneInString(rest)
		s = rest[size:]
		if i := strings.IndexRune(`\'"abfnrtv`, c); i >= 0 {
			out.WriteByte("\\'\"\a\b\f\n\r\t\v"[i])
			continue
		}
		switch {
		case c == '\n':
		case '0' <= c && c <= '7':
			digits := rest[:min(3, len(rest))]
			length := len(digits) - len(strings.TrimLeft(digits, "01234567"))
			code, _ := strconv.ParseUint(rest[:length], 8, 16)
			out.WriteRune(rune(code))
			s = rest[length:]
		case c == 'x' || c == 'u' || c == 'U':
			length := 2 << strings.IndexRune("xuU", c)
			out.WriteRune(l.codePoint(c, s, length))
			s = s[length:]
		case c == 'N':
			l.fail(`\N{...} escapes are not supported: write the character itself, or \uXXXX`)
		case c > unicode.MaxASCII:
			// Jinja spells such a character as an escape first, so the backslashes pair up.
			out.WriteString(py.ASCII(string(c)))
		default:
			fmt.Fprintf(&out, `\%c`, c)
		}
	}
}

func (l *lexer) codePoint(letter rune, s string, length int) rune {
	code, err := strconv.ParseUint(s[:min(length, len(s))], 16, 32)
	if err != nil || len(s) < length {
		l.fail(`truncated \%c%s escape`, letter, strings.Repeat("X", length))
	}
	if !utf8.ValidRune(rune(code)) {
		l.fail("illegal Unicode character")
	}
	return rune(code)
}
