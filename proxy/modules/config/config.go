// Package config is Salt's config module: one look-up through the options,
// grains, pillar and the master's options in the pillar.
package config

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/lookup"
	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

func omit(source string) call.Param { return call.Flag("omit_"+source, false) }

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{{
		Name: "config.get",
		Doc: "Return the value at a path from the options, else the grains, else the pillar, else its master key. " +
			"With merge, recurse or overwrite, the four are merged first.",
		Params: call.Params{call.Any("key"), call.Any("default").Or(""), call.Text("delimiter").Or(":"), call.Any("merge").Or(nil),
			omit("opts"), omit("pillar"), omit("master"), omit("grains")},
		Run: get,
	}, {
		Name: "config.option", Doc: "Return a top-level value, looking where config.get does. With wildcard, return all that match a glob.",
		Params: call.Params{call.Text("value"), call.Any("default").Or(nil),
			omit("opts"), omit("grains"), omit("pillar"), omit("master"), omit("all"), call.Flag("wildcard", false)},
		Run: option,
	}, {
		Name: "config.merge", Doc: "Return a top-level value, joining the lists or mappings in the options and the pillar.",
		Params: call.Params{call.Text("value"), call.Any("default").Or(""), omit("opts"), omit("master"), omit("pillar")},
		Run:    merge,
	}, {
		Name: "config.items", Doc: "Return the minion's options.",
		Run: func(_ context.Context, j *call.Job, _ call.Args) (value.Value, error) { return j.Opts(), nil },
	}, {
		Name: "config.dot_vals", Doc: "Return the options whose names start with value and a dot.",
		Params: call.Params{call.Text("value")},
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			return collect([]*value.Dict{j.Pillar().Sub("master"), j.Opts()}, func(name string) bool {
				return strings.HasPrefix(name, a.Text("value")+".")
			}), nil
		},
	}, {
		Name: "config.backup_mode", Doc: "Return backup, or else the option backup_mode.",
		Params: call.Params{call.Any("backup").Or("")},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			if value.Truthy(a.Value("backup")) {
				return a.Value("backup"), nil
			}
			return j.Call(ctx, "config.option", []value.Value{"backup_mode"}, nil)
		},
	}, {
		Name: "config.manage_mode", Doc: "Return a file mode as four digits.",
		Params: call.Params{call.Any("mode")},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			if a.Value("mode") == nil {
				return nil, nil
			}
			mode := strings.ReplaceAll(value.Str(a.Value("mode")), "0o", "0")
			return fmt.Sprintf("%04s", strings.TrimLeft(strings.Trim(mode, `"'`), "0")), nil
		}),
	}, {
		Name: "config.valid_fileproto", Doc: "Return whether a URL's scheme is one that Salt knows for files.",
		Params: call.Params{call.Text("uri")},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			scheme, _, found := strings.Cut(strings.ToLower(a.Text("uri")), ":")
			return found && slices.Contains([]string{"salt", "file", "http", "https", "ftp", "swift", "s3"}, scheme), nil
		}),
	}}
}

// builtIn are Salt's last-resort values, less those of modules that saltgate lacks.
func builtIn() *value.Dict {
	return value.DictOf("test.foo", "unconfigured", "hosts.file", "/etc/hosts", "aliases.file", "/etc/aliases", "ca.cert_base_path", "/etc/pki")
}

// sources returns the named places to look that the call does not omit, then the built-in values.
func sources(j *call.Job, a call.Args, names ...string) []*value.Dict {
	var found []*value.Dict
	for _, name := range names {
		switch {
		case a.Flag("omit_" + name):
		case name == "opts":
			found = append(found, j.Opts())
		case name == "grains":
			found = append(found, j.Grains())
		case name == "pillar":
			found = append(found, j.Pillar())
		default:
			found = append(found, j.Pillar().Sub("master"))
		}
	}
	return append(found, builtIn())
}

// collect gathers the wanted top-level keys. A later source wins.
func collect(from []*value.Dict, wanted func(name string) bool) *value.Dict {
	found := value.NewDict(0)
	for _, source := range from {
		for key, v := range source.All() {
			if name, ok := key.(string); ok && wanted(name) {
				found.Set(key, v)
			}
		}
	}
	return found
}

func get(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	from := sources(j, a, "opts", "grains", "pillar", "master")
	if strategy := a.Value("merge"); strategy != nil {
		merged := value.NewDict(0)
		for _, source := range slices.Backward(from) {
			if strategy == "overwrite" {
				merged.Update(source)
			} else {
				merged.Merge(source.Copy(), false)
			}
		}
		from = []*value.Dict{merged}
	}
	for _, source := range from {
		if v, ok := lookup.Find(source, a.Value("key"), a.Text("delimiter")); ok {
			// Salt would fetch the value; its address must not end up in a configuration instead.
			if text, _ := v.(string); strings.HasPrefix(text, "sdb://") {
				return nil, fmt.Errorf("%s is an sdb:// address, which saltgate cannot resolve: look it up in the pillar, on the master", value.Str(a.Value("key")))
			}
			return v, nil
		}
	}
	return a.Value("default"), nil
}

func option(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	from := sources(j, a, "opts", "grains", "pillar", "master")
	if a.Flag("omit_all") {
		from = sources(j, a)
	}
	if a.Flag("wildcard") {
		slices.Reverse(from)
		found := collect(from, pyre.CompileGlob(a.Text("value")).Match)
		if found.Len() > 0 || a.Value("default") == nil {
			return found, nil
		}
		return a.Value("default"), nil
	}
	for _, source := range from {
		if v, ok := source.Field(a.Text("value")); ok {
			return v, nil
		}
	}
	return cmp.Or[value.Value](a.Value("default"), ""), nil
}

func merge(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	var merged value.Value
	for _, source := range sources(j, a, "opts", "master", "pillar") {
		next := source.At(a.Text("value"))
		switch first := merged.(type) {
		case nil:
			merged = next
		case *value.Dict:
			if under, ok := next.(*value.Dict); ok {
				both := under.Clone()
				both.Update(first)
				merged = both
			}
		case *value.List:
			more, _ := value.Items(next)
			merged = value.NewList(slices.Concat(first.Items, more)...)
		}
	}
	if merged == nil {
		return a.Value("default"), nil
	}
	return merged, nil
}
