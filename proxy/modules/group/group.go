// Package group is Salt's group module, for a Linux host.
package group

import (
	"context"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{{
		Name: "group.info", Doc: "Return a group's number and members, or nothing if there is no such group.",
		Params: call.Params{call.Text("name")}, Supports: drivers.Supports[drivers.Accounts],
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			group, err := host.Ask(ctx, j, drivers.Accounts.AccountGroup, a.Text("name"))
			return host.GroupInfo(group), err
		},
	}}
}
