// Package cmd is Salt's cmd module. On a network device's minion it runs on the
// gateway's own host, and is off unless saltgate:local_commands is set.
package cmd

import (
	"context"
	"slices"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	stdout := func(e drivers.Exit) value.Value { return e.Stdout }
	return []call.Func{
		define("cmd.run", "Run a command, and return all that it prints.", nil, true, stdout),
		define("cmd.shell", "Run a command in a shell, and return all that it prints.", true, true, stdout),
		define("cmd.run_stdout", "Run a command, and return its standard output.", nil, false, stdout),
		define("cmd.run_stderr", "Run a command, and return its standard error.", nil, false, func(e drivers.Exit) value.Value { return e.Stderr }),
		define("cmd.run_all", "Run a command, and return its pid, retcode, stdout and stderr.", nil, false, func(e drivers.Exit) value.Value { return host.Report(e) }),
		define("cmd.retcode", "Run a command, and return its exit status.", nil, true, func(e drivers.Exit) value.Value { return e.Status }),
	}
}

func define(name, doc string, shell value.Value, combined bool, answer func(drivers.Exit) value.Value) call.Func {
	return call.Func{
		Name: name, Doc: doc,
		Params: slices.Concat(call.Params{call.Any("cmd")}, host.CommandParams(),
			call.Params{call.Flag("python_shell", shell), call.Flag("redirect_stderr", combined), call.Flag("ignore_retcode", false)}),
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			command := host.Command{Line: a.Value("cmd"), Shell: a.Flag("python_shell"), Combined: a.Flag("redirect_stderr"), Options: a}
			isJob := value.Contains(state.ListOf(j.Load.At("fun")), name)
			if isJob && !j.DryRun() {
				// It may change the host, so it must be the one that was targeted.
				if err := host.Of(j).MayChange(ctx); err != nil {
					return nil, err
				}
			}
			if a.Value("python_shell") == nil {
				// As in Salt, a job gets a shell, and a call from a template or a state does not.
				command.Shell = isJob || j.Opt("cmd_safe") == false
				// salt-ssh makes a job of each call from an SLS file.
				if _, masterless := j.Minion.Master().(call.RosterMaster); masterless && !state.Entered(ctx) {
					command.Shell = true
				}
			}
			exit, err := host.Of(j).Run(ctx, command)
			if err != nil {
				return nil, err
			}
			if !a.Flag("ignore_retcode") {
				j.Retcode = exit.Status
			}
			return answer(exit), nil
		},
	}
}
