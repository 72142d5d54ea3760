package builtin

import (
	"math/rand/v2"
	"slices"
	"strings"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

func sequenceFilters() filters {
	return filters{
		"length":  pure("obj, /", func(a py.Args) value.Value { return py.Len(a.Pos[0]) }),
		"list":    pure("value", func(a py.Args) value.Value { return value.NewList(slices.Clone(a.Items(0))...) }),
		"reverse": pure("value", reverse),
		"first": define("seq", func(r *jinja.Runtime, a py.Args) value.Value {
			if item, ok := py.Iter(a.Pos[0])(); ok {
				return item
			}
			return r.Undefined("No first item, sequence was empty.")
		}),
		"last": define("seq", func(r *jinja.Runtime, a py.Args) value.Value {
			if !reversible(a.Pos[0]) {
				panic(py.Mismatch(a.Pos[0], "'%s' object is not reversible"))
			}
			items := a.Items(0)
			if len(items) == 0 {
				return r.Undefined("No last item, sequence was empty.")
			}
			if _, ok := a.Pos[0].(py.Markup); ok {
				return py.Markup(py.Text(items[len(items)-1]))
			}
			return items[len(items)-1]
		}),
		"random": define("seq", func(r *jinja.Runtime, a py.Args) value.Value {
			if py.Len(a.Pos[0]) == 0 {
				return r.Undefined("No random item, sequence was empty.")
			}
			return r.Subscript(a.Pos[0], rand.IntN(py.Len(a.Pos[0])))
		}),
		"join": define("value, d, attribute", func(r *jinja.Runtime, a py.Args) value.Value {
			get := getter(r, a.Pos[2], nil)
			return py.Join(a.Str(1), a.Items(0), func(item value.Value) string { return value.Str(get(item)) })
		}, "", nil),
		"sum": define("iterable, attribute, start", sum, nil, 0),
	}
}

func reversible(v value.Value) bool {
	switch v.(type) {
	case *py.Iterator, *py.Set:
		return false
	}
	return py.CanIter(v)
}

func reverse(a py.Args) value.Value {
	if _, ok := py.AsText(a.Pos[0]); ok {
		return py.Slice(a.Pos[0], nil, nil, -1)
	}
	items := slices.Clone(a.Items(0))
	slices.Reverse(items)
	if !reversible(a.Pos[0]) {
		return value.NewList(items...)
	}
	return &py.Iterator{Type: "reversed", Next: py.Over(items)}
}

func sum(r *jinja.Runtime, a py.Args) value.Value {
	get, total := getter(r, a.Pos[1], nil), a.Pos[2]
	if _, ok := py.AsText(total); ok {
		panic(py.Errorf("sum() can't sum strings: use the join filter"))
	}
	// Lists are gathered in one, since adding them up would copy them over and over.
	gathered, _ := total.(*value.List)
	if gathered != nil {
		gathered = value.NewList(slices.Clone(gathered.Items)...)
		total = gathered
	}
	for _, item := range a.Items(0) {
		item = get(item)
		if list, ok := item.(*value.List); ok && gathered != nil {
			py.CallMethod(gathered, "extend", list)
		} else {
			total = py.Binary(py.Add, total, item)
		}
	}
	return total
}

// getter returns the function that follows an attribute such as "peers.0.asn",
// and gives byDefault, unless that is None, for a step that is undefined.
func getter(r *jinja.Runtime, attribute, byDefault value.Value) func(value.Value) value.Value {
	var steps []value.Value
	if path, ok := py.AsText(attribute); ok {
		for _, step := range py.Items(py.CallMethod(path, "split", ".")) {
			if name := py.Text(step); name != "" && strings.Trim(name, "0123456789") == "" {
				step, _ = py.ToInt(step)
			}
			steps = append(steps, step)
		}
	} else if attribute != nil {
		steps = append(steps, attribute)
	}
	return func(item value.Value) value.Value {
		for _, step := range steps {
			if item = r.Subscript(item, step); byDefault != nil && py.IsUndefined(item) {
				item = byDefault
			}
		}
		return item
	}
}
