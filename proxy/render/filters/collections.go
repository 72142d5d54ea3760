package filters

import (
	"slices"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/pyrandom"
	"saltgate/internal/value"
)

func collections() table {
	return table{
		"unique":               filter(py.Sig("values"), func(a py.Args) value.Value { return distinct(a.Items(0), a.Pos[0]) }),
		"union":                setOperation(union),
		"intersect":            setOperation(func(x, y value.Value) []value.Value { return among(x, y, true) }),
		"difference":           setOperation(func(x, y value.Value) []value.Value { return among(x, y, false) }),
		"symmetric_difference": setOperation(symmetricDifference),
		"compare_lists":        filter(py.Sig("old, new", nil, nil), compareLists),
		"min":                  extreme(py.Less),
		"max":                  extreme(func(a, b value.Value) bool { return py.Less(b, a) }),
		"avg":                  filter(py.Sig("lst"), average),
		"flatten":              filter(py.Sig("data, levels, preserve_nulls", nil, false), flatten),
		"sequence":             filter(py.Sig("data"), sequence),
		"is_list":              filter(py.Sig("value"), func(a py.Args) value.Value { return value.TypeName(a.Pos[0]) == "list" }),
		"is_iter":              filter(py.Sig("thing"), func(a py.Args) value.Value { return isCollection(a.Pos[0]) }),
		"exactly_one_true":     filter(py.Sig("iterable"), func(a py.Args) value.Value { return countTrue(a.Pos[0]) == 1 }),
		"exactly_n_true":       filter(py.Sig("iterable, amount", 1), func(a py.Args) value.Value { return countTrue(a.Pos[0]) == a.Int(1) }),
		"sorted_ignorecase": filter(py.Sig("to_sort"), func(a py.Args) value.Value {
			return value.ListOf(py.Sorted(a.Items(0), func(v value.Value) value.Value { return py.Lower(py.Text(v)) }, false))
		}),
		"substring_in_list": filter(py.Sig("string_to_search_for, list_to_search"), func(a py.Args) value.Value {
			return slices.ContainsFunc(a.Items(1), func(item value.Value) bool { return py.In(a.Pos[0], item) })
		}),
		"random_sample": fallible(py.Sig("value, size, seed", nil), func(a py.Args) (value.Value, error) {
			return pyrandom.Sample(a.Items(0), a.Int(1), a.Pos[2])
		}),
		"random_shuffle": fallible(py.Sig("value, seed", nil), func(a py.Args) (value.Value, error) {
			return pyrandom.Sample(a.Items(0), py.Len(a.Pos[0]), a.Pos[1])
		}),
		"method_call": fallible(py.Sig("obj, f_name, *args, **kwargs"), func(a py.Args) (value.Value, error) {
			if method, ok := py.Attr(a.Pos[0], a.Text(1)); ok {
				return py.Call(method, py.Args{Pos: a.Pos[2:], Kw: a.Kw})
			}
			return nil, nil
		}),
	}
}

// isMutable is false for the types that Python can hash, whatever they hold.
// Salt's set filters give a set for those, and a list for the rest.
func isMutable(v value.Value) bool {
	switch value.TypeName(v) {
	case "list", "dict", "set", "dict_keys", "dict_items":
		return true
	}
	return false
}

func isCollection(v value.Value) bool {
	_, isText := py.AsText(v)
	return !isText && py.CanIter(v)
}

// members answers "in" for any values, in constant time.
type members struct {
	hashed value.Dict
	// Equal lists and dicts share a bucket.
	buckets map[uint64][]value.Value
}

func (m *members) has(v value.Value) bool {
	if value.Hashable(v) == nil {
		return m.hashed.Has(v)
	}
	return value.Contains(m.buckets[fingerprint(v, 0)], v)
}

func (m *members) add(v value.Value) {
	if value.Hashable(v) == nil {
		m.hashed.Set(v, nil)
		return
	}
	if m.buckets == nil {
		m.buckets = map[uint64][]value.Value{}
	}
	key := fingerprint(v, 0)
	m.buckets[key] = append(m.buckets[key], v)
}

// fingerprint is the same for equal values. It looks only at the top levels.
func fingerprint(v value.Value, depth int) (sum uint64) {
	const prime = 1099511628211
	if f, ok := py.AsFloat(v); ok {
		return uint64(int64(f))
	}
	if depth > 2 {
		return 0
	}
	switch v := value.Plain(v).(type) {
	case string:
		for i := range len(v) {
			sum = sum*prime + uint64(v[i])
		}
	case *value.Dict:
		for key, val := range v.All() {
			sum += (fingerprint(key, depth+1)*prime | 1) * (fingerprint(val, depth+1) + 1)
		}
	default:
		items, _ := value.Items(v)
		for _, item := range items {
			sum = sum*prime + fingerprint(item, depth+1)
		}
	}
	return sum
}

// distinct drops repeats from items, which were drawn from operands.
func distinct(items []value.Value, operands ...value.Value) value.Value {
	if !slices.ContainsFunc(operands, isMutable) {
		return py.NewSet(items...)
	}
	var seen members
	kept := value.NewList()
	for _, item := range items {
		if !seen.has(item) {
			seen.add(item)
			kept.Append(item)
		}
	}
	return kept
}

func setOperation(combine func(x, y value.Value) []value.Value) jinja.Filter {
	return filter(py.Sig("lst1, lst2"), func(a py.Args) value.Value { return distinct(combine(a.Pos[0], a.Pos[1]), a.Pos...) })
}

func union(x, y value.Value) []value.Value {
	if isMutable(x) || isMutable(y) {
		return py.Items(py.Binary(py.Add, x, y))
	}
	return slices.Concat(py.Items(x), py.Items(y))
}

func symmetricDifference(x, y value.Value) []value.Value {
	return among(value.Tuple(union(x, y)), value.Tuple(among(x, y, true)), false)
}

// among returns the items of x that are in y, or those that are not.
func among(x, y value.Value, wanted bool) []value.Value {
	var others members
	in := others.has
	if _, isText := py.AsText(y); isText && isMutable(x) {
		in = func(item value.Value) bool { return py.In(item, y) }
	} else {
		for item := range py.All(y) {
			others.add(item)
		}
	}
	return slices.DeleteFunc(slices.Clone(py.Items(x)), func(item value.Value) bool { return in(item) != wanted })
}

func compareLists(a py.Args) value.Value {
	changes := value.NewDict(2)
	if added := among(value.ListOf(a.Items(1)), a.Pos[0], false); len(added) > 0 {
		changes.Set("new", value.NewList(added...))
	}
	if removed := among(value.ListOf(a.Items(0)), a.Pos[1], false); len(removed) > 0 {
		changes.Set("old", value.NewList(removed...))
	}
	return changes
}

func extreme(beats func(a, b value.Value) bool) jinja.Filter {
	return filter(py.Sig("obj"), func(a py.Args) value.Value {
		items := a.Items(0)
		if len(items) == 0 {
			panic(py.Errorf("the argument is an empty sequence"))
		}
		best := items[0]
		for _, item := range items[1:] {
			if beats(item, best) {
				best = item
			}
		}
		return best
	})
}

func average(a py.Args) value.Value {
	if !isMutable(a.Pos[0]) {
		f, ok := py.ToFloat(a.Pos[0])
		if !ok {
			panic(py.Mismatch(a.Pos[0], "cannot take the average of a %s"))
		}
		return f
	}
	total := value.Value(0)
	for item := range py.All(a.Pos[0]) {
		total = py.Binary(py.Add, total, item)
	}
	return py.Binary(py.OpOf("/"), total, py.Len(a.Pos[0]))
}

func flatten(a py.Args) value.Value {
	flat, visited := value.NewList(), 0
	var walk func(v value.Value, depth int)
	walk = func(v value.Value, depth int) {
		for item := range py.All(v) {
			visited++
			py.CheckItems(visited)
			switch {
			case !a.Bool(2) && (item == nil || item == "None" || item == "null"):
			case isCollection(item) && (a.Pos[1] == nil || depth < a.Int(1)):
				walk(item, value.Deeper(depth))
			default:
				flat.Append(item)
			}
		}
	}
	walk(a.Pos[0], 0)
	return flat
}

func sequence(a py.Args) value.Value {
	switch a.Pos[0].(type) {
	case *value.List, value.Tuple, *value.Dict, *py.Set:
		return a.Pos[0]
	}
	return value.NewList(a.Pos[0])
}

func countTrue(v value.Value) (count int) {
	for item := range py.All(v) {
		if value.Truthy(item) {
			count++
		}
	}
	return count
}
