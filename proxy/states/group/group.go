// Package group is Salt's group states, for a Linux host.
package group

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []state.Func {
	name := call.Text("name")
	return []state.Func{{
		Name: "group.present", Uses: "group.info", Doc: "Make sure that a group exists, with the given number and members.", Run: present,
		Params: call.Params{
			name, call.Int("gid").Or(nil), call.Flag("system", false), call.Flag("non_unique", false),
			call.Any("addusers").Or(nil), call.Any("delusers").Or(nil), call.Any("members").Or(nil),
		},
	}, {
		Name: "group.absent", Uses: "group.info", Doc: "Make sure that a group does not exist.", Params: call.Params{name}, Run: absent,
	}}
}

func find(ctx context.Context, c *state.Call) (*drivers.AccountGroup, error) {
	group, err := host.Ask(ctx, c.Job, drivers.Accounts.AccountGroup, c.Name)
	if group != nil && group.Name != c.Name {
		return nil, fmt.Errorf("%s is the number of the group %s, and not a name", c.Name, group.Name)
	}
	return group, err
}

func without(names, others []string) []string {
	return slices.DeleteFunc(append([]string{}, names...), func(name string) bool { return slices.Contains(others, name) })
}

// plan returns the change that the group needs, and that as Salt lists it.
func plan(c *state.Call, have drivers.AccountGroup, isNew bool) (change drivers.GroupChange, listed string) {
	names := func(param string) []string { return state.Texts(state.ListOf(c.Value(param))) }
	change = drivers.GroupChange{Name: c.Name, New: isNew, System: c.Flag("system"), SharedGID: c.Flag("non_unique")}
	if c.Value("gid") != nil && (isNew || c.Int("gid") != have.GID) {
		change.GID = strconv.Itoa(c.Int("gid"))
		listed = "gid: " + change.GID + "\n"
	}
	setMembers := func(param string, shown, members []string) {
		change.Members, listed = members, listed+fmt.Sprintf("%s: %s\n", param, value.ListOf(shown))
	}
	if members := names("members"); c.Value("members") != nil && len(without(members, have.Members))+len(without(have.Members, members)) > 0 {
		setMembers("members", members, append([]string{}, members...))
	}
	added, kept := without(names("addusers"), have.Members), without(have.Members, names("delusers"))
	if len(added) > 0 {
		setMembers("addusers", added, append(kept, added...))
	}
	if len(kept) < len(have.Members) {
		setMembers("delusers", without(have.Members, kept), append(kept, added...))
	}
	return change, listed
}

func present(ctx context.Context, c *state.Call) (state.Result, error) {
	if c.Value("members") != nil && (c.Value("addusers") != nil || c.Value("delusers") != nil) {
		return state.Fail(`Error: Conflicting options "members" with "addusers" and/or "delusers" can not be used together. `), nil
	}
	if slices.ContainsFunc(state.ListOf(c.Value("addusers")), func(v value.Value) bool { return value.Contains(state.ListOf(c.Value("delusers")), v) }) {
		return state.Fail("Error. Same user(s) can not be added and deleted simultaneously"), nil
	}
	have, err := find(ctx, c)
	if err != nil {
		return state.Result{}, err
	}
	if have == nil {
		return create(ctx, c)
	}
	change, listed := plan(c, *have, false)
	if listed == "" {
		return state.Succeed("Group %s is present and up to date", c.Name), nil
	}
	res := state.Predict("The following group attributes are set to be changed:\n%s", listed)
	if c.Test() {
		return res, nil
	}
	if err := host.Tell(ctx, c.Job, drivers.Accounts.SaveAccountGroup, change); err != nil {
		return state.Result{}, err
	}
	res.Outcome = state.Succeeded
	return res.With("Final", "All changes applied successfully"), nil
}

func create(ctx context.Context, c *state.Call) (state.Result, error) {
	if c.Test() {
		return state.Predict("Group %s set to be added", c.Name), nil
	}
	change, _ := plan(c, drivers.AccountGroup{}, true)
	failure := host.Tell(ctx, c.Job, drivers.Accounts.SaveAccountGroup, change)
	made, err := find(ctx, c)
	res := state.Result{Outcome: state.Succeeded, Comment: "New group " + c.Name + " created", Changes: host.GroupInfo(made)}
	if failure != nil {
		return res, fmt.Errorf("Failed to create new group %s: %w", c.Name, failure)
	}
	return res, err
}

func absent(ctx context.Context, c *state.Call) (state.Result, error) {
	switch have, err := find(ctx, c); {
	case have == nil:
		return state.Succeed("Group not present"), err
	case c.Test():
		return state.Predict("Group %s is set for removal", c.Name), nil
	}
	if err := host.Tell(ctx, c.Job, drivers.Accounts.RemoveAccountGroup, c.Name); err != nil {
		return state.Result{}, fmt.Errorf("Failed to remove group %s: %w", c.Name, err)
	}
	return state.Succeed("Removed group %s", c.Name).With(c.Name, ""), nil
}
