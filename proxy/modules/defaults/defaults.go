// Package defaults is Salt's defaults module: a formula's default values, and merging over them.
package defaults

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"saltgate/internal/lookup"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	inPlace, convertNone := call.Flag("in_place", true), call.Flag("convert_none", true)
	return []call.Func{{
		Name: "defaults.get", Doc: "Return the value at FORMULA:PATH from the formula's defaults.yaml or defaults.json, in base.",
		Params: call.Params{call.Text("key"), call.Any("default").Or("")},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			formula, path, _ := strings.Cut(a.Text("key"), ":")
			all, err := load(ctx, j, formula)
			if err != nil || path == "" {
				return all, err
			}
			return lookup.Get(all, path, a.Value("default"), ":"), nil
		},
	}, {
		Name: "defaults.merge", Doc: "Lay src over dest, key by key at every depth.",
		Params: call.Params{call.Any("dest"), call.Any("src"), call.Flag("merge_lists", false), inPlace, convertNone},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			dest, err := destination(a)
			if err != nil {
				return nil, err
			}
			return dest, layOver(dest, a.Value("src"), a)
		}),
	}, {
		Name: "defaults.update", Doc: "Lay each value of dest over its own copy of defaults.",
		Params: call.Params{call.Any("dest"), call.Any("defaults"), call.Flag("merge_lists", true), inPlace, convertNone},
		Run:    call.Pure(update),
	}, {
		Name: "defaults.deepcopy", Doc: "Return a copy that shares nothing with source.",
		Params: call.Params{call.Any("source")},
		Run:    call.Pure(func(a call.Args) (value.Value, error) { return value.Copy(a.Value("source")), nil }),
	}}
}

// load returns nil if the formula has no defaults.
func load(ctx context.Context, j *call.Job, formula string) (value.Value, error) {
	for _, format := range []struct {
		file string
		read func(string) (value.Value, error)
	}{{"/defaults.yaml", yaml.Load}, {"/defaults.json", pyjson.Loads}} {
		file, err := j.Files().Get(ctx, "base", formula+format.file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		all, err := format.read(file.Data)
		if err != nil {
			return nil, fmt.Errorf("salt://%s%s: %w", formula, format.file, err)
		}
		if !value.Truthy(all) {
			all = value.NewDict(0)
		}
		return all, nil
	}
	return nil, nil
}

func mapping(v value.Value, a call.Args) (*value.Dict, error) {
	if v == nil && a.Flag("convert_none") {
		return value.NewDict(0), nil
	}
	d, ok := value.Plain(v).(*value.Dict)
	if !ok {
		return nil, call.Invalid("Cannot update using non-dict types: got %s", value.TypeName(v))
	}
	return d, nil
}

func destination(a call.Args) (*value.Dict, error) {
	switch dest := a.Value("dest"); {
	case !a.Flag("in_place"):
		return mapping(value.Copy(dest), a)
	case dest == nil:
		return nil, call.Invalid("Can't perform in-place merge into NoneType")
	default:
		return mapping(dest, a)
	}
}

func layOver(dest *value.Dict, src value.Value, a call.Args) error {
	upd, err := mapping(src, a)
	dest.Merge(upd, a.Flag("merge_lists"))
	return err
}

func update(a call.Args) (value.Value, error) {
	nodes, err := destination(a)
	if err != nil {
		return nil, err
	}
	defaults, err := mapping(a.Value("defaults"), a)
	if err != nil {
		return nil, err
	}
	for name, own := range nodes.All() {
		merged := defaults.Copy()
		if err := layOver(merged, own, a); err != nil {
			return nil, err
		}
		nodes.Set(name, merged)
	}
	return nodes, nil
}
