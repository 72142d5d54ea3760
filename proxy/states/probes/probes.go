// Package probes is the state of a device's latency probes.
package probes

import (
	"context"

	"saltgate/drivers"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob/intent"
	"saltgate/proxy/state"
)

// Funcs returns the state functions.
func Funcs() []state.Func {
	return []state.Func{{
		Name:   "probes.managed",
		Doc:    "Make the device run exactly these tests, by probe and test name.",
		Params: call.Params{call.Text("name"), call.Dict("probes"), call.Dict("defaults").Or(nil)},
		Run:    managed,
	}}
}

func managed(ctx context.Context, c *state.Call) (state.Result, error) {
	want, err := intent.ReadProbes(c.Dict("probes"), c.Dict("defaults"))
	if err != nil {
		return state.Result{}, err
	}
	plan, err := intent.ExactProbes(want)
	if err != nil {
		return state.Result{}, err
	}
	return intent.Manage[drivers.ProbesWriter](ctx, c, "probes.managed", plan, intent.Wording{
		Unchanged: "Probes already configured as needed.", Predicted: intent.Testing, Changed: "Probes updated successfully!",
	})
}
