package netjob

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"saltgate/drivers"
	"saltgate/proxy/call"
)

// Send is Read if every one of a user's commands is known to change nothing, and otherwise Alter.
func Send[C, R any](ctx context.Context, j *call.Job, method string, commands []string, work func(C, context.Context) (R, error)) (result R, err error) {
	first := slices.IndexFunc(commands, func(command string) bool { return !onlyReads(command) })
	if first < 0 {
		result, err = Read(ctx, j, method, func(d C, ctx context.Context) (none R, _ error) {
			// Only in its turn is it known at which prompt the session stands.
			if shell, ok := any(d).(drivers.Shell); ok && shell.AtShell() {
				if first = slices.IndexFunc(commands, func(command string) bool { return !harmlessAtShell(command) }); first >= 0 {
					return none, nil
				}
			}
			return work(d, ctx)
		})
		if first < 0 {
			return result, err
		}
	}
	result, err = sendChange(ctx, j, method, commands, work)
	if errors.Is(err, call.ErrDryRun) {
		// The command itself may hold a secret.
		err = fmt.Errorf("%w, and command %d is not one that is known only to read, such as show", err, first+1)
	}
	return result, err
}

func sendChange[C, R any](ctx context.Context, j *call.Job, method string, commands []string, work func(C, context.Context) (R, error)) (result R, err error) {
	if err := RefuseMasks(strings.Join(commands, "\n")); err != nil {
		return result, err
	}
	return Alter(ctx, j, method, work)
}

// onlyReads errs towards false. It is the same for all platforms, since they
// agree on these words and any other word counts as a change.
func onlyReads(command string) bool {
	// These start a second command, redirect output to a file, or reach a shell.
	if strings.ContainsAny(command, ";>`&") || strings.Contains(command, "$(") || strings.ContainsFunc(command, unicode.IsControl) {
		return false
	}
	// Over SSH, input that a command does not read is the next command.
	if strings.Contains(command, drivers.InputMark) {
		return false
	}
	stages := strings.Split(strings.ToLower(command), "|")
	words := strings.Fields(stages[0])
	if len(words) > 0 && !abbreviates(words[0], 2, "show") && !abbreviates(words[0], 4, "display", "traceroute") &&
		!slices.Contains([]string{"dir", "more", "ping", "pwd"}, words[0]) {
		return false
	}
	// In a session that was left configuring an interface, "sh" alone is shutdown.
	if len(words) == 1 && words[0] == "sh" {
		return false
	}
	// Where the prompt is Linux's, "sh" with an option or a file is the shell.
	if len(words) > 1 && words[0] == "sh" && (words[1][0] == '-' || strings.ContainsAny(words[1], "./")) {
		return false
	}
	for i, stage := range stages[1:] {
		// In "include up|down", the bar belongs to the filter's pattern.
		inPattern := i > 0 && !strings.HasSuffix(stages[i], " ") && !strings.HasPrefix(stage, " ")
		if !harmlessStage(strings.Fields(stage), inPattern) {
			return false
		}
	}
	return true
}

// harmlessAtShell reports whether a command that onlyReads does so at a Unix shell too.
// There "sh" runs a script, every bar starts a program, and "ex" and "find" can write.
func harmlessAtShell(command string) bool {
	if strings.ContainsAny(command, "<!$") {
		return false
	}
	for i, stage := range strings.Split(command, "|") {
		program, _, _ := strings.Cut(strings.TrimSpace(stage), " ")
		if i == 0 && program == "sh" || i > 0 && !slices.Contains([]string{
			"begin", "count", "egrep", "except", "exclude", "grep", "head", "include", "json", "match", "no-more", "section", "tail", "wc",
		}, program) {
			return false
		}
	}
	return true
}

// harmlessStage reports whether the words after a "|" only filter output.
func harmlessStage(words []string, inPattern bool) bool {
	switch {
	case len(words) == 0:
		return true
	case abbreviates(words[0], 1, "include", "exclude", "begin", "count"):
		return true
	case abbreviates(words[0], 2, "section"): // On Junos, "s" alone is save.
		return true
	case slices.Contains([]string{
		"compare", "display", "egrep", "except", "find", "grep", "head", "json", "json-pretty",
		"last", "match", "no-more", "nz", "tail", "trim", "wc", "xml",
	}, words[0]):
		return true
	}
	// A device that does split there would need a file's name to write to, or one of these.
	return inPattern && len(words) == 1 && !abbreviates(words[0], 2, "vsh", "sh", "bash", "cli", "fastcli", "python", "tclsh", "reboot", "reload")
}

// abbreviates reports whether typed is at least shortest letters of one of the keywords.
func abbreviates(typed string, shortest int, keywords ...string) bool {
	return len(typed) >= shortest && slices.ContainsFunc(keywords, func(k string) bool { return strings.HasPrefix(k, typed) })
}
