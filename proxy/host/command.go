package host

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
)

// CommandParams returns the parameters that cmd.* functions and states share.
func CommandParams() call.Params {
	return call.Params{
		call.Text("cwd").Or(nil), call.Text("stdin").Or(nil), call.Text("runas").Or(nil), call.Text("shell").Or(nil),
		call.Any("env").Or(nil), call.Text("prepend_path").Or(nil), call.Text("umask").Or(nil), call.Number("timeout").Or(nil),
		call.Flag("rstrip", true), call.Flag("hide_output", false), call.Flag("reset_system_locale", true),
		call.Any("success_retcodes").Or(nil), call.Any("success_stdout").Or(nil), call.Any("success_stderr").Or(nil),
		// We log no command and no output, at any level.
		call.Text("output_loglevel").Or("debug"),
	}
}

// Command is a command as Salt's functions take one.
type Command struct {
	// Line is text, or a list of words.
	Line value.Value
	// Shell gives the line to a shell. Otherwise it is only split into words.
	Shell bool
	// Combined sends standard error to standard output.
	Combined bool
	// Options is bound to CommandParams, and may have more.
	Options call.Args
}

// Run runs a command, in a dry run too: conditions and templates need them to look around.
func (m Machine) Run(ctx context.Context, c Command) (drivers.Exit, error) {
	command, err := c.prepare(m.shell(ctx))
	if err != nil {
		return drivers.Exit{}, err
	}
	exit, err := on(ctx, m.job, func(ctx context.Context, h drivers.Host) (drivers.Exit, error) { return h.Run(ctx, command) })
	o := c.Options
	if exit.TimedOut {
		exit.Status, exit.Stderr = 1, ""
		exit.Stdout = fmt.Sprintf("%s : Timed out after %s seconds", value.Str(c.Line), value.Str(o.Value("timeout")))
	} else if c.excuses(exit) {
		exit.Status = 0
	}
	for _, text := range []*string{&exit.Stdout, &exit.Stderr} {
		if *text = strings.ToValidUTF8(*text, "\uFFFD"); o.Flag("hide_output") {
			*text = ""
		} else if o.Flag("rstrip") {
			*text = strings.TrimRightFunc(*text, unicode.IsSpace)
		}
	}
	return exit, err
}

// shell is that of a host's login, which Salt's commands get too.
func (m Machine) shell(ctx context.Context) (path string) {
	if Has[drivers.System](m.job) && m.job.Minion.Ready(ctx) == nil {
		path, _ = m.job.Minion.Grains().At("shell").(string)
	}
	return path
}

// Report returns an exit as cmd.run_all does.
func Report(exit drivers.Exit) *value.Dict {
	return value.DictOf("pid", exit.PID, "retcode", exit.Status, "stdout", exit.Stdout, "stderr", exit.Stderr)
}

// excuses reports whether a success_* option counts the exit as a success.
func (c Command) excuses(exit drivers.Exit) bool {
	listed := func(option string, holds func(string) bool) bool {
		return slices.ContainsFunc(state.Texts(state.Split(c.Options.Value(option))), holds)
	}
	return listed("success_retcodes", func(code string) bool { return code == strconv.Itoa(exit.Status) }) ||
		listed("success_stdout", func(part string) bool { return strings.Contains(exit.Stdout, part) }) ||
		listed("success_stderr", func(part string) bool { return strings.Contains(exit.Stderr, part) })
}

func (c Command) prepare(shell string) (command drivers.Command, err error) {
	o := c.Options
	command = drivers.Command{
		Dir: o.Text("cwd"), User: o.Text("runas"), Stdin: o.Text("stdin"), Combined: c.Combined,
		Timeout: time.Duration(min(o.Number("timeout"), 1e9) * float64(time.Second)),
	}
	if words, ok := value.Items(c.Line); ok {
		command.Args = state.Texts(words)
	} else if c.Shell {
		command.Args = []string{cmp.Or(o.Text("shell"), shell, "/bin/sh"), "-c", value.Str(c.Line)}
	} else if command.Args, err = SplitWords(value.Str(c.Line)); err != nil {
		return command, call.Invalid("the command cannot be split into words: %v", err)
	}
	if len(command.Args) == 0 {
		return command, call.Invalid("the command is empty")
	}
	// The wrappers get their values as arguments, so that these stay text.
	if umask := o.Text("umask"); umask != "" {
		if _, err := strconv.ParseUint(umask, 8, 9); err != nil {
			return command, call.Invalid("Invalid umask: '%s'", umask)
		}
		command.Args = append([]string{"/bin/sh", "-c", `umask "$0" && exec "$@"`, umask}, command.Args...)
	}
	if dirs := o.Text("prepend_path"); dirs != "" {
		command.Args = append([]string{"/bin/sh", "-c", `PATH="$0:$PATH" && exec "$@"`, dirs}, command.Args...)
	}
	command.Env, err = environment(o)
	return command, err
}

// environment reads env, which is a mapping or a list of them.
func environment(o call.Args) (env []string, _ error) {
	if o.Flag("reset_system_locale") {
		for category := range strings.FieldsSeq("LC_CTYPE LC_NUMERIC LC_TIME LC_COLLATE LC_MONETARY LC_MESSAGES LANGUAGE") {
			env = append(env, category+"=C")
		}
	}
	for _, item := range state.ListOf(o.Value("env")) {
		variables, ok := item.(*value.Dict)
		if !ok {
			return nil, call.Invalid("Invalidly-formatted 'env' parameter. It must be a mapping or a list of mappings.")
		}
		for name, v := range variables.All() {
			if v == nil {
				v = ""
			}
			env = append(env, value.Str(name)+"="+value.Str(v))
		}
	}
	return env, nil
}
