package value

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Str is Python's str(v).
func Str(v Value) string {
	switch v := v.(type) {
	case string:
		return v
	case int:
		return strconv.Itoa(v)
	case fmt.Stringer:
		return v.String()
	}
	return Repr(v)
}

// Repr is Python's repr(v). Templates print whole mappings into YAML, so it
// has to match to the byte.
func Repr(v Value) string {
	var p printer
	p.print(v)
	return p.out.String()
}

type printer struct {
	out  strings.Builder
	open []Value // the containers being printed; nil stands for a tuple
}

func (p *printer) print(v Value) {
	checkLength(p.out.Len())
	switch v := v.(type) {
	case nil:
		p.out.WriteString("None")
	case bool:
		p.out.WriteString([]string{"False", "True"}[boolInt(v)])
	case int:
		p.out.WriteString(strconv.Itoa(v))
	case *big.Int:
		p.out.WriteString(v.String())
	case float64:
		p.out.WriteString(formatFloat(v))
	case string:
		p.quote(v, false)
	case Bytes:
		p.out.WriteByte('b')
		p.quote(string(v), true)
	case Tuple:
		closing := ")"
		if len(v) == 1 {
			closing = ",)"
		}
		p.container(nil, "(", closing, func() { p.items(v) })
	case *List:
		p.container(v, "[", "]", func() { p.items(v.Items) })
	case *Dict:
		p.container(v, "{", "}", func() { p.pairs(v) })
	case Object:
		p.out.WriteString(v.Repr())
	default:
		panic(fmt.Sprintf("%T is not a value", v))
	}
}

func (p *printer) container(self Value, opening, closing string, body func()) {
	p.out.WriteString(opening)
	if self != nil && slices.Contains(p.open, self) {
		p.out.WriteString("...")
	} else {
		deeper(len(p.open))
		p.open = append(p.open, self)
		body()
		p.open = p.open[:len(p.open)-1]
	}
	p.out.WriteString(closing)
}

func (p *printer) items(items []Value) {
	for i, item := range items {
		if i > 0 {
			p.out.WriteString(", ")
		}
		p.print(item)
	}
}

func (p *printer) pairs(d *Dict) {
	separator := ""
	for key, val := range d.All() {
		p.out.WriteString(separator)
		p.print(key)
		p.out.WriteString(": ")
		p.print(val)
		separator = ", "
	}
}

func (p *printer) quote(s string, bytewise bool) {
	mark := '\''
	if strings.Contains(s, "'") && !strings.Contains(s, `"`) {
		mark = '"'
	}
	p.out.WriteRune(mark)
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		raw := bytewise || r == utf8.RuneError && size == 1
		if raw {
			r, size = rune(s[0]), 1
		}
		s = s[size:]
		switch {
		case r == mark || r == '\\':
			p.out.WriteByte('\\')
			p.out.WriteRune(r)
		case r == '\n':
			p.out.WriteString(`\n`)
		case r == '\r':
			p.out.WriteString(`\r`)
		case r == '\t':
			p.out.WriteString(`\t`)
		case unicode.IsPrint(r) && (!raw || r < utf8.RuneSelf):
			p.out.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&p.out, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&p.out, `\u%04x`, r)
		default:
			fmt.Fprintf(&p.out, `\U%08x`, r)
		}
	}
	p.out.WriteRune(mark)
}

func formatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size >= 1e16 || size != 0 && size < 1e-4:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// String lets fmt print a list as Python does.
func (l *List) String() string { return Repr(l) }

// String lets fmt print a dict as Python does.
func (d *Dict) String() string { return Repr(d) }
