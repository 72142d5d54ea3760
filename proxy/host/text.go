package host

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"saltgate/drivers"
	"saltgate/internal/pyre"
	"saltgate/internal/textedit"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

const byteOrderMark = "\uFEFF"

// TextFile is a file that is being edited.
type TextFile struct {
	// Text is the content to edit. It has no byte-order mark, and plain line
	// ends if all of the file's are CRLF: both are put back when it is saved.
	Text string

	machine    Machine
	path, old  string
	mark, crlf bool
}

// OpenText reads a file to edit. A pattern that names a carriage return gets to see them.
func (m Machine) OpenText(ctx context.Context, path, pattern string) (*TextFile, error) {
	old, err := m.ReadFile(ctx, path)
	if err != nil {
		return nil, err
	}
	if !utf8.ValidString(old) || strings.ContainsRune(old, 0) {
		return nil, call.Invalid("Cannot perform string replacements on a binary file, or one that is not UTF-8: %s", path)
	}
	f := &TextFile{machine: m, path: path, old: old}
	f.Text, f.mark = strings.CutPrefix(old, byteOrderMark)
	if ends := strings.Count(old, "\n"); ends > 0 && ends == strings.Count(old, "\r\n") && !strings.Contains(pattern, `\r`) && !strings.Contains(pattern, "\r") {
		f.Text, f.crlf = strings.ReplaceAll(f.Text, "\r\n", "\n"), true
	}
	return f, nil
}

func (f *TextFile) content() string {
	content := f.Text
	if f.crlf {
		content = strings.ReplaceAll(content, "\n", "\r\n")
	}
	if f.mark {
		content = byteOrderMark + content
	}
	return content
}

// Diff returns what has been edited, or "".
func (f *TextFile) Diff() string { return textedit.Diff(f.old, f.content()) }

// Has reports whether a regular expression, in which ^ and $ match at each line, is found.
func (f *TextFile) Has(pattern string, flags pyre.Flags) (bool, error) {
	re, err := pyre.Compile(pattern, flags|pyre.Multiline)
	if err != nil {
		return false, err
	}
	match, err := re.Search(f.Text)
	return match != nil, err
}

// Save writes the file if it was edited. A backup that is text is the suffix of a copy of the old one.
func (f *TextFile) Save(ctx context.Context, backup value.Value) error {
	content := f.content()
	if content == f.old {
		return nil
	}
	if value.Truthy(backup) {
		if err := f.backUp(ctx, f.path+value.Str(backup)); err != nil {
			return fmt.Errorf("making the backup: %w", err)
		}
	}
	return f.machine.WriteFile(ctx, f.path, content, drivers.Access{})
}

func (f *TextFile) backUp(ctx context.Context, path string) error {
	info, _, err := f.machine.Stat(ctx, f.path)
	if err != nil {
		return err
	}
	access := drivers.Access{Mode: new(info.Mode & 0o777)}
	if self, err := f.machine.Self(ctx); err != nil {
		return err
	} else if self.UID == 0 {
		access.User, access.Group = strconv.Itoa(info.UID), strconv.Itoa(info.GID)
	}
	// Whoever may write in the folder could have left a link there.
	if there, _, _ := f.machine.Stat(ctx, path); there.IsLink {
		if err := f.machine.Remove(ctx, path); err != nil {
			return err
		}
	}
	return f.machine.WriteFile(ctx, path, f.old, access)
}

// ReplaceParams are those that file.replace has as a function and as a state, after the path.
func ReplaceParams() call.Params {
	return call.Params{
		call.Text("pattern"), call.Text("repl"), call.Int("count").Or(0), call.Any("flags").Or(8), call.Any("bufsize").Or(1),
		call.Flag("append_if_not_found", false), call.Flag("prepend_if_not_found", false), call.Text("not_found_content").Or(nil),
		call.Any("backup").Or(".bak"), call.Flag("show_changes", true), call.Flag("ignore_if_missing", false), call.Flag("backslash_literal", false),
	}
}

// Replace searches and replaces in a file by ReplaceParams. It returns the
// diff, or without show_changes whether there is one.
func (m Machine) Replace(ctx context.Context, path string, a call.Args, dry bool) (_ value.Value, err error) {
	r := textedit.Replacement{
		Pattern: a.Text("pattern"), Repl: a.Text("repl"), Count: a.Int("count"), Literal: a.Flag("backslash_literal"), NotFound: a.Text("not_found_content"),
	}
	if r.Flags, err = textedit.ParseFlags(a.Value("flags")); err != nil {
		return nil, err
	}
	if r.Missing, err = textedit.WhenMissing(a.Flag("append_if_not_found"), a.Flag("prepend_if_not_found")); err != nil {
		return nil, err
	}
	f, err := m.OpenText(ctx, path, r.Pattern+r.Repl)
	if err != nil {
		return nil, err
	}
	if f.Text, err = r.Apply(f.Text); err == nil && !dry {
		err = f.Save(ctx, a.Value("backup"))
	}
	if err != nil || !a.Flag("show_changes") {
		return f.content() != f.old, err
	}
	return f.Diff(), nil
}
