// Package netsnmp is the state of a device's SNMP agent.
package netsnmp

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
		Name:   "netsnmp.managed",
		Doc:    "Make the SNMP agent have exactly the location, contact, chassis_id and community in defaults and config.",
		Params: call.Params{call.Text("name"), call.Dict("config").Or(nil), call.Dict("defaults").Or(nil)},
		Run:    managed,
	}}
}

func managed(ctx context.Context, c *state.Call) (state.Result, error) {
	serial, _ := c.Job.Minion.Grains().At("serial").(string)
	plan, err := intent.ExactSNMP(intent.Overlaid(c.Dict("defaults"), c.Dict("config")), serial)
	if err != nil {
		return state.Fail("Please provide a valid configuration: %v", err), nil
	}
	return intent.Manage[drivers.SNMPWriter](ctx, c, "netsnmp.managed", plan, intent.Wording{
		Unchanged: "SNMP already configured as needed.", Predicted: intent.Testing,
	})
}
