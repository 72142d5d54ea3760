// Package netconfig is the state of a device's configuration.
package netconfig

import (
	"context"
	"fmt"
	"slices"

	"saltgate/devices"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
	"saltgate/proxy/state"
	"saltgate/proxy/states/file"
)

// Funcs returns the state functions.
func Funcs() []state.Func {
	name := call.Params{call.Text("name")}
	return []state.Func{
		{
			Name: "netconfig.managed",
			Doc: "Make the device's configuration include, or with replace be, what templates render. Other keywords are variables. " +
				"A top-level commit, debug, replace, commit_in, commit_at, revert_in or revert_at in the configuration or the pillar overrides the state's.",
			Params: slices.Concat(name, netjob.TemplateParams(), netjob.ModeParams(false), netjob.TimerParams(), call.Params{netjob.AutoConfirmParam(), call.Keywords}),
			Holds:  holds,
			Run:    managed,
		},
		{
			Name:   "netconfig.replace_pattern",
			Doc:    "Replace what matches a regular expression in the device's configuration.",
			Params: append(slices.Clone(name), netjob.ReplaceParams()...),
			Holds:  holds,
			Run:    replacePattern,
		},
		{
			Name:   "netconfig.saved",
			Doc:    "Keep a copy of the running, startup or candidate configuration in a file. Other keywords are those of file.managed.",
			Params: append(slices.Clone(name), call.Text("source").Or("running"), call.Keywords),
			Run:    saved,
		},
		{
			Name: "netconfig.commit_confirmed", Doc: "Confirm the commit whose id is name, so that it is not reverted.",
			Params: name, Run: settle("confirm"),
		},
		{
			Name: "netconfig.commit_cancelled", Doc: "Cancel the commit whose id is name.",
			Params: name, Run: settle("cancel"),
		},
	}
}

// overridden is a state's arguments, with the site's top-level settings in place of some.
type overridden struct {
	call.Args
	site *value.Dict
}

func (o overridden) Value(name string) value.Value {
	if v, ok := o.site.Field(name); ok {
		return v
	}
	return o.Args.Value(name)
}

// siteSetting looks where Salt's config.merge does.
func siteSetting(j *call.Job, name string) value.Value {
	v := j.Opt(name)
	for _, pillar := range []*value.Dict{j.Pillar().Sub("master"), j.Pillar()} {
		if v == nil {
			v = pillar.At(name)
		}
	}
	return v
}

func holds(j *call.Job, given *value.Dict) bool {
	if commit := siteSetting(j, "commit"); commit != nil {
		given = value.DictOf("commit", commit, "test", given.At("test"))
	}
	return netjob.Holds(j, given)
}

// withSiteSettings applies the site's commit, debug and replace, and the given timers.
func withSiteSettings(c *state.Call, timers call.Params) (netjob.Options, error) {
	site := value.NewDict(0)
	for _, p := range append(timers, call.Flag("commit", nil), call.Flag("debug", nil), call.Flag("replace", nil)) {
		v := siteSetting(c.Job, p.Name)
		if v == nil {
			continue
		}
		// Unrelated data that happens to be called replace must not wipe a device.
		if _, isBool := v.(bool); p.Name == "replace" && !isBool && v != 0 && v != 1 {
			return nil, fmt.Errorf("the top-level key replace, in the configuration or the pillar, applies to this state and must be True or False, not %s", value.TypeName(v))
		}
		v, err := p.Convert(v)
		if err != nil {
			return nil, fmt.Errorf("the top-level key %w", err)
		}
		site.Set(p.Name, v)
	}
	return overridden{c.Args, site}, nil
}

func managed(ctx context.Context, c *state.Call) (state.Result, error) {
	options, err := withSiteSettings(c, netjob.TimerParams())
	if err != nil {
		return state.Result{}, err
	}
	change, err := netjob.ReadTimedMode(options)
	if err != nil {
		return state.Result{}, err
	}
	loaded, err := netjob.LoadTemplates(ctx, c.Job, c.Args, change)
	return report(loaded), err
}

func replacePattern(ctx context.Context, c *state.Call) (state.Result, error) {
	options, err := withSiteSettings(c, nil)
	if err != nil {
		return state.Result{}, err
	}
	loaded, err := netjob.ReplacePattern(ctx, c.Job, c.Args, netjob.ReadMode(options))
	return report(loaded), err
}

func saved(ctx context.Context, c *state.Call) (state.Result, error) {
	config, err := netjob.ReadConfig(ctx, c.Job, c.Text("source"))
	if err != nil {
		return state.Result{}, err
	}
	if config == "" && !value.Truthy(c.Keywords.At("allow_empty")) {
		return state.Fail("The %s configuration is empty; set allow_empty to save it all the same.", c.Text("source")), nil
	}
	keywords := c.Keywords.Clone()
	keywords.Update(value.DictOf("name", c.Name, "contents", config))
	return c.Invoke(ctx, file.Managed(), keywords)
}

func report(loaded netjob.Loaded) state.Result {
	changes := value.DictOf("diff", loaded.Diff)
	detailed := loaded.Comment
	if loaded.Diff != "" {
		detailed += "\n\nConfiguration diff:\n\n" + loaded.Diff
	}
	changes.Update(loaded.Timing())
	if loaded.Config != "" {
		changes.Set("loaded_config", loaded.Config)
		detailed += "\n\nLoaded config:\n\n" + loaded.Config
	}
	switch {
	case loaded.Failed && loaded.MayStand():
		return state.Result{Comment: detailed, Changes: changes}
	case loaded.Failed:
		return state.Result{Comment: detailed}
	case loaded.Diff == "":
		return state.Result{Outcome: state.Succeeded, Comment: detailed}
	case loaded.Outcome == devices.Unchanged:
		return state.Result{Outcome: state.Pending, Comment: detailed}
	case loaded.Outcome == devices.Held:
		return state.Result{Outcome: state.Succeeded, Changes: changes, Comment: "Configuration loaded but not committed: net.commit applies it, and net.discard_config drops it.\n" + loaded.Comment}
	case loaded.Outcome == devices.Scheduled:
		return state.Result{Outcome: state.Succeeded, Changes: changes, Comment: loaded.Comment}
	}
	return state.Result{Outcome: state.Succeeded, Changes: changes, Comment: "Configuration changed!\n" + loaded.Comment}
}

func settle(verb string) state.Body {
	return func(ctx context.Context, c *state.Call) (state.Result, error) {
		if c.Test() {
			return state.Predict("It would %s commit #%s", verb, c.Name), nil
		}
		returned, err := c.Job.Call(ctx, "net."+verb+"_commit", []value.Value{c.Name}, nil)
		if err != nil {
			return state.Result{}, err
		}
		reply := returned.(*value.Dict)
		return state.Result{Outcome: state.OutcomeOf(reply.At("result")), Comment: value.Str(reply.At("comment"))}, nil
	}
}
