// Package users is the module that reads and sets a device's local accounts.
package users

import (
	"saltgate/drivers"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
	"saltgate/proxy/netjob/intent"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	users := call.Params{call.Dict("users")}
	return netjob.AlsoAs("napalm_users",
		netjob.Reading{Name: "users.config", Getter: "get_users", Doc: "Return each local account's level, password hash and SSH keys."}.Func(),
		intent.Setter[drivers.UsersWriter]("users.set_users", "Add accounts, or change their level, password, role or sshkeys.", users,
			func(_ *call.Job, a call.Args) (intent.Plan, error) { return intent.SetUsers(a.Dict("users")) }),
		intent.Setter[drivers.UsersWriter]("users.delete_users", "Remove each account that is given with no details, and from the others the details given.", users,
			func(j *call.Job, a call.Args) (intent.Plan, error) {
				return intent.DeleteUsers(a.Dict("users"), j.Minion.Spec().Settings.User)
			}),
	)
}
