// Package netntp is the state of a device's time sources.
package netntp

import (
	"context"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
	"saltgate/proxy/netjob/intent"
	"saltgate/proxy/state"
)

// Funcs returns the state functions.
func Funcs() []state.Func {
	return []state.Func{{
		Name:   "netntp.managed",
		Doc:    "Make the device have exactly these NTP peers and servers. A list that is left out is not managed.",
		Params: call.Params{call.Text("name"), call.Any("peers").Or(nil), call.Any("servers").Or(nil)},
		Run:    managed,
	}}
}

func managed(ctx context.Context, c *state.Call) (state.Result, error) {
	lists := map[string][]string{}
	for _, kind := range []string{"peers", "servers"} {
		if c.Value(kind) == nil {
			continue
		}
		list, err := netjob.Strings(c.Value(kind), kind)
		if _, isList := value.Items(c.Value(kind)); err != nil || !isList {
			return state.Fail("NTP %s must be a list of valid IP Addresses or Domain Names", kind), nil
		}
		lists[kind] = list
	}
	if len(lists) == 0 {
		return state.Fail("Give a list of peers, of servers, or both."), nil
	}
	plan, err := intent.ExactNTP(lists["peers"], lists["servers"])
	if err != nil {
		return state.Result{}, err
	}
	return intent.Manage[drivers.NTPWriter](ctx, c, "netntp.managed", plan, intent.Wording{
		Unchanged: "Device configured properly.",
		Predicted: "This is in testing mode, the device configuration was not changed!",
		Changed:   intent.Updated,
	})
}
