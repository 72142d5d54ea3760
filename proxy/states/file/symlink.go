package file

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"saltgate/drivers"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

func symlinkFunc() state.Func {
	return state.Func{
		Name: "file.symlink", Uses: "file.write", Run: symlink,
		Doc: "Make sure that a path is a link to target. What is in the way is moved to backupname, or with force replaced, unless it is a directory.",
		Params: call.Params{
			call.Text("name"), call.Text("target"), call.Flag("force", false), call.Text("backupname").Or(nil), call.Flag("makedirs", false),
			call.Text("user").Or(nil), call.Text("group").Or(nil), call.Text("mode").Or(nil), call.Flag("atomic", false),
		},
	}
}

// linking is one run of file.symlink.
type linking struct {
	*state.Call
	target
	access drivers.Access
	// leadsTo and owner are those of the link that is there.
	leadsTo string
	owner   drivers.Owner
}

func symlink(ctx context.Context, c *state.Call) (res state.Result, err error) {
	l := linking{Call: c}
	if err := l.survey(ctx); err != nil {
		return res, err
	}
	wanted, owner := c.Text("target"), l.access.User+":"+l.access.Group
	right := l.IsLink && path.Clean(l.leadsTo) == path.Clean(wanted)
	owned := drift(drivers.FileInfo{Owner: l.owner}, drivers.Access{User: l.access.User, Group: l.access.Group}).Len() == 0
	switch {
	case c.Test():
		return l.predict(ctx, right, owned)
	case right && owned:
		return state.Succeed("Symlink %s is present and owned by %s", c.Name, owner), nil
	case right:
		res = state.Succeed("Set ownership of symlink %s to %s", c.Name, owner).With("ownership", owner)
	default:
		res = state.Succeed("Created new symlink %s -> %s", c.Name, wanted).With("new", c.Name)
		err = l.makeWay(ctx)
	}
	if err == nil {
		err = l.Symlink(ctx, l.path, wanted, l.access)
	}
	if err != nil {
		return state.Result{}, err
	}
	return res, nil
}

func (l *linking) survey(ctx context.Context) (err error) {
	if l.access, err = host.ReadAccess(l.Args, "mode"); err != nil {
		return err
	}
	if l.target, err = inspect(ctx, l.Call); err != nil {
		return err
	}
	self, err := l.Self(ctx)
	if err != nil {
		return err
	}
	l.access.User = cmp.Or(l.access.User, self.User)
	switch account, err := host.Ask(ctx, l.Job, drivers.Accounts.Account, l.access.User); {
	case err != nil:
		return err
	case account != nil:
		l.access.Group = cmp.Or(l.access.Group, account.Group)
	case !l.Test(): // An earlier state may make the user.
		return fmt.Errorf("User %s does not exist", l.access.User)
	}
	if !l.IsLink {
		return nil
	}
	link, err := l.Details(ctx, l.path, false)
	if l.owner = link.Owner; err == nil {
		l.leadsTo, err = host.Ask(ctx, l.Job, drivers.FileTree.ReadLink, l.path)
	}
	return err
}

func (l *linking) predict(ctx context.Context, right, owned bool) (state.Result, error) {
	wanted, now := l.Text("target"), l.owner.User+":"+l.owner.Group
	switch {
	case right && owned:
		return state.Succeed("The symlink %s is present", l.Name), nil
	case right:
		return state.Predict("The symlink %s is present, but the ownership of the symlink would be changed from %s to %s:%s",
			l.Name, now, l.access.User, l.access.Group).With("ownership", now), nil
	case l.IsLink:
		return state.Predict("Link %s target is set to be changed to %s", l.Name, wanted).With("change", l.Name), nil
	case l.exists && (l.Flag("force") || l.Flag("atomic") || l.Text("backupname") != ""):
		return state.Predict("The file or directory %s is set for removal to make way for a new symlink targeting %s", l.Name, wanted), nil
	case l.exists:
		return state.Fail("File or directory exists where the symlink %s should be. Did you mean to use force?", l.Name), nil
	}
	res, dir := state.Predict("Symlink %s to %s is set for creation", l.Name, wanted).With("new", l.Name), path.Dir(l.path)
	parent, _, err := l.Stat(ctx, dir)
	if !parent.IsDir && l.Flag("makedirs") {
		res.Comment += "\n" + dir + " will be created"
	} else if !parent.IsDir {
		res.Comment += "\nDirectory " + dir + " for symlink is not present"
	}
	return res, err
}

func (l *linking) makeWay(ctx context.Context) error {
	switch {
	case !l.exists:
		if ready, err := l.parentReady(ctx, l.Call, l.access); err != nil || ready {
			return err
		}
		return fmt.Errorf("Directory %s for symlink is not present", path.Dir(l.path))
	case l.IsLink:
		return nil
	case l.Text("backupname") != "":
		return l.moveAside(ctx, l.Text("backupname"))
	case l.Flag("force") || l.Flag("atomic"):
		return nil // A directory is never replaced: that fails, as in Salt.
	case l.IsDir:
		return fmt.Errorf("Directory exists where the symlink %s should be", l.Name)
	}
	return fmt.Errorf("File exists where the symlink %s should be", l.Name)
}

func (l *linking) moveAside(ctx context.Context, backup string) error {
	if !strings.Contains(backup, "/") {
		backup = path.Join(path.Dir(l.path), backup)
	} else if !path.IsAbs(backup) {
		return fmt.Errorf("Backupname must be an absolute path or a file name: %s", backup)
	}
	if strings.HasPrefix(l.path+"/", path.Clean(backup)+"/") {
		return fmt.Errorf("the backup %s is the path itself, or holds it", backup)
	}
	_, taken, err := l.Stat(ctx, backup)
	if taken && !l.Flag("force") {
		return fmt.Errorf("Symlink & backup dest exists and Force not set. %s -> %s - backup: %s", l.Name, l.Text("target"), backup)
	} else if taken {
		err = l.Remove(ctx, backup)
	}
	if err != nil {
		return err
	}
	return l.Rename(ctx, l.path, backup)
}
