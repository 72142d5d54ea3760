package py

import (
	"strconv"
	"strings"

	"saltgate/internal/value"
)

// fields is one call of str.format.
type fields struct {
	positional []Value
	named      Value
	escape     bool
	// automatic counts the fields that had no name, and numbered says that one had a number.
	automatic int
	numbered  bool
}

func formatFields(format Value, positional []Value, named Value) Value {
	_, escape := format.(Markup)
	f := fields{positional: positional, named: named, escape: escape}
	return Like(format, f.expand(Text(format), 0))
}

func (f *fields) expand(s string, depth int) string {
	if depth > 2 {
		panic(Errorf("Max string recursion exceeded"))
	}
	var out strings.Builder
	for {
		i := strings.IndexAny(s, "{}")
		if i < 0 {
			return out.String() + s
		}
		out.WriteString(s[:i])
		switch brace, rest := s[i:i+1], s[i+1:]; {
		case strings.HasPrefix(rest, brace):
			out.WriteString(brace)
			s = rest[1:]
		case brace == "}" || rest == "":
			panic(Errorf("Single '%s' encountered in format string", brace))
		default:
			field := scanner(rest)
			out.WriteString(f.field(&field, depth))
			CheckText(out.Len())
			s = string(field)
		}
	}
}

// until consumes the text before the first of stops, or all of it.
func (s *scanner) until(stops string) string {
	end := strings.IndexAny(string(*s), stops)
	if end < 0 {
		end = len(*s)
	}
	text := string((*s)[:end])
	*s = (*s)[end:]
	return text
}

// field reads a replacement field after its "{", and returns its text.
func (f *fields) field(s *scanner, depth int) string {
	v := f.lookup(s)
	if s.take("!") != 0 {
		how := s.take("sra")
		if how == 0 {
			panic(Errorf("Unknown conversion specifier"))
		}
		v = converted(v, how)
	}
	var specifier string
	if s.take(":") != 0 {
		whole := *s
		for open := 0; ; {
			s.until("{}")
			if s.take("{") != 0 {
				open++
			} else if open--; open < 0 || s.take("}") == 0 {
				break
			}
		}
		specifier = string(whole[:len(whole)-len(*s)])
	}
	if s.take("}") == 0 {
		panic(Errorf("expected '}' before end of string"))
	}
	text := Format(v, f.expand(specifier, depth+1))
	if _, safe := v.(Markup); f.escape && !safe {
		return string(Escape(text))
	}
	return text
}

// lookup reads a field's name, with the attributes and items after it, and returns its value.
func (f *fields) lookup(s *scanner) Value {
	const stops = ".[!:{}"
	name := s.until(stops)
	v := f.argument(name, !strings.HasPrefix(string(*s), ".") && !strings.HasPrefix(string(*s), "["))
	for {
		var key, next Value
		var found bool
		switch s.take(".[") {
		case '.':
			key = s.until(stops)
			next, found = Dot(v, Text(key))
		case '[':
			if key = fieldKey(s.until("]")); s.take("]") == 0 {
				panic(Errorf("Missing ']' in format string"))
			}
			next, found = Subscript(v, key)
		default:
			return v
		}
		if !found {
			panic((&Undefined{Name: key, Owner: value.TypeName(v)}).Fault())
		}
		v = next
	}
}

// fieldKey returns digits as a number, and other text as it is.
func fieldKey(s string) Value {
	if n, err := strconv.ParseUint(s, 10, 62); err == nil {
		return int(n)
	}
	return s
}

// argument returns the one that a field names. Only a number that stands alone counts as manual numbering.
func (f *fields) argument(name string, alone bool) Value {
	key := fieldKey(name)
	i, numbered := key.(int)
	switch {
	case name == "":
		i = f.automatic
		f.automatic++
	case numbered:
		f.numbered = f.numbered || alone
	default:
		v, ok := Item(f.named, key)
		if !ok {
			panic(keyError(key))
		}
		return v
	}
	if f.numbered && f.automatic > 0 {
		panic(Errorf("cannot switch between automatic field numbering and manual field specification"))
	}
	if i >= len(f.positional) {
		panic(Errorf("Replacement index %d out of range for positional args tuple", i))
	}
	return f.positional[i]
}
