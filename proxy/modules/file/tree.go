package file

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
)

// treeFuncs are those that only a Linux host has.
func treeFuncs() []call.Func {
	at, from, to := call.Text("path"), call.Text("src"), call.Text("dst")
	funcs := []call.Func{
		{Name: "file.stats", Doc: "Return a path's type, owner, mode, size and times.", Params: call.Params{at, call.Text("hash_type").Or(nil), call.Flag("follow_symlinks", true)}, Run: stats},
		{Name: "file.stats_below", Doc: "Return file.stats for a path and for what it holds, by path. Salt has no such function.", Params: call.Params{at, call.Flag("recurse", false)}, Run: statsBelow},
		{Name: "file.readdir", Doc: "List a directory.", Params: call.Params{at}, Run: readdir},
		{Name: "file.readlink", Doc: "Return a link's target.", Params: call.Params{at, call.Flag("canonicalize", false)}, Run: readlink},
		{Name: "file.get_hash", Aliases: []string{"file.get_sum"}, Doc: "Return a file's checksum.", Params: call.Params{at, call.Text("form").Or("sha256")}, Run: hash},
		{Name: "file.touch", Doc: "Make a file if there is none, and set its times to now.", Params: call.Params{call.Text("name")}, Run: touch},
		{Name: "file.symlink", Doc: "Make path a link to src.", Params: call.Params{from, at, call.Flag("force", false), call.Flag("atomic", false)}, Run: symlink},
		{Name: "file.copy", Doc: "Copy a file, or with recurse a directory, with its owner and mode.", Params: call.Params{from, to, call.Flag("recurse", false)}, Run: copyPath},
		{Name: "file.rename", Doc: "Give a path another name.", Params: call.Params{from, to}, Run: rename},
		{Name: "file.move", Doc: "Move a path to another, or into a directory.", Params: call.Params{from, to}, Run: move},
	}
	for i := range funcs {
		funcs[i].Supports = drivers.Supports[drivers.FileTree]
	}
	return funcs
}

func describe(f drivers.FileDetails) *value.Dict {
	seconds := func(t time.Time) float64 { return float64(t.Unix()) + float64(t.Nanosecond())/1e9 }
	return value.DictOf("inode", f.Inode, "uid", f.UID, "gid", f.GID, "group", f.Group, "user", f.User,
		"atime", seconds(f.Accessed), "mtime", seconds(f.Modified), "ctime", seconds(f.Changed),
		"size", f.Size, "mode", host.Octal(f.Mode), "type", f.Type, "target", f.Path)
}

func stats(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	f, err := host.Of(j).Details(ctx, a.Text("path"), a.Flag("follow_symlinks"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, notFound(a)
	}
	if err == nil && a.Flag("follow_symlinks") && f.Type != "link" {
		f.Path, err = host.Ask(ctx, j, drivers.FileTree.RealPath, f.Path)
	}
	described := describe(f)
	if err == nil && a.Text("hash_type") != "" {
		var sum string
		sum, err = checksum(ctx, j, f.Path, a.Text("hash_type"))
		described.Set("sum", sum)
	}
	return described, err
}

func statsBelow(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	top, err := host.Of(j).Details(ctx, a.Text("path"), true)
	if errors.Is(err, fs.ErrNotExist) {
		return value.NewDict(0), nil
	}
	var below []drivers.FileDetails
	if top.Type == "dir" {
		below, err = host.Of(j).List(ctx, top.Path, a.Flag("recurse"))
	}
	all := value.DictOf(top.Path, describe(top))
	for _, f := range below {
		all.Set(f.Path, describe(f))
	}
	return all, err
}

func readdir(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	entries, err := host.Of(j).List(ctx, a.Text("path"), false)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, call.Invalid("A valid directory was not specified: %s", a.Text("path"))
	}
	names := value.NewList(".", "..")
	for _, entry := range entries {
		names.Append(path.Base(entry.Path))
	}
	return names, err
}

func readlink(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	switch info, _, err := host.Of(j).Stat(ctx, a.Text("path")); {
	case err != nil:
		return nil, err
	case !info.IsLink:
		return nil, call.Invalid("A valid link was not specified: %s", a.Text("path"))
	case a.Flag("canonicalize"):
		return host.Ask(ctx, j, drivers.FileTree.RealPath, a.Text("path"))
	}
	return host.Ask(ctx, j, drivers.FileTree.ReadLink, a.Text("path"))
}

func checksum(ctx context.Context, j *call.Job, name, algorithm string) (string, error) {
	return host.Read(ctx, j, func(ctx context.Context, t drivers.FileTree) (string, error) { return t.Checksum(ctx, name, algorithm) })
}

func hash(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	return checksum(ctx, j, a.Text("path"), a.Text("form"))
}

func touch(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	return true, host.Tell(ctx, j, drivers.FileTree.Touch, a.Text("name"))
}

func symlink(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	name, target := a.Text("path"), a.Text("src")
	info, exists, err := host.Of(j).Stat(ctx, name)
	if err != nil {
		return nil, err
	}
	fault := "Existing path is not a symlink"
	if info.IsLink {
		fault = "Found existing symlink"
		if old, err := host.Ask(ctx, j, drivers.FileTree.ReadLink, name); err != nil || path.Clean(old) == path.Clean(target) {
			return true, err
		}
	}
	if exists && !a.Flag("force") && !a.Flag("atomic") {
		return nil, fmt.Errorf("%s: %s", fault, name)
	}
	return true, host.Of(j).Symlink(ctx, name, target, drivers.Access{})
}

func copyPath(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	from, exists, err := host.Of(j).Stat(ctx, a.Text("src"))
	switch {
	case err != nil:
		return nil, err
	case !exists:
		return nil, fmt.Errorf("No such file or directory '%s'", a.Text("src"))
	case from.IsDir && !a.Flag("recurse"):
		return nil, call.Invalid("Cannot copy overwriting a directory without recurse flag set to true!")
	}
	return true, host.Change(ctx, j, func(ctx context.Context, t drivers.FileTree) error { return t.Copy(ctx, a.Text("src"), a.Text("dst")) })
}

func rename(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	return true, host.Of(j).Rename(ctx, a.Text("src"), a.Text("dst"))
}

func move(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	from, to := a.Text("src"), a.Text("dst")
	there, _, err := host.Of(j).Stat(ctx, to)
	if there.IsDir {
		to = path.Join(to, path.Base(from))
		var taken bool
		if _, taken, err = host.Of(j).Stat(ctx, to); taken {
			err = fmt.Errorf("Destination path '%s' already exists", to)
		}
	}
	if err != nil {
		return nil, err
	}
	return value.DictOf("result", true, "comment", fmt.Sprintf("'%s' moved to '%s'", from, a.Text("dst"))), host.Of(j).Rename(ctx, from, to)
}
