package cp

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/local"
	"saltgate/proxy/render"
)

func copyFuncs() []call.Func {
	source, dest, makedirs := call.Text("path"), call.Text("dest"), call.Flag("makedirs", false)
	// Compression is the link's business, and a file is checked against the master's own hash.
	gzip, sourceHash := call.Any("gzip").Or(nil), call.Any("source_hash").Or(nil)
	return []call.Func{{
		Name: "cp.get_file", Doc: "Copy a file from the master, and return where it is. With template=jinja, both paths are rendered first.",
		Params: call.Params{source, dest, saltenv(), makedirs, call.Text("template").Or(nil), gzip},
		Run:    renderingPaths("cp.get_file", withFile("", copyFile)),
	}, {
		Name: "cp.get_url", Doc: "Copy a salt:// or local file, and return where it is. With dest=None, return its text.",
		Params: call.Params{source, dest.Or(""), saltenv(), makedirs, sourceHash},
		Run:    withFile(false, copyFile),
	}, {
		Name: "cp.get_template", Doc: "Render a Jinja file into dest, and return where it is. Other keywords are its variables.",
		Params: call.Params{source, dest, call.Text("template").Or("jinja"), saltenv(), makedirs, call.Keywords},
		Run: withFile("", func(ctx context.Context, j *call.Job, a call.Args, file render.Template) (value.Value, error) {
			file.Context = a.Keywords.Clone()
			file.Context.Update(a.Keywords.Sub("context"))
			var err error
			if file.Source, err = rendered(ctx, j, a, file); err != nil {
				return nil, err
			}
			if a.Text("dest") == "" {
				return save(ctx, j, filepath.Join("extrn_files", file.Env, file.Path), file, true)
			}
			return deliver(ctx, j, a.Text("dest"), file, a.Flag("makedirs"))
		}),
	}, {
		Name: "cp.get_dir", Doc: "Copy a folder from the master into dest, and return its files' paths.",
		Params: call.Params{source, dest, saltenv(), call.Text("template").Or(nil), gzip},
		Run: renderingPaths("cp.get_dir", func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			dir := folder(a)
			return copyAll(ctx, j, a, dir, deliver, func(file render.Template) (string, error) {
				return filepath.Join(a.Text("dest"), path.Base(dir), strings.TrimPrefix(file.Path, dir)), nil
			})
		}),
	}, {
		Name: "cp.cache_file", Doc: "Copy a file from the master into the minion's folder, and return where it is, or False.",
		Params: call.Params{source, saltenv(), sourceHash, call.Flag("verify_ssl", true), call.Flag("use_etag", false)},
		Run: withFile(false, func(ctx context.Context, j *call.Job, _ call.Args, file render.Template) (value.Value, error) {
			return cache(ctx, j, file)
		}),
	}, {
		Name: "cp.cache_files", Doc: "Do cp.cache_file for each of a list of paths.",
		Params: call.Params{call.Any("paths"), saltenv()},
		Run:    cacheFiles,
	}, {
		Name: "cp.cache_dir", Doc: "Do cp.cache_file for a folder's files. The patterns are globs, or regular expressions after E@.",
		Params: call.Params{source, saltenv(), call.Flag("include_empty", false), call.Any("include_pat").Or(nil), call.Any("exclude_pat").Or(nil)},
		Run:    cacheDir,
	}, {
		Name: "cp.is_cached", Doc: "Return where a file of the master's was cached, or an empty text.",
		Params: call.Params{source, saltenv()},
		Run: withFile("", func(_ context.Context, j *call.Job, _ call.Args, file render.Template) (value.Value, error) {
			if _, err := j.Local().ReadFile(cachePath(file)); err != nil {
				return "", nil
			}
			return filepath.Join(j.Local().Home, cachePath(file)), nil
		}),
	}}
}

func rendered(ctx context.Context, j *call.Job, a call.Args, t render.Template) (string, error) {
	if engine := a.Text("template"); engine != "jinja" {
		return "", call.Invalid("the template engine '%s' is not supported, only jinja", engine)
	}
	return render.Text(ctx, j, t)
}

// renderingPaths calls fun again with its two paths rendered, if it is given a template engine.
func renderingPaths(fun string, run body) body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		if a.Text("template") == "" {
			return run(ctx, j, a)
		}
		again := value.DictOf("saltenv", a.Value("saltenv"))
		if fun == "cp.get_file" {
			again.Set("makedirs", a.Flag("makedirs"))
		}
		for _, name := range []string{"path", "dest"} {
			text, err := rendered(ctx, j, a, render.Template{Source: a.Text(name), Env: a.Text("saltenv")})
			if err != nil {
				return nil, err
			}
			again.Set(name, text)
		}
		return j.Call(ctx, fun, nil, again)
	}
}

type saver func(ctx context.Context, j *call.Job, dest string, file render.Template, makedirs bool) (value.Value, error)

// deliver is save for a path that the user named, which is the device's own if that is a host.
func deliver(ctx context.Context, j *call.Job, dest string, file render.Template, makedirs bool) (value.Value, error) {
	if !host.Has[drivers.Host](j) {
		return save(ctx, j, dest, file, makedirs)
	}
	machine := host.Of(j)
	info, _, err := machine.Stat(ctx, dest)
	if info.IsDir || strings.HasSuffix(dest, "/") {
		dest = path.Join(dest, path.Base(file.Path))
	}
	if err == nil && makedirs {
		err = machine.MkdirAll(ctx, path.Dir(dest), drivers.Access{})
	}
	if err == nil {
		err = machine.WriteFile(ctx, dest, file.Source, drivers.Access{})
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return dest, err
}

// save writes a file on the gateway to dest, or into it if that is a folder, and returns the
// full path. As in Salt, it returns False if the folder is missing.
func save(ctx context.Context, j *call.Job, dest string, file render.Template, makedirs bool) (value.Value, error) {
	var saved string
	err := j.Local().With(dest, func(root *os.Root, name string) error {
		if info, err := root.Stat(name); err == nil && info.IsDir() || strings.HasSuffix(dest, "/") {
			name = filepath.Join(name, path.Base(file.Path))
		}
		saved = filepath.Join(root.Name(), name)
		if makedirs {
			return root.MkdirAll(filepath.Dir(name), 0o700)
		}
		return nil
	})
	if err == nil {
		err = local.Host{Disk: j.Local()}.WriteFile(ctx, saved, []byte(file.Source), drivers.Access{})
	}
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return saved, err
}

func cachePath(file render.Template) string { return filepath.Join("files", file.Env, file.Path) }

func cache(ctx context.Context, j *call.Job, file render.Template) (value.Value, error) {
	if file.Local {
		return file.Path, nil
	}
	return save(ctx, j, cachePath(file), file, true)
}

func copyFile(ctx context.Context, j *call.Job, a call.Args, file render.Template) (value.Value, error) {
	switch a.Value("dest") {
	case nil:
		return file.Source, nil
	case "":
		return cache(ctx, j, file)
	}
	return deliver(ctx, j, a.Text("dest"), file, a.Flag("makedirs"))
}

func cacheFiles(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	paths, isList := value.Items(a.Value("paths"))
	if !isList {
		paths = value.ListOf(strings.Split(value.Str(a.Value("paths")), ",")).Items
	}
	cached := value.NewList()
	for _, one := range paths {
		where, err := j.Call(ctx, "cp.cache_file", []value.Value{one, a.Value("saltenv")}, nil)
		if err != nil {
			return nil, err
		}
		cached.Append(where)
	}
	return cached, nil
}

// folder returns the argument path as a prefix of the master's paths.
func folder(a call.Args) string {
	return strings.TrimPrefix(strings.Trim(strings.TrimPrefix(a.Text("path"), "salt://"), "/")+"/", "/")
}

// copyAll saves each file under dir at the path that place gives it, unless that is empty.
func copyAll(ctx context.Context, j *call.Job, a call.Args, dir string, put saver, place func(render.Template) (string, error)) (value.Value, error) {
	if !strings.HasPrefix(a.Text("path"), "salt://") || strings.Contains(dir, "?") {
		return nil, call.Invalid("path must be a salt:// folder, with its environment given as saltenv")
	}
	paths, err := j.Files().List(ctx, envOf(j, a))
	if err != nil {
		return nil, err
	}
	saved := value.NewList()
	for _, name := range paths {
		if !strings.HasPrefix(name, dir) {
			continue
		}
		file := render.Template{Path: name, Env: envOf(j, a)}
		dest, err := place(file)
		if err != nil {
			return nil, err
		} else if dest == "" {
			continue
		}
		served, err := j.Files().Get(ctx, file.Env, name)
		if err != nil {
			return nil, err
		}
		file.Source = served.Data
		where, err := put(ctx, j, dest, file, true)
		if err != nil {
			return nil, err
		}
		saved.Append(where)
	}
	return saved, nil
}

func cacheDir(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if a.Flag("include_empty") {
		return nil, call.Invalid("include_empty is not supported")
	}
	return copyAll(ctx, j, a, folder(a), save, func(file render.Template) (string, error) {
		if wanted, err := host.Selected(a, file.Path); !wanted {
			return "", err
		}
		return cachePath(file), nil
	})
}
