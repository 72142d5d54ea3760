package devices

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"saltgate/drivers"
)

// MaxCandidate is the most configuration that one load takes, in bytes.
const MaxCandidate = 32 << 20

// Change is configuration to load.
type Change struct {
	// JID, if set, lets Hold tell the rest of a dropped change from a new one.
	JID string
	// Candidates are loaded in order.
	Candidates []drivers.Candidate
	// Derive, if set, makes one more from what it reads on the device. It runs
	// in the change's own turn, so no job can come between reading and loading.
	Derive func(context.Context, drivers.Driver) (drivers.Candidate, error)
	// Check has the device validate a candidate that differs. The driver must be a drivers.Checker.
	Check bool
}

// Origin is who asked.
type Origin struct {
	JID  string `json:"jid"`
	User string `json:"user"`
}

// Terms say how to commit.
type Terms struct {
	Origin
	// Message and Options go to the driver's Commit.
	Message string
	Options any
	// At, if set, discards the change for now and commits it then.
	At time.Time
	// RevertIn, if set, undoes the commit unless it is confirmed within that time.
	RevertIn time.Duration
	// AutoConfirm confirms if a second login works. It needs RevertIn and a timer on the device.
	AutoConfirm bool
}

// Outcome is what became of the running configuration.
type Outcome int

// The outcomes.
const (
	// Unchanged is a dry run, an empty diff, or a failure that left nothing behind.
	Unchanged Outcome = iota
	// Held means that the candidate is loaded and waits for Commit or Discard.
	Held
	// Scheduled means that the change will be committed at Result.Due.
	Scheduled
	// Committed means that the change is in force.
	Committed
	// Unconfirmed means that it is in force, and will be undone at Result.Due.
	Unconfirmed
	// Reverted means that a commit has been undone.
	Reverted
	// Unknown means that the device may hold the change, or part of it.
	Unknown
)

func (o Outcome) String() string {
	return [...]string{"unchanged", "held", "scheduled", "committed", "unconfirmed", "reverted", "unknown"}[o]
}

// Timer says who will undo an unconfirmed commit.
type Timer string

// The timers. Ours survives a restart, but needs to reach the device.
const (
	DeviceTimer Timer = "device"
	OurTimer    Timer = "saltgate"
)

// Result is what a change did. It is true even when it comes with an error.
type Result struct {
	Outcome Outcome
	// Diff is the platform's own, unmasked, or "" if nothing differs.
	Diff string
	// ID is what Confirm and Cancel take. It is the job's id.
	ID    string
	Due   time.Time
	Timer Timer
}

// Audit is a change to the running configuration, or an attempt that was sent and failed.
type Audit struct {
	// What is "commit", "confirm", "rollback" or "revert".
	What string
	Origin
	// Diff is that of the commit made, confirmed or undone, with secrets masked.
	// For a rollback it is that of the last commit that we made.
	Diff    string
	Outcome Outcome
	Timer   Timer
	Err     error
}

// audit takes a diff that is already masked.
func (d *Device) audit(a Audit) {
	a.Err = d.scrub(a.Err)
	if a.Err != nil {
		d.opts.Log.Error(a.What+" failed", "jid", a.JID, "outcome", a.Outcome.String(), "error", a.Err)
	} else {
		d.opts.Log.Info(a.What, "jid", a.JID, "user", a.User, "outcome", a.Outcome.String())
	}
	if d.opts.OnAudit != nil {
		d.opts.OnAudit(a)
	}
}

// clean returns the candidate as a clean file would give it, or says why it cannot be loaded.
func clean(c drivers.Candidate) (drivers.Candidate, error) {
	if len(c.Text) > MaxCandidate {
		return c, fmt.Errorf("the configuration is larger than the limit of %d MiB", MaxCandidate>>20)
	}
	c.Text = strings.ReplaceAll(strings.TrimPrefix(c.Text, "\ufeff"), "\r\n", "\n")
	if c.Replace && onlyComments(c.Text) {
		return c, errors.New("the configuration is empty, and replacing with it would erase the device")
	}
	return c, nil
}

func onlyComments(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line != "end" && line[0] != '!' && line[0] != '#' {
			return false
		}
	}
	return true
}

func (t Terms) check(p *drivers.Platform) error {
	switch {
	case t.RevertIn < 0:
		return errors.New("the time to revert at has passed")
	case !t.At.IsZero() && time.Until(t.At) < -time.Minute:
		return fmt.Errorf("the time to commit at, %s, has passed", t.At.Format(time.DateTime))
	case t.AutoConfirm && t.RevertIn == 0:
		return errors.New("auto_confirm needs revert_in or revert_at")
	case t.AutoConfirm && !drivers.Supports[drivers.Confirmer](p):
		return noDeviceTimer(fmt.Errorf("the %s driver has none", p.Name))
	}
	return nil
}

func noDeviceTimer(why error) error {
	return drivers.Errorf(drivers.ErrUnsupported, "auto_confirm needs a revert timer on the device itself: %w", why)
}

// need refuses a platform that lacks the capability C.
func need[C any](d *Device, what string) error {
	if p := d.target.Platform; !drivers.Supports[C](p) {
		return drivers.Errorf(drivers.ErrUnsupported, "the %s driver cannot %s", p.Name, what)
	}
	return nil
}
