// Package netmiko is the platform behind proxytype netmiko: the bare command
// line of any device that scrapligo, or a user's own platform file, describes.
package netmiko

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/scrapli/scrapligo/platform"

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
	dialect dialect
	// enabled is set once Enable has raised a login that began unprivileged.
	enabled bool
	// visit is set on a Side's login to Junos.
	visit *visit
}

func (all *dialects) open(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	o := drivers.OptionsOf[options](s)
	language, err := all.get(o)
	if err != nil {
		return nil, err
	}
	login := cli.Open
	if language.guarded != "" && s.Enable.IsZero() {
		login = cli.OpenUnprivileged // netmiko too stays where the login leaves it.
	}
	session, err := login(ctx, s, pins, language.Dialect)
	if err != nil {
		return nil, err
	}
	return &Driver{Session: session, SCP: sshdial.SCP{Settings: s, Pins: pins}, kind: o.kind, dialect: language}, nil
}

// CLI runs a command in the present mode, and returns what it prints, even if that is a refusal.
func (d *Driver) CLI(ctx context.Context, command string) (string, error) {
	return d.PatientCLI(ctx, command, 0)
}

// PatientCLI is CLI, but waits for up to patience if that is longer than the settings' timeout.
func (d *Driver) PatientCLI(ctx context.Context, command string, patience time.Duration) (output string, err error) {
	if d.parked() {
		command = "run " + command
	}
	defer func() {
		d.visit.note(output)
		err = d.ifCommitting(err, command)
	}()
	// Run also judges what is more than one plain line.
	if patience <= cmp.Or(d.Settings.Timeout, drivers.DefaultTimeout) || strings.ContainsFunc(command, unicode.IsControl) {
		return d.Run(ctx, command)
	}
	reply, err := d.Do(ctx, cli.Command{Text: command, Timeout: patience})
	return reply.Output, err
}

// Enable enters the privileged mode for the rest of the session, unless it is there already.
func (d *Driver) Enable(ctx context.Context) (string, error) {
	if d.dialect.guarded == "" || d.Configuring() {
		return "", nil
	}
	output, err := d.Enter(ctx, d.dialect.guarded)
	d.enabled = err == nil
	return output, err
}

// SaveConfig types netmiko's command for saving the running configuration, and returns the transcript.
func (d *Driver) SaveConfig(ctx context.Context) (string, error) {
	command := map[string]string{
		platform.AristaEos: "copy running-config startup-config", platform.CiscoIosxe: "write mem",
		platform.CiscoNxos: "copy running-config startup-config", platform.HpComware: "save force", platform.RuijieRgos: "write",
	}[d.definition]
	if command == "" {
		return "", drivers.Errorf(drivers.ErrUnsupported, "this device_type has no command for saving; give the device's own to netmiko.send_command")
	}
	if _, err := d.Enable(ctx); err != nil {
		return "", err
	}
	const patience = 100 * time.Second // As in netmiko.
	output, err := d.PatientCLI(ctx, command, patience)
	if err == nil && (d.dialect.Failed(output) || failure().MatchString(output)) {
		return "", drivers.Errorf(drivers.ErrRejected, "the device refused %q: %s", command, d.Settings.Scrub(output))
	}
	return command + "\n" + output + "\n" + d.Prompt(), err
}

// StaysConfiguring implements drivers.SessionCandidate.
func (d *Driver) StaysConfiguring() bool { return d.discard != "" }

// SendConfig implements drivers.Terminal.
func (d *Driver) SendConfig(ctx context.Context, lines []string, stay bool) (string, error) {
	if d.visit != nil {
		output, err := d.typeVisiting(ctx, lines, stay)
		return output, d.ifCommitting(err, lines...)
	}
	// The session itself would go back to the mode of the login.
	output, err := d.Session.SendConfig(ctx, lines, stay || d.enabled)
	if d.enabled && !stay && d.Alive() {
		left, errLeaving := d.Enter(ctx, d.dialect.guarded)
		output, err = output+left, errors.Join(errLeaving, err)
	}
	return output, d.ifCommitting(d.afterRefusal(ctx, err), lines...)
}

// Configuring reports whether the session is in configuration mode.
func (d *Driver) Configuring() bool {
	return strings.HasPrefix(d.Mode(), cli.Configuration) && !d.parked()
}

// afterRefusal keeps a later commit from applying half of a change, where nobody else's work would go with it.
// What it adds has its own line, since the mask of a secret takes the rest of one.
func (d *Driver) afterRefusal(ctx context.Context, err error) error {
	switch {
	case drivers.KindOf(err) != drivers.ErrRejected || !d.CanCommit() || d.visit != nil:
		return err
	case !d.StaysConfiguring():
		return fmt.Errorf("%w\nAny lines that the device took before that are still there, for its next commit", err)
	case d.Configuring():
		if _, errDiscard := d.Session.SendConfig(ctx, []string{d.discard}, false); errDiscard != nil {
			d.Close() // This ends the candidate too.
		}
	}
	return fmt.Errorf("%w\nEverything that was not yet committed has been discarded", err)
}

// CanCommit implements drivers.Terminal.
func (d *Driver) CanCommit() bool { return d.commit != "" }

var failure = netparse.Pattern(`(?im)^\W*(?:error\b|failed to commit|commit failed|.*check-out failed)`)

// SendCommit implements drivers.Terminal.
func (d *Driver) SendCommit(ctx context.Context) (string, error) {
	return d.CommitWith(ctx, CommitOptions{})
}

// CommitWith is SendCommit with netmiko's options. It sends nothing if the device_type lacks one.
func (d *Driver) CommitWith(ctx context.Context, o CommitOptions) (string, error) {
	if !d.CanCommit() {
		return "", drivers.Errorf(drivers.ErrUnsupported, "this device_type has no commit command")
	}
	command, err := d.commitCommand(o)
	if err != nil {
		return "", err
	}
	if d.StaysConfiguring() && !d.Configuring() {
		return "", drivers.Errorf(drivers.ErrRejected, "there is nothing to commit: whatever was typed has been lost with its session, or on leaving configuration mode")
	}
	var entered string
	if d.visit != nil {
		if entered, err = d.resume(ctx); err != nil {
			return "", err
		}
	}
	output, err := d.Session.SendConfig(ctx, []string{command}, true)
	switch {
	case unanswered(err):
		return output, unknownOutcome(err)
	case failure().MatchString(strings.Replace(output, command, "", 1)): // Its comment may say anything.
		return output, d.afterRefusal(ctx, drivers.Errorf(drivers.ErrRejected, "Commit failed with the following errors:\n%s", d.Settings.Scrub(output)))
	case err != nil:
		return output, d.afterRefusal(ctx, err)
	case d.visit != nil:
		d.visit.parked = true // After a mere check, the edits are still to be committed.
		return entered + output, nil
	}
	left, err := d.Leave(ctx)
	return output + left, err
}
