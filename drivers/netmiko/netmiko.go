// Package netmiko is the platform behind proxytype netmiko: the bare command
// line of any device that scrapligo, or a user's own platform file, describes.
package netmiko

import (
	"cmp"
	"context"
	"fmt"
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
	kind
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
	return &Driver{session, sshdial.SCP{Settings: s, Pins: pins}, o.kind}, nil
}

// CLI runs a command in the present mode, and returns what it prints, even if that is a refusal.
func (d *Driver) CLI(ctx context.Context, command string) (string, error) { return d.Run(ctx, command) }

// StaysConfiguring implements drivers.SessionCandidate.
func (d *Driver) StaysConfiguring() bool { return d.discard != "" }

// SendConfig implements drivers.Terminal.
func (d *Driver) SendConfig(ctx context.Context, lines []string, stay bool) (string, error) {
	output, err := d.Session.SendConfig(ctx, lines, stay)
	return output, d.afterRefusal(ctx, err)
}

func (d *Driver) configuring() bool { return strings.HasPrefix(d.Mode(), cli.Configuration) }

// afterRefusal keeps a later commit from applying half of a change, where nobody else's work would go with it.
func (d *Driver) afterRefusal(ctx context.Context, err error) error {
	switch {
	case drivers.KindOf(err) != drivers.ErrRejected || !d.CanCommit():
		return err
	case !d.StaysConfiguring():
		return fmt.Errorf("%w; any lines that the device took before that are still there, for its next commit", err)
	case d.configuring():
		if _, errDiscard := d.Session.SendConfig(ctx, []string{d.discard}, false); errDiscard != nil {
			d.Close() // This ends the candidate too.
		}
	}
	return fmt.Errorf("%w; everything that was not yet committed has been discarded", err)
}

// CanCommit implements drivers.Terminal.
func (d *Driver) CanCommit() bool { return d.commit != "" }

var commitFailure = netparse.Pattern(`(?im)^\W*(?:error\b|failed to commit|commit failed|.*check-out failed)`)

// SendCommit implements drivers.Terminal.
func (d *Driver) SendCommit(ctx context.Context) (string, error) {
	if !d.CanCommit() {
		return "", drivers.Errorf(drivers.ErrUnsupported, "this device_type has no commit command")
	}
	if d.StaysConfiguring() && !d.configuring() {
		return "", drivers.Errorf(drivers.ErrRejected, "there is nothing to commit: whatever was typed has been lost with its session, or on leaving configuration mode")
	}
	output, err := d.Session.SendConfig(ctx, []string{d.commit}, true)
	switch kind := drivers.KindOf(err); {
	case kind == drivers.ErrTimedOut || kind == drivers.ErrUnreachable:
		return output, drivers.Errorf(drivers.ErrOutcomeUnknown, "it is not known whether the commit took effect: %w", err)
	case err != nil || commitFailure().MatchString(output):
		return output, d.afterRefusal(ctx, cmp.Or(err, drivers.Errorf(drivers.ErrRejected, "Commit failed with the following errors:\n%s", d.Settings.Scrub(output))))
	}
	left, err := d.Leave(ctx)
	return output + left, err
}
