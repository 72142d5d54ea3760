package devices

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"saltgate/drivers"
)

// ErrNoSuchCommit means that no commit with that id is scheduled or unconfirmed.
var ErrNoSuchCommit = errors.New("no such commit")

// Confirm keeps the unconfirmed commit with that id.
func (d *Device) Confirm(ctx context.Context, by Origin, id string) (Result, error) {
	return d.changing(ctx, func(ctx context.Context) (Result, error) {
		p := d.journal.unconfirmed()
		if p == nil || p.JID != id {
			return Result{}, errors.Join(fmt.Errorf("%w: %s does not await confirmation", ErrNoSuchCommit, id), d.journal.broken)
		}
		if err := d.clearTheWay(ctx, p); err != nil {
			return Result{}, err
		}
		outcome, err := d.confirm(context.WithoutCancel(ctx), p, by)
		return Result{Outcome: outcome, ID: id, Due: p.Due, Timer: p.Timer}, err
	})
}

// Cancel calls off the scheduled commits with that id, which is Unchanged, or
// undoes the unconfirmed one now, which is Reverted.
func (d *Device) Cancel(ctx context.Context, by Origin, id string) (Result, error) {
	return d.changing(ctx, func(ctx context.Context) (Result, error) {
		scheduled := func(p *plan) bool { return p.JID == id && p.Timer == "" }
		found := slices.ContainsFunc(d.journal.Plans, scheduled)
		if found {
			if err := d.journal.edit(func(r *records) { r.Plans = slices.DeleteFunc(r.Plans, scheduled) }); err != nil {
				return Result{}, err
			}
		}
		p := d.journal.unconfirmed()
		if p == nil || p.JID != id {
			if found {
				return Result{ID: id}, nil
			}
			return Result{}, errors.Join(fmt.Errorf("%w: %s is neither scheduled nor unconfirmed", ErrNoSuchCommit, id), d.journal.broken)
		}
		if err := d.clearTheWay(ctx, p); err != nil {
			return Result{}, err
		}
		outcome, err := d.revert(context.WithoutCancel(ctx), p, by)
		return Result{Outcome: outcome, ID: id, Due: p.Due, Timer: p.Timer}, err
	})
}

// clearTheWay readies the device for ending an unconfirmed commit. On some
// platforms confirming is a commit, which would take a held candidate with it.
func (d *Device) clearTheWay(ctx context.Context, p *plan) error {
	if err := errors.Join(d.holding.refuseIfLoaded(), d.refuseIfInterrupted(), d.dropIfMoved(p)); err != nil {
		return err
	}
	if c := d.holding.take(); c != nil {
		return c.discard(ctx)
	}
	return nil
}

func (d *Device) confirm(ctx context.Context, p *plan, by Origin) (Outcome, error) {
	if p.Timer == OurTimer {
		if err := d.journal.edit(func(r *records) { r.remove(p) }); err != nil {
			return Unconfirmed, err
		}
	} else if outcome, err := d.endDeviceTimer(ctx, p, drivers.Confirmer.Confirm); err != nil {
		return outcome, err
	}
	d.audit(Audit{What: "confirm", Origin: by, Diff: p.Diff, Outcome: Committed, Timer: p.Timer})
	return Committed, d.saveAfter(ctx, "the commit is confirmed")
}

// revert undoes an unconfirmed commit now. If it fails, the timer stays set.
func (d *Device) revert(ctx context.Context, p *plan, by Origin) (Outcome, error) {
	if p.Timer == OurTimer {
		if err := d.returnTo(ctx, p.Sealed); err != nil {
			return Unknown, fmt.Errorf("cannot revert commit %s: %w", p.JID, err)
		}
		d.forgetPlan(p)
	} else if outcome, err := d.endDeviceTimer(ctx, p, drivers.Confirmer.Cancel); err != nil {
		return outcome, err
	}
	d.forgetCommit()
	d.audit(Audit{What: "revert", Origin: by, Diff: p.Diff, Outcome: Reverted, Timer: p.Timer})
	return Reverted, nil
}

// returnTo brings back a sealed checkpoint.
func (d *Device) returnTo(ctx context.Context, sealed []byte) error {
	checkpoint, err := d.unseal(sealed)
	if err != nil {
		return err
	}
	if drivers.Supports[drivers.Checkpointer](d.target.Platform) {
		return d.restore(ctx, checkpoint[0].Text)
	}
	c, err := d.prepare(ctx, Change{Candidates: checkpoint})
	if err != nil {
		return err
	}
	if c.diff == "" {
		return c.discard(ctx)
	}
	_, err = (&commit{draft: c}).send(ctx)
	return err
}

// endDeviceTimer confirms or cancels. The outcome goes with an error.
func (d *Device) endDeviceTimer(ctx context.Context, p *plan, end func(drivers.Confirmer, context.Context, string) error) (Outcome, error) {
	pending, err := d.pending(ctx)
	if err != nil {
		return Unconfirmed, err
	}
	if pending {
		err = d.call(ctx, func(ctx context.Context, driver drivers.Driver) error {
			return end(driver.(drivers.Confirmer), ctx, p.Name)
		})
	}
	if !pending || errors.Is(err, drivers.ErrNotPending) {
		d.closeEnded(p)
		return Unknown, fmt.Errorf("%w: %s no longer awaits confirmation; the device has reverted it, unless somebody confirmed it there", ErrNoSuchCommit, p.JID)
	}
	if err != nil {
		// Before the time is up, only we can have stopped the timer.
		var pending bool
		again := d.insist(ctx, func(ctx context.Context, driver drivers.Driver) (err error) {
			pending, err = driver.(drivers.Confirmer).Pending(ctx)
			return err
		})
		if errors.Is(again, drivers.ErrUnsupported) && errors.Is(err, drivers.ErrRejected) {
			pending, again = true, nil
		}
		if again == nil && pending {
			return Unconfirmed, fmt.Errorf("commit %s still awaits confirmation: %w", p.JID, err)
		}
		if again != nil || !time.Now().Before(p.Due) {
			return Unknown, drivers.Errorf(drivers.ErrOutcomeUnknown, "whether commit %s stands is unknown: %w", p.JID, err)
		}
	}
	d.forgetPlan(p)
	return 0, nil
}

func (d *Device) pending(ctx context.Context) (pending bool, err error) {
	err = d.insist(ctx, func(ctx context.Context, driver drivers.Driver) (err error) {
		pending, err = d.askPending(ctx, driver.(drivers.Confirmer))
		return err
	})
	return pending, err
}

// askPending goes by our own record where the device cannot say.
func (d *Device) askPending(ctx context.Context, confirmer drivers.Confirmer) (bool, error) {
	pending, err := confirmer.Pending(ctx)
	if errors.Is(err, drivers.ErrUnsupported) {
		p := d.journal.unconfirmed()
		return p != nil && p.Timer == DeviceTimer && time.Now().Before(p.Due), nil
	}
	return pending, err
}

// closeEnded forgets a commit that the device no longer waits on.
func (d *Device) closeEnded(p *plan) {
	d.forgetPlan(p)
	if time.Now().Before(p.Due) {
		d.opts.Log.Warn("an unconfirmed commit was ended on the device", "jid", p.JID)
		return
	}
	d.forgetCommit()
	d.audit(Audit{What: "revert", Origin: p.Origin, Diff: p.Diff, Outcome: Reverted, Timer: p.Timer})
}

func (d *Device) refuseIfUnconfirmed(ctx context.Context) error {
	p := d.journal.unconfirmed()
	if p == nil || d.dropIfMoved(p) != nil {
		return nil
	}
	if p.Timer == DeviceTimer {
		if pending, err := d.pending(ctx); err != nil {
			return err
		} else if !pending {
			d.closeEnded(p)
			return nil
		}
	}
	return p.inTheWay()
}

// autoConfirm confirms on a second login, which shows that the change has not
// locked us out. The first session stays open until then, as the way back.
func (d *Device) autoConfirm(ctx context.Context, p *plan) (Outcome, error) {
	second, err := d.login(ctx)
	if prober, ok := second.(drivers.Prober); ok {
		if err = d.guard(func() error { return prober.Probe(ctx) }); err != nil {
			_ = d.guard(second.Close)
		}
	}
	if err == nil {
		locked := d.holding.locked
		d.dropSession("")
		d.adopt(second)
		d.holding.locked = locked
		return d.confirm(ctx, p, p.Origin)
	}
	err = fmt.Errorf("auto_confirm: a new login failed after the commit, so it was not confirmed: %w", err)
	outcome := Unconfirmed
	if d.session != nil {
		// If the first session is cut off too, the timer is still running.
		if outcome, _ = d.revert(ctx, p, p.Origin); outcome == Reverted {
			return Reverted, fmt.Errorf("%w; the device has reverted the change", err)
		}
	}
	return outcome, fmt.Errorf("%w; the device will revert the change at %s", err, p.Due.Format(time.DateTime))
}

// Unconfirmed returns the id of our commit that awaits confirmation, or "" if there is none.
func (d *Device) Unconfirmed(ctx context.Context) (id string, err error) {
	err = d.inTurn(ctx, func(context.Context) error {
		if p := d.journal.unconfirmed(); p != nil {
			id = p.JID
		}
		return nil
	})
	return id, err
}
