// Package grains is Salt's grains states, which manage the grains that users set.
package grains

import (
	"cmp"
	"context"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
)

// grain is the one that a state is about.
type grain struct {
	*state.Call
	// path has colons, whatever the state's delimiter.
	path    string
	current value.Value
	exists  bool
}

// Funcs returns the module's functions.
func Funcs() []state.Func {
	val, force := call.Any("value"), call.Flag("force", false)
	return []state.Func{
		define("exists", "Fail unless a grain exists.", exists),
		define("present", "Set a grain. force replaces a list or a mapping.", present, val, force),
		define("absent", "Set a grain to None, or with destructive delete it.", absent, call.Flag("destructive", false), force),
		define("list_present", "Make sure that a grain's list has one or more values.", listPresent, val),
		define("list_absent", "Make sure that a grain's list lacks one or more values.", listAbsent, val),
		define("append", "Add a value to a grain that exists. convert makes a list of one that is not.", appendTo, val, call.Flag("convert", false)),
	}
}

func define(name, doc string, body func(context.Context, grain) (state.Result, error), params ...call.Param) state.Func {
	return state.Func{
		Name: "grains." + name, Doc: doc,
		Params: append(append(call.Params{call.Text("name")}, params...), call.Text("delimiter").Or(":")),
		Run: func(ctx context.Context, c *state.Call) (state.Result, error) {
			g := grain{Call: c, path: strings.ReplaceAll(c.Name, cmp.Or(c.Text("delimiter"), ":"), ":")}
			current, exists := value.Lookup(c.Job.Minion.Grains(), g.path, ":")
			g.current, g.exists = value.Copy(current), exists
			res, err := body(ctx, g)
			if res.Extra = value.DictOf("name", g.path); err != nil {
				res.Changes = nil
			}
			return res, err
		},
	}
}

// call runs a function of the grains module on this grain.
func (g grain) call(ctx context.Context, fun string, v value.Value, keywords ...value.Value) (value.Value, error) {
	return g.Job.Call(ctx, "grains."+fun, []value.Value{g.path, v}, value.DictOf(keywords...))
}

// set calls grains.set, which answers in the form of a result.
func (g grain) set(ctx context.Context, v value.Value, keywords ...value.Value) (state.Result, error) {
	returned, err := g.call(ctx, "set", v, keywords...)
	answer, _ := returned.(*value.Dict)
	return state.Result{Outcome: state.OutcomeOf(answer.At("result")), Comment: value.Str(answer.At("comment")), Changes: answer.Sub("changes")}, err
}

func exists(_ context.Context, g grain) (state.Result, error) {
	if g.exists {
		return state.Succeed("Grain exists"), nil
	}
	return state.Fail("Grain does not exist"), nil
}

func present(ctx context.Context, g grain) (state.Result, error) {
	wanted := g.Value("value")
	switch {
	case g.exists && value.Equal(g.current, wanted):
		return state.Succeed("Grain is already set"), nil
	case g.Test() && g.exists:
		return state.Predict("Grain %s is set to be changed", g.path).With("changed", value.DictOf(g.path, wanted)), nil
	case g.Test():
		return state.Predict("Grain %s is set to be added", g.path).With("new", g.path), nil
	}
	res, err := g.set(ctx, wanted, "force", g.Flag("force"))
	if res.Outcome == state.Succeeded && res.Changes.Len() > 0 {
		res.Comment = "Set grain " + g.path + " to " + value.Str(wanted)
	}
	return res, err
}

func absent(ctx context.Context, g grain) (state.Result, error) {
	destructive := g.Flag("destructive")
	switch {
	case !g.exists:
		return state.Succeed("Grain %s does not exist", g.path), nil
	case g.current == nil && !destructive:
		return state.Succeed("Grain is already set"), nil
	case g.Test() && destructive:
		return state.Predict("Grain %s is set to be deleted", g.path).With("deleted", g.path), nil
	case g.Test():
		return state.Predict("Value for grain %s is set to be deleted (None)", g.path).With("grain", g.path, "value", nil), nil
	}
	if res, err := g.set(ctx, nil, "destructive", destructive, "force", g.Flag("force")); err != nil || res.Outcome != state.Succeeded {
		return res, err
	}
	if destructive {
		return state.Succeed("Grain %s was deleted", g.path).With("deleted", g.path), nil
	}
	return state.Succeed("Value for grain %s was set to None", g.path).With("grain", g.path, "value", nil), nil
}
