// Package intent turns what a setter or a state asks of NTP, SNMP, accounts
// and probes into a typed change, which the platform then writes as configuration.
package intent

import (
	"context"
	"fmt"
	"slices"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
	"saltgate/proxy/state"
)

// Plan reads what it needs from the device, and returns the configuration to
// merge, or "", and a state's account of it.
type Plan func(ctx context.Context, d drivers.Driver) (config string, changes *value.Dict, err error)

// Supports reports whether a platform can write, with W, and commit.
func Supports[W any](p *drivers.Platform) bool {
	return drivers.Supports[W](p) && drivers.Supports[drivers.Configurer](p)
}

// Setter returns a function that merges what its plan gives, on platforms that have the writer W.
func Setter[W any](name, doc string, params call.Params, plan func(*call.Job, call.Args) (Plan, error)) call.Func {
	return call.Func{
		Name: name, Doc: doc, Supports: Supports[W], Holds: netjob.Holds,
		Params: slices.Concat(params, call.Params{call.Flag("test", false), call.Flag("commit", true)}),
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			if !Supports[W](netjob.Platform(j)) {
				return netjob.Refusal(netjob.NotImplemented(j, name).Error()), nil
			}
			p, err := plan(j, a)
			if err != nil {
				return nil, call.Invalid("%v", err)
			}
			loaded, _ := p.load(ctx, j, netjob.Change{Test: a.Flag("test"), Hold: !a.Flag("commit")})
			return loaded.Reply(), nil
		},
	}
}

func (p Plan) load(ctx context.Context, j *call.Job, change netjob.Change) (loaded netjob.Loaded, changes *value.Dict) {
	change.Build = func(ctx context.Context, d drivers.Driver) (config string, err error) {
		config, changes, err = p(ctx, d)
		return config, err
	}
	loaded = netjob.Load(ctx, j, change)
	return loaded, changes
}

// The comments that several states share.
const (
	Testing = "Testing mode: configuration was not changed!"
	Updated = "Configuration updated!"
)

// Wording is a state's comment for each outcome.
type Wording struct{ Unchanged, Predicted, Changed string }

// Manage runs a state's plan as one change, on a platform that has the writer W.
func Manage[W any](ctx context.Context, c *state.Call, function string, p Plan, words Wording) (state.Result, error) {
	if !Supports[W](netjob.Platform(c.Job)) {
		return state.Result{}, netjob.NotImplemented(c.Job, function)
	}
	switch loaded, changes := p.load(ctx, c.Job, netjob.Change{}); {
	case loaded.Failed:
		return state.Result{Comment: loaded.Comment}, nil
	case loaded.Diff == "":
		return state.Result{Outcome: state.Succeeded, Comment: words.Unchanged}, nil
	case c.Test():
		return state.Result{Outcome: state.Pending, Comment: words.Predicted, Changes: changes}, nil
	default:
		return state.Result{Outcome: state.Succeeded, Comment: words.Changed, Changes: changes}, nil
	}
}

// write checks a change and has the platform write it.
func write[W any, C interface{ Check() error }](d drivers.Driver, change C, method func(W, C) (string, error)) (string, error) {
	if err := change.Check(); err != nil {
		return "", err
	}
	return method(d.(W), change)
}

// read runs a getter that a plan needs.
func read[G, R any](ctx context.Context, d drivers.Driver, what string, method func(G, context.Context) (R, error)) (result R, err error) {
	getter, ok := d.(G)
	if !ok {
		return result, drivers.Errorf(drivers.ErrUnsupported, "this platform cannot list its %s", what)
	}
	if result, err = method(getter, ctx); err != nil {
		err = fmt.Errorf("Cannot retrieve %s from the device: %w", what, err)
	}
	return result, err
}

// fields reads a mapping, or None, as if it were the keywords of a call. of names it in an error.
func fields(given value.Value, of string, params call.Params) (call.Args, error) {
	mapping, err := call.Dict(of).Or(nil).Convert(given)
	if err != nil {
		return call.Args{}, err
	}
	keywords, _ := mapping.(*value.Dict)
	args, err := params.Bind(nil, keywords)
	if err != nil {
		return call.Args{}, fmt.Errorf("%s: %w", of, err)
	}
	return args, nil
}

// Overlaid returns defaults with the keys of given in place of its own.
func Overlaid(defaults *value.Dict, given ...*value.Dict) *value.Dict {
	merged := defaults.Clone()
	for _, d := range given {
		merged.Update(d)
	}
	return merged
}

// setIfAny leaves an empty list or mapping out of a state's changes.
func setIfAny(changes *value.Dict, key string, v value.Value) {
	if value.Truthy(v) {
		changes.Set(key, v)
	}
}
