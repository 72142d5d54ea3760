package net

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

const loadHelp = " test=True only shows the diff, commit=False holds the change for net.commit, and replace=True makes it the whole configuration. " +
	"commit_in puts the commit off. revert_in undoes it unless net.confirm_commit, or with auto_confirm a fresh login, confirms it."

func loads() []call.Func {
	mode := slices.Concat(netjob.ModeParams(false), netjob.TimerParams())
	return []call.Func{
		{
			Name:     "net.load_config",
			Doc:      "Merge a file or a text into the configuration, and return the diff." + loadHelp,
			Params:   slices.Concat(call.Params{call.Text("filename").Or(nil), call.Text("text").Or(nil)}, mode, call.Params{netjob.SaltEnv(), netjob.AutoConfirmParam()}),
			Supports: drivers.Supports[drivers.Configurer],
			Holds:    netjob.Holds,
			Run:      loadConfig,
		},
		{
			Name:     "net.load_template",
			Doc:      "Render a template, or a list of them, merge the result into the configuration, and return the diff. Other keywords are variables." + loadHelp,
			Params:   slices.Concat(netjob.TemplateParams(), mode, call.Params{netjob.AutoConfirmParam(), call.Keywords.As("template_vars")}),
			Supports: drivers.Supports[drivers.Configurer],
			Holds:    netjob.Holds,
			Run:      loadTemplate,
		},
	}
}

func loadConfig(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	change, err := netjob.ReadTimedMode(a)
	if err != nil {
		return nil, err
	}
	change.Text, err = netjob.TextOrFile(ctx, j, a, "text", "filename")
	if errors.Is(err, fs.ErrNotExist) {
		return netjob.Refusal(fmt.Sprintf("Unable to read from %s. Please specify a valid file or text.", a.Text("filename"))), nil
	} else if err != nil {
		return nil, err
	}
	return netjob.Load(ctx, j, change).Reply(), nil
}

func loadTemplate(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	change, err := netjob.ReadTimedMode(a)
	if err != nil {
		return nil, err
	}
	loaded, err := netjob.LoadTemplates(ctx, j, a, change)
	return loaded.Reply(), err
}
