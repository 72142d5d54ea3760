// Package file is Salt's file module. On a network device's minion it reaches
// only the minion's own folder and those in saltgate:local_paths.
package file

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/render"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	at := call.Text("path")
	lines := call.Params{at, call.Rest, call.Any("args").Or(nil)}
	return slices.Concat(accessFuncs(), editFuncs(), treeFuncs(), []call.Func{
		{Name: "file.read", Doc: "Return a file's content.", Params: call.Params{at, call.Flag("binary", false)}, Run: read},
		{Name: "file.write", Doc: "Replace a file with one line for each argument.", Params: lines, Run: writer(false)},
		{Name: "file.append", Doc: "Add one line to a file for each argument.", Params: lines, Run: writer(true)},
		{Name: "file.file_exists", Doc: "Report whether a path is a file.", Params: call.Params{at}, Run: is(func(f drivers.FileInfo) bool { return f.IsFile })},
		{Name: "file.directory_exists", Doc: "Report whether a path is a directory.", Params: call.Params{at}, Run: is(func(f drivers.FileInfo) bool { return f.IsDir })},
		{Name: "file.is_link", Doc: "Report whether a path is a symbolic link.", Params: call.Params{at}, Run: is(func(f drivers.FileInfo) bool { return f.IsLink })},
		{Name: "file.remove", Doc: "Remove a file or a whole directory, and report whether it was there.", Params: call.Params{at, call.Flag("force", false)}, Run: remove},
		{
			Name: "file.mkdir", Doc: "Make a directory and its parents.", Run: mkdir,
			Params: call.Params{call.Text("dir_path"), call.Text("user").Or(nil), call.Text("group").Or(nil), call.Text("mode").Or(nil)},
		},
		{
			Name: "file.apply_template_on_contents", Doc: "Render a text with Jinja. context is laid over defaults.", Run: applyTemplate,
			Params: call.Params{call.Text("contents"), call.Text("template"), call.Dict("context").Or(nil), call.Dict("defaults").Or(nil), call.Text("saltenv").Or(nil)},
		},
	})
}

type body = func(context.Context, *call.Job, call.Args) (value.Value, error)

func read(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	content, err := host.Of(j).ReadFile(ctx, a.Text("path"))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading %s: %w", a.Text("path"), err)
	case a.Flag("binary"):
		return value.Bytes(content), nil
	case !utf8.ValidString(content):
		return nil, fmt.Errorf("%s is not UTF-8 text; read it with binary=True", a.Text("path"))
	}
	return content, nil
}

func writer(adds bool) body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		name, lines := a.Text("path"), a.Rest
		if a.Given("args") {
			lines = state.ListOf(a.Value("args"))
		}
		var content strings.Builder
		if adds {
			old, err := host.Of(j).ReadFile(ctx, name)
			if err != nil {
				return nil, fmt.Errorf("reading %s: %w", name, err)
			}
			if content.WriteString(old); old != "" && !strings.HasSuffix(old, "\n") {
				content.WriteByte('\n')
			}
		}
		for _, line := range lines {
			content.WriteString(value.Str(line) + "\n")
		}
		return fmt.Sprintf(`Wrote %d lines to "%s"`, len(lines), name), host.Of(j).WriteFile(ctx, name, content.String(), drivers.Access{})
	}
}

func is(kind func(drivers.FileInfo) bool) body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		info, _, err := host.Of(j).Stat(ctx, a.Text("path"))
		return kind(info), err
	}
}

func remove(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if !path.IsAbs(a.Text("path")) {
		return nil, call.Invalid("File path must be absolute: %s", a.Text("path"))
	}
	if _, exists, err := host.Of(j).Stat(ctx, a.Text("path")); !exists {
		return false, err
	}
	return true, host.Of(j).Remove(ctx, a.Text("path"))
}

func mkdir(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	access, err := host.ReadAccess(a, "mode")
	if err != nil {
		return nil, err
	}
	return true, host.Of(j).MkdirAll(ctx, a.Text("dir_path"), access)
}

func applyTemplate(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if a.Text("template") != "jinja" {
		return value.DictOf("result", false, "comment", "Specified template format "+a.Text("template")+" is not supported"), nil
	}
	variables := a.Dict("defaults").Clone()
	variables.Update(a.Dict("context"))
	return render.Text(ctx, j, render.Template{Source: a.Text("contents"), Env: a.Text("saltenv"), Context: variables})
}
