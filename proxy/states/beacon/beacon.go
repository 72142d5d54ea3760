// Package beacon is Salt's beacon states.
package beacon

import (
	"context"
	"fmt"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
)

// Funcs returns the module's states.
func Funcs() []state.Func {
	named := call.Params{call.Text("name"), call.Keywords}
	savable := call.Params{call.Text("name"), call.Flag("save", false), call.Keywords}
	return []state.Func{{
		Name: "beacon.present", Doc: "Keep a beacon defined, with the state's other keywords as its options.", Params: savable,
		Run: saving(present),
	}, {
		Name: "beacon.absent", Doc: "Keep a beacon undefined.", Params: savable,
		Run: saving(ifPresent("delete", "Removed %s from beacons", "%s not configured in beacons")),
	}, {
		Name: "beacon.enabled", Doc: "Keep a beacon enabled.", Params: named,
		Run: ifPresent("enable_beacon", "Enabled %s from beacons", "%s not a configured beacon"),
	}, {
		Name: "beacon.disabled", Doc: "Keep a beacon disabled.", Params: named,
		Run: ifPresent("disable_beacon", "Disabled beacon %s.", "Job %s is not configured."),
	}}
}

func defined(c *state.Call) bool { return c.Job.Minion.Beacons().List(true, true).Has(c.Name) }

func present(ctx context.Context, c *state.Call) (state.Result, error) {
	def := value.NewList()
	for key, v := range c.Keywords.All() {
		def.Append(value.DictOf(key, v))
	}
	if !defined(c) {
		return c.Delegate(ctx, "beacons.add", "Adding "+c.Name+" to beacons", nil, def)
	}
	result, err := c.Delegate(ctx, "beacons.modify", "", nil, def)
	if result.Changes.Len() > 0 {
		result.Comment = "Modifying " + c.Name + " in beacons"
	}
	return result, err
}

func ifPresent(fun, done, missing string) state.Body {
	return func(ctx context.Context, c *state.Call) (state.Result, error) {
		if !defined(c) {
			return state.Succeed(missing, c.Name), nil
		}
		return c.Delegate(ctx, "beacons."+fun, fmt.Sprintf(done, c.Name), nil)
	}
}

// saving adds save=True to a state.
func saving(body state.Body) state.Body {
	return func(ctx context.Context, c *state.Call) (state.Result, error) {
		result, err := body(ctx, c)
		switch {
		case err != nil || result.Outcome == state.Failed || !c.Flag("save"):
		case c.Test():
			result.Comment += "\nBeacon " + c.Name + " would be saved"
		default:
			result.Comment += "\nBeacon " + c.Name + " saved"
			err = c.Job.Minion.Beacons().Save()
		}
		return result, err
	}
}
