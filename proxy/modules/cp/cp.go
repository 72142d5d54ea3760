// Package cp is Salt's cp module: the master's files, read or copied to the
// folders that the minion may use.
package cp

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/digest"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/render"
)

func saltenv() call.Param { return call.Text("saltenv").Or(nil) }

func envOf(j *call.Job, a call.Args) string { return cmp.Or(a.Text("saltenv"), j.SaltEnv()) }

// Funcs returns the module's functions.
func Funcs() []call.Func {
	prefix := call.Text("prefix").Or("")
	return append([]call.Func{{
		Name: "cp.get_file_str", Doc: "Return a file's text, or False if there is none.",
		Params: call.Params{call.Text("path"), saltenv()},
		Run: withFile(false, func(_ context.Context, _ *call.Job, _ call.Args, file render.Template) (value.Value, error) {
			return file.Source, nil
		}),
	}, {
		Name: "cp.hash_file", Doc: "Return a file's hsum and hash_type, or an empty text if there is none.",
		Params: call.Params{call.Text("path"), saltenv()},
		Run:    withFile("", hash),
	}, {
		Name: "cp.envs", Doc: "Return the master's file environments.",
		Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
			envs, err := j.Files().Envs(ctx)
			return value.ListOf(envs), err
		},
	}, {
		Name: "cp.list_master", Doc: "Return the paths of the master's files.",
		Params: call.Params{saltenv(), prefix},
		Run: listing(func(path string, a call.Args) []string {
			return withPrefix([]string{path}, a)
		}),
	}, {
		Name: "cp.list_master_dirs", Doc: "Return the master's folders that have files in them.",
		Params: call.Params{saltenv(), prefix},
		Run: listing(func(path string, a call.Args) (dirs []string) {
			for i, c := range path {
				if c == '/' {
					dirs = append(dirs, path[:i])
				}
			}
			return withPrefix(dirs, a)
		}),
	}, {
		Name: "cp.list_states", Doc: "Return the names of the master's SLS files.",
		Params: call.Params{saltenv()},
		Run: listing(func(path string, _ call.Args) []string {
			if name, ok := strings.CutSuffix(path, ".sls"); ok {
				return []string{strings.ReplaceAll(strings.TrimSuffix(name, "/init"), "/", ".")}
			}
			return nil
		}),
	}}, copyFuncs()...)
}

type body = func(context.Context, *call.Job, call.Args) (value.Value, error)

// withFile fetches the argument path for use, and returns missing if there is no such file.
func withFile(missing value.Value, use func(context.Context, *call.Job, call.Args, render.Template) (value.Value, error)) body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		file, err := fetch(ctx, j, a)
		if errors.Is(err, fs.ErrNotExist) {
			return missing, nil
		} else if err != nil {
			return nil, err
		}
		return use(ctx, j, a, file)
	}
}

// fetch reads the argument path. As with file.*, a local one is the device's own if that is a host.
func fetch(ctx context.Context, j *call.Job, a call.Args) (render.Template, error) {
	if name := strings.TrimPrefix(a.Text("path"), "file://"); strings.HasPrefix(name, "/") && host.Has[drivers.Host](j) {
		text, err := host.Of(j).ReadFile(ctx, name)
		return render.Template{Source: text, Path: name, Local: true, Env: envOf(j, a)}, err
	}
	return render.Fetch(ctx, j, a.Text("path"), a.Text("saltenv"))
}

func hash(ctx context.Context, j *call.Job, _ call.Args, file render.Template) (value.Value, error) {
	if file.Local {
		algorithm := cmp.Or(j.Minion.Config().Text("hash_type"), "sha256")
		sum, err := digest.Hex(algorithm, file.Source)
		return value.DictOf("hsum", sum, "hash_type", algorithm), err
	}
	served, err := j.Files().Get(ctx, file.Env, file.Path)
	return value.DictOf("hsum", served.Hash, "hash_type", served.HashType), err
}

// listing returns, sorted and without repeats, the names that each of the master's files gives.
func listing(names func(path string, a call.Args) []string) body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		paths, err := j.Files().List(ctx, envOf(j, a))
		var all []string
		for _, path := range paths {
			all = append(all, names(path, a)...)
		}
		slices.Sort(all)
		return value.ListOf(slices.Compact(all)), err
	}
}

func withPrefix(paths []string, a call.Args) []string {
	prefix := strings.Trim(a.Text("prefix"), "/")
	return slices.DeleteFunc(paths, func(path string) bool { return !strings.HasPrefix(path, prefix) })
}
