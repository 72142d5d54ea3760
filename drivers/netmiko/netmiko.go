// Package netmiko is the platform behind proxytype netmiko: the bare command
// line of any device that scrapligo, or a user's own platform file, describes.
package netmiko

import (
	"cmp"
	"context"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/transport/cli"
	"saltgate/drivers/transport/sshdial"
)

// Platform is the netmiko driver.
var Platform = &drivers.Platform{Name: "netmiko", Driver: (*Driver)(nil), ReadArgs: readArgs, Open: new(dialects).open}

// options say which dialect a device speaks: one of scrapligo's, or that in a file.
type options struct {
	kind
	file string
}

func readArgs(s *drivers.Settings, args *drivers.Args) {
	cli.ReadArgs(s, args)
	var o options
	var deviceType string
	args.String(&deviceType, "device_type")
	args.String(&o.file, "platform_file")
	deviceType, s.SSH.Telnet = strings.CutSuffix(strings.TrimSuffix(deviceType, "_ssh"), "_telnet")
	if o.file == "" {
		var known bool
		if o.kind, known = kinds()[deviceType]; !known {
			args.Refuse("device_type", "must be one of "+kindNames()+"; for any other device, set platform_file to a scrapligo platform definition")
		}
	}
	args.String(&o.commit, "commit_command")
	s.Options = o
}

// Driver is a login to one command line.
type Driver struct {
	*cli.Session
	sshdial.SCP
	dialect *cli.Dialect
	commit  string
}

func (all *dialects) open(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	o := drivers.OptionsOf[options](s)
	language, err := all.get(o)
	if err != nil {
		return nil, err
	}
	login := cli.Open
	if language.guarded && s.Enable.IsZero() {
		login = cli.OpenUnprivileged // netmiko too stays where the login leaves it.
	}
	session, err := login(ctx, s, pins, language.Dialect)
	if err != nil {
		return nil, err
	}
	return &Driver{session, sshdial.SCP{Settings: s, Pins: pins}, language.Dialect, o.commit}, nil
}

// CLI runs a command in the present mode, and returns what it prints, even if that is a refusal.
func (d *Driver) CLI(ctx context.Context, command string) (string, error) { return d.Run(ctx, command) }

// CanCommit implements drivers.Terminal.
func (d *Driver) CanCommit() bool { return d.commit != "" }

var commitFailure = netparse.Pattern(`(?im)^\W*(?:error\b|failed to commit|commit failed|.*check-out failed)`)

// SendCommit implements drivers.Terminal. After a refused commit, the session stays in configuration mode.
func (d *Driver) SendCommit(ctx context.Context) (string, error) {
	if !d.CanCommit() {
		return "", drivers.Errorf(drivers.ErrUnsupported, "this device_type has no commit command")
	}
	output, err := d.SendConfig(ctx, []string{d.commit}, true)
	switch kind := drivers.KindOf(err); {
	case kind == drivers.ErrTimedOut || kind == drivers.ErrUnreachable:
		return output, drivers.Errorf(drivers.ErrOutcomeUnknown, "it is not known whether the commit took effect: %w", err)
	case err != nil || commitFailure().MatchString(output):
		return output, cmp.Or(err, drivers.Errorf(drivers.ErrRejected, "Commit failed with the following errors:\n%s", d.Settings.Scrub(output)))
	}
	left, err := d.Leave(ctx)
	return output + left, err
}
