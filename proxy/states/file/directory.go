package file

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

func directoryFunc() state.Func {
	return state.Func{
		Name: "file.directory", Uses: "file.write", Run: directory,
		Doc: "Make sure that a directory exists, with the given owner and mode. recurse lists which of user, group and mode hold for all below it.",
		Params: call.Params{
			call.Text("name"), call.Text("user").Or(nil), call.Text("group").Or(nil), call.Text("dir_mode").Or(nil), call.Text("mode").Or(nil),
			call.Flag("makedirs", false), call.Flag("force", false), call.Flag("allow_symlink", true),
			call.Text("file_mode").Or(nil), call.Any("recurse").Or(nil), call.Flag("clean", false), call.Any("exclude_pat").Or(nil),
		},
	}
}

// A repair is one path that is not as it should be.
type repair struct {
	path    string
	changes *value.Dict
	access  drivers.Access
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
	if !t.IsDir || t.IsLink && (c.Flag("force") || !c.Flag("allow_symlink")) {
		return t.newDirectory(ctx, c, access)
	}
	repairs, err := t.repairsBelow(ctx, c, access)
	if err != nil {
		return state.Result{}, err
	}
	if own := drift(t.FileInfo, access); own.Len() > 0 {
		repairs = append(repairs, repair{t.path, own, access})
	}
	if c.Flag("clean") {
		stray, err := t.strays(ctx, c, nil)
		if err != nil {
			return state.Result{}, err
		}
		for _, name := range stray {
			repairs = append(repairs, repair{path: name, changes: value.DictOf("removed", "Removed due to clean")})
		}
	}
	if len(repairs) == 0 {
		return state.Succeed("The directory %s is in the correct state", t.path), nil
	}
	return t.mend(ctx, c, repairs)
}

func predictRepairs(repairs ...repair) state.Result {
	res := state.Result{Outcome: state.Pending, Changes: value.NewDict(len(repairs))}
	var comment strings.Builder
	for _, r := range repairs {
		res.Changes.Set(r.path, r.changes)
		for what, v := range r.changes.All() {
			fmt.Fprintf(&comment, "%s: %s - %s\n", r.path, what, v)
		}
	}
	res.Comment = "The following files will be changed:\n" + comment.String()
	return res
}

func (t target) mend(ctx context.Context, c *state.Call, repairs []repair) (state.Result, error) {
	if c.Test() {
		return predictRepairs(repairs...), nil
	}
	res, removed := state.Succeed("Directory %s updated", t.path).With(), value.NewList()
	for _, r := range repairs {
		if r.changes.Has("removed") {
			if err := t.Remove(ctx, r.path); err != nil {
				return res, err
			}
			removed.Append(r.path)
			res.Comment = "Files cleaned from directory " + t.path
			res.Changes.Set("removed", removed)
		} else if err := t.SetAccess(ctx, r.path, r.access); err != nil {
			return res, err
		} else if r.path == t.path { // Salt also reports the last change of each kind, with the directory's own made first.
			res.Changes = r.changes.Merged(res.Changes, false)
		} else {
			res.Changes.Update(r.changes)
		}
		res.Changes.Set(r.path, r.changes)
	}
	if value.Contains(state.ListOf(c.Value("recurse")), "silent") {
		res.Changes = value.DictOf("recursion", "Changes silenced")
	}
	return res, nil
}

// repairsBelow finds what recurse would change. Links are left alone, so nothing outside the directory is touched.
func (t target) repairsBelow(ctx context.Context, c *state.Call, dirs drivers.Access) (repairs []repair, _ error) {
	wanted, isList := value.Items(c.Value("recurse"))
	if !value.Truthy(c.Value("recurse")) {
		return nil, nil
	}
	known := []value.Value{"user", "group", "mode", "ignore_files", "ignore_dirs", "silent"}
	if !isList || slices.ContainsFunc(wanted, func(v value.Value) bool { return !value.Contains(known, v) }) {
		return nil, errors.New(`"recurse" must be a list of "user", "group", "mode", "ignore_files", "ignore_dirs" and "silent"`)
	}
	files, err := host.ReadAccess(c.Args, "file_mode")
	if err != nil {
		return nil, err
	}
	below, err := t.List(ctx, t.path, true)
	for _, f := range below {
		access, skip := files, "ignore_files"
		if f.Type == "dir" {
			access, skip = dirs, "ignore_dirs"
		}
		if !value.Contains(wanted, "user") {
			access.User = ""
		}
		if !value.Contains(wanted, "group") {
			access.Group = ""
		}
		if !value.Contains(wanted, "mode") {
			access.Mode = nil
		}
		if changes := drift(drivers.FileInfo{Mode: f.Mode, Owner: f.Owner}, access); changes.Len() > 0 && f.Type != "link" && !value.Contains(wanted, skip) {
			repairs = append(repairs, repair{f.Path, changes, access})
		}
	}
	return repairs, err
}

// newDirectory is for a path that is not yet a directory.
func (t target) newDirectory(ctx context.Context, c *state.Call, access drivers.Access) (state.Result, error) {
	res := predictRepairs(repair{path: t.path, changes: value.DictOf("directory", "new")})
	if t.exists {
		noun := "Symlink"
		if t.IsFile {
			noun = "File"
		}
		if !c.Flag("force") {
			return state.Fail("Specified location %s exists and is a %s", t.path, strings.ToLower(noun)), nil
		}
		res.Changes.Set("forced", noun+map[bool]string{true: " would be", false: " was"}[c.Test()]+" forcibly replaced")
	}
	if c.Test() {
		return res, nil
	}
	if ready, err := t.parentReady(ctx, c, access); err != nil || !ready {
		return state.Fail("No directory to create %s in", t.path), err
	}
	if t.exists {
		if err := t.Remove(ctx, t.path); err != nil {
			return state.Result{}, err
		}
	}
	if err := t.MkdirAll(ctx, t.path, access); err != nil {
		return state.Result{}, err
	}
	return state.Result{Outcome: state.Succeeded, Changes: res.Changes}, nil
}

// strays lists what clean removes: all below the directory but the managed
// paths, those of required states, what exclude_pat matches, and the folders above those.
func (t target) strays(ctx context.Context, c *state.Call, managed []string) (stray []string, _ error) {
	if t.path == "/" {
		return nil, errors.New("Refusing to clean /")
	}
	below, err := t.List(ctx, t.path, true)
	if err != nil {
		return nil, err
	}
	kept := map[string]bool{}
	keep := func(name string) {
		for ; len(name) > len(t.path) && !kept[name]; name = path.Dir(name) {
			kept[name] = true
		}
	}
	for _, name := range managed {
		keep(name)
	}
	whole := map[string]bool{}
	for _, name := range c.RequiredFiles {
		if name, err = t.ExpandHome(ctx, name); err != nil {
			return nil, err
		}
		whole[path.Clean(name)] = path.Clean(name) != t.path
	}
	for _, f := range below { // A folder comes before what it holds.
		excluded, err := host.Matches(c.Value("exclude_pat"), f.Path[len(t.path)+1:])
		if err != nil {
			return nil, err
		}
		if whole[f.Path] = whole[f.Path] || whole[path.Dir(f.Path)]; excluded || whole[f.Path] {
			keep(f.Path)
		}
	}
	for _, f := range below {
		if !kept[f.Path] {
			stray = append(stray, f.Path)
		}
	}
	return stray, nil
}
