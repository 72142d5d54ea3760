package netjob

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// RunCLI runs commands in one turn, and returns what each prints. method names the call in an error.
func RunCLI(ctx context.Context, j *call.Job, method string, commands []string) ([]string, error) {
	return Send(ctx, j, method, commands, func(d drivers.CLI, ctx context.Context) (outputs []string, err error) {
		outputs = make([]string, len(commands))
		for i, command := range commands {
			if outputs[i], err = d.CLI(ctx, command); err != nil {
				return nil, err
			}
		}
		return outputs, nil
	})
}

// RunAPI is RunCLI through a JSON command API.
func RunAPI(ctx context.Context, j *call.Job, method string, b drivers.Batch) ([]value.Value, error) {
	commands := make([]string, len(b.Commands))
	for i, c := range b.Commands {
		if commands[i] = c.Line; c.Input != nil {
			commands[i] += "\n" + *c.Input
		}
	}
	send := Send[drivers.CommandAPI, []json.RawMessage]
	if b.ExpandAliases {
		send = sendChange // An alias can make any word, even show, stand for anything.
	}
	results, err := send(ctx, j, method, commands, func(d drivers.CommandAPI, ctx context.Context) ([]json.RawMessage, error) {
		return d.RunCommands(ctx, b)
	})
	if b.ExpandAliases && errors.Is(err, call.ErrDryRun) {
		err = fmt.Errorf("%w, and with expandAliases any command may be a change", err)
	}
	if err != nil {
		return nil, err
	}
	return DecodeAll(results)
}

// DecodeAll reads a device's JSON replies.
func DecodeAll(replies []json.RawMessage) (values []value.Value, err error) {
	values = make([]value.Value, len(replies))
	for i, reply := range replies {
		if values[i], err = pyjson.Loads(string(reply)); err != nil {
			return nil, fmt.Errorf("the reply to command %d: %w", i+1, err)
		}
	}
	return values, nil
}

// RawConfigParams are the parameters that RawConfig reads. The first is config_file, and the rest render it.
func RawConfigParams() (file call.Param, rendering call.Params) {
	return call.Text("config_file").Or(nil),
		call.Params{call.Text("template_engine").Or("jinja"), call.Dict("context").Or(nil), call.Dict("defaults").Or(nil), SaltEnv()}
}

// RawConfig returns the rendered lines of config_file, or else of commands, for
// a function that sends them outside any transaction.
func RawConfig(ctx context.Context, j *call.Job, a call.Args, commands value.Value) ([]string, error) {
	given, err := Strings(commands, "a command")
	if err != nil {
		return nil, err
	}
	text := strings.Join(given, "\n")
	if file := a.Text("config_file"); file != "" {
		if text, err = ReadText(ctx, j, file, a.Text("saltenv")); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("Source file %s not found", file)
		} else if err != nil {
			return nil, err
		}
	}
	if engine := a.Text("template_engine"); engine != "" {
		t := Templates{Source: text, Engine: engine, Env: a.Text("saltenv"), Defaults: a.Dict("defaults"), Context: a.Dict("context")}
		// What the template calls goes to the driver, as anywhere else.
		if text, err = t.Render(withSide(ctx, nil), j); err != nil {
			return nil, err
		}
	}
	if err := RefuseMasks(text); err != nil {
		return nil, err
	}
	var lines []string
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) != "" {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	if lines == nil {
		return nil, call.Invalid("there are no configuration commands to send")
	}
	return lines, nil
}
