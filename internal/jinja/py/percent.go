package py

import (
	"strings"

	"saltgate/internal/value"
)

// operands is the right side of a %.
type operands struct {
	left []Value
	// mapping is nil unless the right side has items.
	mapping Value
}

func (o *operands) next() Value {
	if len(o.left) == 0 {
		panic(Errorf("not enough arguments for format string"))
	}
	v := o.left[0]
	o.left = o.left[1:]
	return v
}

func (o *operands) nextIsInt() bool { return len(o.left) > 0 && value.TypeName(o.left[0]) == "int" }

// percent is Python's format % args. With escape, it escapes the text that it puts in.
func percent(format string, args Value, escape bool) string {
	o := operands{left: []Value{args}}
	switch args := bare(args).(type) {
	case value.Tuple:
		o.left = args
	case *value.Dict, *value.List, value.Bytes, *Undefined, Indexer:
		o.mapping = args
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(format, "%")
		out.WriteString(before)
		if !found {
			break
		}
		s := scanner(rest)
		switch {
		case s.take("%") != 0:
			out.WriteByte('%')
		case !escape && s.take("s") != 0, o.nextIsInt() && s.take("d") != 0:
			// The usual cases need no layout.
			out.WriteString(value.Str(o.next()))
		default:
			f := o.parse(&s)
			out.WriteString(f.convert(o.next(), escape))
		}
		CheckText(out.Len())
		format = string(s)
	}
	if len(o.left) > 0 && o.mapping == nil {
		panic(Errorf("not all arguments converted during string formatting"))
	}
	return out.String()
}

// selectKey reads the name in %(name)s, and makes its value the next operand.
func (o *operands) selectKey(s *scanner) {
	if o.mapping == nil {
		panic(Errorf("format requires a mapping"))
	}
	for i, depth := 0, 1; i < len(*s); i++ {
		switch (*s)[i] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth == 0 {
			v, ok := Item(o.mapping, string((*s)[:i]))
			if !ok {
				panic(keyError(string((*s)[:i])))
			}
			o.left, *s = []Value{v}, (*s)[i+1:]
			return
		}
	}
	panic(Errorf("incomplete format key"))
}

func (o *operands) parse(s *scanner) spec {
	if s.take("(") != 0 {
		o.selectKey(s)
	}
	rest := strings.TrimLeft(string(*s), "-+ #0")
	flags := string((*s)[:len(*s)-len(rest)])
	*s = scanner(rest)
	size := func() int {
		if s.take("*") == 0 {
			return max(s.number(), 0)
		}
		n := Index(o.next())
		CheckText(max(n, -max(n, -value.MaxText-1)))
		return n
	}
	f := spec{align: '>', alternate: strings.Contains(flags, "#"), width: size(), precision: -1}
	if s.take(".") != 0 {
		f.precision = max(size(), 0)
	}
	s.take("hlL")
	if f.verb = s.take("sracdiuoxXeEfFgG"); f.verb == 0 {
		panic(Errorf("incomplete format, or unsupported format character"))
	}
	switch {
	case f.width < 0 || strings.Contains(flags, "-"):
		f.align, f.width = '<', max(f.width, -f.width)
	case strings.Contains(flags, "0") && strings.IndexByte("srac", f.verb) < 0:
		f.align, f.fill = '=', "0"
	}
	if strings.Contains(flags, "+") {
		f.sign = '+'
	} else if strings.Contains(flags, " ") {
		f.sign = ' '
	}
	return f
}

func (f spec) convert(v Value, escape bool) string {
	switch f.verb {
	case 's', 'r', 'a':
		s := converted(v, f.verb)
		if _, safe := v.(Markup); escape && (!safe || f.verb != 's') {
			s = string(Escape(s))
		}
		return f.text(s)
	case 'c':
		if s, ok := AsText(v); ok && Len(s) == 1 {
			return f.pad("", s)
		}
		return f.pad("", character(v))
	case 'd', 'i', 'u':
		if x, ok := v.(float64); ok {
			v = Whole(x)
		}
		fallthrough
	case 'o', 'x', 'X':
		if n, ok := AsBig(v); ok {
			return f.integer(n)
		}
	default:
		if x, ok := AsFloat(v); ok {
			return f.float(x)
		}
	}
	panic(Mismatch(v, "%%"+string(f.verb)+" format: a number is required, not %s"))
}

// converted is str(v), repr(v) or ascii(v), by the first letter of the name.
func converted(v Value, how byte) string {
	switch how {
	case 's':
		return value.Str(v)
	case 'r':
		return value.Repr(v)
	}
	return ASCII(value.Repr(v))
}
