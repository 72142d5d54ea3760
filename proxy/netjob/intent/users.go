package intent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/secret"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// account is what was said about one user. A nil field was not mentioned.
type account struct {
	name           string
	level          *int
	password, role *string
	keys           []string
}

func accounts(users *value.Dict) (list []account, err error) {
	params := call.Params{call.Int("level").Or(nil), call.Text("password").Or(nil), call.Text("role").Or(nil), call.Any("sshkeys").Or(nil)}
	for name, details := range users.All() {
		u := account{name: value.Str(name)}
		f, err := fields(details, "the user "+u.name, params)
		if err != nil {
			return nil, err
		}
		if f.Value("level") != nil {
			u.level = new(f.Int("level"))
		}
		if password := f.Text("password"); password != "" {
			// For NAPALM's template, a hash had to follow its type, as in "sha512 $6$...".
			if _, hash, typed := strings.Cut(password, " $"); typed {
				password = "$" + hash
			}
			u.password = &password
		}
		if role := f.Text("role"); role != "" {
			u.role = &role
		}
		if keys := f.Value("sshkeys"); keys != nil {
			if u.keys, err = netjob.Strings(keys, "an SSH key"); err != nil {
				return nil, err
			}
			for i, key := range u.keys {
				u.keys[i] = strings.TrimSpace(key)
			}
			u.keys = slices.DeleteFunc(u.keys, func(key string) bool { return key == "" })
		}
		list = append(list, u)
	}
	return list, nil
}

func (u account) bare() bool {
	return u.level == nil && u.password == nil && u.role == nil && len(u.keys) == 0
}

// over returns the change that lays the account over old, which may be nil, and the fields that differ.
func (u account) over(old *drivers.User) (drivers.UserChange, *value.Dict) {
	change := drivers.UserChange{Name: u.name, Old: old, DefaultLevel: old == nil && u.level == nil, KeepPassword: old != nil}
	if old != nil {
		change.New = *old
	}
	user, differs := &change.New, value.NewDict(0)
	if u.level != nil && (old == nil || *u.level != old.Level) {
		user.Level = *u.level
		differs.Set("level", user.Level)
	}
	if u.password != nil && *u.password != user.Password {
		user.Password, change.KeepPassword = *u.password, false
		differs.Set("password", secret.Mask)
	}
	if u.role != nil && (user.Role == nil || *u.role != *user.Role) {
		user.Role = u.role
		differs.Set("role", *u.role)
	}
	if u.keys != nil && (old == nil || !slices.Equal(keySet(u.keys), keySet(old.SSHKeys))) {
		user.SSHKeys = u.keys
		differs.Set("sshkeys", value.ListOf(u.keys))
	}
	return change, differs
}

// keySet drops the empty key that some getters give for a user with none.
func keySet(keys []string) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(keys)), func(key string) bool { return key == "" })
}

type userTable = drivers.Table[string, drivers.User]

// usersPlan reads the device's accounts and writes what compare makes of them. login is saltgate's own account.
func usersPlan(users *value.Dict, login string, compare func(have userTable, said []account) (drivers.UsersChange, *value.Dict)) (Plan, error) {
	said, err := accounts(users)
	return func(ctx context.Context, d drivers.Driver) (string, *value.Dict, error) {
		have, err := read(ctx, d, "users", drivers.UsersGetter.Users)
		if err != nil {
			return "", nil, err
		}
		for _, name := range have.Keys() {
			have.At(name).SSHKeys = keySet(have.At(name).SSHKeys)
		}
		change, changes := compare(have, said)
		if keeper, ok := d.(drivers.UserKeeper); ok {
			for _, name := range change.Remove {
				if keeper.KeepsUser(name) {
					changes.Sub("removed").Delete(name)
				}
			}
			change.Remove = slices.DeleteFunc(change.Remove, keeper.KeepsUser)
		}
		if slices.Contains(change.Remove, login) {
			return "", nil, fmt.Errorf("this would remove the user %s, as whom this minion logs in; keep that user, or change the minion's login first", login)
		}
		if len(change.Set)+len(change.Remove) == 0 {
			return "", nil, nil
		}
		config, err := write(d, change, drivers.UsersWriter.WriteUsers)
		return config, changes, err
	}, err
}

// SetUsers is the plan of adding users, and of changing the fields given for those that exist.
func SetUsers(users *value.Dict) (Plan, error) { return usersPlan(users, "", setUsers) }

func setUsers(have userTable, said []account) (change drivers.UsersChange, changes *value.Dict) {
	added, updated := value.NewDict(0), value.NewDict(0)
	for _, u := range said {
		switch user, differs := u.over(have.Find(u.name)); {
		case user.Old == nil:
			change.Set = append(change.Set, user)
			added.Set(u.name, differs)
		case differs.Len() > 0:
			change.Set = append(change.Set, user)
			updated.Set(u.name, differs)
		}
	}
	return change, value.DictOf("added", added, "updated", updated)
}

// ExactUsers is the plan of having these users and no others.
func ExactUsers(users *value.Dict, login string) (Plan, error) {
	return usersPlan(users, login, func(have userTable, said []account) (drivers.UsersChange, *value.Dict) {
		change, changes := setUsers(have, said)
		kept := map[string]bool{}
		for _, u := range said {
			kept[u.name] = true
		}
		removed := value.NewDict(0)
		for name, user := range have.All() {
			if !kept[name] {
				change.Remove = append(change.Remove, name)
				if user.Password != "" {
					user.Password = secret.Mask
				}
				removed.Set(name, value.Of(user))
			}
		}
		changes.Set("removed", removed)
		return change, changes
	})
}

// DeleteUsers is the plan of removing each user given with no details, and from the others the details given.
func DeleteUsers(users *value.Dict, login string) (Plan, error) {
	return usersPlan(users, login, func(have userTable, said []account) (change drivers.UsersChange, _ *value.Dict) {
		for _, u := range said {
			switch old := have.Find(u.name); {
			case old == nil:
			case u.bare():
				change.Remove = append(change.Remove, u.name)
			default:
				change.Set = append(change.Set, drivers.UserChange{Name: u.name, Old: old, New: u.takenFrom(*old), KeepPassword: u.password == nil})
			}
		}
		return change, nil
	})
}

func (u account) takenFrom(user drivers.User) drivers.User {
	if u.level != nil {
		user.Level = min(user.Level, 1)
	}
	if u.password != nil {
		user.Password = ""
	}
	if u.role != nil {
		user.Role = nil
	}
	user.SSHKeys = slices.DeleteFunc(slices.Clone(user.SSHKeys), func(key string) bool { return slices.Contains(u.keys, key) })
	return user
}
