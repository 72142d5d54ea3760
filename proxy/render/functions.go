package render

import (
	"errors"
	"fmt"
	"slices"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// functions is the variable "salt".
type functions struct {
	rt  *jinja.Runtime
	job *call.Job
}

func (functions) TypeName() string { return "salt" }

func (functions) Repr() string { return "<salt functions>" }

// Item answers salt['module.function'].
func (s functions) Item(key value.Value) (value.Value, bool) {
	name := value.Str(key)
	switch {
	case s.Contains(name):
		return function{s, name}, true
	case name == call.Module(name):
		return nil, false
	}
	return s.rt.Undefined(fmt.Sprintf("'salt' has no attribute '%s': the function is not available", name)), true
}

// Contains fails for a function in the site's own Python: Salt would have it,
// so a template that asked would quietly take the other branch.
func (s functions) Contains(key value.Value) bool {
	name := value.Str(key)
	if s.job.Funcs.Find(name) != nil {
		return true
	}
	err := s.job.Unavailable(s.rt.Context(), call.ModulesDir, name)
	if missing, ok := errors.AsType[*call.UnavailableError](err); !ok || missing.Reason != "" {
		py.Must(nil, functionError{err})
	}
	return false
}

// Attr answers salt.module, and the methods of a mapping.
func (s functions) Attr(name string) (value.Value, bool) {
	switch name {
	case "get":
		return &py.Func{Name: name, Sig: py.Sig("key, default", nil), Run: func(a py.Args) (value.Value, error) {
			if s.Contains(a.Pos[0]) {
				return function{s, a.Str(0)}, nil
			}
			return a.Pos[1], nil
		}}, true
	case "keys":
		return &py.Func{Name: name, Run: func(py.Args) (value.Value, error) { return s, nil }}, true
	}
	return module{s, name}, s.job.Funcs.HasModule(name) || s.Contains(name)
}

func (s functions) Iter() py.Next {
	var names []value.Value
	for name := range s.job.Funcs.All() {
		names = append(names, name)
	}
	return py.Over(names)
}

// module is salt.NAME.
type module struct {
	all  functions
	name string
}

func (module) TypeName() string { return "module" }

func (m module) Repr() string { return "<module " + m.name + ">" }

func (m module) Attr(name string) (value.Value, bool) { return m.all.Item(m.name + "." + name) }

// function is one of Salt's, as a template calls it.
type function struct {
	all  functions
	name string
}

func (function) TypeName() string { return "function" }

func (f function) Repr() string { return "<function " + f.name + ">" }

func (f function) Call(a py.Args) (value.Value, error) {
	positional, keywords := slices.Clone(a.Pos), a.Kw.Clone()
	for i, v := range positional {
		positional[i] = plain(v)
	}
	for name, v := range keywords.All() {
		keywords.Set(name, plain(v))
	}
	result, err := f.all.job.Call(f.all.rt.Context(), f.name, positional, keywords)
	if err != nil {
		return nil, functionError{fmt.Errorf("%s: %w", f.name, err)}
	}
	return result, nil
}

// plain turns an argument of a type that only templates have into the nearest that functions know.
func plain(v value.Value) value.Value {
	switch v.(type) {
	case *py.Undefined:
		// It only fails if it is used, so it can be a default.
		return v
	case py.Range, *py.Iterator:
		return value.NewList(py.Items(v)...)
	}
	return value.Plain(v)
}

// functionError is the failure of a function that a template called.
type functionError struct{ error }

func (e functionError) Unwrap() error { return e.error }
