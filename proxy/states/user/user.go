// Package user is Salt's user states, for a Linux host.
package user

import (
	"context"
	"fmt"

	"saltgate/drivers"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []state.Func {
	name := call.Text("name")
	params := call.Params{
		name, call.Int("uid").Or(nil), call.Text("gid").Or(nil), call.Flag("usergroup", nil), call.Flag("unique", true), call.Flag("system", false),
		call.Any("groups").Or(nil), call.Any("optional_groups").Or(nil), call.Flag("remove_groups", true),
		call.Text("home").Or(nil), call.Flag("createhome", true), call.Flag("persist_home", false), call.Text("shell").Or(nil),
		call.Text("password").Or(nil), call.Flag("enforce_password", true), call.Flag("allow_uid_change", false), call.Flag("allow_gid_change", false),
	}
	for _, detail := range host.DetailNames {
		params = append(params, call.Text(detail).Or(nil))
	}
	return []state.Func{{
		Name: "user.present", Uses: "user.info", Params: params, Run: present,
		Doc: "Make sure that a user exists, with the given numbers, groups, home, shell and full name. The password is a hash.",
	}, {
		Name: "user.absent", Uses: "user.info", Doc: "Make sure that a user does not exist. purge removes the home too.", Run: absent,
		Params: call.Params{name, call.Flag("purge", false), call.Flag("force", false)},
	}}
}

func find(ctx context.Context, c *state.Call) (*drivers.Account, error) {
	account, err := host.Ask(ctx, c.Job, drivers.Accounts.Account, c.Name)
	if account != nil && account.Name != c.Name {
		return nil, fmt.Errorf("%s is the number of the user %s, and not a name", c.Name, account.Name)
	}
	return account, err
}

func findGroup(ctx context.Context, c *state.Call, name string) (*drivers.AccountGroup, error) {
	return host.Ask(ctx, c.Job, drivers.Accounts.AccountGroup, name)
}

func absent(ctx context.Context, c *state.Call) (state.Result, error) {
	have, err := find(ctx, c)
	switch {
	case have == nil:
		return state.Succeed("User %s is not present", c.Name), err
	case c.Test():
		return state.Predict("User %s set for removal", c.Name), nil
	}
	if err := host.Change(ctx, c.Job, func(ctx context.Context, a drivers.Accounts) error {
		return a.RemoveAccount(ctx, c.Name, c.Flag("purge"), c.Flag("force"))
	}); err != nil {
		return state.Result{}, fmt.Errorf("Failed to remove user %s: %w", c.Name, err)
	}
	res := state.Succeed("Removed user %s", c.Name).With(c.Name, "removed")
	left, err := findGroup(ctx, c, have.Group)
	if left == nil && err == nil {
		res.Changes.Set(have.Group+" group", "removed")
	}
	return res, err
}
