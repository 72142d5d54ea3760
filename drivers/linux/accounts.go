package linux

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers"
)

// Account implements drivers.Accounts.
func (d *Driver) Account(ctx context.Context, name string) (*drivers.Account, error) {
	out, err := d.ask(ctx, "account", name)
	if err != nil || out == "" {
		return nil, err
	}
	return parseAccount(out), nil
}

func fields(line string, n int) []string {
	return padded(strings.Split(strings.TrimSuffix(line, "\n"), ":"), n)
}

// parseAccount reads a line of passwd, one of shadow, and those of the user's groups.
func parseAccount(out string) *drivers.Account {
	s := sections(out, 3)
	f := fields(s[0], 7)
	a := &drivers.Account{Name: f[0], Passwd: f[1], UID: number(f[2]), GID: number(f[3]), Home: f[5], Shell: f[6]}
	copy(a.Details[:], strings.SplitN(f[4], ",", len(a.Details)))
	if s[1] != "" {
		a.Hash = &fields(s[1], 2)[1]
	}
	for line := range strings.Lines(s[2]) {
		a.Groups = append(a.Groups, fields(line, 1)[0])
		a.Group = a.Groups[0]
	}
	slices.Sort(a.Groups)
	return a
}

// AccountGroup implements drivers.Accounts.
func (d *Driver) AccountGroup(ctx context.Context, name string) (*drivers.AccountGroup, error) {
	out, err := d.ask(ctx, "entry", "group", name)
	if err != nil || out == "" {
		return nil, err
	}
	f := fields(out, 4)
	return &drivers.AccountGroup{Name: f[0], Passwd: f[1], GID: number(f[2]), Members: strings.FieldsFunc(f[3], func(r rune) bool { return r == ',' })}, nil
}

// AccountNames implements drivers.Accounts.
func (d *Driver) AccountNames(ctx context.Context) (names []string, _ error) {
	out, err := d.ask(ctx, "account_names")
	for line := range strings.Lines(out) {
		names = append(names, fields(line, 1)[0])
	}
	slices.Sort(names)
	return names, err
}

// options is a command line being built.
type options []string

func (o *options) flag(when bool, words ...string) {
	if when {
		*o = append(*o, words...)
	}
}

func (o *options) text(option, setting string) { o.flag(setting != "", option, setting) }

// oneField refuses what would be read as two names, or as two fields or lines of a database.
func oneField(texts ...string) error {
	for _, text := range texts {
		if strings.ContainsAny(text, ":,\n") {
			return fmt.Errorf("%q cannot hold a colon, a comma or a line break", text)
		}
	}
	return nil
}

// SaveAccount implements drivers.Accounts.
func (d *Driver) SaveAccount(ctx context.Context, c drivers.AccountChange) error {
	if err := oneField(append([]string{c.Name}, c.Groups...)...); err != nil {
		return err
	}
	if c.Hash != nil && strings.ContainsAny(*c.Hash, ":\n") {
		return errors.New("a password's hash cannot hold a colon or a line break")
	}
	var o options
	o.text("-u", c.UID)
	o.flag(c.UID != "" && c.SharedUID, "-o")
	o.text("-g", c.Group)
	o.text("-d", c.Home)
	o.text("-s", c.Shell)
	o.flag(c.Groups != nil, "-G", strings.Join(c.Groups, ","))
	if c.Details != nil {
		o = append(o, "-c", strings.TrimRight(strings.Join(c.Details[:], ","), ","))
	}
	o.flag(c.WithHome && (c.New || c.Home != ""), "-m")
	program := "usermod"
	if c.New {
		program = "useradd"
		o.flag(!c.WithHome, "-M")
		o.flag(c.System, "-r")
		if c.OwnGroup != nil && c.Group == "" {
			o = append(o, map[bool]string{true: "-U", false: "-N"}[*c.OwnGroup])
		}
	}
	if len(o) > 0 {
		if err := d.do(ctx, slices.Concat([]string{"quietly", program}, o, []string{"--", c.Name})...); err != nil {
			return err
		}
	}
	if c.Hash == nil {
		return nil
	}
	return d.do(ctx, "set_hash", c.Name, *c.Hash)
}

// SaveAccountGroup implements drivers.Accounts.
func (d *Driver) SaveAccountGroup(ctx context.Context, c drivers.GroupChange) error {
	if err := oneField(append([]string{c.Name}, c.Members...)...); err != nil {
		return err
	}
	o := options{"quietly", map[bool]string{true: "groupadd", false: "groupmod"}[c.New]}
	o.text("-g", c.GID)
	o.flag(c.GID != "" && c.SharedGID, "-o")
	o.flag(c.New && c.System, "-r")
	if c.New || c.GID != "" {
		if err := d.do(ctx, append(o, "--", c.Name)...); err != nil {
			return err
		}
	}
	if c.Members == nil {
		return nil
	}
	return d.do(ctx, "quietly", "gpasswd", "-M", strings.Join(c.Members, ","), "--", c.Name)
}

// RemoveAccount implements drivers.Accounts.
func (d *Driver) RemoveAccount(ctx context.Context, name string, purge, force bool) error {
	o := options{"quietly", "userdel"}
	o.flag(purge, "-r")
	o.flag(force, "-f")
	return d.do(ctx, append(o, "--", name)...)
}

// RemoveAccountGroup implements drivers.Accounts.
func (d *Driver) RemoveAccountGroup(ctx context.Context, name string) error {
	return d.do(ctx, "quietly", "groupdel", "--", name)
}
