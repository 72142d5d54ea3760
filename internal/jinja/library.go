// Package jinja compiles and runs Jinja2 templates, with Python's semantics.
//
// A template is compiled once into closures, with each variable resolved to a
// slot, and any number of renderings then share it. Inside the engine, failures
// are panics, which Compile and Render turn into an *Error.
package jinja

import (
	"maps"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

// Filter is a filter or a test. Its first parameter is the value before the
// "|" or the "is". Run may also fail by panicking with a value.Fault, as the
// functions of package py do.
type Filter struct {
	Sig py.Signature
	Run func(r *Runtime, a py.Args) (value.Value, error)
}

// Library is what templates can use by name. It is never changed once in use.
type Library struct {
	Filters, Tests map[string]Filter
	Globals        map[string]value.Value
}

// Join returns the union of libraries, in which later ones hide earlier ones.
func Join(libraries ...Library) *Library {
	all := &Library{map[string]Filter{}, map[string]Filter{}, map[string]value.Value{}}
	for _, l := range libraries {
		maps.Copy(all.Filters, l.Filters)
		maps.Copy(all.Tests, l.Tests)
		maps.Copy(all.Globals, l.Globals)
	}
	return all
}

// Find returns a filter, or with test set, a test.
func (l *Library) Find(name string, test bool) (Filter, error) {
	table, kind := l.Filters, "filter"
	if test {
		table, kind = l.Tests, "test"
	}
	filter, ok := table[name]
	if !ok {
		return Filter{}, py.Errorf("No %s named %s.", kind, value.Repr(name))
	}
	return filter, nil
}
