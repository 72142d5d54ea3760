// Package builtin holds the filters, tests and globals that come with Jinja2.
package builtin

import (
	"maps"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

type filters = map[string]jinja.Filter

// Library returns all of them.
func Library() jinja.Library {
	all := filters{}
	for _, group := range []filters{textFilters(), webFilters(), numberFilters(), sequenceFilters(), orderFilters(), generatorFilters()} {
		maps.Copy(all, group)
	}
	all["default"] = pure("value, default_value, boolean", func(a py.Args) value.Value {
		if py.IsUndefined(a.Pos[0]) || a.Bool(2) && !a.Bool(0) {
			return a.Pos[1]
		}
		return a.Pos[0]
	}, "", false)
	all["attr"] = define("obj, name", func(r *jinja.Runtime, a py.Args) value.Value {
		if v, ok := py.Attr(a.Pos[0], a.Text(1)); ok {
			return v
		}
		return r.Missing(a.Pos[0], a.Pos[1])
	})
	all["d"], all["e"], all["count"] = all["default"], all["escape"], all["length"]
	return jinja.Library{Filters: all, Tests: tests(), Globals: globals()}
}

// define returns a filter that fails only as package py does.
func define(params string, run func(r *jinja.Runtime, a py.Args) value.Value, defaults ...value.Value) jinja.Filter {
	return jinja.Filter{
		Sig: py.Sig(params, defaults...),
		Run: func(r *jinja.Runtime, a py.Args) (value.Value, error) { return run(r, a), nil },
	}
}

// pure is define for a filter that needs only its arguments.
func pure(params string, run func(a py.Args) value.Value, defaults ...value.Value) jinja.Filter {
	return define(params, func(_ *jinja.Runtime, a py.Args) value.Value { return run(a) }, defaults...)
}

// soft is str(v), except that Markup stays Markup.
func soft(v value.Value) value.Value {
	if _, ok := py.AsText(v); ok {
		return v
	}
	return value.Str(v)
}

// entries returns the pairs of v.items().
func entries(v value.Value) []value.Value { return py.Items(py.CallMethod(v, "items")) }
