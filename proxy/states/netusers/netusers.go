// Package netusers is the state of a device's local accounts.
package netusers

import (
	"context"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob/intent"
	"saltgate/proxy/state"
)

// Funcs returns the state functions.
func Funcs() []state.Func {
	return []state.Func{{
		Name: "netusers.managed",
		Doc: "Make the device have exactly the accounts in defaults and users. " +
			"Each gives level, password (best as a hash), role or sshkeys; what it leaves out is not managed.",
		Params: call.Params{call.Text("name"), call.Dict("users").Or(nil), call.Dict("defaults").Or(nil)},
		Run:    managed,
	}}
}

func managed(ctx context.Context, c *state.Call) (state.Result, error) {
	users := intent.Overlaid(c.Dict("defaults"), c.Dict("users"))
	if users.Len() == 0 {
		return state.Fail("No users were provided to manage, and removing every user is refused. Check users, defaults and the pillar behind them."), nil
	}
	for name, details := range users.All() {
		if !value.Truthy(details) {
			return state.Fail("Please provide a valid configuration: Please provide details for username %s.", value.Str(name)), nil
		}
	}
	plan, err := intent.ExactUsers(users, c.Job.Minion.Spec().Settings.User)
	if err != nil {
		return state.Fail("Please provide a valid configuration: %v", err), nil
	}
	return intent.Manage[drivers.UsersWriter](ctx, c, "netusers.managed", plan, intent.Wording{
		Unchanged: "Users already configured as needed.", Predicted: intent.Testing, Changed: intent.Updated,
	})
}
