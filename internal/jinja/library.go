// Package jinja compiles and runs Jinja2 templates, with Python's semantics.
package jinja

import (
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

// Filter is a filter or a test. Its first parameter is the value before the
// "|" or the "is". Run may also fail by panicking with a value.Fault, as the
// functions of package py do. It may keep its arguments, but not a.Pos itself.
type Filter struct {
	Sig py.Signature
	Run func(r *Runtime, a py.Args) (value.Value, error)
}

// Library is what templates can use by name. It is never changed once in use.
type Library struct {
	Filters, Tests map[string]Filter
	Globals        map[string]value.Value
}
