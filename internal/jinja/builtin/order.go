package builtin

import (
	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

func orderFilters() filters {
	return filters{
		"sort":     define("value, reverse, case_sensitive, attribute", sort, false, false, nil),
		"dictsort": define("value, case_sensitive, by, reverse", dictsort, false, "key", false),
		"groupby":  define("value, attribute, default, case_sensitive", groupby, nil, false),
		"min":      extreme("<"),
		"max":      extreme(">"),
	}
}

// folded returns get, with text put in lower case unless caseSensitive is set.
func folded(get func(value.Value) value.Value, caseSensitive bool) func(value.Value) value.Value {
	if caseSensitive {
		return get
	}
	return func(item value.Value) value.Value {
		key := get(item)
		if text, ok := py.AsText(key); ok {
			return py.Lower(text)
		}
		return key
	}
}

func sort(r *jinja.Runtime, a py.Args) value.Value {
	attributes := a.Pos[3:]
	if list, ok := py.AsText(a.Pos[3]); ok {
		attributes = py.Items(py.CallMethod(list, "split", ","))
	}
	var getters []func(value.Value) value.Value
	for _, attribute := range attributes {
		getters = append(getters, folded(getter(r, attribute, nil), a.Bool(2)))
	}
	items := a.Items(0)
	py.CheckItems(len(items) * len(getters) / 8)
	return value.NewList(py.Sorted(items, func(item value.Value) value.Value {
		key := make(value.Tuple, len(getters))
		for i, get := range getters {
			key[i] = get(item)
		}
		return key
	}, a.Int(1) != 0)...)
}

func dictsort(r *jinja.Runtime, a py.Args) value.Value {
	part, ok := map[string]int{"key": 0, "value": 1}[a.Str(2)]
	if !ok {
		panic(py.Errorf(`You can only sort by either "key" or "value"`))
	}
	return value.NewList(py.Sorted(entries(a.Pos[0]), folded(getter(r, part, nil), a.Bool(1)), a.Int(3) != 0)...)
}

func groupby(r *jinja.Runtime, a py.Args) value.Value {
	get := getter(r, a.Pos[1], a.Pos[2])
	key := folded(get, a.Bool(3))
	groups := value.NewList()
	var group *py.Group
	for _, item := range py.Sorted(a.Items(0), key, false) {
		if group == nil || !py.Equal(key(group.List.Items[0]), key(item)) {
			group = &py.Group{Grouper: get(item), List: value.NewList()}
			groups.Append(group)
		}
		group.List.Append(item)
	}
	return groups
}

func extreme(op string) jinja.Filter {
	beats := py.Comparison(op)
	return define("value, case_sensitive, attribute", func(r *jinja.Runtime, a py.Args) value.Value {
		items := a.Items(0)
		if len(items) == 0 {
			return r.Undefined("No aggregated item, sequence was empty.")
		}
		key := folded(getter(r, a.Pos[2], nil), a.Bool(1))
		best, bestKey := items[0], key(items[0])
		for _, item := range items[1:] {
			if k := key(item); beats(k, bestKey) {
				best, bestKey = item, k
			}
		}
		return best
	}, false, nil)
}
