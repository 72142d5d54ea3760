// Package snmp is the state of one value of a device's SNMP agent.
package snmp

import (
	"cmp"
	"context"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/modules/snmp"
	"saltgate/proxy/state"
)

// Funcs returns the state functions.
func Funcs() []state.Func {
	return []state.Func{{
		Name:   "snmp.value",
		Doc:    "Make the OID in name, or in oid, have a value. The type is that of the present value unless given.",
		Params: call.Params{call.Text("name"), call.Any("value"), call.Text("type").Or(nil), call.Text("oid").Or(nil)},
		Uses:   "snmp.set",
		Run:    ensure,
	}}
}

func ensure(ctx context.Context, c *state.Call) (state.Result, error) {
	oid := cmp.Or(c.Text("oid"), c.Name)
	write, err := snmp.NewWrite(oid, c.Value("value"), c.Text("type"))
	if err != nil {
		return state.Result{}, err
	}
	changes, err := snmp.Apply(ctx, c.Job, "snmp.value", true, write)
	switch {
	case err != nil:
		return state.Result{}, err
	case !changes[0].Differs():
		return state.Succeed("%s already has that value.", oid), nil
	case c.Test():
		return with(state.Predict("%s would be set.", oid), changes[0]), nil
	}
	settled, asWritten, err := changes[0].Settled(ctx, c.Job, "snmp.value")
	switch {
	case err != nil:
		return with(state.Fail("The agent accepted the value of %s, but it could not be read back: %v", oid, err), settled), nil
	case !asWritten:
		_, now := settled.Values()
		return with(state.Fail("The agent accepted the value of %s, but now gives %s.", oid, value.Repr(now)), settled), nil
	}
	return with(state.Succeed("%s was set.", oid), settled), nil
}

func with(result state.Result, change snmp.Change) state.Result {
	if !change.Differs() {
		return result
	}
	before, after := change.Values()
	return result.With("old", before, "new", after)
}
