package file

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

func recurseFunc() state.Func {
	return state.Func{
		Name: "file.recurse", Uses: "file.write", Run: recurse,
		Doc: "Make sure that a directory holds the files of one on the master. With clean, it holds nothing else.",
		Params: call.Params{
			call.Text("name"), call.Any("source"), call.Text("user").Or(nil), call.Text("group").Or(nil), call.Text("dir_mode").Or(nil), call.Text("file_mode").Or(nil),
			call.Flag("clean", false), call.Any("include_pat").Or(nil), call.Any("exclude_pat").Or(nil), call.Int("maxdepth").Or(nil), call.Keywords,
		},
	}
}

// folder is a directory on the master, with its files by their paths below it.
type folder struct {
	prefix, env string
	files       []string
}

// findFolder returns the first source that holds files.
func findFolder(ctx context.Context, c *state.Call) (f folder, _ error) {
	for _, source := range state.Texts(state.ListOf(c.Value("source"))) {
		rest, ok := strings.CutPrefix(source, "salt://")
		if !ok {
			return f, fmt.Errorf("Invalid source '%s' (must be a salt:// URI)", source)
		}
		name, query, _ := strings.Cut(rest, "?")
		f = folder{prefix: strings.TrimLeft(strings.Trim(name, "/")+"/", "/"), env: c.Job.SaltEnv()}
		if params, _ := url.ParseQuery(query); params.Get("saltenv") != "" {
			f.env = params.Get("saltenv")
		}
		all, err := c.Job.Files().List(ctx, f.env)
		for _, name := range all {
			if below, ok := strings.CutPrefix(name, f.prefix); ok && !slices.Contains(strings.Split(below, "/"), "..") {
				f.files = append(f.files, below)
			}
		}
		if err != nil || f.files != nil {
			return f, err
		}
	}
	return f, errors.New("none of the specified sources were found")
}

func wantedFile(c *state.Call, name string) (bool, error) {
	if c.Value("maxdepth") != nil && strings.Count(name, "/") > c.Int("maxdepth") {
		return false, nil
	}
	return host.Selected(c.Args, name)
}

// recursion is one run of file.recurse.
type recursion struct {
	*state.Call
	target
	result   state.Result
	comments []string
}

func recurse(ctx context.Context, c *state.Call) (res state.Result, err error) {
	if c.Keywords.Has("mode") {
		return state.Fail("'mode' is not allowed in 'file.recurse'. Please use 'file_mode' and 'dir_mode'."), nil
	}
	if err := refuseUnsupported("file.recurse", c); err != nil {
		return res, err
	}
	r := recursion{Call: c, result: state.Succeed("").With()}
	if r.target, err = inspect(ctx, c); err != nil {
		return res, err
	}
	if r.exists && !r.IsDir {
		return state.Fail("The path %s exists and is not a directory", c.Name), nil
	}
	source, err := findFolder(ctx, c)
	if err != nil {
		return res, fmt.Errorf("Recurse failed: %w", err)
	}
	access, err := host.ReadAccess(c.Args, "dir_mode")
	if err == nil && !c.Test() {
		err = r.MkdirAll(ctx, r.path, access)
	}
	if err != nil {
		return res, err
	}
	managed, err := r.manageAll(ctx, source)
	if err == nil && c.Flag("clean") && r.exists && r.result.Outcome != state.Failed {
		err = r.clean(ctx, managed)
	}
	switch {
	case r.result.Changes.Len() == 0 && r.result.Outcome == state.Succeeded:
		r.result.Comment = "The directory " + c.Name + " is in the correct state"
	case r.comments == nil:
		r.result.Comment = "Recursively updated " + c.Name
	default:
		r.result.Comment = strings.TrimSpace(strings.Join(r.comments, "\n"))
	}
	return r.result, err
}

// manageAll manages each wanted file, after the folder that holds it, and returns their paths.
func (r *recursion) manageAll(ctx context.Context, source folder) (managed []string, _ error) {
	folders := map[string]bool{}
	for _, name := range source.files {
		if wanted, err := wantedFile(r.Call, name); err != nil {
			return nil, err
		} else if !wanted {
			continue
		} else if strings.Contains(name, "?") {
			return nil, fmt.Errorf("a salt:// URL cannot name %s, which has a question mark; rename or exclude it", source.prefix+name)
		}
		file := path.Join(r.path, name)
		if dir := path.Dir(file); !folders[dir] {
			folders[dir] = true
			r.manage(ctx, directoryFunc(), dir, value.NewDict(0))
		}
		keywords := r.Keywords.Copy()
		keywords.Update(value.DictOf("source", "salt://"+source.prefix+name, "mode", r.Value("file_mode")))
		if source.env != r.Job.SaltEnv() {
			keywords.Set("source", "salt://"+source.prefix+name+"?saltenv="+url.QueryEscape(source.env))
		}
		r.manage(ctx, Managed(), file, keywords)
		managed = append(managed, file)
	}
	return managed, context.Cause(ctx)
}

func (r *recursion) manage(ctx context.Context, fn state.Func, name string, keywords *value.Dict) {
	keywords.Update(value.DictOf("name", name, "user", r.Value("user"), "group", r.Value("group"), "dir_mode", r.Value("dir_mode"), "makedirs", true))
	res, err := r.Invoke(ctx, fn, keywords)
	if err != nil {
		res = state.Fail("%v", err)
	}
	r.note(name, res)
}

func (r *recursion) note(name string, res state.Result) {
	if res.Outcome == state.Failed || r.result.Outcome == state.Succeeded {
		r.result.Outcome = res.Outcome
	}
	if res.Outcome != state.Succeeded && res.Comment != "" {
		r.comments = append(r.comments, "\n#### "+name+" ####\n"+res.Comment)
	}
	if res.Changes.Len() > 0 {
		r.result.Changes.Set(name, res.Changes)
	}
}

func (r *recursion) clean(ctx context.Context, managed []string) error {
	stray, err := r.strays(ctx, r.Call, managed)
	if err != nil || stray == nil {
		return err
	}
	if r.Test() {
		r.note("removed", state.Predict("%s", strings.Join(stray, "\n")))
		return nil
	}
	removed := value.NewList()
	for _, name := range stray {
		if err := r.Remove(ctx, name); err != nil {
			return err
		}
		removed.Append(name)
		r.result.Changes.Set("removed", removed)
	}
	return nil
}
