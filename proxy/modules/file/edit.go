package file

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"saltgate/internal/textedit"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
)

func editFuncs() []call.Func {
	at := call.Text("path")
	return []call.Func{{
		Name: "file.replace", Doc: "Replace what a regular expression matches in a file, and return the diff.",
		Params: slices.Concat(call.Params{at}, host.ReplaceParams(), call.Params{call.Flag("dry_run", false)}),
		Run: existing(func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			return host.Of(j).Replace(ctx, a.Text("path"), a, a.Flag("dry_run"))
		}),
	}, {
		Name: "file.search", Doc: "Report whether a regular expression is found in a file.", Run: existing(search),
		Params: call.Params{at, call.Text("pattern"), call.Any("flags").Or(8), call.Any("bufsize").Or(1), call.Flag("ignore_if_missing", false), call.Flag("multiline", false)},
	}, {
		Name: "file.contains", Doc: "Report whether a file holds a text.", Params: call.Params{at, call.Text("text")},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			content, err := host.Of(j).ReadFile(ctx, a.Text("path"))
			if errors.Is(err, fs.ErrNotExist) {
				return false, nil
			}
			return strings.Contains(content, strings.TrimSpace(a.Text("text"))), err
		},
	}}
}

// existing is for a function that has ignore_if_missing.
func existing(run body) body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		switch answer, err := run(ctx, j, a); {
		case !errors.Is(err, fs.ErrNotExist):
			return answer, err
		case a.Flag("ignore_if_missing"):
			return false, nil
		}
		return nil, call.Invalid("File not found: %s", a.Text("path"))
	}
}

func search(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	flags, err := textedit.ParseFlags(a.Value("flags"))
	if err != nil {
		return nil, err
	}
	f, err := host.Of(j).OpenText(ctx, a.Text("path"), a.Text("pattern"))
	if err != nil {
		return nil, err
	}
	return f.Has(a.Text("pattern"), flags)
}
