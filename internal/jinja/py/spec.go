package py

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode/utf8"

	"saltgate/internal/value"
)

// spec is how to lay out one value, in either of Python's two notations.
type spec struct {
	fill string
	// align is one of "<>^=", sign one of "+- ", and grouping one of ",_"; each may be 0.
	align, sign, grouping  byte
	alternate, noMinusZero bool
	// precision is -1 if there is none.
	width, precision int
	verb             byte
}

// scanner reads a format from the left.
type scanner string

// take consumes the next byte if it is in set, and returns it, or else 0.
func (s *scanner) take(set string) byte {
	if *s == "" || strings.IndexByte(set, (*s)[0]) < 0 {
		return 0
	}
	c := (*s)[0]
	*s = (*s)[1:]
	return c
}

// number consumes digits, and returns their value, or -1 if there are none.
func (s *scanner) number() int {
	n := -1
	for {
		digit := s.take("0123456789")
		if digit == 0 {
			return n
		}
		n = max(n, 0)*10 + int(digit-'0')
		CheckText(n)
	}
}

func parseSpec(text string, numeric bool) spec {
	var f spec
	s := scanner(text)
	_, size := utf8.DecodeRuneInString(text)
	afterFill := s[size:]
	if f.align = afterFill.take("<>^="); f.align != 0 {
		f.fill, s = text[:size], afterFill
	} else {
		f.align = s.take("<>^=")
	}
	f.sign, f.noMinusZero, f.alternate = s.take("+- "), s.take("z") != 0, s.take("#") != 0
	if f.fill == "" && s.take("0") != 0 {
		if f.fill = "0"; f.align == 0 && numeric {
			f.align = '='
		}
	}
	f.width, f.grouping, f.precision = s.number(), s.take(",_"), -1
	if s.take(".") != 0 {
		if f.precision = s.number(); f.precision < 0 {
			panic(Errorf("Format specifier missing precision"))
		}
	}
	if f.verb = s.take("bcdeEfFgGnosxX%"); s != "" {
		panic(Errorf("Invalid format specifier %s", value.Repr(text)))
	}
	return f
}

// Format is Python's format(v, specifier).
func Format(v Value, specifier string) string {
	if specifier == "" {
		return value.Str(v)
	}
	f := parseSpec(specifier, IsNumber(v))
	verbIn := func(verbs string) bool { return f.verb == 0 || strings.IndexByte(verbs, f.verb) >= 0 }
	text, isText := AsText(v)
	n, isInt := AsBig(v)
	switch {
	case isText:
		if verbIn("s") && f.sign == 0 && f.grouping == 0 && f.align != '=' && !f.alternate && !f.noMinusZero {
			return f.text(text)
		}
	case !IsNumber(v):
		panic(Mismatch(v, "unsupported format string passed to %s.__format__"))
	case f.grouping != 0 && !verbIn("deEfFgG%") && (f.grouping == ',' || !verbIn("boxX")):
	case isInt && verbIn("bcdnoxX"):
		if f.precision < 0 && !f.noMinusZero && (f.verb != 'c' || f.sign == 0 && !f.alternate) {
			return f.integer(n)
		}
	case verbIn("eEfFgGn%"):
		x, _ := AsFloat(v)
		return f.float(x)
	}
	panic(Errorf("Invalid format specifier %s for object of type '%s'", value.Repr(specifier), value.TypeName(v)))
}

// pad fills out prefix and body to the width. With no alignment, they go on the right.
func (f spec) pad(prefix, body string) string {
	room := f.width - min(f.width, len(prefix)+utf8.RuneCountInString(body))
	if f.fill == "" {
		f.fill = " "
	}
	switch f.align {
	case '<':
		return prefix + body + Repeat(f.fill, room)
	case '^':
		return Repeat(f.fill, room/2) + prefix + body + Repeat(f.fill, room-room/2)
	case '=':
		return prefix + Repeat(f.fill, room) + body
	}
	return Repeat(f.fill, room) + prefix + body
}

func (f spec) text(s string) string {
	if f.precision >= 0 {
		s = Substring(s, 0, f.precision)
	}
	if f.align == 0 {
		f.align = '<'
	}
	return f.pad("", s)
}

// number lays out a sign, a base's prefix, digits in groups of size, and what follows them.
func (f spec) number(negative bool, prefix, digits string, size int, rest string) string {
	if negative {
		prefix = "-" + prefix
	} else if f.sign == '+' || f.sign == ' ' {
		prefix = string(f.sign) + prefix
	}
	if f.grouping != 0 && digits != "" {
		if room := f.width - len(prefix) - len(rest); f.fill == "0" && f.align == '=' {
			// The zeros are grouped too.
			digits = Repeat("0", room-(room-1)/(size+1)-len(digits)) + digits
		}
		grouped := make([]byte, 0, 2*len(digits))
		for i := range len(digits) {
			if i > 0 && (len(digits)-i)%size == 0 {
				grouped = append(grouped, f.grouping)
			}
			grouped = append(grouped, digits[i])
		}
		digits = string(grouped)
	}
	return f.pad(prefix, digits+rest)
}

func (f spec) integer(n *big.Int) string {
	base, size, prefix := 10, 3, ""
	switch f.verb {
	case 'c':
		return f.pad("", character(value.FromBig(n)))
	case 'b':
		base, size = 2, 4
	case 'o':
		base, size = 8, 4
	case 'x', 'X':
		base, size = 16, 4
	}
	if f.alternate && base != 10 {
		prefix = "0" + string(f.verb)
	}
	digits := strings.TrimPrefix(n.Text(base), "-")
	if f.verb == 'X' {
		digits = strings.ToUpper(digits)
	}
	return f.number(n.Sign() < 0, prefix, Repeat("0", f.precision-len(digits))+digits, size, "")
}

func (f spec) float(x float64) string {
	suffix := ""
	if f.verb == '%' {
		x, suffix, f.verb = x*100, "%", 'f'
	}
	s := f.magnitude(math.Abs(x))
	mantissa, _, _ := strings.Cut(s, "e")
	negative := math.Signbit(x) && !math.IsNaN(x) && (!f.noMinusZero || strings.Trim(mantissa, "0.") != "")
	rest := strings.TrimLeft(s, "0123456789")
	digits := s[:len(s)-len(rest)]
	if f.alternate && digits != "" && !strings.HasPrefix(rest, ".") {
		rest = "." + rest
	}
	if 'A' <= f.verb && f.verb <= 'Z' {
		rest = strings.ToUpper(rest)
	}
	return f.number(negative, "", digits, 3, rest+suffix)
}

// magnitude writes a float that is not negative.
func (f spec) magnitude(x float64) string {
	if math.IsInf(x, 0) || math.IsNaN(x) || f.verb == 0 && f.precision < 0 {
		return value.Repr(x)
	}
	if f.precision < 0 {
		f.precision = 6
	}
	if lower := f.verb | ' '; lower == 'e' || lower == 'f' {
		return strconv.FormatFloat(x, lower, f.precision, 64)
	}
	significant := max(f.precision, 1)
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', significant-1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	exponent = "e" + exponent
	// With no verb, a plain number needs room for a digit after its point.
	if power >= -4 && power < significant && (f.verb != 0 || power < significant-1) {
		mantissa, exponent = strconv.FormatFloat(x, 'f', significant-1-power, 64), ""
	}
	if !f.alternate && strings.Contains(mantissa, ".") {
		mantissa = strings.TrimSuffix(strings.TrimRight(mantissa, "0"), ".")
	}
	if f.verb == 0 && exponent == "" && !strings.Contains(mantissa, ".") {
		mantissa += ".0"
	}
	return mantissa + exponent
}
