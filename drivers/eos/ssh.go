package eos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/transport/cli"
)

// terminal is the link over SSH.
type terminal struct {
	*cli.Session
	timeout time.Duration
}

var dialect = sync.OnceValues(func() (*cli.Dialect, error) {
	definition, err := cli.Builtin("arista_eos")
	if err != nil {
		return nil, err
	}
	cli.OnOpen(definition, "terminal width 511", "terminal length 0")
	return cli.Compile(definition)
})

func dialSSH(ctx context.Context, s drivers.Settings, pins drivers.Pins) (link, error) {
	d, err := dialect()
	if err != nil {
		return nil, err
	}
	login := cli.Open
	if drivers.OptionsOf[options](s).noEnable {
		login = cli.OpenUnprivileged
	}
	session, err := login(ctx, s, pins, d)
	if err != nil {
		return nil, err
	}
	return &terminal{session, s.Timeout}, nil
}

// Probe sends nothing: an open session already shows that the switch is there.
func (t *terminal) Probe(context.Context) error {
	if !t.Alive() {
		return drivers.Errorf(drivers.ErrUnreachable, "the SSH session is closed")
	}
	return nil
}

// run leaves the shell as it found it, as each eAPI request starts afresh.
func (t *terminal) run(ctx context.Context, b batch) (results []result, err error) {
	defer func() { err = cmp.Or(err, t.reset(ctx, b)) }()
	if b.vrf != "" {
		if _, err := t.typeIn(ctx, command{line: "cli vrf " + b.vrf}, 0); err != nil {
			return nil, err
		}
	}
	for _, c := range b.commands {
		// Only a show command takes a pipe. The others have no result but success.
		asJSON := !b.text && strings.HasPrefix(c.line, "sh") && !strings.HasPrefix(c.line, "shut")
		if asJSON {
			c.line += " | json"
		}
		got := result{data: jsonreply.Empty}
		got.output, err = t.typeIn(ctx, c, b.patience)
		if err == nil && asJSON {
			got.data, err = jsonOf(c.line, got.output)
		}
		if err != nil {
			return nil, err
		}
		results = append(results, got)
	}
	return results, nil
}

// reset closes the session if it fails, since later commands would run in the wrong mode or VRF.
func (t *terminal) reset(ctx context.Context, b batch) error {
	_, err := t.Leave(ctx)
	if err == nil && (b.vrf != "" || slices.ContainsFunc(b.commands, func(c command) bool { return strings.HasPrefix(c.line, "cli vrf ") })) {
		_, err = t.typeIn(ctx, command{line: "cli vrf default"}, 0)
	}
	if err != nil {
		t.Close()
		return drivers.Errorf(drivers.ErrUnreachable, "the session was closed, since it could not be reset: %w", err)
	}
	return nil
}

func jsonOf(line, output string) (jsonreply.Value, error) {
	// Warnings come first, on lines of their own.
	start := 0
	if !strings.HasPrefix(output, "{") {
		start = strings.Index(output, "\n{") + 1
	}
	data, err := jsonreply.Parse(output[start:])
	if errors.Is(err, jsonreply.ErrTooLarge) {
		return data, fmt.Errorf("the reply to %q: %w", line, err)
	} else if err != nil || output[start] != '{' {
		return data, fmt.Errorf("the reply to %q is not JSON: %.200q", line, output)
	}
	if strings.HasPrefix(strings.TrimSpace(output[start+1:]), `"errors"`) {
		return data, refused(line, strings.Join(jsonreply.Read(line, data).Texts("errors"), "; "))
	}
	return data, nil
}

func refused(line, reason string) error {
	return drivers.Errorf(drivers.ErrRejected, "the switch refused '%s': %s", line, reason)
}

func (t *terminal) typeIn(ctx context.Context, c command, patience time.Duration) (string, error) {
	text := c.line
	if c.input != nil {
		text += "\n" + strings.TrimSuffix(*c.input, "\n") + "\nEOF"
	}
	text = strings.ReplaceAll(text, "\t", " ") // A tab would complete a word.
	if strings.Contains(c.line, "\n") || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
		return "", drivers.Errorf(drivers.ErrRejected, "%.100q holds a line break or another control character", c.line)
	}
	typed := cli.Command{Text: text, Timeout: t.timeout + patience}
	if !strings.HasPrefix(text, "show ") {
		keyword, _, _ := strings.Cut(c.line, " ")
		typed.NewPrompt, typed.Label = true, keyword+" ..." // The rest could be a password.
	}
	reply, err := t.Do(ctx, typed)
	if err != nil {
		return "", err
	}
	if reason, failed := strings.CutPrefix(strings.TrimLeft(reply.Output, "\n "), "% "); failed {
		if c.input != nil {
			t.Close() // Its text was taken for commands, whose replies are still to come.
		}
		reason, _, _ = strings.Cut(reason, "\n")
		return "", refused(c.line, reason)
	}
	return reply.Output, nil
}

func (t *terminal) configure(ctx context.Context, session string, commands []command) (err error) {
	defer func() { err = cmp.Or(err, t.reset(ctx, batch{})) }()
	if _, err := t.typeIn(ctx, command{line: "configure session " + session}, 0); err != nil {
		return err
	}
	for _, c := range commands {
		if !strings.Contains(t.Prompt(), "(config-s") {
			return refused(c.line, "it is outside the session; is there an 'exit' too many?")
		}
		if _, err := t.typeIn(ctx, c, 0); err != nil {
			return err
		}
	}
	return nil
}
