// Package grains is Salt's grains module.
package grains

import (
	"context"
	"strings"

	"saltgate/internal/lookup"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

func delimiter() call.Param { return call.Text("delimiter").Or(":") }

// reading is the Run of a function that only reads the grains.
func reading(read func(grains *value.Dict, a call.Args) (value.Value, error)) func(context.Context, *call.Job, call.Args) (value.Value, error) {
	return func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) { return read(j.Grains(), a) }
}

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return append([]call.Func{{
		Name: "grains.get", Aliases: []string{"grains.fetch"}, Doc: "Return the grain at a path such as location:rack, or default.",
		Params: call.Params{call.Any("key"), call.Any("default").Or(""), delimiter(), call.Flag("ordered", true)},
		Run: reading(func(grains *value.Dict, a call.Args) (value.Value, error) {
			return lookup.Get(grains, a.Value("key"), a.Value("default"), a.Text("delimiter")), nil
		}),
	}, {
		Name: "grains.has_value", Doc: "Return whether there is a grain at a path.",
		Params: call.Params{call.Any("key")},
		Run: reading(func(grains *value.Dict, a call.Args) (value.Value, error) {
			_, found := lookup.Find(grains, a.Value("key"), ":")
			return found, nil
		}),
	}, {
		Name: "grains.equals", Doc: "Return whether a grain prints the same as value.",
		Params: call.Params{call.Any("key"), call.Any("value")},
		Run: reading(func(grains *value.Dict, a call.Args) (value.Value, error) {
			return value.Str(lookup.Get(grains, a.Value("key"), "", ":")) == value.Str(a.Value("value")), nil
		}),
	}, {
		Name: "grains.items", Doc: "Return all grains. With sanitize, names and the serial number are masked.",
		Params: call.Params{call.Flag("sanitize", false)},
		Run: reading(func(grains *value.Dict, a call.Args) (value.Value, error) {
			return sanitized(grains.Clone(), a), nil
		}),
	}, {
		Name: "grains.item", Doc: "Return the named grains.",
		Params: call.Params{call.Rest, call.Any("default").Or(""), delimiter(), call.Flag("sanitize", false), call.Keywords},
		Run: reading(func(grains *value.Dict, a call.Args) (value.Value, error) {
			return sanitized(lookup.Each(grains, a.Rest, a.Value("default"), a.Text("delimiter")), a), nil
		}),
	}, {
		Name: "grains.ls", Doc: "Return the grains' names, sorted.",
		Run: reading(func(grains *value.Dict, _ call.Args) (value.Value, error) {
			names, err := value.Sorted(grains.Keys())
			return value.NewList(names...), err
		}),
	}, {
		Name: "grains.filter_by",
		Doc:  "Return the entry of lookup_dict whose key, a glob, matches a grain. It is laid over the entry named base, and merge over both.",
		Params: call.Params{call.Dict("lookup_dict"), call.Any("grain").Or("os_family"), call.Any("merge").Or(nil),
			call.Any("default").Or("default"), call.Any("base").Or(nil)},
		Run: reading(func(grains *value.Dict, a call.Args) (value.Value, error) {
			return lookup.FilterBy(a.Dict("lookup_dict"), grains, a.Value("grain"), a.Value("merge"), a.Value("default"), a.Value("base"))
		}),
	}}, editFuncs()...)
}

// sanitized masks what identifies the minion, in place, if that was asked for.
func sanitized(grains *value.Dict, a call.Args) *value.Dict {
	if !a.Flag("sanitize") {
		return grains
	}
	for name, v := range grains.All() {
		switch name {
		case "domain":
			grains.Set(name, "DOMAINNAME")
		case "fqdn", "id":
			grains.Set(name, "MINION.DOMAINNAME")
		case "host", "localhost", "nodename":
			grains.Set(name, "MINION")
		case "serialnumber":
			serial := []rune(value.Str(v))
			kept := len(serial) * 3 / 4
			grains.Set(name, string(serial[:kept])+strings.Repeat("X", len(serial)-kept))
		}
	}
	return grains
}
