// Package ciscoconfparse is the module that searches indented configuration by parent and child. It needs no device.
package ciscoconfparse

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers/netparse"
	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	loose := call.Params{call.Flag("ignore_ws", false)}
	return []call.Func{
		search("find_lines", "Return the lines that match a regular expression.", []string{"regex"}, nil,
			func(out *value.List, parent string, _ []string) { out.Append(parent) }),
		search("find_lines_w_child", "Return the lines that match parent_regex and have a child that matches child_regex.", family(), loose,
			func(out *value.List, parent string, children []string) {
				if len(children) > 0 {
					out.Append(parent)
				}
			}),
		search("find_lines_wo_child", "Return the lines that match parent_regex and have no child that matches child_regex.", family(), loose,
			func(out *value.List, parent string, children []string) {
				if len(children) == 0 {
					out.Append(parent)
				}
			}),
		search("filter_lines", "Return, for each line that matches parent_regex, its children that match child_regex.", family(), nil,
			func(out *value.List, parent string, children []string) {
				if len(children) == 0 {
					out.Append(value.DictOf("match", false, "parent", parent, "child", nil))
				}
				for _, child := range children {
					out.Append(value.DictOf("match", true, "parent", parent, "child", child))
				}
			}),
	}
}

func family() []string { return []string{"parent_regex", "child_regex"} }

// search is a function that reports each line that matches the first of its
// patterns, with those of its children that match the second, if there is one.
func search(name, doc string, patterns []string, options call.Params, report func(out *value.List, parent string, children []string)) call.Func {
	params := call.Params{call.Text("config").Or(nil), call.Text("config_path").Or(nil)}
	for _, pattern := range patterns {
		params = append(params, call.Text(pattern))
	}
	return call.Func{
		Name: "ciscoconfparse." + name, Doc: doc, Params: slices.Concat(params, options, call.Params{netjob.SaltEnv()}),
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			config, err := netjob.TextOrFile(ctx, j, a, "config", "config_path")
			if err != nil {
				return nil, err
			}
			lines := readLines(config)
			var matched [2][]bool
			for i, pattern := range patterns {
				text := a.Text(pattern)
				if options != nil && a.Flag("ignore_ws") {
					text = spaces().ReplaceAllLiteralString(text, `\s+`)
				}
				if matched[i], err = matchLines(lines, text); err != nil {
					return nil, fmt.Errorf("%s: %w", pattern, err)
				}
			}
			children := map[int][]string{}
			for i, found := range matched[1] {
				if found {
					children[lines[i].parent] = append(children[lines[i].parent], lines[i].text)
				}
			}
			out := value.NewList()
			for i, found := range matched[0] {
				if found {
					report(out, lines[i].text, children[i])
				}
			}
			return out, nil
		},
	}
}

var (
	spaces = netparse.Pattern(`\s+`)
	// banner finds the delimiter. The ^C that IOS shows counts as ^.
	banner = netparse.Pattern(`^(?:set\s+)*banner\s(?:login|motd|incoming|exec|telnet|lcd)\s+(\S)`)
)

type line struct {
	text   string
	indent int
	// parent is an index, or -1.
	parent int
}

func readLines(config string) (lines []line) {
	// last is the latest line that can have children: a comment has none, and ends no block.
	last := -1
	// delimiter ends the banner at last, whose lines are its children however they are indented.
	delimiter := ""
	for text := range strings.SplitSeq(config, "\n") {
		body := strings.TrimLeft(text, " \t")
		if body == "" {
			continue
		}
		l := line{text, len(text) - len(body), last}
		if delimiter != "" {
			if strings.Contains(text, delimiter) {
				delimiter = ""
			}
			lines = append(lines, l)
			continue
		}
		if m := banner().FindStringSubmatch(text); m != nil && !strings.Contains(text[len(m[0]):], m[1]) {
			delimiter = m[1]
		}
		for l.parent >= 0 && lines[l.parent].indent >= l.indent {
			l.parent = lines[l.parent].parent
		}
		if body[0] != '!' {
			last = len(lines)
		}
		lines = append(lines, l)
	}
	return lines
}

func matchLines(lines []line, pattern string) ([]bool, error) {
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return nil, err
	}
	matched := make([]bool, len(lines))
	for i, l := range lines {
		m, err := re.Search(l.text)
		if err != nil {
			return nil, err
		}
		matched[i] = m != nil
	}
	return matched, nil
}
