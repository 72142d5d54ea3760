package devices

import (
	"context"
	"errors"
	"fmt"
	"time"

	"saltgate/drivers"
)

// On a platform with no candidate store, a commit that is cut short leaves part
// of the change in force. So its checkpoint is on disk for as long as it runs,
// and a process that finds one there restores it.

// noteCommitting stores the checkpoint. A brief process does not: it has no
// next start, and another one beside it would take the commit for interrupted.
func (c *commit) noteCommitting() (err error) {
	d := c.device
	if d.opts.Brief || !drivers.Supports[drivers.Checkpointer](d.target.Platform) {
		return nil
	}
	p := d.newPlan(c.draft, c.terms, time.Now())
	if p.Sealed, err = d.sealCheckpoint(c.checkpoint); err != nil {
		return err
	}
	return d.journal.edit(func(r *records) { r.Committing = p })
}

func (d *Device) forgetCommitting() {
	if d.journal.Committing != nil {
		d.forget(func(r *records) { r.Committing = nil })
	}
}

// refuseIfInterrupted keeps a job from building on, confirming or saving what is about to be undone.
func (d *Device) refuseIfInterrupted() error {
	p := d.journal.Committing
	if p == nil || time.Since(p.Due) > maxLateness {
		return nil
	}
	return fmt.Errorf("commit %s was interrupted, and its checkpoint has yet to be restored; try again shortly", p.JID)
}

// undoInterrupted restores the checkpoint of a commit that an earlier process did not finish.
func (d *Device) undoInterrupted(ctx context.Context) {
	p := d.journal.Committing
	if p == nil || time.Now().Before(p.notBefore) {
		return
	}
	report := Audit{What: "revert", Origin: p.Origin, Diff: p.Diff, Outcome: Reverted}
	switch {
	case p.Device != d.target.address():
		report.Err = fmt.Errorf("it was made on %s, and the device is now %s", p.Device, d.target.address())
	case time.Since(p.Due) > maxLateness:
		report.Err = errors.New("by now somebody may have mended the device by hand")
	default:
		if err := d.returnTo(context.WithoutCancel(ctx), p.Sealed); err != nil {
			d.opts.Log.Warn("the checkpoint of an interrupted commit cannot be restored yet", "jid", p.JID, "error", d.scrub(err))
			p.notBefore = time.Now().Add(planRetry)
			return
		}
		if revert := d.journal.unconfirmed(); revert != nil && revert.Name == p.Name {
			d.forgetPlan(revert)
		}
	}
	if d.forgetCommitting(); report.Err != nil {
		report.Outcome = Unknown
		report.Err = fmt.Errorf("commit %s was interrupted, so part of it may be in force; its checkpoint was not restored: %w", p.JID, report.Err)
	}
	d.audit(report)
}
