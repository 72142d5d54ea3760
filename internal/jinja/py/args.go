package py

import (
	"math/big"
	"slices"
	"strings"

	"saltgate/internal/value"
)

// Args is a call's arguments. Once bound to a Signature, Pos holds one value
// for each named parameter and then those of *args, and Kw holds **kwargs.
type Args struct {
	Pos []Value
	// Kw may be nil.
	Kw *value.Dict
}

// Signature is a function's parameters. The zero value takes no arguments.
type Signature struct {
	names    []string
	defaults []Value
	// unnamed is how many parameters can only be given by position.
	unnamed        int
	rest, keywords bool
}

// Sig returns the signature that Python writes as params, with the defaults of
// its last named parameters: Sig("s, width, first", 4, false). A "/" ends the
// positional-only parameters, and "*args" and "**kwargs" come last.
func Sig(params string, defaults ...Value) Signature {
	s := Signature{defaults: defaults}
	for name := range strings.FieldsSeq(strings.ReplaceAll(params, ",", " ")) {
		switch {
		case name == "/":
			s.unnamed = len(s.names)
		case strings.HasPrefix(name, "**"):
			s.keywords = true
		case strings.HasPrefix(name, "*"):
			s.rest = true
		default:
			s.names = append(s.names, name)
		}
	}
	return s
}

// unbound marks a parameter that has no argument yet.
type unbound struct{}

// Bind matches the arguments of a call of fun to the parameters.
func (s *Signature) Bind(fun string, a Args) Args {
	if len(a.Pos) > len(s.names) && !s.rest {
		panic(Errorf("%s() takes at most %d positional arguments but %d were given", fun, len(s.names), len(a.Pos)))
	}
	if len(a.Pos) >= len(s.names) && a.Kw.Len() == 0 {
		return a
	}
	bound := Args{Pos: make([]Value, max(len(a.Pos), len(s.names)))}
	for i := copy(bound.Pos, a.Pos); i < len(s.names); i++ {
		bound.Pos[i] = unbound{}
	}
	if a.Kw != nil {
		bound.Kw = s.bindKeywords(fun, bound.Pos, a.Kw)
	}
	required := len(s.names) - len(s.defaults)
	for i := len(a.Pos); i < len(s.names); i++ {
		if _, missing := bound.Pos[i].(unbound); !missing {
			continue
		}
		if i < required {
			panic(Errorf("%s() missing required argument: '%s'", fun, s.names[i]))
		}
		bound.Pos[i] = s.defaults[i-required]
	}
	return bound
}

// bindKeywords fills in slots, and returns the keywords that name no parameter.
func (s *Signature) bindKeywords(fun string, slots []Value, keywords *value.Dict) (others *value.Dict) {
	for key, v := range keywords.All() {
		name := value.Str(key)
		switch i := slices.Index(s.names, name); {
		case i >= s.unnamed:
			if _, free := slots[i].(unbound); !free {
				panic(Errorf("%s() got multiple values for argument '%s'", fun, name))
			}
			slots[i] = v
		case !s.keywords:
			panic(Errorf("%s() got an unexpected keyword argument '%s'", fun, name))
		case others == nil:
			others = value.DictOf(key, v)
		default:
			others.Set(key, v)
		}
	}
	return others
}

// Text returns argument i, which must be a str.
func (a Args) Text(i int) string { return Text(a.Pos[i]) }

// Str returns str() of argument i.
func (a Args) Str(i int) string { return value.Str(a.Pos[i]) }

// Int returns argument i, which must be an int.
func (a Args) Int(i int) int { return Index(a.Pos[i]) }

// Bool returns whether argument i is true.
func (a Args) Bool(i int) bool { return value.Truthy(a.Pos[i]) }

// Items returns the elements of argument i, which must be iterable. The caller must not change them.
func (a Args) Items(i int) []Value { return Items(a.Pos[i]) }

// Dict returns argument i, which must be a dict.
func (a Args) Dict(i int) *value.Dict {
	d, ok := value.Plain(a.Pos[i]).(*value.Dict)
	if !ok {
		panic(Mismatch(a.Pos[i], "expected a dict, not %s"))
	}
	return d
}

// AsText returns the text of a str or a Markup.
func AsText(v Value) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case Markup:
		return string(v), true
	}
	return "", false
}

// Text is AsText for a value that must be a str.
func Text(v Value) string {
	s, ok := AsText(v)
	if !ok {
		panic(Mismatch(v, "must be str, not %s"))
	}
	return s
}

// AsInt returns the value of a bool, or of an int that fits Go's.
func AsInt(v Value) (int, bool) {
	switch v := v.(type) {
	case int:
		return v, true
	case bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// Index is AsInt for a value that must be an int.
func Index(v Value) int {
	n, ok := AsInt(v)
	if ok {
		return n
	}
	if _, huge := v.(*big.Int); huge {
		panic(Errorf("cannot fit 'int' into an index-sized integer"))
	}
	panic(Mismatch(v, "'%s' object cannot be interpreted as an integer"))
}

// Mismatch returns the fault for a value of the wrong type: format with the
// type's name, or what is missing if the value is undefined.
func Mismatch(v Value, format string) value.Fault {
	if u, ok := v.(*Undefined); ok {
		return u.Fault()
	}
	return Errorf(format, value.TypeName(v))
}

// Defaults returns what completes a call with that many positional arguments
// and no others. It is empty if they are enough, or too few.
func (s *Signature) Defaults(given int) []Value {
	missing := len(s.names) - given
	if missing < 0 || missing > len(s.defaults) {
		return nil
	}
	return s.defaults[len(s.defaults)-missing:]
}
