// Package user is Salt's user module, for a Linux host. A network device's accounts are in the module users.
package user

import (
	"context"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	supports := drivers.Supports[drivers.Accounts]
	return []call.Func{
		about("user.info", "Return a user's numbers, groups, home and shell, or nothing if there is no such user.", func(info *value.Dict) value.Value { return info }),
		about("user.list_groups", "List a user's groups.", func(info *value.Dict) value.Value {
			groups, _ := value.Items(info.At("groups"))
			return value.NewList(groups...)
		}),
		{
			Name: "user.list_users", Doc: "List the users.", Supports: supports,
			Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
				names, err := host.Read(ctx, j, func(ctx context.Context, a drivers.Accounts) ([]string, error) { return a.AccountNames(ctx) })
				return value.ListOf(names), err
			},
		},
	}
}

func about(name, doc string, answer func(info *value.Dict) value.Value) call.Func {
	return call.Func{
		Name: name, Doc: doc, Params: call.Params{call.Text("name")}, Supports: drivers.Supports[drivers.Accounts],
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			account, err := host.Ask(ctx, j, drivers.Accounts.Account, a.Text("name"))
			return answer(host.UserInfo(account)), err
		},
	}
}
