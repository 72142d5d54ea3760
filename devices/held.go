package devices

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"saltgate/drivers"
)

// HoldLimit is how long a candidate or a lock is held after its last use.
const HoldLimit = 30 * time.Minute

// The errors about a held candidate.
var (
	ErrHeld        = errors.New("a candidate is held")
	ErrNothingHeld = errors.New("no candidate is held")
)

var (
	errDropped = errors.New("the whole held candidate has been dropped")
	errCutOff  = fmt.Errorf("%w: a part of this job's change has failed or been dropped; load all of it again, in a new job", ErrNothingHeld)
)

// holding is the draft that a device keeps between jobs.
type holding struct {
	change *draft
	until  time.Time
	// locked means that Lock was called, and Unlock not yet.
	locked bool
	// lost says why a loaded candidate went, until somebody has been told.
	lost string
	// stranded means that the lost one is still on the device, in a shared candidate.
	stranded bool
	// cutOff are the latest jobs whose change lacks a part. Their later loads are the tail of that change.
	cutOff []string
	// idle means that the last Hold found nothing to change.
	idle bool
}

func (h *holding) loaded() bool { return h.change != nil && len(h.change.loaded) > 0 }

func (h *holding) lose(reason string) {
	if h.loaded() {
		h.lost, h.stranded = reason, false
	}
	h.change, h.locked = nil, false
}

func (h *holding) cut(jids ...string) {
	for _, jid := range jids {
		if jid != "" && !slices.Contains(h.cutOff, jid) {
			h.cutOff = append(h.cutOff[max(len(h.cutOff)-QueueLimit+1, 0):], jid)
		}
	}
}

func (h *holding) take() (c *draft) {
	c, h.change = h.change, nil
	return c
}

func (h *holding) refuseIfLoaded() error {
	if !h.loaded() {
		return nil
	}
	return fmt.Errorf("%w, from a load with commit=False: commit or discard it first, or it expires at %s", ErrHeld, h.until.Format(time.DateTime))
}

// loss is the error for a job that counts on a candidate which is gone.
func (h *holding) loss() error {
	if h.lost == "" {
		return nil
	}
	if h.stranded {
		return fmt.Errorf("%w, because %s: %w", ErrNothingHeld, h.lost, drivers.ErrLeftShared)
	}
	return fmt.Errorf("%w: the one that was loaded has been dropped, because %s; load all of it again", ErrNothingHeld, h.lost)
}

// reportLoss is loss, once.
func (h *holding) reportLoss() error {
	err := h.loss()
	h.lost = ""
	return err
}

// Hold loads a change and keeps it, on top of any that is held. Until Commit,
// Discard, HoldLimit or the loss of the session, other changes and dry runs
// are refused. A candidate that changes nothing is not kept, and a failed load
// drops the whole candidate. A caller whose load fails in any way must call LoadFailed.
func (d *Device) Hold(ctx context.Context, change Change) (Result, error) {
	return d.changing(ctx, func(ctx context.Context) (Result, error) {
		// Going on after a loss would have the next commit apply the tail of a change.
		if slices.Contains(d.holding.cutOff, change.JID) {
			return Result{}, errCutOff
		}
		if d.holding.lost != "" {
			d.holding.cut(change.JID)
		}
		candidates, err := d.candidates(ctx, change)
		if err = errors.Join(err, d.holding.reportLoss()); err != nil {
			return Result{}, err
		}
		adding := d.holding.loaded()
		c, err := d.takeOrLock(ctx)
		if err != nil {
			return Result{}, err
		}
		c.jobs = append(c.jobs, change.JID)
		if err = c.load(ctx, candidates, change.Check); err != nil && adding {
			d.holding.cut(c.jobs...)
			err = fmt.Errorf("%w; %w", err, errDropped)
		}
		if err != nil || c.diff == "" {
			d.holding.idle = err == nil
			return Result{}, errors.Join(err, c.discard(ctx))
		}
		d.hold(c)
		return Result{Outcome: Held, Diff: c.diff}, nil
	})
}

// LoadFailed hears that a job's load, which was to be held, has failed, perhaps
// before it came here. The change now lacks a part, so what is held is dropped,
// and the job can add no more. The error says so, if anything was held.
func (d *Device) LoadFailed(ctx context.Context, jid string) error {
	_, err := d.changing(context.WithoutCancel(ctx), func(ctx context.Context) (Result, error) {
		// What is held after the job was cut off is another's change.
		if slices.Contains(d.holding.cutOff, jid) {
			return Result{}, nil
		}
		d.holding.cut(jid)
		if d.holding.idle = false; !d.holding.loaded() {
			return Result{}, nil
		}
		c := d.holding.take()
		d.holding.cut(c.jobs...)
		return Result{}, errors.Join(errDropped, c.discard(ctx))
	})
	return err
}

// Compare returns the diff of the held candidate, or "" if none is held.
func (d *Device) Compare(ctx context.Context) (string, error) {
	result, err := d.changing(ctx, func(ctx context.Context) (Result, error) {
		c := d.holding.change
		if c == nil {
			return Result{}, d.holding.loss()
		}
		err := c.compare(ctx)
		return Result{Diff: c.diff}, err
	})
	return result.Diff, err
}

// Check has the device validate the held candidate, which stays held.
func (d *Device) Check(ctx context.Context) error {
	_, err := d.changing(ctx, func(ctx context.Context) (Result, error) {
		if c := d.holding.change; c != nil {
			return Result{}, c.check(ctx)
		}
		if err := d.holding.loss(); err != nil {
			return Result{}, err
		}
		c, err := d.lock(ctx)
		if err != nil {
			return Result{}, err
		}
		return Result{}, errors.Join(c.check(ctx), c.discard(ctx))
	})
	return err
}

// Commit commits the held candidate. With none it is ErrNothingHeld, unless
// the last Hold found nothing to change.
func (d *Device) Commit(ctx context.Context, terms Terms) (Result, error) {
	return d.changing(ctx, func(ctx context.Context) (Result, error) {
		if err := terms.check(d.target.Platform); err != nil {
			return Result{}, err
		}
		if slices.Contains(d.holding.cutOff, terms.JID) {
			return Result{}, errCutOff
		}
		if !d.holding.loaded() {
			if err := d.holding.reportLoss(); err != nil || d.holding.idle {
				return Result{}, err
			}
			return Result{}, fmt.Errorf("%w: load one with commit=False first", ErrNothingHeld)
		}
		c := d.holding.take()
		if err := c.compare(ctx); err != nil {
			return Result{}, errors.Join(err, c.discard(ctx))
		}
		return d.conclude(ctx, c, terms)
	})
}

// Discard drops the held candidate, if there is one.
func (d *Device) Discard(ctx context.Context) error {
	_, err := d.changing(ctx, func(ctx context.Context) (Result, error) {
		d.holding.idle = false
		if err := d.holding.reportLoss(); err != nil && d.holding.stranded {
			return Result{}, err
		}
		if !d.holding.loaded() {
			return Result{}, d.abandonLeftovers(ctx)
		}
		return Result{}, d.holding.take().discard(ctx)
	})
	return err
}

// Lock keeps the configuration locked until Unlock, HoldLimit or the loss of
// the session. Our own changes go ahead: each ends by unlocking and locking again.
func (d *Device) Lock(ctx context.Context) error {
	_, err := d.changing(ctx, func(context.Context) (Result, error) {
		d.holding.locked = true
		return Result{}, nil
	})
	return err
}

// Unlock ends Lock, and drops any held candidate.
func (d *Device) Unlock(ctx context.Context) error {
	return d.inTurn(ctx, func(ctx context.Context) error {
		c := d.holding.change
		d.holding.lose("the configuration was unlocked")
		if c == nil {
			return nil
		}
		return c.discard(ctx)
	})
}

func (d *Device) takeOrLock(ctx context.Context) (*draft, error) {
	d.holding.idle = false
	if c := d.holding.take(); c != nil {
		return c, nil
	}
	return d.lock(ctx)
}

func (d *Device) relock(ctx context.Context) error {
	if !d.holding.locked || d.holding.change != nil {
		return nil
	}
	c, err := d.lock(ctx)
	if d.holding.locked = err == nil; err == nil {
		d.hold(c)
	}
	return err
}

func (d *Device) hold(c *draft) {
	d.holding.change, d.holding.until = c, time.Now().Add(HoldLimit)
	d.armPlans()
}

// releaseHeld drops what is held without having been asked to.
func (d *Device) releaseHeld(ctx context.Context, reason string) {
	c := d.holding.change
	if d.holding.lose(reason); c == nil {
		return
	}
	d.opts.Log.Warn("releasing the held candidate", "reason", reason)
	if err := c.discard(ctx); err != nil {
		d.opts.Log.Warn("releasing the held candidate", "error", d.scrub(err))
	}
}
