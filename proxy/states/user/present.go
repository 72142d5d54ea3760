package user

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

const redacted = "XXX-REDACTED-XXX"

// presence is one run of user.present.
type presence struct {
	*state.Call
	// groups are the wanted ones that exist, and pending the required ones that do not.
	groups, pending []string
	// primary is the wanted primary group: its name, if it exists.
	primary string
	change  drivers.AccountChange
	// listed is the change, by Salt's names.
	listed *value.Dict
}

func present(ctx context.Context, c *state.Call) (state.Result, error) {
	for _, name := range host.DetailNames[:4] {
		if strings.Contains(c.Text(name), ",") {
			return state.Fail("Unsupported char ',' in %s", c.Text(name)), nil
		}
	}
	p := &presence{Call: c, change: drivers.AccountChange{Name: c.Name, SharedUID: !c.Flag("unique")}, listed: value.NewDict(0)}
	if err := p.findGroups(ctx); err != nil {
		return state.Result{}, err
	}
	if p.pending != nil && !c.Test() {
		return state.Fail("The following group(s) are not present: %s", strings.Join(p.pending, ",")), nil
	}
	have, err := find(ctx, c)
	switch {
	case err != nil:
		return state.Result{}, err
	case have != nil:
		return p.update(ctx, have)
	case !c.Test():
		return p.create(ctx)
	case p.pending != nil:
		return state.Predict("User %s set to be added (pending groups: %s)", c.Name, strings.Join(p.pending, ",")), nil
	}
	return state.Predict("User %s set to be added", c.Name), nil
}

func (p *presence) findGroups(ctx context.Context) error {
	for _, param := range []string{"groups", "optional_groups"} {
		for _, name := range state.Texts(state.ListOf(p.Value(param))) {
			if group, err := findGroup(ctx, p.Call, name); err != nil {
				return err
			} else if group != nil {
				p.groups = append(p.groups, group.Name)
			} else if param == "groups" {
				p.pending = append(p.pending, name)
			}
		}
	}
	p.primary = p.Text("gid")
	if p.primary == "" && !p.Flag("usergroup") {
		return nil
	}
	group, err := findGroup(ctx, p.Call, cmp.Or(p.primary, p.Name))
	if group != nil {
		p.primary = group.Name
	}
	return err
}

// planDetails plans the shell, home, full name and the like.
func (p *presence) planDetails(have *drivers.Account) {
	differs := func(param, now string) bool {
		if p.Value(param) == nil || p.Text(param) == now {
			return false
		}
		p.listed.Set(param, p.Value(param))
		return true
	}
	if p.Text("home") != "" && differs("home", have.Home) {
		p.change.Home = p.Text("home")
	}
	if p.Text("shell") != "" && differs("shell", have.Shell) {
		p.change.Shell = p.Text("shell")
	}
	if hash := p.Text("password"); hash != "" && hash != *have.Hash && (p.Flag("enforce_password") || *have.Hash == "!") {
		p.change.Hash = &hash
		p.listed.Set("passwd", redacted)
	}
	details := have.Details
	for i, name := range host.DetailNames {
		if differs(name, details[i]) {
			details[i], p.change.Details = p.Text(name), &details
		}
	}
}

func (p *presence) create(ctx context.Context) (state.Result, error) {
	p.planDetails(&drivers.Account{Hash: new("!")})
	p.change.New, p.change.Group, p.change.Groups = true, p.primary, p.groups
	p.change.System, p.change.WithHome = p.Flag("system"), p.Flag("createhome")
	if p.Value("uid") != nil {
		p.change.UID = strconv.Itoa(p.Int("uid"))
	}
	if p.Value("usergroup") != nil {
		p.change.OwnGroup = new(p.Flag("usergroup"))
	}
	failure := host.Tell(ctx, p.Job, drivers.Accounts.SaveAccount, p.change)
	made, err := find(ctx, p.Call)
	res := state.Result{Outcome: state.Succeeded, Comment: "New user " + p.Name + " created", Changes: host.UserInfo(made)}
	if failure != nil {
		return res, fmt.Errorf("Failed to create new user %s: %w", p.Name, failure)
	}
	if !p.Flag("createhome") {
		res.Changes.Set("home", "")
	}
	if p.change.Hash != nil {
		res.Changes.Set("password", redacted)
	}
	return res, err
}

// planNumbers plans the uid and the primary group, which the user's files would not follow.
func (p *presence) planNumbers(have *drivers.Account) error {
	const refusal = "Changing %s (%d -> %v) not permitted, set allow_%[1]s_change to True to force this change. Note that this will not change file ownership."
	if p.Value("uid") != nil && p.Int("uid") != have.UID {
		if !p.Flag("allow_uid_change") {
			return fmt.Errorf(refusal, "uid", have.UID, p.Int("uid"))
		}
		p.change.UID = strconv.Itoa(p.Int("uid"))
		p.listed.Set("uid", p.Int("uid"))
	}
	if p.primary != "" && p.primary != have.Group {
		if !p.Flag("allow_gid_change") {
			return fmt.Errorf(refusal, "gid", have.GID, cmp.Or(p.Text("gid"), p.primary))
		}
		p.change.Group = p.primary
		p.listed.Set("gid", cmp.Or(p.Text("gid"), p.primary))
	}
	return nil
}

func (p *presence) planGroups(have *drivers.Account) {
	others := func(groups []string) []string {
		return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(groups))), func(name string) bool { return name == cmp.Or(p.primary, have.Group) })
	}
	now := slices.DeleteFunc(others(have.Groups), func(name string) bool { return name == have.Group })
	wanted := p.groups
	if !p.Flag("remove_groups") || p.Value("groups") == nil && p.groups == nil {
		wanted = slices.Concat(wanted, now)
	}
	if wanted = others(wanted); !slices.Equal(wanted, now) {
		p.change.Groups = append([]string{}, wanted...)
		p.listed.Set("groups", value.ListOf(wanted))
	}
}

func (p *presence) update(ctx context.Context, have *drivers.Account) (state.Result, error) {
	if p.Text("password") != "" && have.Hash == nil {
		return state.Result{}, errors.New("the password cannot be read without root; set sudo: True")
	}
	if err := p.planNumbers(have); err != nil {
		return state.Result{}, err
	}
	p.planGroups(have)
	p.planDetails(have)
	p.change.WithHome = p.Flag("persist_home")
	home := cmp.Or(p.change.Home, have.Home)
	if _, exists, err := host.Of(p.Job).Stat(ctx, home); err != nil {
		return state.Result{}, err
	} else if !exists && p.Flag("createhome") {
		p.listed.Set("homeDoesNotExist", home)
	}
	if p.listed.Len() == 0 && p.pending == nil {
		return state.Succeed("User %s is present and up to date", p.Name), nil
	}
	if !p.Test() {
		return p.save(ctx, have)
	}
	res := state.Predict("The following user attributes are set to be changed:\n")
	if p.pending != nil {
		p.listed.Set("groups (pending creation)", strings.Join(p.pending, ","))
	}
	for name, v := range p.listed.All() {
		res.Comment += value.Str(name) + ": " + value.Str(v) + "\n"
	}
	return res, nil
}

func (p *presence) save(ctx context.Context, have *drivers.Account) (state.Result, error) {
	failure := host.Tell(ctx, p.Job, drivers.Accounts.SaveAccount, p.change)
	now, err := find(ctx, p.Call)
	if now == nil {
		return state.Result{}, cmp.Or(failure, err)
	}
	res, before := state.Succeed("Updated user %s", p.Name).With(), host.UserInfo(have)
	for name, v := range host.UserInfo(now).All() {
		if !value.Equal(v, before.At(value.Str(name))) {
			res.Changes.Set(name, v)
		}
	}
	if failure == nil && p.change.Hash != nil {
		res.Changes.Set("passwd", redacted)
	}
	if failure == nil && p.listed.Has("homeDoesNotExist") {
		res.Changes.Set("home", now.Home)
		failure = p.makeHome(ctx, now)
	}
	return res, failure
}

// makeHome gives the user the home, and not the folders above it.
func (p *presence) makeHome(ctx context.Context, a *drivers.Account) error {
	machine := host.Of(p.Job)
	if err := machine.MkdirAll(ctx, path.Dir(path.Clean(a.Home)), drivers.Access{}); err != nil {
		return err
	}
	return machine.MkdirAll(ctx, a.Home, drivers.Access{User: strconv.Itoa(a.UID), Group: strconv.Itoa(a.GID), Mode: new(0o755)})
}
