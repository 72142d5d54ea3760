package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/proxy/call"
	"saltgate/proxy/local"
)

// Machine is the host of one job's files and commands. Its methods are those
// of drivers.Host, and none of them changes a file in a dry run.
type Machine struct{ job *call.Job }

// Of returns a job's machine.
func Of(j *call.Job) Machine { return Machine{j} }

// Settled fails for a minion with no usable pillar, where nothing says which machine is meant.
func Settled(ctx context.Context, j *call.Job) error {
	if _, err := j.Minion.Device(); err != nil {
		return j.Minion.Ready(ctx)
	}
	return nil
}

// on calls use with the device if that is a host, and otherwise with this host.
func on[T any](ctx context.Context, j *call.Job, use func(context.Context, drivers.Host) (T, error)) (answer T, err error) {
	if err := Settled(ctx, j); err != nil {
		return answer, err
	}
	if Has[drivers.Host](j) {
		return Read(ctx, j, use)
	}
	return use(ctx, local.Host{Disk: j.Local(), Commands: j.Minion.Config().Saltgate.LocalCommands})
}

// MayChange returns why the job may not change the machine, if it may not.
func (m Machine) MayChange(ctx context.Context) error {
	if m.job.DryRun() || Has[drivers.Host](m.job) {
		return m.job.MayCommit(ctx)
	}
	return nil
}

func (m Machine) change(ctx context.Context, work func(context.Context, drivers.Host) error) error {
	if err := m.MayChange(ctx); err != nil {
		return err
	}
	_, err := on(ctx, m.job, func(ctx context.Context, h drivers.Host) (struct{}, error) { return struct{}{}, work(ctx, h) })
	return err
}

// Self returns the owner that new files get.
func (m Machine) Self(ctx context.Context) (drivers.Owner, error) {
	return on(ctx, m.job, func(ctx context.Context, h drivers.Host) (drivers.Owner, error) { return h.Self(ctx) })
}

// Stat describes a path, and reports whether there is anything there.
func (m Machine) Stat(ctx context.Context, name string) (info drivers.FileInfo, exists bool, err error) {
	info, err = on(ctx, m.job, func(ctx context.Context, h drivers.Host) (drivers.FileInfo, error) { return h.Stat(ctx, name) })
	if errors.Is(err, fs.ErrNotExist) {
		return drivers.FileInfo{}, false, nil
	}
	return info, err == nil, err
}

// ReadFile returns a file's content.
func (m Machine) ReadFile(ctx context.Context, name string) (string, error) {
	data, err := on(ctx, m.job, func(ctx context.Context, h drivers.Host) ([]byte, error) { return h.ReadFile(ctx, name) })
	return string(data), err
}

// WriteFile replaces a file in one step.
func (m Machine) WriteFile(ctx context.Context, name, content string, access drivers.Access) error {
	return m.change(ctx, func(ctx context.Context, h drivers.Host) error {
		return h.WriteFile(ctx, name, []byte(content), access)
	})
}

// MkdirAll makes a directory and any parents that it lacks, all with the same access.
func (m Machine) MkdirAll(ctx context.Context, name string, access drivers.Access) error {
	name = path.Clean(name)
	if _, exists, err := m.Stat(ctx, name); exists || err != nil {
		return err
	}
	if parent := path.Dir(name); parent != name {
		if err := m.MkdirAll(ctx, parent, access); err != nil {
			return err
		}
	}
	err := m.change(ctx, func(ctx context.Context, h drivers.Host) error { return h.Mkdir(ctx, name, access) })
	if errors.Is(err, fs.ErrExist) {
		return nil // another minion that shares the folder was quicker
	}
	return err
}

// SetAccess changes an owner and a mode.
func (m Machine) SetAccess(ctx context.Context, name string, access drivers.Access) error {
	return m.change(ctx, func(ctx context.Context, h drivers.Host) error { return h.SetAccess(ctx, name, access) })
}

// Remove removes a file, a link, or a directory with all that is in it.
func (m Machine) Remove(ctx context.Context, name string) error {
	if path.Clean(name) == "/" {
		return errors.New(`Refusing to make "/" absent`)
	}
	return m.change(ctx, func(ctx context.Context, h drivers.Host) error { return h.Remove(ctx, name) })
}

// ExpandHome replaces a leading ~ or ~user, on a host that has accounts.
func (m Machine) ExpandHome(ctx context.Context, name string) (string, error) {
	first, _, _ := strings.Cut(name, "/")
	user, tilde := strings.CutPrefix(first, "~")
	if !tilde || !Has[drivers.Accounts](m.job) {
		return name, nil
	}
	self, err := m.Self(ctx)
	if err != nil {
		return name, err
	}
	account, err := Ask(ctx, m.job, drivers.Accounts.Account, cmp.Or(user, self.User))
	if account == nil {
		return name, err
	}
	return account.Home + name[len(first):], nil
}

// Details describes a path on a host that has a file tree, or with follow what it leads to.
func (m Machine) Details(ctx context.Context, name string, follow bool) (drivers.FileDetails, error) {
	return Read(ctx, m.job, func(ctx context.Context, t drivers.FileTree) (drivers.FileDetails, error) {
		return t.Details(ctx, name, follow)
	})
}

// List describes what a directory holds, and with deep all below it too.
func (m Machine) List(ctx context.Context, name string, deep bool) ([]drivers.FileDetails, error) {
	return Read(ctx, m.job, func(ctx context.Context, t drivers.FileTree) ([]drivers.FileDetails, error) {
		return t.List(ctx, name, deep)
	})
}

// Symlink makes a link, in place of anything but a directory.
func (m Machine) Symlink(ctx context.Context, name, target string, access drivers.Access) error {
	return Change(ctx, m.job, func(ctx context.Context, t drivers.FileTree) error { return t.Symlink(ctx, name, target, access) })
}

// Rename moves a path.
func (m Machine) Rename(ctx context.Context, from, to string) error {
	return Change(ctx, m.job, func(ctx context.Context, t drivers.FileTree) error { return t.Rename(ctx, from, to) })
}

// Octal writes a mode as Salt does.
func Octal(mode int) string { return fmt.Sprintf("%04o", mode) }

// ReadAccess reads the parameters "user" and "group", and a mode in octal digits from the named one.
func ReadAccess(a call.Args, modeParam string) (drivers.Access, error) {
	access := drivers.Access{User: a.Text("user"), Group: a.Text("group")}
	if written := a.Text(modeParam); written != "" {
		mode, err := strconv.ParseUint(strings.TrimPrefix(strings.Trim(written, `"'`), "0o"), 8, 12)
		if err != nil {
			return access, call.Invalid("%s must be octal digits such as 644, not '%s'", modeParam, written)
		}
		access.Mode = new(int(mode))
	}
	return access, nil
}
