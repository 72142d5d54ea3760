package slsutil

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// A tree is the sorted paths of an environment's files.
type tree []string

func (t tree) hasFile(name string) bool {
	_, found := slices.BinarySearch(t, name)
	return found
}

func (t tree) hasDir(name string) bool {
	i, _ := slices.BinarySearch(t, name+"/")
	return i < len(t) && strings.HasPrefix(t[i], name+"/")
}

func (t tree) has(name string) bool { return t.hasFile(name) || t.hasDir(name) }

func treeFuncs() []call.Func {
	onTree := func(name, doc string, run func(tree, call.Args) (value.Value, error), params ...call.Param) call.Func {
		return call.Func{Name: name, Doc: doc, Params: append(params, call.Text("saltenv").Or("base")),
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				files, err := j.Files().List(ctx, cmp.Or(a.Text("saltenv"), j.SaltEnv()))
				if err != nil {
					return nil, err
				}
				return run(files, a)
			}}
	}
	exists := func(name, what string, has func(tree, string) bool) call.Func {
		return onTree(name, "Return whether the master serves "+what+".", func(t tree, a call.Args) (value.Value, error) {
			return has(t, a.Text("path")), nil
		}, call.Text("path"))
	}
	return []call.Func{
		exists("slsutil.file_exists", "a file", tree.hasFile),
		exists("slsutil.dir_exists", "a folder with files in it", tree.hasDir),
		exists("slsutil.path_exists", "a file, or a folder with files in it", tree.has),
		onTree("slsutil.findup", "Return the first of filenames that the master serves in startpath or a folder above it.",
			findUp, call.Any("startpath"), call.Any("filenames")),
	}
}

func findUp(t tree, a call.Args) (value.Value, error) {
	dir := "."
	if start := a.Value("startpath"); value.Truthy(start) {
		dir = path.Clean(value.Str(start))
	}
	if dir != "." && !t.has(dir) {
		return nil, call.Invalid("Starting path not found in the state tree: %s", dir)
	}
	names, isList := value.Items(a.Value("filenames"))
	if !isList {
		names = []value.Value{a.Value("filenames")}
	}
	for ; ; dir = path.Dir(dir) {
		for _, name := range names {
			if found := path.Join(dir, value.Str(name)); t.has(found) {
				return found, nil
			}
		}
		if path.Dir(dir) == dir {
			return nil, errors.New("File pattern(s) not found in path ancestry")
		}
	}
}
