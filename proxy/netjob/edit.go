package netjob

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/textedit"
	"saltgate/proxy/call"
)

// ReadConfig returns the device's running, startup or candidate configuration.
func ReadConfig(ctx context.Context, j *call.Job, source string) (string, error) {
	if err := checkSource(source); err != nil {
		return "", err
	}
	return Read(ctx, j, "get_config", func(d drivers.ConfigGetter, ctx context.Context) (string, error) {
		return ConfigOf(ctx, d.(drivers.Driver), source)
	})
}

func checkSource(source string) error {
	if source != "running" && source != "startup" && source != "candidate" {
		return call.Invalid("source must be running, startup or candidate, not %q", source)
	}
	return nil
}

// ConfigOf is ReadConfig for a caller that has its turn already.
func ConfigOf(ctx context.Context, d drivers.Driver, source string) (string, error) {
	getter, ok := d.(drivers.ConfigGetter)
	if !ok {
		return "", drivers.Errorf(drivers.ErrUnsupported, "this platform cannot show its configuration")
	}
	config, err := getter.Config(ctx, drivers.ConfigQuery{Retrieve: source, Format: "text"})
	return map[string]string{"running": config.Running, "startup": config.Startup, "candidate": config.Candidate}[source], err
}

// EditParams are the parameters that Edit reads, besides ModeParams.
func EditParams() call.Params {
	return call.Params{call.Text("source").Or("running"), call.Text("path").Or(nil)}
}

// Edit reads one of the device's configurations, edits it and loads the result,
// all in one turn, so that no other job's change is lost in between.
func Edit(ctx context.Context, j *call.Job, a call.Args, c Change, edit func(config string) (string, error)) (Loaded, error) {
	source := cmp.Or(a.Text("source"), "running")
	if err := checkSource(source); err != nil {
		return Loaded{}, err
	}
	c.Build = func(ctx context.Context, d drivers.Driver) (string, error) {
		config, err := ConfigOf(ctx, d, source)
		if err != nil {
			return "", err
		}
		// What was appended to nothing would replace the whole configuration.
		if strings.TrimSpace(config) == "" {
			return "", fmt.Errorf("the %s configuration is empty, so there is nothing to edit", source)
		}
		edited, err := edit(config)
		if err != nil {
			return "", err
		}
		if path := a.Text("path"); path != "" && !j.DryRun() {
			if err := SaveText(ctx, j, path, edited); err != nil {
				return "", err
			}
		}
		switch {
		case edited == config && source == "running":
			return "", nil
		case edited == "":
			return "", fmt.Errorf("the edit leaves nothing of the %s configuration", source)
		}
		return edited, nil
	}
	return Load(ctx, j, c), nil
}

// ReplaceParams are the parameters of ReplacePattern, those of Edit among them.
func ReplaceParams() call.Params {
	return call.Params{
		call.Text("pattern"), call.Text("repl"), call.Int("count").Or(0), call.Any("flags").Or(8), call.Any("bufsize").Or(1),
		call.Flag("append_if_not_found", false), call.Flag("prepend_if_not_found", false), call.Text("not_found_content").Or(nil),
		call.Flag("search_only", false), call.Flag("show_changes", true), call.Flag("backslash_literal", false),
		call.Text("source").Or("running"), call.Text("path").Or(nil),
		call.Flag("test", false), call.Flag("replace", true), call.Flag("debug", false), call.Flag("commit", true),
	}
}

// ReplacePattern is the Edit that searches and replaces.
func ReplacePattern(ctx context.Context, j *call.Job, a call.Args, c Change) (loaded Loaded, err error) {
	r := textedit.Replacement{
		Pattern: a.Text("pattern"), Repl: a.Text("repl"), Count: a.Int("count"),
		Literal: a.Flag("backslash_literal"), NotFound: a.Text("not_found_content"),
	}
	if r.Flags, err = textedit.ParseFlags(a.Value("flags")); err != nil {
		return loaded, err
	}
	if r.Missing, err = textedit.WhenMissing(a.Flag("append_if_not_found"), a.Flag("prepend_if_not_found")); err != nil {
		return loaded, err
	}
	if a.Flag("search_only") {
		return loaded, call.Invalid("search_only is not supported, since Salt never reports what it finds; use napalm.config_find_lines")
	}
	return Edit(ctx, j, a, c, r.Apply)
}
