// Package cmd is Salt's cmd states, which run shell commands.
package cmd

import (
	"context"
	"slices"
	"strings"

	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []state.Func {
	params := slices.Concat(call.Params{call.Text("name")}, host.CommandParams(),
		call.Params{call.Any("stateful").Or(false), call.Flag("ignore_timeout", false), call.Flag("python_shell", true)})
	return []state.Func{{
		Name: "cmd.run", Uses: "cmd.run_all", Params: params, Run: run, OnWatch: run,
		Doc: "Run a shell command. With stateful, its last line of output says whether it changed anything.",
	}, {
		Name: "cmd.wait", Uses: "cmd.run_all", Aliases: []string{"cmd.watch"}, Params: params, Run: state.Wait, OnWatch: run,
		Doc: "Run a shell command when a watched state changes.",
	}}
}

func run(ctx context.Context, c *state.Call) (state.Result, error) {
	machine, line := host.Of(c.Job), c.Name
	if !c.Test() {
		if err := machine.MayChange(ctx); err != nil {
			return state.Result{}, err
		}
	} else if rehearsal, ok := value.LookupKeys(c.Value("stateful"), "test_name"); ok {
		line = value.Str(rehearsal)
	} else {
		return state.Predict(`Command "%s" would have been executed`, line).With("cmd", line), nil
	}
	exit, err := machine.Run(ctx, host.Command{Line: line, Shell: c.Flag("python_shell"), Options: c.Args})
	if err != nil {
		return state.Result{}, err
	}
	if exit.TimedOut && c.Flag("ignore_timeout") {
		exit.Status = 0
	}
	res := state.Result{Outcome: state.OutcomeOf(exit.Status == 0), Comment: `Command "` + line + `" run`, Changes: host.Report(exit)}
	if value.Truthy(c.Value("stateful")) {
		res = interpret(res, exit.Stdout, exit.Stderr)
	}
	if c.Test() && res.Outcome == state.Succeeded && res.Changes.Len() > 0 {
		res.Outcome = state.Pending
	}
	return res, nil
}

// interpret lets a command say what it did: all of its output is a JSON
// object, or its last line is name=value pairs.
func interpret(ran state.Result, stdout, stderr string) state.Result {
	res := state.Result{Outcome: ran.Outcome}
	if stdout == "" {
		res.Comment = stderr
		return res
	}
	parsed, err := pyjson.Loads(stdout)
	said, isObject := parsed.(*value.Dict)
	printed := ""
	if err == nil && !isObject {
		return state.Fail("script JSON output must be a JSON object (e.g., {})!")
	} else if err != nil {
		cut := strings.LastIndexByte(strings.TrimRight(stdout, "\n"), '\n')
		if printed, said = stdout[:max(cut, 0)], pairs(stdout[cut+1:]); said == nil {
			return state.Result{Comment: "Failed parsing script output! Stdout must be JSON or a line of name=value pairs.", Changes: ran.Changes}
		}
	}
	if comment, ok := said.Delete("comment"); ok {
		res.Comment = value.Str(comment)
	}
	switch changed := said.At("changed"); strings.ToLower(value.Str(changed)) {
	case "true", "yes", "1":
		res.Changes = ran.Changes
		res.Changes.Update(said)
		res.Changes.Set("stdout", printed)
	case "false", "no", "0", "none":
	default:
		return state.Fail("Failed parsing boolean value: %s", value.Str(changed))
	}
	return res
}

// pairs reads name=value words, or returns nil.
func pairs(line string) *value.Dict {
	words, err := host.SplitWords(line)
	if err != nil {
		return nil
	}
	read := value.NewDict(len(words))
	for _, word := range words {
		name, text, ok := strings.Cut(word, "=")
		if !ok {
			return nil
		}
		read.Set(name, text)
	}
	return read
}
