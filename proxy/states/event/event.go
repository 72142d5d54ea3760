// Package event is Salt's event states, which fire events on the master's bus.
package event

import (
	"context"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []state.Func {
	params := call.Params{call.Text("name"), call.Any("data").Or(nil), call.Flag("show_changed", true), call.Keywords}
	return []state.Func{{
		Name: "event.send", Aliases: []string{"event.fire_master"}, Params: params, Run: send, OnWatch: send,
		Doc: "Fire an event whose tag is name. Other arguments are those of the function event.send.",
	}, {
		Name: "event.wait", Params: params, Run: state.Wait, OnWatch: send,
		Doc: "Fire an event when a watched state changes.",
	}}
}

func send(ctx context.Context, c *state.Call) (state.Result, error) {
	res := state.Predict("Event would have been fired")
	if !c.Test() {
		c.Keywords.Set("data", c.Value("data"))
		sent, err := c.Job.Call(ctx, "event.send", []value.Value{c.Name}, c.Keywords)
		if err != nil {
			return state.Result{}, err
		}
		res = state.Result{Outcome: state.OutcomeOf(sent), Comment: "Event fired"}
	}
	if c.Flag("show_changed") {
		res = res.With("tag", c.Name, "data", c.Value("data"))
	}
	return res, nil
}
