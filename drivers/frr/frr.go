// Package frr drives FRRouting through vtysh, over SSH. The account's shell
// may be vtysh itself, or a Unix shell from which vtysh can be run.
package frr

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"

	"saltgate/drivers"
	"saltgate/drivers/transport/cli"
)

// Platform is driver: frr.
var Platform = &drivers.Platform{Name: "frr", Driver: (*Driver)(nil), ReadArgs: cli.ReadArgs, Open: open}

const definition = `
default:
  driver-type: network
  default-desired-privilege-level: exec
  privilege-levels:
    shell:
      pattern: '(?m)^\[?[\w.\-]+@[^\n]*[$#]\s*$'
    exec:
      pattern: '(?m)^[\w.\-]+#\s*$'
      previous-priv: shell
      escalate: vtysh
      deescalate: exit
    configuration:
      pattern: '(?m)^[\w.\-]+\([\w\-]+\)#\s*$'
      previous-priv: exec
      escalate: configure terminal
      deescalate: end
  failed-when-contains: ['% Unknown command', '% Command incomplete', '% Ambiguous command', '% Configuration failed']
  network-on-open:
    - {operation: driver.send-command, command: no terminal paginate}
`

var dialect = sync.OnceValues(func() (*cli.Dialect, error) {
	p, err := cli.Parse([]byte(definition))
	if err != nil {
		return nil, err
	}
	return cli.Compile(p)
})

// Driver is one vtysh session.
type Driver struct {
	session *cli.Session
	dialect *cli.Dialect
	// loaded is the candidate, and before and after are what Diff last made of it.
	loaded        []load
	before, after *tree
}

func open(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	d, err := dialect()
	if err != nil {
		return nil, err
	}
	session, err := cli.Open(ctx, s, pins, d)
	if err != nil {
		return nil, err
	}
	return &Driver{session: session, dialect: d}, nil
}

// Alive implements drivers.Driver.
func (d *Driver) Alive() bool { return d.session.Alive() }

// Close implements drivers.Driver.
func (d *Driver) Close() error { return d.session.Close() }

// CLI implements drivers.CLI.
func (d *Driver) CLI(ctx context.Context, command string) (string, error) {
	if _, err := d.session.Leave(ctx); err != nil {
		return "", err
	}
	output, err := d.session.Run(ctx, command)
	if first, _, _ := strings.Cut(output, "\n"); err == nil && d.dialect.Failed(first) {
		return "", drivers.Errorf(drivers.ErrRejected, "vtysh refused %q: %s", command, output)
	}
	return output, err
}

// show runs a command that prints JSON objects, one for each VRF on some
// releases, and returns the members of them all, in order.
func show[T any](ctx context.Context, d *Driver, command string) ([]member[T], error) {
	output, err := d.CLI(ctx, command)
	if err != nil {
		return nil, err
	}
	found, err := members[T](output)
	if err != nil {
		return nil, fmt.Errorf("cannot read the reply to %q, which begins %.100q: %w", command, output, err)
	}
	return found, nil
}

type member[T any] struct {
	name  string
	value T
}

func members[T any](objects string) (found []member[T], _ error) {
	in := json.NewDecoder(strings.NewReader(objects))
	for in.More() {
		if start, err := in.Token(); err != nil || start != json.Delim('{') {
			return nil, errors.New("it is not a JSON object")
		}
		for in.More() {
			name, err := in.Token()
			m := member[T]{name: fmt.Sprint(name)}
			if err = errors.Join(err, in.Decode(&m.value)); err != nil {
				return nil, err
			}
			found = append(found, m)
		}
		if _, err := in.Token(); err != nil {
			return nil, err
		}
	}
	return found, nil
}
