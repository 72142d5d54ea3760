package call

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"saltgate/internal/value"
)

// Params is a function's signature, in Python's order:
//
//	call.Params{call.Text("key"), call.Any("default").Or(""), call.Flag("merge", false), call.Keywords}
//
// Binding checks the types, so a body's accessors cannot fail.
type Params []Param

// Param is one parameter. An optional one also takes None.
type Param struct {
	Name     string
	Default  value.Value
	Optional bool
	kind     kind
}

type kind int

const (
	anyKind kind = iota
	textKind
	intKind
	numberKind
	flagKind
	dictKind
	restKind
	keywordsKind
)

// Rest and Keywords are Python's *args and **kwargs. Parameters after Rest can
// only be given by name.
var (
	Rest     = Param{Name: "args", kind: restKind}
	Keywords = Param{Name: "kwargs", kind: keywordsKind}
)

// Any is a parameter that takes every value.
func Any(name string) Param { return Param{Name: name} }

// Text is a string. It also takes a number, since the command line reads 10 as one.
func Text(name string) Param { return Param{Name: name, kind: textKind} }

// Int is a whole number, or its digits.
func Int(name string) Param { return Param{Name: name, kind: intKind} }

// Number is an int or a float, or the text of one.
func Number(name string) Param { return Param{Name: name, kind: numberKind} }

// Dict is a mapping.
func Dict(name string) Param { return Param{Name: name, kind: dictKind} }

// Flag is an optional boolean, true as Python has it; its default is a bool or
// nil. Text such as "False" is refused: Python takes it for true, and
// commit="False" must not commit.
func Flag(name string, byDefault value.Value) Param {
	return Param{Name: name, kind: flagKind}.Or(byDefault)
}

// Or makes the parameter optional.
func (p Param) Or(byDefault value.Value) Param {
	p.Default, p.Optional = byDefault, true
	return p
}

// As gives Rest or Keywords the name that it has in Salt's function, by which the older module.run fills it.
func (p Param) As(name string) Param {
	p.Name = name
	return p
}

// Named reports whether the parameter is neither Rest nor Keywords.
func (p Param) Named() bool { return p.kind != restKind && p.kind != keywordsKind }

// HasRest reports whether the signature has Rest.
func (ps Params) HasRest() bool { return ps.position(restKind) >= 0 }

// HasKeywords reports whether the signature has Keywords.
func (ps Params) HasKeywords() bool { return ps.position(keywordsKind) >= 0 }

// Index returns the position of the named parameter, or -1.
func (ps Params) Index(name string) int {
	return slices.IndexFunc(ps, func(p Param) bool { return p.Name == name && p.Named() })
}

func (ps Params) position(k kind) int {
	return slices.IndexFunc(ps, func(p Param) bool { return p.kind == k })
}

// String writes the signature as Python does, without the brackets.
func (ps Params) String() string {
	parts := make([]string, len(ps))
	for i, p := range ps {
		switch {
		case p.kind == restKind:
			parts[i] = "*" + p.Name
		case p.kind == keywordsKind:
			parts[i] = "**" + p.Name
		case p.Optional:
			parts[i] = p.Name + "=" + value.Repr(p.Default)
		default:
			parts[i] = p.Name
		}
	}
	return strings.Join(parts, ", ")
}

// Convert returns v as the parameter's type. An error never quotes v, which may be a secret.
func (p Param) Convert(v value.Value) (value.Value, error) {
	if p.kind == anyKind || v == nil && p.Optional {
		return v, nil
	}
	var converted value.Value
	var want string
	switch v = value.Plain(v); p.kind {
	case textKind:
		converted, want = asText(v), "text"
	case intKind:
		converted, want = asInt(v), "a whole number"
	case numberKind:
		converted, want = asNumber(v), "a number"
	case flagKind:
		converted, want = asFlag(v), "True or False"
	default:
		if want = "a mapping"; value.TypeName(v) == "dict" {
			converted = v
		}
	}
	if converted == nil {
		return nil, Invalid("%s must be %s, not %s", p.Name, want, value.TypeName(v))
	}
	return converted, nil
}

// The conversions return nil for a value that does not fit.

func asText(v value.Value) value.Value {
	switch v := v.(type) {
	case string, int, *big.Int, float64:
		return value.Str(v)
	case value.Bytes:
		return string(v)
	}
	return nil
}

func asInt(v value.Value) value.Value {
	switch n := asNumber(v).(type) {
	case int:
		return n
	case float64:
		if n == float64(int(n)) {
			return int(n)
		}
	}
	return nil
}

func asNumber(v value.Value) value.Value {
	switch v := v.(type) {
	case int, float64:
		return v
	case string:
		if n, err := strconv.Atoi(v); err == nil {
			return n
		}
		if f, err := strconv.ParseFloat(v, 64); err == nil {
			return f
		}
	}
	return nil
}

func asFlag(v value.Value) value.Value {
	if text, ok := v.(string); ok {
		switch strings.ToLower(strings.TrimSpace(text)) {
		case "false", "no", "off", "none", "null", "0":
			return nil
		}
	}
	return value.Truthy(v)
}
