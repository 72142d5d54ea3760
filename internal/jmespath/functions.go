package jmespath

import (
	"math"
	"slices"
	"strings"

	"saltgate/internal/jinja/py"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

// kindOf returns JMESPath's name for a value's type.
func kindOf(v value.Value) string {
	switch v.(type) {
	case nil:
		return "null"
	case bool:
		return "boolean"
	case string, py.Markup:
		return "string"
	case *value.List, value.Tuple:
		return "array"
	case *value.Dict:
		return "object"
	case query:
		return "expref"
	}
	if py.IsNumber(v) {
		return "number"
	}
	return value.TypeName(v)
}

func truthy(v value.Value) bool { return kindOf(v) == "number" || value.Truthy(v) }

func valuesOf(v value.Value) value.Value {
	d, ok := v.(*value.Dict)
	if !ok {
		return nil
	}
	values := value.NewList()
	for _, val := range d.All() {
		values.Append(val)
	}
	return values
}

func compare(op string, a, b value.Value) value.Value {
	if op == "==" || op == "!=" {
		return (kindOf(a) == kindOf(b) && value.Equal(a, b)) == (op == "==")
	}
	if !fits(a, "number|string") || !fits(b, "number|string") {
		return nil
	}
	return py.Comparison(op)(a, b)
}

// fits reports whether v is of one of the kinds, where "[]number" is an array of numbers.
func fits(v value.Value, kinds string) bool {
	items, isArray := value.Items(v)
	return slices.ContainsFunc(strings.Split(kinds, "|"), func(kind string) bool {
		if element, ok := strings.CutPrefix(kind, "[]"); ok {
			return isArray && !slices.ContainsFunc(items, func(item value.Value) bool { return kindOf(item) != element })
		}
		return kind == kindOf(v) || kind == "any" && kindOf(v) != "expref"
	})
}

type arguments = []value.Value

// A function's params are the kinds of its arguments; "..." repeats the last.
type function struct {
	params string
	run    func(a arguments) value.Value
}

func (p *parser) call(name string) query {
	var parts []query
	for first := true; !p.accept(")"); first = false {
		if !first {
			p.expect(",")
		}
		reference := p.accept("&")
		part := p.expression(0)
		if reference {
			parts = append(parts, func(value.Value) value.Value { return part })
		} else {
			parts = append(parts, part)
		}
	}
	fn, known := functions()[name]
	params, repeats := strings.CutSuffix(fn.params, "...")
	kinds := strings.Fields(params)
	if !known || len(parts) < len(kinds) || len(parts) > len(kinds) && !repeats {
		fail("there is no function %s() of %d arguments", name, len(parts))
	}
	return func(v value.Value) value.Value {
		args := make(arguments, len(parts))
		for i, part := range parts {
			args[i] = part(v)
			if want := kinds[min(i, len(kinds)-1)]; !fits(args[i], want) {
				fail("%s() takes %s, not %s", name, want, kindOf(args[i]))
			}
			items, _ := value.Items(args[i])
			p.spend(len(items))
		}
		return fn.run(args)
	}
}

func functions() map[string]function {
	const ordered = "[]number|[]string"
	return map[string]function{
		"abs":       {"number", func(a arguments) value.Value { return py.Signed(a[0], py.Less(a[0], 0)) }},
		"avg":       {"[]number", average},
		"ceil":      {"number", func(a arguments) value.Value { return rounded(a[0], math.Ceil) }},
		"contains":  {"array|string any", func(a arguments) value.Value { return py.In(a[1], a[0]) }},
		"ends_with": {"string string", func(a arguments) value.Value { return strings.HasSuffix(py.Text(a[0]), py.Text(a[1])) }},
		"floor":     {"number", func(a arguments) value.Value { return rounded(a[0], math.Floor) }},
		"join":      {"string []string", func(a arguments) value.Value { return py.Join(py.Text(a[0]), py.Items(a[1]), py.Text) }},
		"keys":      {"object", func(a arguments) value.Value { return value.ListOf(py.Items(a[0])) }},
		"length":    {"string|array|object", func(a arguments) value.Value { return py.Len(a[0]) }},
		"map":       {"expref array", func(a arguments) value.Value { return mapped(a[1], a[0]) }},
		"max":       {ordered, func(a arguments) value.Value { return head(sortedBy(a[0], query(identity), true)) }},
		"max_by":    {"array expref", func(a arguments) value.Value { return head(sortedBy(a[0], a[1], true)) }},
		"merge":     {"object...", merge},
		"min":       {ordered, func(a arguments) value.Value { return head(sortedBy(a[0], query(identity), false)) }},
		"min_by":    {"array expref", func(a arguments) value.Value { return head(sortedBy(a[0], a[1], false)) }},
		"not_null": {"any...", func(a arguments) value.Value {
			return head(slices.DeleteFunc(a, func(v value.Value) bool { return v == nil }))
		}},
		"reverse":     {"array|string", func(a arguments) value.Value { return py.Slice(a[0], nil, nil, -1) }},
		"sort":        {ordered, func(a arguments) value.Value { return value.ListOf(sortedBy(a[0], query(identity), false)) }},
		"sort_by":     {"array expref", func(a arguments) value.Value { return value.ListOf(sortedBy(a[0], a[1], false)) }},
		"starts_with": {"string string", func(a arguments) value.Value { return strings.HasPrefix(py.Text(a[0]), py.Text(a[1])) }},
		"sum":         {"[]number", sum},
		"to_array":    {"any", toArray},
		"to_number":   {"any", toNumber},
		"to_string":   {"any", toString},
		"type":        {"any", func(a arguments) value.Value { return kindOf(a[0]) }},
		"values":      {"object", func(a arguments) value.Value { return valuesOf(a[0]) }},
	}
}

func head(items []value.Value) value.Value {
	if len(items) == 0 {
		return nil
	}
	return items[0]
}

func rounded(v value.Value, round func(float64) float64) value.Value {
	if f, ok := v.(float64); ok {
		return py.Whole(round(f))
	}
	return v
}

func mapped(list, reference value.Value) *value.List {
	out := value.NewList()
	for item := range py.All(list) {
		out.Append(reference.(query)(item))
	}
	return out
}

func sortedBy(list, reference value.Value, reverse bool) []value.Value {
	return py.Sorted(py.Items(list), func(item value.Value) value.Value {
		key := reference.(query)(item)
		if !fits(key, "number|string") {
			fail("cannot order by %s", kindOf(key))
		}
		return key
	}, reverse)
}

func sum(a arguments) value.Value {
	total := value.Value(0)
	for item := range py.All(a[0]) {
		total = py.Binary(py.Add, total, item)
	}
	return total
}

func average(a arguments) value.Value {
	if py.Len(a[0]) == 0 {
		return nil
	}
	return py.Binary(py.OpOf("/"), sum(a), py.Len(a[0]))
}

func merge(a arguments) value.Value {
	merged := value.NewDict(0)
	for _, d := range a {
		merged.Update(d.(*value.Dict))
	}
	return merged
}

func toArray(a arguments) value.Value {
	if kindOf(a[0]) == "array" {
		return a[0]
	}
	return value.NewList(a[0])
}

func toNumber(a arguments) value.Value {
	if kindOf(a[0]) == "number" {
		return a[0]
	}
	text, _ := py.AsText(a[0])
	if n, ok := py.ParseInt(text, 10); ok {
		return n
	}
	if f, ok := py.ParseFloat(text); ok {
		return f
	}
	return nil
}

func toString(a arguments) value.Value {
	if kindOf(a[0]) == "string" {
		return a[0]
	}
	return py.Must(pyjson.Dumps(a[0], pyjson.Options{EnsureASCII: true, ItemSeparator: ",", KeySeparator: ":"}))
}
