// Package textfsm is the module that turns a command's output into rows. It needs no device.
package textfsm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	fsm "saltgate/internal/textfsm"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{
		{
			Name:   "textfsm.extract",
			Doc:    "Return the rows that a TextFSM template finds in a text.",
			Params: call.Params{call.Text("template_path"), call.Text("raw_text").Or(nil), call.Text("raw_text_file").Or(nil), netjob.SaltEnv()},
			Run:    replying(extract),
		},
		{
			Name: "textfsm.index",
			Doc: "Return the rows of a command's output, by the template that an index gives for the platform and command. " +
				"textfsm_path is the folder of the index and its templates.",
			Params: call.Params{
				call.Text("command"), call.Text("platform").Or(nil), call.Text("platform_grain_name").Or(nil),
				call.Text("platform_column_name").Or(nil), call.Text("output").Or(nil), call.Text("output_file").Or(nil),
				call.Text("textfsm_path").Or(nil), call.Text("index_file").Or(nil), netjob.SaltEnv(),
				// These only choose which files Salt downloads beforehand.
				call.Any("include_empty").Or(false), call.Any("include_pat").Or(nil), call.Any("exclude_pat").Or(nil),
			},
			Run: replying(index),
		},
	}
}

func replying(parse func(context.Context, *call.Job, call.Args) ([]*value.Dict, error)) netjob.Body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		rows, err := parse(ctx, j, a)
		if err != nil {
			return netjob.Refusal(err.Error()), nil
		}
		return netjob.Success(value.ListOf(rows)), nil
	}
}

func load(ctx context.Context, j *call.Job, location, saltenv string) (*fsm.Template, error) {
	source, err := netjob.ReadText(ctx, j, location, saltenv)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("Unable to read the TextFSM template from %s", location)
	}
	if err != nil {
		return nil, err
	}
	template, err := fsm.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("Unable to parse the TextFSM template from %s: %w", location, err)
	}
	return template, nil
}

// input returns the parameter text, or else the file that the parameter file names.
func input(ctx context.Context, j *call.Job, a call.Args, text, file, ifEmpty string) (string, error) {
	given := a.Text(text)
	if given == "" && a.Text(file) != "" {
		var err error
		if given, err = netjob.ReadText(ctx, j, a.Text(file), a.Text("saltenv")); err != nil {
			return "", fmt.Errorf("Unable to read from %s: %w", a.Text(file), err)
		}
	}
	if given == "" {
		return "", errors.New(ifEmpty)
	}
	return given, nil
}

func extract(ctx context.Context, j *call.Job, a call.Args) ([]*value.Dict, error) {
	template, err := load(ctx, j, a.Text("template_path"), a.Text("saltenv"))
	if err != nil {
		return nil, err
	}
	text, err := input(ctx, j, a, "raw_text", "raw_text_file", "Please specify a valid input file or text.")
	if err != nil {
		return nil, err
	}
	return template.Parse(text)
}

func index(ctx context.Context, j *call.Job, a call.Args) ([]*value.Dict, error) {
	platform, err := platformOf(j, a)
	if err != nil {
		return nil, err
	}
	folder := netjob.TextSetting(j, a.Text("textfsm_path"), "textfsm_path")
	if folder == "" {
		return nil, errors.New("No TextFSM templates path specified. Please configure in opts/pillar/function args.")
	}
	within := func(name string) string { return strings.TrimSuffix(folder, "/") + "/" + name }
	table, err := netjob.ReadText(ctx, j, within(cmp.Or(netjob.TextSetting(j, a.Text("index_file"), "textfsm_index_file"), "index")), a.Text("saltenv"))
	if err != nil {
		return nil, fmt.Errorf("Unable to fetch from %s. Is the TextFSM path correctly specified? %w", folder, err)
	}
	text, err := input(ctx, j, a, "output", "output_file", "Please specify a valid output text or file")
	if err != nil {
		return nil, err
	}
	column := cmp.Or(netjob.TextSetting(j, a.Text("platform_column_name"), "textfsm_platform_column_name"), "Platform")
	names, err := fsm.Lookup(table, column, platform, a.Text("command"))
	if errors.Is(err, fsm.ErrNoTemplate) {
		err = fmt.Errorf(`%w for attributes: "%s"`, err, value.Repr(value.DictOf("Command", a.Text("command"), column, platform)))
	}
	if err != nil {
		return nil, fmt.Errorf("Unable to process the output: %w", err)
	}
	templates := make([]*fsm.Template, len(names))
	for i, name := range names {
		if templates[i], err = load(ctx, j, within(name), a.Text("saltenv")); err != nil {
			return nil, err
		}
	}
	return fsm.ParseAll(templates, text)
}

func platformOf(j *call.Job, a call.Args) (string, error) {
	if platform := a.Text("platform"); platform != "" {
		return platform, nil
	}
	grain := cmp.Or(netjob.TextSetting(j, "", "textfsm_platform_grain"), a.Text("platform_grain_name"))
	if grain == "" {
		return "", errors.New("No platform specified, no platform grain identifier configured.")
	}
	platform := j.Minion.Grains().At(grain)
	if !value.Truthy(platform) {
		return "", fmt.Errorf("Unable to identify the platform name using the %s grain.", grain)
	}
	return value.Str(platform), nil
}
