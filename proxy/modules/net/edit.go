package net

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/textedit"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

func edits() []call.Func {
	common := slices.Concat(call.Params{call.Flag("show_changes", true)}, netjob.EditParams(), netjob.ModeParams(true))
	return []call.Func{
		{
			Name:     "net.save_config",
			Doc:      "Write the running, startup or candidate configuration to a file in the minion's folder, and return its path.",
			Params:   netjob.EditParams(),
			Supports: drivers.Supports[drivers.ConfigGetter],
			Run:      saveConfig,
		},
		editing("net.replace_pattern", "Replace what matches a regular expression in the configuration.", netjob.ReplaceParams(), netjob.ReplacePattern),
		editing("net.blockreplace", "Replace the lines between two markers in the configuration.", append(call.Params{
			call.Text("marker_start"), call.Text("marker_end"), call.Text("content").Or(""),
			call.Flag("append_if_not_found", false), call.Flag("prepend_if_not_found", false),
		}, slices.Insert(slices.Clone(common), 1, call.Flag("append_newline", false))...), blockReplace),
		editing("net.patch", "Apply a unified diff to the configuration. Every hunk must match.", append(call.Params{
			call.Text("patchfile"), call.Text("options").Or(""), netjob.SaltEnv(), call.Any("source_hash").Or(nil),
		}, common...), patch),
	}
}

type editor func(context.Context, *call.Job, call.Args, netjob.Change) (netjob.Loaded, error)

func editing(name, doc string, params call.Params, edit editor) call.Func {
	return call.Func{
		Name: name, Doc: doc, Params: params, Holds: netjob.Holds,
		Supports: func(p *drivers.Platform) bool {
			return drivers.Supports[drivers.ConfigGetter](p) && drivers.Supports[drivers.Configurer](p)
		},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			loaded, err := edit(ctx, j, a, netjob.ReadMode(a))
			return loaded.Reply(), err
		},
	}
}

func saveConfig(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	source, path := cmp.Or(a.Text("source"), "running"), a.Text("path")
	config, err := netjob.ReadConfig(ctx, j, source)
	if err != nil {
		return netjob.Failure(err), nil
	}
	if path == "" {
		path = filepath.Join(j.Local().Home, source+"-"+filepath.Base(j.JID)+".cfg")
	}
	if err := netjob.SaveText(ctx, j, path, config); err != nil {
		return netjob.Failure(err), nil
	}
	return value.DictOf("result", true, "out", path, "comment", fmt.Sprintf("%s config saved to %s", source, path)), nil
}

func blockReplace(ctx context.Context, j *call.Job, a call.Args, c netjob.Change) (netjob.Loaded, error) {
	missing, err := textedit.WhenMissing(a.Flag("append_if_not_found"), a.Flag("prepend_if_not_found"))
	if err != nil {
		return netjob.Loaded{}, err
	}
	content := a.Text("content")
	block := textedit.Block{
		Start: a.Text("marker_start"), End: a.Text("marker_end"), Content: content, Missing: missing,
		// An end marker that ran into the last line would make another command of it.
		Newline: a.Flag("append_newline") || content != "" && !strings.HasSuffix(content, "\n"),
	}
	return netjob.Edit(ctx, j, a, c, block.Apply)
}

func patch(ctx context.Context, j *call.Job, a call.Args, c netjob.Change) (netjob.Loaded, error) {
	reverse := false
	for option := range strings.FieldsSeq(a.Text("options")) {
		switch option {
		case "-R", "--reverse":
			reverse = true
		case "-N", "--forward", "-u", "--unified", "-p0", "-p1":
		default:
			return netjob.Loaded{}, call.Invalid("the patch option %s is not supported; only -R changes how a patch is applied", option)
		}
	}
	diff, err := netjob.ReadText(ctx, j, a.Text("patchfile"), a.Text("saltenv"))
	if errors.Is(err, fs.ErrNotExist) {
		return netjob.Loaded{Failed: true, Comment: fmt.Sprintf(`The file "%s" does not exist.`, a.Text("patchfile"))}, nil
	} else if err != nil {
		return netjob.Loaded{}, err
	}
	return netjob.Edit(ctx, j, a, c, func(config string) (string, error) { return textedit.Patch(config, diff, reverse) })
}
