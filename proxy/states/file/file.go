// Package file is Salt's file states. On a network device's minion they reach
// only the minion's own folder and those in saltgate:local_paths.
package file

import (
	"context"
	"fmt"
	"path"
	"strconv"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []state.Func {
	return append(editFuncs(), Managed(), directoryFunc(), symlinkFunc(), recurseFunc(), state.Func{
		Name: "file.absent", Uses: "file.write", Doc: "Make sure that a file, link or directory does not exist.", Params: call.Params{call.Text("name")}, Run: absent,
	})
}

// target is the path that a state is about, as it is now.
type target struct {
	drivers.FileInfo
	host.Machine
	path   string
	exists bool
}

func inspect(ctx context.Context, c *state.Call) (t target, err error) {
	t.Machine = host.Of(c.Job)
	if c.Name, err = t.ExpandHome(ctx, c.Name); err != nil {
		return t, err
	}
	if !path.IsAbs(c.Name) {
		return t, fmt.Errorf("Specified file %s is not an absolute path", c.Name)
	}
	t.path = path.Clean(c.Name)
	t.FileInfo, t.exists, err = t.Stat(ctx, t.path)
	return t, err
}

// drift returns what must change for a file to have the wanted access.
func drift(have drivers.FileInfo, want drivers.Access) *value.Dict {
	changes := value.NewDict(0)
	if want.User != "" && want.User != have.User && want.User != strconv.Itoa(have.UID) {
		changes.Set("user", want.User)
	}
	if want.Group != "" && want.Group != have.Group && want.Group != strconv.Itoa(have.GID) {
		changes.Set("group", want.Group)
	}
	if want.Mode != nil && *want.Mode != have.Mode {
		changes.Set("mode", host.Octal(*want.Mode))
	}
	return changes
}

// parentReady makes the parent directory if makedirs asks for it, and reports whether it is there.
func (t target) parentReady(ctx context.Context, c *state.Call, access drivers.Access) (bool, error) {
	if c.Flag("makedirs") {
		return true, t.MkdirAll(ctx, path.Dir(t.path), access)
	}
	parent, _, err := t.Stat(ctx, path.Dir(t.path))
	return parent.IsDir, err
}

func absent(ctx context.Context, c *state.Call) (state.Result, error) {
	t, err := inspect(ctx, c)
	noun, lower := "File", "file"
	if t.IsDir && !t.IsLink {
		noun, lower = "Directory", "directory"
	}
	switch {
	case err != nil:
		return state.Result{}, err
	case !t.exists:
		return state.Succeed("File %s is not present", c.Name), nil
	case c.Test():
		return state.Predict("%s %s is set for removal", noun, c.Name).With("removed", c.Name), nil
	}
	if err := t.Remove(ctx, t.path); err != nil {
		return state.Result{}, err
	}
	return state.Succeed("Removed %s %s", lower, c.Name).With("removed", c.Name), nil
}
