package file

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/pyre"
	"saltgate/internal/textedit"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

// editFuncs are the states that change part of a file.
func editFuncs() []state.Func {
	name := call.Text("name")
	commenting := call.Params{name, call.Text("regex"), call.Text("char").Or("#"), call.Any("backup").Or(".bak")}
	return []state.Func{{
		Name: "file.replace", Uses: "file.replace", Doc: "Replace what a regular expression matches in a file.",
		Params: append(call.Params{name}, host.ReplaceParams()...), Run: replace,
	}, {
		Name: "file.comment", Uses: "file.write", Doc: "Comment out the lines that a regular expression matches.",
		Params: append(commenting, call.Flag("ignore_missing", false)), Run: comment,
	}, {
		Name: "file.uncomment", Uses: "file.write", Doc: "Take the comment mark off the lines that a regular expression matches.", Params: commenting, Run: uncomment,
	}, {
		Name: "file.append", Uses: "file.append", Doc: "Add each text, or the content of source, to the end of a file that lacks it.", Run: appendText,
		Params: call.Params{
			name, call.Any("text").Or(nil), call.Flag("makedirs", false), call.Any("source").Or(nil), call.Text("template").Or("jinja"),
			call.Dict("defaults").Or(nil), call.Dict("context").Or(nil), call.Flag("ignore_whitespace", true), call.Flag("show_changes", true),
		},
	}}
}

func notFound(c *state.Call) error { return fmt.Errorf("%s: file not found", c.Name) }

func replace(ctx context.Context, c *state.Call) (state.Result, error) {
	unchanged := state.Succeed("No changes needed to be made")
	t, err := inspect(ctx, c)
	if err != nil || !t.exists && c.Flag("ignore_if_missing") {
		return unchanged, err
	} else if !t.exists {
		return state.Result{}, notFound(c)
	}
	diff, err := t.Replace(ctx, t.path, c.Args, c.Test())
	switch {
	case err != nil || !value.Truthy(diff):
		return unchanged, err
	case c.Test():
		return state.Predict("Changes would have been made").With("diff", diff), nil
	}
	return state.Succeed("Changes were made").With("diff", diff), nil
}

// editLines opens the state's file, and edits each line at whose start a pattern matches.
func editLines(ctx context.Context, c *state.Call, pattern string, edit func(line string) string) (*host.TextFile, error) {
	t, err := inspect(ctx, c)
	if err != nil {
		return nil, err
	} else if !t.exists {
		return nil, notFound(c)
	}
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return nil, err
	}
	f, err := t.OpenText(ctx, t.path, pattern)
	if err != nil {
		return nil, err
	}
	var edited strings.Builder
	for line := range strings.Lines(f.Text) {
		if match, err := re.Match(line); err != nil {
			return nil, err
		} else if match != nil {
			line = edit(line)
		}
		edited.WriteString(line)
	}
	f.Text = edited.String()
	return f, nil
}

func saveLines(ctx context.Context, c *state.Call, f *host.TextFile, done string) (state.Result, error) {
	if c.Test() {
		return state.Predict("File %s is set to be updated", c.Name).With(c.Name, "updated"), nil
	}
	if err := f.Save(ctx, c.Value("backup")); err != nil {
		return state.Result{}, err
	}
	return state.Succeed("%s lines successfully", done).With("diff", f.Diff()), nil
}

// anchored splits an expression into its flags, and what is between any ^ and $.
var anchored = regexp.MustCompile(`(?s)^(\(\?[iLmsux]\))?\^?(.*?)\$?$`)

func comment(ctx context.Context, c *state.Call) (state.Result, error) {
	mark, parts := c.Text("char"), anchored.FindStringSubmatch(c.Text("regex"))
	f, err := editLines(ctx, c, c.Text("regex"), func(line string) string {
		if strings.HasPrefix(strings.TrimSpace(line), mark) {
			return line
		}
		return mark + line
	})
	if err != nil {
		return state.Result{}, err
	}
	if f.Diff() != "" {
		return saveLines(ctx, c, f, "Commented")
	}
	if indented, err := f.Has(parts[1]+`^(?![ \t]*`+pyre.Escape(mark)+`)[ \t]+(?:`+strings.TrimPrefix(c.Text("regex"), parts[1])+")", 0); indented || err != nil {
		return state.Fail("Expected commented lines not found"), err
	}
	switch commented, err := f.Has(parts[1]+pyre.Escape(mark)+"(?:"+parts[2]+")", 0); {
	case commented || err != nil:
		return state.Succeed("Pattern already commented"), err
	case c.Flag("ignore_missing"):
		return state.Succeed("Pattern not found and ignore_missing set to True"), nil
	}
	return state.Fail("%s: Pattern not found", parts[2]), nil
}

func uncomment(ctx context.Context, c *state.Call) (state.Result, error) {
	mark, flags := c.Text("char"), anchored.FindStringSubmatch(c.Text("regex"))[1]
	wanted := `[ \t]*(?:` + strings.TrimLeft(strings.TrimPrefix(c.Text("regex"), flags), "^") + ")"
	f, err := editLines(ctx, c, flags+pyre.Escape(mark)+wanted, func(line string) string { return strings.TrimLeft(line, mark) })
	if err != nil {
		return state.Result{}, err
	}
	if f.Diff() != "" {
		return saveLines(ctx, c, f, "Uncommented")
	}
	if plain, err := f.Has(flags+"^"+wanted, 0); plain || err != nil {
		return state.Succeed("Pattern already uncommented"), err
	}
	return state.Fail("%s: Pattern not found", c.Text("regex")), nil
}

func appendText(ctx context.Context, c *state.Call) (state.Result, error) {
	t, err := inspect(ctx, c)
	if err != nil {
		return state.Result{}, err
	}
	if !t.exists && c.Test() {
		return state.Predict("File %s is set to be created", c.Name).With("new", c.Name), nil
	}
	texts, err := textsToAppend(ctx, c)
	if err != nil {
		return state.Result{}, err
	}
	if !t.exists {
		if ready, err := t.parentReady(ctx, c, drivers.Access{}); err != nil || !ready {
			return state.Fail("Directory %s is not present; set makedirs", path.Dir(t.path)), err
		}
		if err := t.WriteFile(ctx, t.path, "", drivers.Access{}); err != nil {
			return state.Result{}, err
		}
	}
	f, err := t.OpenText(ctx, t.path, "")
	if err != nil {
		return state.Result{}, err
	}
	added, err := lacking(f, texts, c.Flag("ignore_whitespace"))
	if err != nil || added == "" {
		return state.Succeed("File %s is in correct state", c.Name), err
	}
	if f.Text != "" && !strings.HasSuffix(f.Text, "\n") {
		f.Text += "\n"
	}
	// Salt's diff here has an empty line after each heading, and no break at its end.
	diff := strings.TrimSuffix(diffHeading.ReplaceAllString(textedit.Diff(f.Text, f.Text+added), "$0\n"), "\n")
	if f.Text += added; !c.Flag("show_changes") {
		diff = "<show_changes=False>"
	}
	if c.Test() {
		return state.Predict("File %s is set to be updated", c.Name).With("diff", diff), nil
	}
	if err := f.Save(ctx, nil); err != nil {
		return state.Result{}, err
	}
	return state.Succeed("Appended %d lines", strings.Count(added, "\n")).With("diff", diff), nil
}

var diffHeading = regexp.MustCompile(`(?m)^(--- |\+\+\+ |@@ .* @@)$`)

func textsToAppend(ctx context.Context, c *state.Call) ([]string, error) {
	if c.Value("source") != nil {
		text, err := contentOf(ctx, c, "source", value.DictOf("name", c.Name))
		return []string{text}, err
	}
	if c.Value("text") == nil {
		return nil, errors.New("No text found to append. Nothing appended")
	}
	return state.Texts(state.ListOf(c.Value("text"))), nil
}

// lacking returns the lines of each text that the file does not hold.
func lacking(f *host.TextFile, texts []string, ignoreSpace bool) (string, error) {
	var added strings.Builder
	for _, text := range texts {
		pattern := pyre.Escape(strings.ReplaceAll(text, "\r\n", "\n"))
		if words := strings.Fields(text); ignoreSpace {
			for i, word := range words {
				words[i] = pyre.Escape(word)
			}
			pattern = `^[^\S\n]*` + strings.Join(words, `\s*`) + `[^\S\n]*$`
		}
		if held, err := f.Has(pattern, 0); err != nil {
			return "", err
		} else if held {
			continue
		}
		for line := range strings.Lines(text) {
			added.WriteString(strings.TrimRight(line, "\r\n") + "\n")
		}
	}
	return added.String(), nil
}
