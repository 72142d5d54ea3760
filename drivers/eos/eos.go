// Package eos drives Arista EOS over eAPI or SSH, with the commands and results of NAPALM's eos driver.
package eos

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netmiko"
	"saltgate/internal/secret"
)

// Platform is the eos driver.
var Platform = &drivers.Platform{Name: "eos", Driver: (*Driver)(nil), ReadArgs: readArgs, Open: open}

// Driver is a login to one switch.
type Driver struct {
	link
	netmiko.Side
	options options
	// lockWait is how long to wait for somebody else's configuration session to end.
	lockWait time.Duration
	// session names the change under way, and loaded says that the switch may know of it.
	session string
	loaded  bool
}

// link is eAPI or SSH.
type link interface {
	drivers.Driver
	drivers.Prober
	// run stops at the first refused command.
	run(ctx context.Context, b batch) ([]result, error)
	// configure types commands into a configuration session, and leaves it.
	configure(ctx context.Context, session string, commands []command) error
}

// batch is commands that run one after the other in one shell.
type batch struct {
	commands []command
	text     bool
	// vrf, if set, is where the commands run.
	vrf          string
	unprivileged bool
	// These are eAPI's. A command line does both unasked.
	autoComplete, expandAliases bool
	// harmless says that the commands may be sent twice, though they are not show commands.
	harmless bool
	// patience is added to the timeout, for a slow command.
	patience time.Duration
}

// result is what a command gave: output if its batch asks for text, and data otherwise.
type result struct {
	output string
	data   jsonreply.Value
}

// command is a line, and what is typed after it if it reads more lines.
type command struct {
	line  string
	input *string
	// revision is eAPI's, or 0.
	revision int
}

func plain(lines ...string) []command {
	commands := make([]command, len(lines))
	for i, line := range lines {
		commands[i].line = line
	}
	return commands
}

// parseCommand follows pyeapi, where "banner motd MULTILINE:text" gives a command its input.
func parseCommand(line string) command {
	if first, input, ok := strings.Cut(line, drivers.InputMark); ok {
		return command{line: first, input: new(strings.TrimSpace(input) + "\n")}
	}
	return command{line: line}
}

func open(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	d := &Driver{options: drivers.OptionsOf[options](s), lockWait: min(10*time.Second, s.Timeout)}
	side := s
	if d.options.noEnable {
		side.Enable = secret.Text{}
	}
	var err error
	if d.options.transport == "ssh" {
		d.Side = netmiko.NewSide(side, pins, "arista_eos", cmp.Or(d.options.sshPort, s.Port))
		d.link, err = dialSSH(ctx, s, pins)
	} else {
		d.Side = netmiko.NewSideOfHTTP(side, pins, "arista_eos", d.options.sshPort)
		d.link, err = dialEAPI(s, pins)
	}
	if err != nil {
		return nil, err
	}
	if err := d.checkVersion(ctx); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Driver) checkVersion(ctx context.Context) error {
	reply, err := d.show(ctx, "show version")
	if err != nil {
		return err
	}
	version := reply.Text("version")
	if err := reply.Err(); err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d", &major, &minor); err != nil || slices.Compare([]int{major, minor}, []int{4, 23}) < 0 {
		return drivers.Errorf(drivers.ErrUnsupported, "EOS %s is not supported; the oldest release that is, is 4.23", version)
	}
	return nil
}

// showAll runs commands that have a JSON form.
func (d *Driver) showAll(ctx context.Context, lines ...string) ([]jsonreply.Object, error) {
	results, err := d.run(ctx, batch{commands: plain(lines...)})
	if err != nil {
		return nil, err
	}
	replies := make([]jsonreply.Object, len(results))
	for i, result := range results {
		replies[i] = jsonreply.Read(lines[i], result.data)
	}
	return replies, nil
}

func (d *Driver) show(ctx context.Context, line string) (jsonreply.Object, error) {
	replies, err := d.showAll(ctx, line)
	if err != nil {
		return jsonreply.Object{}, err
	}
	return replies[0], nil
}

// read runs one command, and returns what parse makes of its reply.
func read[T any](ctx context.Context, d *Driver, line string, parse func(reply jsonreply.Object, into *T)) (result T, err error) {
	reply, err := d.show(ctx, line)
	if err != nil {
		return result, err
	}
	parse(reply, &result)
	return result, reply.Done()
}

func firstError(replies []jsonreply.Object) error {
	for _, reply := range replies {
		if err := reply.Err(); err != nil {
			return err
		}
	}
	return nil
}

// text runs a command for its output.
func (d *Driver) text(ctx context.Context, line string) (string, error) {
	return d.output(ctx, batch{commands: plain(line)})
}

func (d *Driver) output(ctx context.Context, b batch) (string, error) {
	b.text = true
	outputs, err := d.run(ctx, b)
	if err != nil {
		return "", err
	}
	return outputs[0].output, nil
}

// CLI implements drivers.CLI.
func (d *Driver) CLI(ctx context.Context, line string) (string, error) {
	output, err := d.output(ctx, batch{commands: []command{parseCommand(line)}})
	if drivers.KindOf(err) == drivers.ErrRejected {
		err = fmt.Errorf("Invalid command: %q: %w", line, err)
	}
	return output, err
}

// RunCommands implements drivers.CommandAPI.
func (d *Driver) RunCommands(ctx context.Context, request drivers.Batch) ([]json.RawMessage, error) {
	b := batch{text: request.Text, unprivileged: request.Unprivileged, autoComplete: request.AutoComplete, expandAliases: request.ExpandAliases}
	for _, c := range request.Commands {
		switch {
		case c.Input == nil && c.Revision == 0:
			b.commands = append(b.commands, parseCommand(c.Line))
		case d.options.transport == "ssh": // An input that is not asked for, such as a password, would be typed as a command.
			return nil, drivers.Errorf(drivers.ErrUnsupported, "a command's input and revision need eAPI, and the transport is ssh")
		default:
			b.commands = append(b.commands, command{c.Line, c.Input, c.Revision})
		}
	}
	results, err := d.run(ctx, b)
	if err != nil {
		return nil, err
	}
	raw := make([]json.RawMessage, len(results))
	for i, result := range results {
		if !b.text {
			raw[i] = json.RawMessage(result.data.Raw())
		} else if raw[i], err = json.Marshal(map[string]string{"output": result.output}); err != nil {
			return nil, err
		}
	}
	return raw, nil
}
