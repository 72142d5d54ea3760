package host

import (
	"saltgate/drivers"
	"saltgate/internal/value"
)

// DetailNames are Salt's names for an account's Details.
var DetailNames = [5]string{"fullname", "roomnumber", "workphone", "homephone", "other"}

// UserInfo returns an account as user.info does, which is empty for none.
func UserInfo(a *drivers.Account) *value.Dict {
	if a == nil {
		return value.NewDict(0)
	}
	info := value.DictOf("gid", a.GID, "groups", value.ListOf(a.Groups), "home", a.Home, "name", a.Name, "passwd", a.Passwd, "shell", a.Shell, "uid", a.UID)
	for i, name := range DetailNames {
		info.Set(name, a.Details[i])
	}
	return info
}

// GroupInfo returns a group as group.info does, which is empty for none.
func GroupInfo(g *drivers.AccountGroup) *value.Dict {
	if g == nil {
		return value.NewDict(0)
	}
	return value.Of(g).(*value.Dict)
}
