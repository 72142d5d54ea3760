package linux

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"saltgate/drivers"
)

const (
	// maxErrors is the most that a command may print on standard error, which the host's shell holds in memory.
	maxErrors = 16 << 20
	// grace is how long after its timeout a command's output may stay open, before the session is given up instead.
	grace = 3 * time.Second
	// killed is the status of a program that SIGKILL ended.
	killed = 128 + 9
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*=`)

// Run implements drivers.Host. A shell cannot tell a signal from a status, so one that ends a command is 128 plus its number.
func (d *Driver) Run(ctx context.Context, c drivers.Command) (exit drivers.Exit, err error) {
	if c.User == d.self.User {
		c.User = ""
	}
	if err := d.mayBecome(ctx, c.User); err != nil {
		return exit, err
	}
	mark := rand.Text()
	script, err := commandScript(c, mark)
	if err != nil {
		return exit, err
	}
	patience, began := untimed, time.Now()
	if c.Timeout > 0 {
		patience = c.Timeout + grace
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	r, err := d.exchange(waiting, untimed, "", "run_command", asFormat(c.Stdin), script, c.User, mark, strconv.Itoa(maxErrors+1))
	if err != nil && waiting.Err() != nil && ctx.Err() == nil {
		return drivers.Exit{TimedOut: true}, nil
	} else if err != nil {
		return exit, err
	}
	// What su printed, the pid, the output, the status, and the output of what was left in the background.
	parts := strings.Split(r.out, mark)
	if exit.Stderr = strings.TrimSuffix(r.errors, "."); len(parts) != 5 {
		return exit, errors.New("Unable to run command: " + strings.TrimSpace(exit.Stderr))
	}
	if len(exit.Stderr) > maxErrors {
		return drivers.Exit{}, fmt.Errorf("the command printed more than the limit of %d MiB of errors", maxErrors>>20)
	}
	exit.Stdout = parts[2] + parts[4]
	exit.PID, _ = strconv.Atoi(parts[1])
	exit.Status, err = strconv.Atoi(parts[3])
	exit.TimedOut = c.Timeout > 0 && exit.Status == killed && time.Since(began) >= c.Timeout
	return exit, err
}

func (d *Driver) mayBecome(ctx context.Context, user string) error {
	if user == "" {
		return nil
	}
	switch account, err := d.Account(ctx, user); {
	case err != nil:
		return err
	case account == nil:
		return fmt.Errorf("User '%s' is not available", user)
	case d.self.UID != 0:
		return fmt.Errorf("only root can run a command as %s; set sudo: True", user)
	}
	return nil
}

// commandScript returns a script that prints its pid between two marks, and becomes the command.
func commandScript(c drivers.Command, mark string) (string, error) {
	lines := []string{"unset SALTGATE_SCRIPT", "set --"}
	if c.Dir == "" {
		lines = append(lines, "cd 2>/dev/null || cd /")
	} else {
		lines = append(lines, fmt.Sprintf(`cd %s 2>/dev/null || { printf "Specified cwd '%%s' either not absolute or does not exist" %s >&2; exit 1; }`, quote(operand(c.Dir)), quote(c.Dir)))
	}
	if c.Timeout > 0 {
		lines = append(lines, fmt.Sprintf(`set -- "$(command -v timeout)" -s KILL %v`, strconv.FormatFloat(c.Timeout.Seconds(), 'f', -1, 64)),
			`[ -n "$1" ] || { echo "the host has no timeout program" >&2; exit 1; }`)
	}
	for _, variable := range c.Env {
		if !variableName.MatchString(variable) {
			name, _, _ := strings.Cut(variable, "=")
			return "", fmt.Errorf("%q cannot be the name of an environment variable", name)
		}
		lines = append(lines, "export "+quote(variable))
	}
	words := make([]string, len(c.Args))
	for i, arg := range c.Args {
		words[i] = quote(arg)
	}
	if c.Combined {
		words = append(words, "2>&1")
	}
	return strings.Join(append(lines,
		fmt.Sprintf(`command -v -- %s >/dev/null || { printf '%%s: command not found' %[1]s >&2; exit 1; }`, words[0]),
		fmt.Sprintf(`printf %s%%d%[1]s $$`, mark),
		`exec "$@" `+strings.Join(words, " "),
	), "\n"), nil
}
