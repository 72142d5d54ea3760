package builtin

import (
	"slices"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

func generatorFilters() filters {
	const variadic = "value, *args, **kwargs"
	return filters{
		"map":        generator(variadic, mapping),
		"select":     generator(variadic, selecting(true, false)),
		"reject":     generator(variadic, selecting(false, false)),
		"selectattr": generator(variadic, selecting(true, true)),
		"rejectattr": generator(variadic, selecting(false, true)),
		"unique":     generator("value, case_sensitive, attribute", unique, false, nil),
		"batch":      generator("value, linecount, fill_with", batch, nil),
		"slice":      generator("value, slices, fill_with", columns, nil),
		"items": generator("value", func(_ *jinja.Runtime, a py.Args) py.Next {
			if py.IsUndefined(a.Pos[0]) {
				return py.Over(nil)
			}
			return py.Iter(py.CallMethod(a.Pos[0], "items"))
		}),
	}
}

// generator returns a filter that, as in Python, does nothing until its first element is wanted.
func generator(params string, start func(*jinja.Runtime, py.Args) py.Next, defaults ...value.Value) jinja.Filter {
	return define(params, func(r *jinja.Runtime, a py.Args) value.Value {
		var next py.Next
		return &py.Iterator{Type: "generator", Next: func() (value.Value, bool) {
			if next == nil {
				next = start(r, a)
			}
			item, ok := next()
			if !ok {
				next = py.Over(nil)
			}
			return item, ok
		}}
	}, defaults...)
}

// applying returns the function that runs a filter or a test: args holds its name, then its arguments.
func applying(r *jinja.Runtime, test bool, args []value.Value, keywords *value.Dict) func(value.Value) value.Value {
	name := value.Str(args[0])
	filter, err := r.Library().Find(name, test)
	return func(item value.Value) value.Value {
		py.Must(nil, err)
		return r.Apply(name, &filter, py.Args{Pos: append([]value.Value{item}, args[1:]...), Kw: keywords})
	}
}

func mapping(r *jinja.Runtime, a py.Args) py.Next {
	var convert func(value.Value) value.Value
	switch {
	case !a.Bool(0):
		return py.Over(nil)
	case len(a.Pos) > 1:
		convert = applying(r, false, a.Pos[1:], a.Kw)
	case a.Kw.Has("attribute"):
		sig := py.Sig("value, attribute, default", nil)
		a = sig.Bind("map", a)
		convert = getter(r, a.Pos[1], a.Pos[2])
	default:
		panic(py.Errorf("map requires a filter argument"))
	}
	next := py.Iter(a.Pos[0])
	return func() (value.Value, bool) {
		item, ok := next()
		if ok {
			item = convert(item)
		}
		return item, ok
	}
}

// keeping loops over the elements of v that pass.
func keeping(v value.Value, passes func(value.Value) bool) py.Next {
	next := py.Iter(v)
	return func() (value.Value, bool) {
		for {
			if item, ok := next(); !ok || passes(item) {
				return item, ok
			}
		}
	}
}

func selecting(wanted, byAttribute bool) func(*jinja.Runtime, py.Args) py.Next {
	return func(r *jinja.Runtime, a py.Args) py.Next {
		if !a.Bool(0) {
			return py.Over(nil)
		}
		args := a.Pos[1:]
		var attribute value.Value
		if byAttribute {
			if len(args) == 0 {
				panic(py.Errorf("Missing parameter for attribute name"))
			}
			attribute, args = args[0], args[1:]
		}
		get, test := getter(r, attribute, nil), func(v value.Value) value.Value { return v }
		if len(args) > 0 {
			test = applying(r, true, args, a.Kw)
		}
		return keeping(a.Pos[0], func(item value.Value) bool { return value.Truthy(test(get(item))) == wanted })
	}
}

func unique(r *jinja.Runtime, a py.Args) py.Next {
	key, seen := folded(getter(r, a.Pos[2], nil), a.Bool(1)), value.NewDict(0)
	return keeping(a.Pos[0], func(item value.Value) bool {
		before := seen.Len()
		seen.Set(key(item), nil)
		return seen.Len() > before
	})
}

func batch(_ *jinja.Runtime, a py.Args) py.Next {
	next, size, filler := py.Iter(a.Pos[0]), a.Pos[1], a.Pos[2]
	var row []value.Value
	return func() (value.Value, bool) {
		for item, ok := next(); ok; item, ok = next() {
			if full := row; py.Equal(len(row), size) {
				row = []value.Value{item}
				return value.NewList(full...), true
			}
			row = append(row, item)
			py.CheckItems(len(row))
		}
		last := value.NewList(row...)
		if len(row) > 0 && filler != nil && py.Less(len(row), size) {
			last.Append(py.Items(py.Binary(py.Mul, value.NewList(filler), py.Binary(py.Sub, size, len(row))))...)
		}
		row = nil
		return last, len(last.Items) > 0
	}
}

// columns is the slice filter.
func columns(_ *jinja.Runtime, a py.Args) py.Next {
	items, count, filler := slices.Clone(a.Items(0)), a.Int(1), a.Pos[2]
	height, longer := py.Index(py.Binary(py.FloorDiv, len(items), count)), len(items)%count
	done := 0
	return func() (value.Value, bool) {
		if done++; done > count {
			return nil, false
		}
		size := height
		if done <= longer {
			size++
		}
		column := value.NewList(items[:size:size]...)
		if items = items[size:]; done > longer && filler != nil {
			column.Append(filler)
		}
		return column, true
	}
}
