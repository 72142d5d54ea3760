package netjob

import (
	"context"
	"time"

	"saltgate/devices"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Options gives a call's arguments by name. A state's may come from the configuration or the pillar instead.
type Options interface {
	Value(name string) value.Value
}

// ModeParams say whether and how a change is made, in the order that most functions have them.
func ModeParams(replace bool) call.Params {
	return call.Params{call.Flag("test", false), call.Flag("commit", true), call.Flag("debug", false), call.Flag("replace", replace)}
}

// TimerParams say when a change is made, and when it is undone.
func TimerParams() call.Params {
	return call.Params{
		call.Any("commit_in").Or(nil), call.Any("commit_at").Or(nil), call.Any("revert_in").Or(nil), call.Any("revert_at").Or(nil),
	}
}

// AutoConfirmParam asks for a fresh login to confirm a change.
func AutoConfirmParam() call.Param { return call.Flag("auto_confirm", false) }

// ReadMode reads ModeParams.
func ReadMode(o Options) Change {
	flag := func(name string) bool { return value.Truthy(o.Value(name)) }
	return Change{Test: flag("test"), Hold: !flag("commit"), Debug: flag("debug"), Replace: flag("replace")}
}

// Holds is the call.Holds of whatever has ModeParams. A commit that cannot be read, such as "False", was meant to hold.
func Holds(j *call.Job, given *value.Dict) bool {
	commit, ok := given.Field("commit")
	return ok && !isSet(commit) && AlwaysHolds(j, given)
}

// AlwaysHolds is the call.Holds of a load that never commits.
func AlwaysHolds(_ *call.Job, given *value.Dict) bool { return !isSet(given.At("test")) }

func isSet(flag value.Value) bool {
	converted, err := call.Flag("", nil).Convert(flag)
	return err == nil && converted == true
}

// ReadTimedMode reads ModeParams, TimerParams and AutoConfirmParam.
func ReadTimedMode(o Options) (c Change, err error) {
	c = ReadMode(o)
	c.Terms, err = ReadTimers(o)
	return c, err
}

// ReadTimers reads TimerParams and AutoConfirmParam.
func ReadTimers(o Options) (terms devices.Terms, err error) {
	now := time.Now()
	commitIn, err := waitFor("commit", o.Value("commit_in"), o.Value("commit_at"), now)
	if err != nil {
		return terms, err
	}
	if commitIn > 0 {
		terms.At = now.Add(commitIn)
	}
	// Both kinds of time for the revert count from the commit.
	if terms.RevertIn, err = waitFor("revert", o.Value("revert_in"), o.Value("revert_at"), now.Add(commitIn)); err != nil {
		return terms, err
	}
	if terms.AutoConfirm = value.Truthy(o.Value("auto_confirm")); terms.AutoConfirm && terms.RevertIn == 0 {
		return terms, call.Invalid("auto_confirm needs revert_in or revert_at")
	}
	return terms, nil
}

// TemplateParams name the templates of a change, and their variables.
func TemplateParams() call.Params {
	return call.Params{
		call.Any("template_name").Or(nil), call.Text("template_source").Or(nil), call.Dict("context").Or(nil), call.Dict("defaults").Or(nil),
		call.Text("template_engine").Or("jinja"), SaltEnv(),
		// Salt checks only a file from the web against these.
		call.Any("template_hash").Or(nil), call.Any("template_hash_name").Or(nil), call.Any("skip_verify").Or(false),
	}
}

// LoadTemplates renders what TemplateParams name, with the call's other keywords as variables, and loads it.
func LoadTemplates(ctx context.Context, j *call.Job, a call.Args, c Change) (Loaded, error) {
	if value.Truthy(a.Keywords.At("force_reconnect")) {
		return Loaded{}, call.Invalid("force_reconnect is not supported: a call reaches only its own minion's device, as its pillar says")
	}
	names, err := Strings(a.Value("template_name"), "template_name")
	if err != nil {
		return Loaded{}, err
	}
	if len(names) == 0 && a.Value("template_source") == nil {
		return Loaded{}, call.Invalid("give template_name or template_source")
	}
	variables := a.Dict("context").Clone()
	variables.Update(a.Keywords)
	// The template can call functions, and in a dry run they must not commit either.
	j = j.Fork()
	if c.Test {
		j.MarkDryRun()
	}
	templates := Templates{
		Source: a.Text("template_source"), Names: names, Engine: a.Text("template_engine"), Env: a.Text("saltenv"),
		Defaults: a.Dict("defaults"), Context: variables,
	}
	if c.Text, err = templates.Render(ctx, j); err != nil {
		return Loaded{Failed: true, Comment: err.Error()}, nil
	}
	return Load(ctx, j, c), nil
}
