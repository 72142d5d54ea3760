package devices

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"saltgate/drivers"
)

// commit is one attempt to make a draft the running configuration.
type commit struct {
	*draft
	terms Terms
	// revert is set if the commit has to be confirmed.
	revert *plan
	// checkpoint is the driver's, or else the running configuration if our timer needs it.
	checkpoint string
}

// conclude commits, schedules or discards a loaded draft.
func (d *Device) conclude(ctx context.Context, c *draft, terms Terms) (Result, error) {
	if c.diff == "" {
		return Result{}, c.discard(ctx)
	}
	terms.JID = cmp.Or(terms.JID, strings.Replace(time.Now().UTC().Format("20060102150405.000000"), ".", "", 1))
	if !terms.At.IsZero() {
		return d.schedule(ctx, c, terms)
	}
	attempt := &commit{draft: c, terms: terms}
	if err := attempt.prepare(ctx); err != nil {
		return Result{Diff: c.diff}, errors.Join(err, c.discard(ctx))
	}
	return attempt.run(context.WithoutCancel(ctx))
}

// run sends a prepared commit, and reports it.
func (c *commit) run(ctx context.Context) (Result, error) {
	d, terms := c.device, c.terms
	outcome, err := c.send(ctx)
	result := Result{Outcome: outcome, Diff: c.diff}
	if p := c.revert; p != nil && outcome == Unchanged {
		d.forgetPlan(p)
	} else if p != nil {
		result.ID, result.Due, result.Timer = p.JID, p.Due, p.Timer
	}
	d.audit(Audit{What: "commit", Origin: terms.Origin, Diff: d.maskDiff(c.diff), Outcome: outcome, Timer: result.Timer, Err: err})
	if outcome == Unconfirmed && terms.AutoConfirm {
		result.Outcome, err = d.autoConfirm(ctx, c.revert)
	}
	return result, err
}

// prepare does all that may still call the commit off.
func (c *commit) prepare(ctx context.Context) (err error) {
	d := c.device
	if err := c.refuseIfPending(ctx); err != nil {
		return err
	}
	wait, timer := c.terms.RevertIn, Timer("")
	if wait > 0 {
		if wait, timer, err = c.chooseTimer(ctx, c.terms); err != nil {
			return err
		}
	}
	if timer == OurTimer && d.opts.Brief {
		return drivers.Errorf(drivers.ErrUnsupported, "the device has no revert timer, and this process ends before its own would run; nothing was changed")
	}
	if err := c.takeCheckpoint(ctx, timer); err != nil {
		return fmt.Errorf("cannot take a checkpoint, so nothing was committed: %w", err)
	}
	if ctx.Err() != nil || timer == "" {
		return context.Cause(ctx)
	}
	// Written first: a revert of a commit that was never sent does no harm.
	p := d.newPlan(c.draft, c.terms, time.Now().Add(wait))
	p.Timer, p.RevertIn = timer, wait
	if timer == OurTimer {
		if p.Sealed, err = d.sealCheckpoint(c.checkpoint); err != nil {
			return err
		}
	}
	c.revert = p
	return d.addPlan(p)
}

// refuseIfPending keeps a commit from confirming another by the way, or being undone with it.
func (c *draft) refuseIfPending(ctx context.Context) error {
	d := c.device
	ours := d.journal.unconfirmed()
	if ours != nil && d.dropIfMoved(ours) != nil {
		ours = nil
	}
	if ours != nil && ours.Timer == OurTimer {
		return ours.inTheWay()
	}
	confirmer, ok := c.steps.(drivers.Confirmer)
	if !ok {
		return nil
	}
	var pending bool
	err := c.step(ctx, func(ctx context.Context) (err error) {
		pending, err = d.askPending(ctx, confirmer)
		return err
	})
	switch {
	case err != nil:
		return err
	case pending && ours != nil:
		return ours.inTheWay()
	case pending:
		return errors.New("somebody else's commit awaits confirmation on the device; nothing was changed")
	case ours != nil:
		d.closeEnded(ours)
	}
	return nil
}

func (c *draft) chooseTimer(ctx context.Context, terms Terms) (wait time.Duration, _ Timer, err error) {
	confirmer, ok := c.steps.(drivers.Confirmer)
	if !ok {
		return terms.RevertIn, OurTimer, nil
	}
	err = c.step(ctx, func(ctx context.Context) (err error) {
		wait, err = confirmer.Timer(ctx, terms.RevertIn)
		return err
	})
	switch {
	case !errors.Is(err, drivers.ErrUnsupported):
		return wait, DeviceTimer, err
	case terms.AutoConfirm:
		return 0, "", noDeviceTimer(err)
	}
	return terms.RevertIn, OurTimer, nil
}

func (c *commit) takeCheckpoint(ctx context.Context, timer Timer) error {
	return c.step(ctx, func(ctx context.Context) (err error) {
		if checkpointer, ok := c.steps.(drivers.Checkpointer); ok {
			c.checkpoint, err = checkpointer.Checkpoint(ctx)
			return err
		}
		if timer != OurTimer {
			return nil
		}
		if err := need[drivers.ConfigGetter](c.device, "revert a commit"); err != nil {
			return err
		}
		config, err := c.steps.(drivers.ConfigGetter).Config(ctx, drivers.ConfigQuery{Retrieve: "running", Format: "text"})
		if c.checkpoint = config.Running; err == nil && onlyComments(c.checkpoint) {
			return errors.New("the running configuration reads as empty")
		}
		return err
	})
}

// send commits, once, and tidies up.
func (c *commit) send(ctx context.Context) (Outcome, error) {
	d := c.device
	how := drivers.Commit{Message: c.terms.Message, Options: c.terms.Options}
	if c.revert != nil && c.revert.Timer == DeviceTimer {
		how.RevertIn = c.revert.RevertIn
	}
	if err := c.noteCommitting(); err != nil {
		return Unchanged, errors.Join(fmt.Errorf("cannot store the checkpoint, so nothing was committed: %w", err), c.discard(ctx))
	}
	if err := c.step(ctx, func(ctx context.Context) error { return c.steps.(drivers.Configurer).Commit(ctx, how) }); err != nil {
		outcome, err := c.recover(ctx, err)
		// A restore that our own stop has cut short is left to the next start.
		if outcome != Unknown || d.life.Err() == nil {
			d.forgetCommitting()
		}
		return outcome, err
	}
	d.forgetCommitting()
	if err := c.finish(ctx, nil); err != nil {
		// The commit used the candidate up, so nothing of it is in anybody's way.
		d.opts.Log.Warn("unlocking after a commit", "error", d.scrub(err))
	}
	d.rememberCommit(c.diff, c.checkpoint)
	if c.revert != nil {
		return Unconfirmed, nil
	}
	return Committed, d.saveAfter(ctx, "the change is committed")
}

// recover deals with a commit that failed.
func (c *commit) recover(ctx context.Context, cause error) (Outcome, error) {
	d := c.device
	lost := d.session == nil
	_, partial := c.steps.(drivers.Checkpointer)
	if !lost && (errors.Is(cause, drivers.ErrUnsupported) || !partial && errors.Is(cause, drivers.ErrRejected)) {
		return Unchanged, errors.Join(cause, c.discard(ctx))
	}
	if lost {
		cause = fmt.Errorf("the connection was lost during the commit, with its outcome unknown: %w", cause)
	}
	leftover := c.discard(ctx)
	if !partial {
		return Unknown, errors.Join(c.unknown(cause, "the commit was not sent again"), leftover)
	}
	if err := d.restore(ctx, c.checkpoint); err != nil {
		advice := fmt.Sprintf("part of the change may be applied, and restoring the checkpoint failed (%v)", err)
		return Unknown, errors.Join(c.unknown(cause, advice), leftover)
	}
	return Unchanged, errors.Join(fmt.Errorf("%w; the checkpoint was restored, so the device is as it was", cause), leftover)
}

func (c *commit) unknown(cause error, advice string) error {
	if c.revert != nil {
		advice += fmt.Sprintf("; the %s timer will undo whatever was committed at %s", c.revert.Timer, c.revert.Due.Format(time.DateTime))
	}
	return drivers.Errorf(drivers.ErrOutcomeUnknown, "%w; the outcome is unknown: %s", cause, advice)
}

// restore returns to a checkpoint. A refusal is tried once more on a new
// session, since a failed commit may have left the old one in a bad way.
func (d *Device) restore(ctx context.Context, checkpoint string) error {
	restore := func(ctx context.Context, driver drivers.Driver) error {
		return MaskRefusal(driver.(drivers.Checkpointer).Restore(ctx, checkpoint))
	}
	err := d.insist(ctx, restore)
	if err == nil || d.session == nil {
		return err
	}
	d.dropSession("a checkpoint had to be restored")
	return d.insist(ctx, restore)
}

// saveAfter saves where the platform needs it. done says what stands even if that fails.
func (d *Device) saveAfter(ctx context.Context, done string) error {
	if !drivers.Supports[drivers.Saver](d.target.Platform) {
		return nil
	}
	if err := d.insist(ctx, saveConfig); err != nil {
		return fmt.Errorf("%s, but saving failed, so a reboot would undo that: %w", done, err)
	}
	return nil
}
