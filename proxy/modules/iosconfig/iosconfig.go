// Package iosconfig is the module that reads indented configuration as a tree. It needs no device.
package iosconfig

import (
	"context"

	"saltgate/internal/textedit"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{
		{
			Name:   "iosconfig.tree",
			Doc:    "Return a configuration as nested mappings, by line, without its comments.",
			Params: call.Params{call.Text("config").Or(nil), call.Text("path").Or(nil), call.Flag("with_tags", false), netjob.SaltEnv()},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				config, err := netjob.TextOrFile(ctx, j, a, "config", "path")
				return parse(config, a.Flag("with_tags")), err
			},
		},
		{
			Name:   "iosconfig.clean",
			Doc:    "Return a configuration without comments or blank lines, indented by one space a level.",
			Params: call.Params{call.Text("config").Or(nil), call.Text("path").Or(nil), netjob.SaltEnv()},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				config, err := netjob.TextOrFile(ctx, j, a, "config", "path")
				return format(parse(config, false)), err
			},
		},
		pair("merge_tree", "Return the tree of one configuration laid over another.", "initial", "merge",
			func(initial, merge *value.Dict) value.Value { return initial.Merged(merge, false) }),
		pair("merge_text", "Return the text of one configuration laid over another.", "initial", "merge",
			func(initial, merge *value.Dict) value.Value { return format(initial.Merged(merge, false)) }),
		pair("merge_diff", "Return the unified diff that laying one configuration over another makes.", "initial", "merge",
			func(initial, merge *value.Dict) value.Value {
				return textedit.Diff(format(initial), format(initial.Merged(merge, false)))
			}),
		pair("diff_tree", "Return the lines that only the running configuration has (old) and only the candidate has (new).", "candidate", "running", diffTree),
		pair("diff_text", "Return the unified diff from a running configuration to a candidate.", "candidate", "running",
			func(candidate, running *value.Dict) value.Value {
				return textedit.Diff(format(running), format(candidate))
			}),
	}
}

// pair is a function of two configurations, each given as NAME_config or NAME_path.
func pair(name, doc, first, second string, combine func(first, second *value.Dict) value.Value) call.Func {
	var params call.Params
	for _, side := range []string{first, second} {
		params = append(params, call.Text(side+"_config").Or(nil), call.Text(side+"_path").Or(nil))
	}
	return call.Func{
		Name: "iosconfig." + name, Doc: doc, Params: append(params, netjob.SaltEnv()),
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			var trees []*value.Dict
			for _, side := range []string{first, second} {
				config, err := netjob.TextOrFile(ctx, j, a, side+"_config", side+"_path")
				if err != nil {
					return nil, err
				}
				trees = append(trees, parse(config, false))
			}
			return combine(trees[0], trees[1]), nil
		},
	}
}

func diffTree(candidate, running *value.Dict) value.Value {
	diff := value.NewDict(2)
	if old := without(running, candidate); old.Len() > 0 {
		diff.Set("old", old)
	}
	if added := without(candidate, running); added.Len() > 0 {
		diff.Set("new", added)
	}
	return diff
}
