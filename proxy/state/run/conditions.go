package run

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
	"saltgate/proxy/state/compile"
)

// excuse weighs onlyif, unless and creates, and returns the result of a state
// that any of them holds back. A condition that cannot be tried is an error:
// guessing could run a state that was meant not to.
func excuse(ctx context.Context, j *call.Job, c *compile.Chunk) (res state.Result, excused bool, err error) {
	var comments []string
	for _, keyword := range []string{"onlyif", "unless"} {
		tests := state.ListOf(c.Args.At(keyword))
		if len(tests) == 0 {
			continue
		}
		holds, err := allHold(ctx, j, c, tests)
		if err != nil {
			return res, false, fmt.Errorf("%s could not be tried: %w", keyword, err)
		}
		excused = excused || holds == (keyword == "unless")
		comments = append(comments, fmt.Sprintf("%s condition is %t", keyword, holds))
	}
	if paths := c.Args.At("creates"); paths != nil {
		exist, err := allExist(ctx, j, state.ListOf(paths))
		if err != nil {
			return res, false, fmt.Errorf("creates could not be tried: %w", err)
		}
		comment := "Creates files not found"
		if path, single := paths.(string); exist && single {
			comment = path + " exists"
		} else if exist {
			comment = "All files in creates exist"
		}
		excused, comments = excused || exist, append(comments, comment)
	}
	if excused {
		res = state.Succeed("%s", strings.Join(comments, "\n"))
	}
	return res, excused, nil
}

func allHold(ctx context.Context, j *call.Job, c *compile.Chunk, tests []value.Value) (holds bool, err error) {
	for _, test := range tests {
		switch test := test.(type) {
		case bool: // the shell's true and false, as YAML reads them
			holds = test
		case string:
			holds, err = succeeds(ctx, j, test, commandOptions(c))
		case *value.Dict:
			holds, err = returnsTrue(ctx, j.Fork(), test.Copy())
		default:
			err = fmt.Errorf("it must be a command or a mapping with 'fun', not %s", value.TypeName(test))
		}
		if !holds || err != nil {
			return false, err
		}
	}
	return true, nil
}

// commandOptions returns the state's arguments that also apply to its conditions' commands.
func commandOptions(c *compile.Chunk) *value.Dict {
	options := value.NewDict(0)
	for _, name := range []string{"cwd", "runas", "env", "prepend_path", "umask", "timeout", "success_retcodes", "shell"} {
		// A user's "shell" is that of the account.
		if v := c.Args.At(name); v != nil && !value.Contains(state.ListOf(c.Args.At("cmd_opts_exclude")), name) && (name != "shell" || c.Module != "user") {
			options.Set(name, value.Copy(v))
		}
	}
	return options
}

func succeeds(ctx context.Context, j *call.Job, command string, options *value.Dict) (bool, error) {
	options.Set("python_shell", true)
	status, err := j.Fork().Call(ctx, "cmd.retcode", []value.Value{command}, options)
	return status == 0, err
}

// returnsTrue calls {fun: NAME, args: [...], get_return: PATH, KEYWORD: ...}.
func returnsTrue(ctx context.Context, j *call.Job, test *value.Dict) (bool, error) {
	if err := fillSlots(ctx, j, test); err != nil {
		return false, err
	}
	fun, named := test.Delete("fun")
	if !named {
		return false, errors.New("no `fun` argument")
	}
	args, _ := test.Delete("args")
	path, _ := test.Delete("get_return")
	returned, err := j.Call(ctx, value.Str(fun), state.ListOf(args), test)
	if value.Truthy(path) {
		returned, _ = value.Lookup(returned, value.Str(path), ":")
	}
	return j.Retcode == 0 && value.Truthy(returned), err
}

func allExist(ctx context.Context, j *call.Job, paths []value.Value) (bool, error) {
	for _, path := range paths {
		if _, exists, err := host.Of(j).Stat(ctx, value.Str(path)); !exists {
			return false, err
		}
	}
	return true, nil
}

// verify lets the commands of check_cmd decide a state's outcome.
func verify(ctx context.Context, j *call.Job, commands value.Value, res *state.Result) error {
	for _, command := range state.ListOf(commands) {
		passed, err := succeeds(ctx, j, value.Str(command), value.NewDict(1))
		if err != nil {
			return fmt.Errorf("check_cmd could not be tried: %w", err)
		}
		if !passed {
			res.Outcome, res.Comment = state.Failed, "check_cmd determined the state failed"
			return nil
		}
		res.Outcome, res.Comment = state.Succeeded, "check_cmd determined the state succeeded"
	}
	return nil
}

// meetsGlobalConditions applies the option global_state_conditions, which maps
// "*", modules and functions to compound targets. One that applies must match.
func meetsGlobalConditions(ctx context.Context, j *call.Job, c *compile.Chunk) (bool, error) {
	conditions, _ := Option(j, "global_state_conditions").(*value.Dict)
	met := true
	for scope, targets := range conditions.All() {
		if scope != "*" && scope != c.Module && scope != c.Function() {
			continue
		}
		for _, target := range state.ListOf(targets) {
			matched, err := j.Call(ctx, "match.compound", []value.Value{target}, nil)
			if met = value.Truthy(matched); met || err != nil {
				return met, err
			}
		}
	}
	return met, nil
}

// Option returns a setting of the state system from the config, or else the
// grains, or else the pillar. The caller must not change it.
func Option(j *call.Job, name string) value.Value {
	if v := j.Opt(name); value.Truthy(v) {
		return v
	}
	if v := j.Minion.Grains().At(name); v != nil {
		return v
	}
	return j.Minion.Pillar().At(name)
}
