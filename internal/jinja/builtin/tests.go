package builtin

import (
	"slices"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

func tests() filters {
	is := func(test func(v value.Value) bool) jinja.Filter {
		return pure("value", func(a py.Args) value.Value { return test(a.Pos[0]) })
	}
	ofType := func(names ...string) jinja.Filter {
		return is(func(v value.Value) bool { return slices.Contains(names, value.TypeName(v)) })
	}
	leaves := func(v, divisor value.Value, rest int) bool { return py.Equal(py.Binary(py.Mod, v, divisor), rest) }
	exists := func(test bool) jinja.Filter {
		return define("value", func(r *jinja.Runtime, a py.Args) value.Value {
			_, err := r.Library().Find(a.Str(0), test)
			return err == nil
		})
	}
	all := filters{
		"defined":   is(func(v value.Value) bool { return !py.IsUndefined(v) }),
		"undefined": is(py.IsUndefined),
		"true":      is(func(v value.Value) bool { return v == true }),
		"false":     is(func(v value.Value) bool { return v == false }),
		"odd":       is(func(v value.Value) bool { return leaves(v, 2, 1) }),
		"even":      is(func(v value.Value) bool { return leaves(v, 2, 0) }),
		"lower":     is(func(v value.Value) bool { return py.CallMethod(value.Str(v), "islower") == true }),
		"upper":     is(func(v value.Value) bool { return py.CallMethod(value.Str(v), "isupper") == true }),
		"number":    is(py.IsNumber),
		"sequence":  is(isSequence),
		"iterable":  is(func(v value.Value) bool { return py.CanIter(v) && py.Iter(v) != nil }),
		"callable":  is(func(v value.Value) bool { _, ok := v.(py.Callable); return ok }),

		"none": ofType("NoneType"), "boolean": ofType("bool"), "integer": ofType("int"), "float": ofType("float"),
		"string": ofType("str", "Markup"), "mapping": ofType("dict"), "escaped": ofType("Markup", "TemplateModule"),
		"filter": exists(false), "test": exists(true),

		"divisibleby": pure("value, num", func(a py.Args) value.Value { return leaves(a.Pos[0], a.Pos[1], 0) }),
		"sameas":      pure("value, other", func(a py.Args) value.Value { return py.Same(a.Pos[0], a.Pos[1]) }),
		"in":          pure("value, seq", func(a py.Args) value.Value { return py.In(a.Pos[0], a.Pos[1]) }),
	}
	for _, names := range [][]string{
		{"==", "eq", "equalto"}, {"!=", "ne"}, {"<", "lt", "lessthan"}, {"<=", "le"}, {">", "gt", "greaterthan"}, {">=", "ge"},
	} {
		holds := py.Comparison(names[0])
		for _, name := range names {
			all[name] = pure("a, b, /", func(a py.Args) value.Value { return holds(a.Pos[0], a.Pos[1]) })
		}
	}
	return all
}

// isSequence reports whether v has both a length and items.
func isSequence(v value.Value) bool {
	switch v := v.(type) {
	case string, py.Markup, value.Bytes, value.Tuple, *value.List, *value.Dict, py.Range, *py.Group:
		return true
	case *py.Undefined:
		return !v.Strict
	}
	return false
}
