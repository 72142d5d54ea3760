package call

import (
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/value"
)

// Args is a call's arguments, bound to its parameters. The body may change
// them: they are its caller's, as in Python.
type Args struct {
	// Rest and Keywords are what no named parameter took. Keywords is nil
	// unless the signature has it, and never holds Salt's __pub_* keys.
	Rest     []value.Value
	Keywords *value.Dict

	params Params
	slots  []slot
}

type slot struct {
	value value.Value
	given bool
}

// Bind matches arguments to parameters by Python's rules. keywords may be nil.
func (ps Params) Bind(positional []value.Value, keywords *value.Dict) (Args, error) {
	a := Args{params: ps, slots: make([]slot, len(ps))}
	if err := a.bindPositional(positional); err != nil {
		return Args{}, err
	}
	if err := a.bindKeywords(keywords); err != nil {
		return Args{}, err
	}
	for i, p := range ps {
		s := &a.slots[i]
		var err error
		switch {
		case s.given:
			s.value, err = p.Convert(s.value)
		case p.Optional:
			s.value = value.Copy(p.Default)
		case p.Named():
			err = BindError(fmt.Sprintf("missing required argument: '%s'", p.Name))
		}
		if err != nil {
			return Args{}, err
		}
	}
	return a, nil
}

func (a *Args) bindPositional(positional []value.Value) error {
	room := slices.IndexFunc(a.params, func(p Param) bool { return !p.Named() })
	if room < 0 {
		room = len(a.params)
	}
	if len(positional) > room {
		if !a.params.HasRest() {
			return BindError(fmt.Sprintf("takes at most %d positional arguments but %d were given", room, len(positional)))
		}
		positional, a.Rest = positional[:room], positional[room:]
	}
	for i, v := range positional {
		a.slots[i] = slot{v, true}
	}
	return nil
}

func (a *Args) bindKeywords(keywords *value.Dict) error {
	if a.params.HasKeywords() {
		a.Keywords = value.NewDict(0)
	}
	var unknown []string
	for key, v := range keywords.All() {
		name := value.Str(key)
		switch i := a.params.Index(name); {
		case i >= 0 && a.slots[i].given:
			return BindError(fmt.Sprintf("got multiple values for argument '%s'", name))
		case i >= 0:
			a.slots[i] = slot{v, true}
		case strings.HasPrefix(name, pubPrefix):
		case a.Keywords != nil:
			a.Keywords.Set(key, v)
		default:
			unknown = append(unknown, name)
		}
	}
	if len(unknown) > 0 {
		return Invalid("The following keyword arguments are not valid: %s", strings.Join(unknown, ", "))
	}
	return nil
}

func (a Args) slot(name string) slot {
	i := a.params.Index(name)
	if i < 0 {
		panic("no parameter is named " + name)
	}
	return a.slots[i]
}

// Value returns a parameter's argument, or its default.
func (a Args) Value(name string) value.Value { return a.slot(name).value }

// Given reports whether the caller passed the parameter, even as None.
func (a Args) Given(name string) bool { return a.slot(name).given }

// Text returns a Text parameter; None is "".
func (a Args) Text(name string) string { return as[string](a, name) }

// Int returns an Int parameter; None is 0.
func (a Args) Int(name string) int { return as[int](a, name) }

// Flag returns a Flag parameter; None is false.
func (a Args) Flag(name string) bool { return as[bool](a, name) }

// Dict returns a Dict parameter; None is nil, which reads as empty.
func (a Args) Dict(name string) *value.Dict { return as[*value.Dict](a, name) }

// Number returns a Number parameter; None is 0.
func (a Args) Number(name string) float64 {
	if n, ok := a.Value(name).(int); ok {
		return float64(n)
	}
	return as[float64](a, name)
}

func as[T any](a Args, name string) (typed T) {
	if v := a.Value(name); v != nil {
		typed = v.(T)
	}
	return typed
}
