package netmiko

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/transport/cli"
)

// visit is a login to Junos that lasts for one call. netmiko would edit the shared
// candidate, and leave there whatever it did not commit. A visit edits under the
// exclusive lock, so that Junos drops those edits even if the connection is lost.
type visit struct {
	// parked is set where netmiko would have left configuration mode. We stay, since a later step may commit.
	parked bool
	// leftShared is set once a user's own commands have left edits behind, after a plain "configure".
	leftShared bool
}

const exclusive = "configuration-exclusive"

var errDiscarded = errors.New("the edits were not committed, so they were discarded; " +
	"give commit=True, or commit within the same napalm.netmiko_multi_call")

// resume enters configuration mode, or returns to the top of it.
func (d *Driver) resume(ctx context.Context) (string, error) {
	if d.parked() {
		d.visit.parked = false
		_, err := d.Run(ctx, "top")
		return "", err
	}
	if d.Configuring() {
		return "", nil
	}
	// Look first: under the lock, we could only commit other people's edits or discard them.
	greeting, err := d.Enter(ctx, cli.Configuration)
	if err != nil {
		return "", err
	}
	if _, err := d.Leave(ctx); err != nil {
		return "", err
	}
	if strings.Contains(greeting, "changed but not committed") {
		return "", errors.New("the shared candidate holds uncommitted edits, which a commit would take with it; commit or roll them back on the device")
	}
	return d.Enter(ctx, exclusive)
}

func (d *Driver) parked() bool { return d.visit != nil && d.visit.parked }

// typeVisiting is SendConfig on a visit.
func (d *Driver) typeVisiting(ctx context.Context, lines []string, stay bool) (string, error) {
	entered, err := d.resume(ctx)
	if err != nil {
		return "", err
	}
	typed, err := d.Session.SendConfig(ctx, lines, true)
	d.visit.note(typed)
	d.visit.parked = !stay && d.Configuring()
	return entered + typed, err
}

// note takes what the device printed. There need be no visit.
func (v *visit) note(output string) {
	if v != nil && strings.Contains(output, "Exit with uncommitted changes?") {
		v.leftShared = true
	}
}

// endVisit leaves configuration mode, so that the lock is free before the next job asks for it.
// It adds to the call's outcome what became of any edits that were not committed.
func (d *Driver) endVisit(ctx context.Context, outcome error) error {
	discarded := false
	if strings.HasPrefix(d.Mode(), cli.Configuration) {
		left, err := d.Leave(ctx)
		d.visit.note(left)
		switch {
		case drivers.KindOf(err) == drivers.ErrRejected:
			// We were asked whether to discard. If this fails, hanging up does the same.
			_, _ = d.Session.SendConfig(ctx, []string{"top", "rollback 0"}, false)
			discarded = true
		case err != nil && d.Mode() != exclusive:
			d.visit.leftShared = true
		case err != nil && outcome == nil:
			return fmt.Errorf("the commands were sent, and whatever they did not commit has been discarded: %w", err)
		}
	}
	switch {
	case d.visit.leftShared:
		return errors.Join(outcome, drivers.ErrLeftShared)
	case discarded && outcome != nil:
		return fmt.Errorf("%w; everything that was not yet committed has been discarded", outcome)
	case discarded:
		return errDiscarded
	}
	return outcome
}
