// Package nxosssh drives Cisco NX-OS over SSH, with the commands and results of NAPALM's nxos_ssh driver.
package nxosssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netparse"
	"saltgate/drivers/nxos/nexus"
	"saltgate/drivers/transport/cli"
	"saltgate/drivers/transport/sshdial"
)

// Platform is the nxos_ssh driver.
var Platform = &drivers.Platform{Name: "nxos_ssh", Driver: (*Driver)(nil), ReadArgs: readArgs, Open: open}

// Driver is a login to one switch.
type Driver struct {
	*nexus.Switch
	sshdial.SCP
	shell *shell
}

type options struct {
	nexus.Options
	noEnable bool
}

func readArgs(s *drivers.Settings, args *drivers.Args) {
	o := options{Options: nexus.ReadOptions(args)}
	args.Bool(&o.noEnable, "force_no_enable")
	s.Options = o
	cli.ReadArgs(s, args)
}

var dialect = sync.OnceValues(func() (*cli.Dialect, error) {
	definition, err := cli.Builtin("cisco_nxos")
	if err != nil {
		return nil, err
	}
	// Its "config-s" would also rule out (config-subif) and the like.
	definition.PrivilegeLevels[cli.Configuration].NotContains = []string{"config-tcl"}
	definition.FailedWhenContains = append(definition.FailedWhenContains, "% Invalid", "% Permission denied", "Syntax error", "Error: ")
	d, err := cli.Compile(definition)
	if err == nil {
		d.Banners = true
	}
	return d, err
})

func open(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	nxos, err := dialect()
	if err != nil {
		return nil, err
	}
	o, login := drivers.OptionsOf[options](s), cli.Open
	if o.noEnable {
		login = cli.OpenUnprivileged
	}
	session, err := login(ctx, s, pins, nxos)
	if err != nil {
		return nil, err
	}
	d := &Driver{SCP: sshdial.SCP{Settings: s, Pins: pins}, shell: &shell{session, s.Timeout}}
	d.Switch = nexus.New(d.shell, d.SCP, o.Options, s.Timeout)
	return d, nil
}

// Alive implements drivers.Driver.
func (d *Driver) Alive() bool { return d.shell.Alive() }

// Close implements drivers.Driver.
func (d *Driver) Close() error { return d.shell.Close() }

// CLI implements drivers.CLI. As in NAPALM, a refusal is output like any other.
func (d *Driver) CLI(ctx context.Context, command string) (string, error) {
	// An earlier command may have left the session in configuration mode.
	if _, err := d.shell.Leave(ctx); err != nil {
		return "", err
	}
	return d.shell.Run(ctx, command)
}

// SendConfig implements drivers.Terminal.
func (d *Driver) SendConfig(ctx context.Context, lines []string, stay bool) (string, error) {
	return d.shell.SendConfig(ctx, lines, stay)
}

// CanCommit implements drivers.Terminal.
func (*Driver) CanCommit() bool { return false }

// SendCommit implements drivers.Terminal.
func (*Driver) SendCommit(context.Context) (string, error) {
	return "", drivers.Errorf(drivers.ErrUnsupported, "NX-OS has no commit command")
}

// Save implements drivers.Saver.
func (d *Driver) Save(ctx context.Context) error {
	output, err := d.shell.Text(ctx, d.Settings.Timeout, "copy running-config startup-config")
	if err == nil && !strings.Contains(strings.ToLower(output), "complete") {
		return drivers.Errorf(drivers.ErrRejected, "Unable to save running-config to startup-config! %.300s", strings.TrimSpace(output))
	}
	return err
}

// shell is the nexus.Link over SSH.
type shell struct {
	*cli.Session
	timeout time.Duration
}

// Text goes on to the last command after a refusal, since that one undoes the first.
func (s *shell) Text(ctx context.Context, patience time.Duration, commands ...string) (output string, _ error) {
	if _, err := s.Leave(ctx); err != nil {
		return "", err
	}
	var refused error
	for i, command := range commands {
		if refused != nil && i < len(commands)-1 {
			continue
		}
		reply, err := s.Do(ctx, cli.Command{Text: command, Timeout: s.timeout + patience, NewPrompt: strings.HasPrefix(command, "rollback ")})
		if err != nil {
			return "", err
		}
		output += reply.Output
		refused = cmp.Or(refused, refusal(command, reply.Output))
	}
	return output, refused
}

// refusal looks only at how output starts: a configuration may quote an error anywhere.
func refusal(command, output string) error {
	for line := range netparse.Lines(output) {
		if line = strings.Trim(line, " ^"); line == "" {
			continue
		}
		for _, mark := range []string{"% ", "ERROR:", "Error:", "Syntax error"} {
			if strings.HasPrefix(line, mark) {
				return drivers.Errorf(drivers.ErrRejected, "the switch refused %q: %s", command, strings.ToValidUTF8(line, "\uFFFD"))
			}
		}
		break
	}
	return nil
}

var errNotJSON = errors.New("is not JSON")

func (s *shell) JSON(ctx context.Context, command string) (jsonreply.Object, error) {
	command += " | json"
	if _, err := s.Leave(ctx); err != nil {
		return jsonreply.Object{}, err
	}
	reply, err := s.Do(ctx, cli.Command{Text: command, Verbatim: true})
	if err = cmp.Or(err, refusal(command, reply.Output)); err != nil {
		return jsonreply.Object{}, err
	}
	output := cmp.Or(strings.TrimSpace(reply.Output), "{}")
	data, err := jsonreply.Parse(output)
	if errors.Is(err, jsonreply.ErrTooLarge) {
		return jsonreply.Object{}, fmt.Errorf("the reply to %q: %w", command, err)
	} else if err != nil {
		return jsonreply.Object{}, fmt.Errorf("the reply to %q %w: %.200q", command, errNotJSON, output)
	}
	return jsonreply.Read(command, data), nil
}

func (s *shell) Configure(ctx context.Context, commands []string) error {
	_, err := s.SendConfig(ctx, commands, false)
	return err
}
