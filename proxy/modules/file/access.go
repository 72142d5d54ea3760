package file

import (
	"context"
	"fmt"
	"path"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
)

func accessFuncs() []call.Func {
	at, user, group := call.Text("path"), call.Text("user"), call.Text("group")
	return []call.Func{
		getter("mode", "mode, as four octal digits", func(f drivers.FileInfo) value.Value { return host.Octal(f.Mode) }),
		getter("user", "owner", func(f drivers.FileInfo) value.Value { return f.User }),
		getter("group", "group", func(f drivers.FileInfo) value.Value { return f.Group }),
		getter("uid", "owner's number", func(f drivers.FileInfo) value.Value { return f.UID }),
		getter("gid", "group's number", func(f drivers.FileInfo) value.Value { return f.GID }),
		{Name: "file.set_mode", Doc: "Set a path's mode, and return it.", Params: call.Params{at, call.Text("mode"), user.Or(nil), group.Or(nil)}, Run: setAccess},
		{Name: "file.chown", Doc: "Set a path's owner and group.", Params: call.Params{at, user.Or(nil), group.Or(nil), call.Text("mode").Or(nil)}, Run: setAccess},
		{Name: "file.chgrp", Doc: "Set a path's group.", Params: call.Params{at, group, user.Or(nil), call.Text("mode").Or(nil)}, Run: setAccess},
		{
			Name: "file.makedirs", Doc: "Make the directories above a path.", Run: makedirs,
			Params: call.Params{at, user.Or(nil), group.Or(nil), call.Text("mode").Or(nil)},
		},
	}
}

func getter(name, what string, answer func(drivers.FileInfo) value.Value) call.Func {
	return call.Func{
		Name: "file.get_" + name, Doc: "Return a path's " + what + ".", Params: call.Params{call.Text("path")},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			info, exists, err := host.Of(j).Stat(ctx, a.Text("path"))
			if err == nil && !exists {
				err = notFound(a)
			}
			return answer(info), err
		},
	}
}

func notFound(a call.Args) error { return fmt.Errorf("Path not found: %s", a.Text("path")) }

func setAccess(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	access, err := host.ReadAccess(a, "mode")
	if err == nil {
		err = host.Of(j).SetAccess(ctx, a.Text("path"), access)
	}
	if err != nil || access.Mode == nil {
		return nil, err
	}
	return host.Octal(*access.Mode), nil
}

func makedirs(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	access, err := host.ReadAccess(a, "mode")
	if err != nil {
		return nil, err
	}
	dir := path.Dir(a.Text("path"))
	switch info, exists, err := host.Of(j).Stat(ctx, dir); {
	case err != nil:
		return nil, err
	case info.IsDir:
		return "Directory '" + dir + "' already exists", nil
	case exists:
		return "The path '" + dir + "' already exists and is not a directory", nil
	}
	return nil, host.Of(j).MkdirAll(ctx, dir, access)
}
