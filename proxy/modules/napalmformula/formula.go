// Package napalmformula is the module napalm_formula: helpers for templates over OpenConfig-style data.
package napalmformula

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	fieldOptions := call.Params{call.Text("prepend").Or(nil), call.Text("append").Or(nil), call.Flag("quotes", false)}
	return []call.Func{
		{
			Name:   "napalm_formula.container_path",
			Doc:    "Return the path of every container of a model, by default those named config.",
			Params: call.Params{call.Dict("model"), call.Text("key").Or(nil), call.Text("container").Or(nil), call.Text("delim").Or(":")},
			Run:    containerPath,
		},
		{
			Name:   "napalm_formula.setval",
			Doc:    "Set a value at a path in a mapping, making the levels that are missing.",
			Params: call.Params{call.Text("key"), call.Any("val"), call.Dict("dict_").Or(nil), call.Text("delim").Or(":")},
			Run: func(_ context.Context, _ *call.Job, a call.Args) (value.Value, error) {
				into := a.Dict("dict_")
				if into.Len() == 0 {
					into = value.NewDict(1)
				}
				return into, setAt(into, value.ListOf(strings.Split(a.Text("key"), a.Text("delim"))).Items, a.Value("val"))
			},
		},
		{
			Name:   "napalm_formula.traverse",
			Doc:    "Return the value at a path in nested mappings and lists, or a default.",
			Params: call.Params{call.Any("data"), call.Text("key"), call.Any("default").Or(nil), call.Text("delimiter").Or(":")},
			Run: func(_ context.Context, _ *call.Job, a call.Args) (value.Value, error) {
				if found, ok := value.Lookup(a.Value("data"), a.Text("key"), a.Text("delimiter")); ok {
					return found, nil
				}
				return a.Value("default"), nil
			},
		},
		{
			Name:   "napalm_formula.dictupdate",
			Doc:    "Lay one mapping over another, in place.",
			Params: call.Params{call.Dict("dest"), call.Dict("upd"), call.Flag("recursive_update", true), call.Flag("merge_lists", false)},
			Run: func(_ context.Context, _ *call.Job, a call.Args) (value.Value, error) {
				if a.Flag("recursive_update") {
					a.Dict("dest").Merge(a.Dict("upd"), a.Flag("merge_lists"))
				} else {
					a.Dict("dest").Update(a.Dict("upd"))
				}
				return a.Dict("dest"), nil
			},
		},
		{
			Name:   "napalm_formula.defaults",
			Doc:    "Fill a model's config containers from defaults whose keys may be globs.",
			Params: call.Params{call.Dict("model"), call.Dict("defaults_"), call.Text("delim").Or("//"), call.Flag("flipped_merge", false)},
			Run:    applyDefaults,
		},
		{
			Name:   "napalm_formula.render_field",
			Doc:    "Return a line of configuration for one field of a mapping, or nothing if it is not set.",
			Params: slices.Concat(call.Params{call.Any("dictionary"), call.Text("field")}, fieldOptions, call.Params{call.Keywords}),
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return renderField(j, a, a.Text("field")), nil
			},
		},
		{
			Name: "napalm_formula.render_fields",
			Doc:  "Return a line of configuration for each of the fields that is set.",
			Params: slices.Concat(call.Params{call.Any("dictionary"), call.Rest}, fieldOptions,
				call.Params{call.Int("indent").Or(0), call.Text("separator").Or(nil), call.Keywords}),
			Run: renderFields,
		},
	}
}

// container is a mapping's value, with the keys that lead to it.
type container struct {
	keys    []value.Value
	content value.Value
}

func (c container) path(delim string) string {
	names := make([]string, len(c.keys))
	for i, key := range c.keys {
		names[i] = value.Str(key)
	}
	return strings.Join(names, delim)
}

// containers lists the values called name.
func containers(model *value.Dict, name string, above []value.Value) (found []container) {
	if len(above) > value.MaxDepth {
		panic(value.Fault("the model contains itself"))
	}
	for key, content := range model.All() {
		keys := append(slices.Clip(above), key)
		if key == name {
			found = append(found, container{keys, content})
		} else if below, ok := content.(*value.Dict); ok {
			found = append(found, containers(below, name, keys)...)
		}
	}
	return found
}

func containerPath(_ context.Context, _ *call.Job, a call.Args) (value.Value, error) {
	var above []value.Value
	if key := a.Text("key"); key != "" {
		above = append(above, key)
	}
	paths := value.NewList()
	for _, c := range containers(a.Dict("model"), cmp.Or(a.Text("container"), "config"), above) {
		paths.Append(c.path(a.Text("delim")))
	}
	return paths, nil
}

func setAt(into *value.Dict, keys []value.Value, v value.Value) error {
	if len(keys) == 0 {
		return call.Invalid("key must not be empty")
	}
	for _, key := range keys[:len(keys)-1] {
		if !into.Has(key) {
			into.Set(key, value.NewDict(1))
		}
		below, _ := into.Get(key)
		var ok bool
		if into, ok = below.(*value.Dict); !ok {
			return call.Invalid("%s is not a mapping", value.Repr(key))
		}
	}
	into.Set(keys[len(keys)-1], value.Copy(v))
	return nil
}

func applyDefaults(_ context.Context, _ *call.Job, a call.Args) (value.Value, error) {
	model, delim := a.Dict("model"), a.Text("delim")
	defaults := containers(a.Dict("defaults_"), "config", nil)
	filled := value.NewDict(0)
	for _, c := range containers(model, "config", nil) {
		for _, d := range defaults {
			if len(c.keys) != len(d.keys) || !pyre.Fnmatch(c.path(delim), d.path(delim)) {
				continue
			}
			if err := setAt(filled, c.keys, d.content); err != nil {
				return nil, err
			}
		}
	}
	if a.Flag("flipped_merge") {
		model, filled = filled, model
	}
	filled.Merge(model, false)
	return filled, nil
}

func renderField(j *call.Job, a call.Args, field string) string {
	v, _ := value.Lookup(a.Value("dictionary"), field, ":")
	if v == nil {
		return ""
	}
	before, text, after := a.Text("prepend"), value.Str(v), a.Text("append")
	if a.Value("prepend") == nil {
		before = strings.ReplaceAll(field, "_", "-")
	}
	if a.Value("append") == nil && j.Minion.Grains().At("os") == "junos" {
		after = ";"
	}
	if a.Flag("quotes") {
		text = `"` + text + `"`
	}
	return before + " " + text + after
}

const maxIndent = 1000

func renderFields(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if a.Int("indent") > maxIndent {
		return nil, call.Invalid("indent must be at most %d", maxIndent)
	}
	separator := a.Text("separator")
	if a.Value("separator") == nil {
		separator = "\n" + strings.Repeat(" ", max(a.Int("indent"), 0))
	}
	var lines []string
	for _, field := range a.Rest {
		if line := renderField(j, a, value.Str(field)); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, separator), nil
}
