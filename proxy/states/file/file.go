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
	return []state.Func{Managed(), {
		Name: "file.directory", Uses: "file.write", Doc: "Make sure that a directory exists, with the given owner and mode.", Run: directory,
		Params: call.Params{
			call.Text("name"), call.Text("user").Or(nil), call.Text("group").Or(nil), call.Text("dir_mode").Or(nil), call.Text("mode").Or(nil),
			call.Flag("makedirs", false), call.Flag("force", false), call.Flag("allow_symlink", true),
			// Salt reads this only with recurse.
			call.Text("file_mode").Or(nil),
		},
	}, {
		Name: "file.absent", Uses: "file.write", Doc: "Make sure that a file, link or directory does not exist.", Params: call.Params{call.Text("name")}, Run: absent,
	}}
}

// target is the path that a state is about, as it is now.
type target struct {
	drivers.FileInfo
	host.Machine
	path   string
	exists bool
}

func inspect(ctx context.Context, c *state.Call) (t target, err error) {
	if !path.IsAbs(c.Name) {
		return t, fmt.Errorf("Specified file %s is not an absolute path", c.Name)
	}
	t.Machine, t.path = host.Of(c.Job), path.Clean(c.Name)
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
		changes.Set("mode", octal(*want.Mode))
	}
	return changes
}

func octal(mode int) string { return fmt.Sprintf("%04o", mode) }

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

func directory(ctx context.Context, c *state.Call) (state.Result, error) {
	modeParam := "dir_mode"
	if c.Text(modeParam) == "" {
		modeParam = "mode"
	}
	access, err := host.ReadAccess(c.Args, modeParam)
	if err != nil {
		return state.Result{}, err
	}
	t, err := inspect(ctx, c)
	if err != nil {
		return state.Result{}, err
	}
	changes := value.NewDict(1)
	inTheWay := t.exists && !t.IsDir || t.IsLink && (c.Flag("force") || !c.Flag("allow_symlink"))
	if inTheWay {
		noun, lower := "Symlink", "symlink"
		if t.IsFile {
			noun, lower = "File", "file"
		}
		if !c.Flag("force") {
			return state.Fail("Specified location %s exists and is a %s", t.path, lower), nil
		}
		changes.Set("forced", noun+map[bool]string{true: " would be", false: " was"}[c.Test()]+" forcibly replaced")
	}
	needed := value.DictOf("directory", "new")
	if t.exists && !inTheWay {
		if needed = drift(t.FileInfo, access); needed.Len() == 0 {
			return state.Succeed("The directory %s is in the correct state", t.path), nil
		}
	}
	changes.Set(t.path, needed)
	res := state.Result{Outcome: state.Succeeded, Changes: changes}
	switch {
	case c.Test():
		res.Outcome, res.Comment = state.Pending, "The following files will be changed:\n"
		for what, v := range needed.All() {
			res.Comment += fmt.Sprintf("%s: %s - %s\n", t.path, what, v)
		}
	case needed.Has("directory"):
		err = t.makeDirectory(ctx, c, access)
	default:
		changes.Update(needed)
		res.Comment, err = "Directory "+t.path+" updated", t.SetAccess(ctx, t.path, access)
	}
	if err != nil {
		return state.Result{}, err
	}
	return res, nil
}

func (t target) makeDirectory(ctx context.Context, c *state.Call, access drivers.Access) error {
	if ready, err := t.parentReady(ctx, c, access); err != nil {
		return err
	} else if !ready {
		return fmt.Errorf("No directory to create %s in", t.path)
	}
	if t.exists {
		if err := t.Remove(ctx, t.path); err != nil {
			return err
		}
	}
	return t.MkdirAll(ctx, t.path, access)
}
