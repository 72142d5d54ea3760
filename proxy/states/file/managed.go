package file

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"saltgate/drivers"
	"saltgate/internal/textedit"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

// Managed returns file.managed.
func Managed() state.Func {
	return state.Func{
		Name: "file.managed", Uses: "file.write", Run: managed,
		Doc: "Make sure that a file has the content of source, contents, contents_pillar or contents_grains, and the given owner and mode. " +
			"With template: jinja, other arguments are variables.",
		Params: call.Params{
			call.Text("name"), call.Any("source").Or(nil), call.Text("user").Or(nil), call.Text("group").Or(nil), call.Text("mode").Or(nil),
			call.Text("template").Or(nil), call.Dict("context").Or(nil), call.Dict("defaults").Or(nil),
			call.Flag("makedirs", false), call.Text("dir_mode").Or(nil), call.Flag("replace", true), call.Flag("create", true),
			call.Any("contents").Or(nil), call.Any("contents_pillar").Or(nil), call.Any("contents_grains").Or(nil),
			call.Flag("contents_newline", true), call.Text("contents_delimiter").Or(":"), call.Flag("allow_empty", true),
			call.Flag("show_changes", true), call.Flag("new_file_diff", false), call.Flag("follow_symlinks", true),
			call.Text("check_cmd").Or(nil), call.Text("tmp_dir").Or(nil), call.Text("tmp_ext").Or(""), call.Keywords,
		},
	}
}

// Unsupported reports an argument of Salt's that a state lacks, which would otherwise pass for a template's variable.
func Unsupported(function, name string, v value.Value) bool {
	lacking := "backup attrs selinux encoding signature source_hash_sig ignore_ordering ignore_whitespace ignore_comment_characters owner "
	switch function {
	case "file.managed":
		lacking += "file_mode"
	case "file.recurse":
		lacking += "include_empty keep_symlinks force_symlinks sym_mode merge"
	default:
		return false
	}
	return slices.Contains(strings.Fields(lacking), name) && value.Truthy(v) &&
		(name != "encoding" || strings.ReplaceAll(strings.ToLower(value.Str(v)), "-", "") != "utf8")
}

func refuseUnsupported(function string, c *state.Call) error {
	for name, v := range c.Keywords.All() {
		if Unsupported(function, value.Str(name), v) {
			return call.Invalid("saltgate's %s does not support '%s'", function, value.Str(name))
		}
	}
	return nil
}

// management is one run of file.managed.
type management struct {
	*state.Call
	target
	access drivers.Access
}

func managed(ctx context.Context, c *state.Call) (res state.Result, err error) {
	m := management{Call: c}
	if err := refuseUnsupported("file.managed", c); err != nil {
		return res, err
	}
	if m.access, err = host.ReadAccess(c.Args, "mode"); err != nil {
		return res, err
	}
	origin, err := originOf(c)
	if err != nil {
		return res, err
	}
	if m.target, err = inspect(ctx, c); err != nil {
		return res, err
	}
	switch {
	case m.IsDir:
		return state.Fail("Specified target %s is a directory", c.Name), nil
	case m.exists && !m.IsFile && !m.IsLink:
		return state.Fail("Specified target %s is not a regular file", c.Name), nil
	case !m.IsFile && !c.Flag("create"):
		return state.Succeed("File %s is not present and is not set for creation", c.Name), nil
	case m.IsFile && (origin == "" || !c.Flag("replace")):
		return m.accessOnly(ctx)
	}
	about := value.DictOf("name", c.Name, "user", c.Value("user"), "group", c.Value("group"), "mode", c.Value("mode"))
	about.Update(c.Keywords)
	content, err := contentOf(ctx, c, origin, about)
	if err != nil {
		return res, err
	}
	if m.IsFile {
		return m.update(ctx, content)
	}
	return m.create(ctx, content, origin)
}

// accessOnly is for a file whose content is left alone.
func (m management) accessOnly(ctx context.Context) (state.Result, error) {
	res := state.Result{Outcome: state.Succeeded, Changes: drift(m.FileInfo, m.access)}
	switch {
	case m.Test():
		if res.Comment = "File " + m.Name + " not updated"; res.Changes.Has("mode") {
			res.Comment = "File " + m.Name + " will be updated with permissions " + host.Octal(*m.access.Mode) + " from its current state of " + host.Octal(m.Mode)
		}
		if res.Changes.Len() > 0 {
			res.Outcome = state.Pending
		}
	case res.Changes.Len() == 0:
		res.Comment = "File " + m.Name + " exists with proper permissions. No changes made."
	default:
		if err := m.SetAccess(ctx, m.path, m.access); err != nil {
			return state.Result{}, err
		}
	}
	return res, nil
}

func (m management) predict(changes *value.Dict) state.Result {
	if changes.Len() == 0 {
		return state.Succeed("The file %s is in the correct state", m.Name)
	}
	res := state.Predict("The file %s is set to be changed\nNote: No changes made, actual changes may\nbe different due to other states.", m.Name)
	res.Changes = changes
	return res
}

func (m management) update(ctx context.Context, content string) (state.Result, error) {
	old, err := m.ReadFile(ctx, m.path)
	if err != nil {
		return state.Result{}, err
	}
	changes := drift(m.FileInfo, m.access)
	if m.IsLink && !m.Flag("follow_symlinks") {
		changes.Set("diff", "Replace symbolic link with regular file")
	} else if old != content {
		changes.Set("diff", m.diff(old, content))
	}
	switch {
	case m.Test():
		return m.predict(changes), nil
	case changes.Len() == 0:
		return state.Succeed("File %s is in the correct state", m.Name), nil
	case changes.Has("diff"):
		err = m.write(ctx, content)
	default:
		err = m.SetAccess(ctx, m.path, m.access)
	}
	if err != nil {
		return state.Result{}, err
	}
	return state.Result{Outcome: state.Succeeded, Comment: "File " + m.Name + " updated", Changes: changes}, nil
}

func (m management) create(ctx context.Context, content, origin string) (state.Result, error) {
	res := state.Succeed("File %s updated", m.Name).With("diff", "New file")
	switch {
	case m.Flag("new_file_diff") && origin != "":
		if res = res.With("diff", m.diff("", content)); m.Test() {
			return m.predict(res.Changes), nil
		}
	case m.Test():
		return m.predict(value.DictOf("newfile", m.Name)), nil
	case origin == "":
		res = state.Succeed("Empty file").With("new", "file "+m.Name+" created")
	}
	dirs, err := host.ReadAccess(m.Args, "dir_mode")
	if err != nil {
		return state.Result{}, err
	}
	if mode := m.access.Mode; dirs.Mode == nil && mode != nil {
		// Whoever may do anything with the file may enter its directories.
		dirs.Mode = new(*mode&0o777 | (*mode>>2|*mode>>1)&0o111)
	}
	if ready, err := m.parentReady(ctx, m.Call, dirs); err != nil || !ready {
		return state.Fail("Parent directory not present"), err
	}
	self, err := m.Self(ctx)
	if err == nil {
		err = m.write(ctx, content)
	}
	if err != nil {
		return state.Result{}, err
	}
	// Salt reports how the file differs from the private one that it starts with.
	made := m.access
	if made.Mode == nil && origin == "source" {
		info, _, _ := m.Stat(ctx, m.path)
		made.Mode = &info.Mode
	}
	res.Changes.Update(drift(drivers.FileInfo{Owner: self, Mode: 0o600}, made))
	return res, nil
}

func (m management) write(ctx context.Context, content string) error {
	if err := m.check(ctx, content); err != nil {
		return err
	}
	if !m.IsLink || m.Flag("follow_symlinks") {
		return m.WriteFile(ctx, m.path, content, m.access)
	}
	if !host.Has[drivers.FileTree](m.Job) {
		if err := m.Remove(ctx, m.path); err != nil {
			return err
		}
		return m.WriteFile(ctx, m.path, content, m.access)
	}
	// The link stays until the file that replaces it is whole.
	draft := path.Join(path.Dir(m.path), ".saltgate-"+rand.Text())
	if err := m.WriteFile(ctx, draft, content, m.access); err != nil {
		return err
	}
	return m.Rename(ctx, draft, m.path)
}

// check gives check_cmd a copy of the new content, before the file is touched.
func (m management) check(ctx context.Context, content string) (err error) {
	if m.Text("check_cmd") == "" {
		return nil
	}
	draft := path.Join(cmp.Or(m.Text("tmp_dir"), path.Dir(m.path)), ".saltgate-"+rand.Text()+m.Text("tmp_ext"))
	if err := m.WriteFile(ctx, draft, content, drivers.Access{Mode: new(0o600)}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, m.Remove(context.WithoutCancel(ctx), draft)) }()
	line := []value.Value{"/bin/sh", "-c", m.Text("check_cmd") + ` "$0"`, draft}
	returned, err := m.Job.Call(ctx, "cmd.run_all", []value.Value{value.NewList(line...)}, nil)
	exit, _ := returned.(*value.Dict)
	if err != nil || exit.At("retcode") == 0 {
		return err
	}
	said := slices.DeleteFunc([]string{"check_cmd execution failed", value.Str(exit.At("stdout")), value.Str(exit.At("stderr"))}, func(s string) bool { return s == "" })
	return errors.New(strings.Join(said, "\n"))
}

func (m management) diff(old, content string) string {
	binary := func(text string) bool { return !utf8.ValidString(text) || strings.ContainsRune(text, 0) }
	switch {
	case m.Text("template") != "" && value.Truthy(m.Job.Opt("obfuscate_templates")):
		return "<Obfuscated Template>"
	case !m.Flag("show_changes"), m.Keywords.At("show_diff") == false: // Its former name still guards secrets in older trees.
		return "<show_changes=False>"
	case binary(old) && binary(content):
		return "Replace binary file"
	case binary(old):
		return "Replace binary file with text file"
	case binary(content):
		return "Replace text file with binary file"
	}
	return textedit.Diff(old, content)
}
