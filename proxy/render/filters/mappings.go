package filters

import (
	"strings"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/jmespath"
	"saltgate/internal/lookup"
	"saltgate/internal/value"
)

func mappings() table {
	newList := func() value.Value { return value.NewList() }
	encode := filter(py.Sig("data"), func(a py.Args) value.Value { return encoded(a.Pos[0], 0, new(int)) })
	return table{
		"traverse": filter(py.Sig("data, key, default, delimiter", nil, ":"), func(a py.Args) value.Value {
			return lookup.Get(value.Plain(a.Pos[0]), a.Pos[1], a.Pos[2], a.Text(3))
		}),
		"json_query": fallible(py.Sig("data, expr"), func(a py.Args) (value.Value, error) {
			return jmespath.Search(a.Text(1), value.Plain(a.Pos[0]))
		}),
		"set_dict_key_value":    editNested(func(_, given value.Value) value.Value { return given }),
		"update_dict_key_value": editNested(byMethod("update", func() value.Value { return value.NewDict(0) })),
		"append_dict_key_value": editNested(byMethod("append", newList)),
		"extend_dict_key_value": editNested(byMethod("extend", newList)),
		"compare_dicts":         filter(py.Sig("old, new", nil, nil), compareDicts),
		"to_entries":            filter(py.Sig("data"), toEntries),
		"from_entries":          filter(py.Sig("entries"), fromEntries),
		"mysql_to_dict":         filter(py.Sig("data, key"), tableRows),
		// Despite their names, all four turn text into bytes.
		"json_encode_dict": encode, "json_decode_dict": encode, "json_encode_list": encode, "json_decode_list": encode,
	}
}

// editNested changes the value at a path in place, making the dicts on the way.
func editNested(edit func(old, given value.Value) value.Value) jinja.Filter {
	return filter(py.Sig("in_dict, keys, value, delimiter, ordered_dict", ":", false), func(a py.Args) value.Value {
		parent, keys := a.Dict(0), py.Items(py.CallMethod(a.Text(1), "split", a.Text(3)))
		for _, key := range keys[:len(keys)-1] {
			if parent.Sub(py.Text(key)) == nil {
				parent.Set(key, value.NewDict(1))
			}
			parent = parent.Sub(py.Text(key))
		}
		last := py.Text(keys[len(keys)-1])
		parent.Set(last, edit(parent.At(last), a.Pos[2]))
		return a.Pos[0]
	})
}

func byMethod(name string, empty func() value.Value) func(old, given value.Value) value.Value {
	return func(old, given value.Value) value.Value {
		if old == nil {
			old = empty()
		}
		if _, ok := py.Attr(old, name); !ok {
			panic(py.Errorf("The last key contains a <class '%s'>, which cannot %s.", value.TypeName(old), name))
		}
		py.CallMethod(old, name, given)
		return old
	}
}

func compareDicts(a py.Args) value.Value {
	before, after, changes := a.Dict(0), a.Dict(1), value.NewDict(0)
	for key, now := range after.All() {
		if was, ok := before.Get(key); !ok {
			changes.Set(key, value.DictOf("old", "", "new", now))
		} else if !py.Equal(was, now) {
			changes.Set(key, value.DictOf("old", was, "new", now))
		}
	}
	for key, was := range before.All() {
		if !after.Has(key) {
			changes.Set(key, value.DictOf("new", "", "old", was))
		}
	}
	return changes
}

func toEntries(a py.Args) value.Value {
	entries := value.NewList()
	switch data := a.Pos[0].(type) {
	case *value.Dict:
		for key, val := range data.All() {
			entries.Append(value.DictOf("key", key, "value", val))
		}
	case *value.List:
		for i, val := range data.Items {
			entries.Append(value.DictOf("key", i, "value", val))
		}
	default:
		panic(py.Mismatch(data, "Input data must be a dict or list, not %s"))
	}
	return entries
}

func fromEntries(a py.Args) value.Value {
	result := value.NewDict(0)
	for entry := range py.All(a.Pos[0]) {
		fields := value.NewDict(2)
		for name, val := range py.Update(value.NewDict(2), py.Args{Pos: []value.Value{entry}}).All() {
			fields.Set(strings.ToLower(value.Str(name)), val)
		}
		for _, name := range []string{"key", "name"} {
			if key := fields.At(name); value.Truthy(key) {
				result.Set(key, fields.At("value"))
				break
			}
		}
	}
	return result
}

// tableRows reads the lines of a table drawn with | and +, keyed by one column.
func tableRows(a py.Args) value.Value {
	rows := value.NewDict(0)
	var header []string
	for line := range py.All(a.Pos[0]) {
		text := py.Text(line)
		if text == "" || text[0] == '+' {
			continue
		}
		cells := strings.Split(text, "|")
		if len(header) < 2 {
			header = cells
			continue
		}
		row := value.NewDict(len(header))
		for i := 1; i < min(len(header)-1, len(cells)); i++ {
			row.Set(strings.TrimSpace(header[i]), toNumber(strings.TrimSpace(cells[i])))
		}
		key, ok := row.Get(a.Pos[1])
		if !ok || len(cells) < len(header)-1 {
			panic(py.Errorf("a row is too short, or has no column %s", value.Repr(a.Pos[1])))
		}
		rows.Set(key, row)
	}
	return rows
}

func encoded(v value.Value, depth int, visited *int) value.Value {
	*visited++
	py.CheckItems(*visited)
	inner := func(item value.Value) value.Value { return encoded(item, value.Deeper(depth), visited) }
	switch v := value.Plain(v).(type) {
	case string:
		return value.Bytes(v)
	case *value.List, value.Tuple:
		return mapItems(py.Items(v), inner)
	case *value.Dict:
		out := value.NewDict(v.Len())
		for key, val := range v.All() {
			out.Set(inner(key), inner(val))
		}
		return out
	}
	return v
}
