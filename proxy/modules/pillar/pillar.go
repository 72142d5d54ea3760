// Package pillar is Salt's pillar module.
package pillar

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"saltgate/internal/lookup"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/master"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	delimiter, pillarenv, saltenv := call.Text("delimiter").Or(":"), call.Text("pillarenv").Or(nil), call.Text("saltenv").Or(nil)
	unmask := call.Any("unmask").Or(nil) // has no effect in Salt either
	fresh := func(name, doc string, show func(*value.Dict) value.Value, aliases ...string) call.Func {
		return call.Func{
			Name: name, Aliases: aliases, Doc: doc,
			Params: call.Params{call.Rest, call.Dict("pillar").Or(nil), call.Text("pillar_enc").Or(nil), pillarenv, saltenv, unmask},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				pillar, err := items(ctx, j, a)
				if err != nil {
					return nil, err
				}
				return show(pillar), nil
			},
		}
	}
	return []call.Func{
		fresh("pillar.items", "Return a pillar fresh from the master, without keeping it. Given keys, it is pillar.item.",
			func(pillar *value.Dict) value.Value { return pillar }, "pillar.data"),
		fresh("pillar.obfuscate", "Return what pillar.items does, with each value replaced by its type.",
			func(pillar *value.Dict) value.Value { return typesOf(pillar, 0) }),
		fresh("pillar.ls", "Return the top-level keys of what pillar.items does.",
			func(pillar *value.Dict) value.Value { return value.NewList(pillar.Keys()...) }),
		{
			Name: "pillar.get", Aliases: []string{"pillar.fetch"},
			Doc: "Return the value at a path such as ntp:servers, or default. With merge, it is laid over default.",
			Params: call.Params{call.Any("key"), call.Any("default").Or(""), call.Flag("merge", false),
				call.Flag("merge_nested_lists", nil), delimiter, pillarenv, saltenv, unmask},
			Run: get,
		}, {
			Name: "pillar.item", Doc: "Return the values at the given paths.",
			Params: call.Params{call.Rest, call.Any("default").Or(nil), call.Text("delimiter").Or(nil), pillarenv, saltenv, unmask},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				pillar, err := chosen(ctx, j, a)
				return lookup.Each(pillar, a.Rest, cmp.Or[value.Value](a.Value("default"), ""), cmp.Or(a.Text("delimiter"), ":")), err
			},
		}, {
			Name: "pillar.raw", Doc: "Return the pillar that the minion holds, or one top-level key of it.",
			Params: call.Params{call.Any("key").Or(nil), unmask},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				if !value.Truthy(a.Value("key")) {
					return j.Pillar().Clone(), nil
				}
				if v, ok := j.Pillar().Get(a.Value("key")); ok {
					return v, nil
				}
				return value.NewDict(0), nil
			},
		}, {
			Name: "pillar.keys", Doc: "Return the keys of the mapping at a path.",
			Params: call.Params{call.Any("key"), delimiter, unmask},
			Run:    keys,
		}, {
			Name: "pillar.filter_by",
			Doc:  "Return the entry of lookup_dict whose key, a glob, matches a pillar value. It is laid over the entry named base, and merge over both.",
			Params: call.Params{call.Dict("lookup_dict"), call.Any("pillar"), call.Any("merge").Or(nil),
				call.Any("default").Or("default"), call.Any("base").Or(nil)},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return lookup.FilterBy(a.Dict("lookup_dict"), j.Pillar(), a.Value("pillar"), a.Value("merge"), a.Value("default"), a.Value("base"))
			},
		},
	}
}

func compile(ctx context.Context, j *call.Job, a call.Args, override *value.Dict) (*value.Dict, error) {
	env, _ := j.Opt("pillarenv").(string)
	if value.Truthy(j.Opt("pillarenv_from_saltenv")) {
		jobs, _ := j.Opt("saltenv").(string)
		env = cmp.Or(a.Text("saltenv"), jobs)
	}
	return j.Minion.CompilePillar(ctx, master.PillarRequest{PillarEnv: cmp.Or(a.Text("pillarenv"), env), Override: override, Transient: true})
}

// chosen returns the job's pillar, or a fresh one if the call names an environment.
func chosen(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	if a.Value("pillarenv") == nil && a.Value("saltenv") == nil {
		return j.Pillar(), nil
	}
	return compile(ctx, j, a, nil)
}

func items(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	switch {
	case len(a.Rest) > 0:
		pillar, err := chosen(ctx, j, a)
		return lookup.Each(pillar, a.Rest, "", ":"), err
	case a.Text("pillar_enc") != "":
		return nil, errors.New("pillar_enc is not supported: decrypt the pillar on the master")
	}
	return compile(ctx, j, a, a.Dict("pillar"))
}

func notFound(a call.Args) error {
	return fmt.Errorf("Pillar key not found: %s", value.Str(a.Value("key")))
}

func get(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	pillar, err := chosen(ctx, j, a)
	if err != nil {
		return nil, err
	}
	found, ok := lookup.Find(pillar, a.Value("key"), a.Text("delimiter"))
	fallback := a.Value("default")
	switch {
	case !ok && !a.Given("default") && value.Truthy(j.Opt("pillar_raise_on_missing")):
		return nil, notFound(a)
	case !ok && a.Flag("merge"):
		return value.Copy(fallback), nil
	case !ok:
		return fallback, nil
	case !a.Flag("merge"):
		return found, nil
	}
	mergeLists := a.Flag("merge_nested_lists")
	if a.Value("merge_nested_lists") == nil {
		mergeLists = value.Truthy(j.Opt("pillar_merge_lists"))
	}
	// Under one key, two lists merge as well as two mappings, and anything else is replaced.
	_, isList := found.(*value.List)
	return value.DictOf("", fallback).Merged(value.DictOf("", found), mergeLists || isList).At(""), nil
}

func keys(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	found, ok := lookup.Find(j.Pillar(), a.Value("key"), a.Text("delimiter"))
	if !ok {
		return nil, notFound(a)
	}
	mapping, ok := found.(*value.Dict)
	if !ok {
		return nil, fmt.Errorf("Pillar value in key %s is not a dict", value.Str(a.Value("key")))
	}
	return value.NewList(mapping.Keys()...), nil
}

func typesOf(v value.Value, depth int) value.Value {
	depth = value.Deeper(depth)
	if d, ok := v.(*value.Dict); ok {
		types := value.NewDict(d.Len())
		for key, val := range d.All() {
			types.Set(key, typesOf(val, depth))
		}
		return types
	}
	items, ok := value.Items(v)
	if !ok {
		return "<" + value.TypeName(v) + ">"
	}
	types := value.NewList()
	for _, item := range items {
		types.Append(typesOf(item, depth))
	}
	return types
}
