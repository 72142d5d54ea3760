package devices

import (
	"context"
	"errors"
	"slices"
	"strings"

	"saltgate/drivers"
)

// DryRun loads a change, reads its diff and discards it.
func (d *Device) DryRun(ctx context.Context, change Change) (Result, error) {
	return d.changing(ctx, func(ctx context.Context) (Result, error) {
		c, err := d.prepare(ctx, change)
		if c == nil {
			return Result{}, err
		}
		return Result{Diff: c.diff}, c.discard(ctx)
	})
}

// Configure loads a change and, if anything differs, commits it. Once the
// commit has begun, the end of ctx does not interrupt it.
func (d *Device) Configure(ctx context.Context, change Change, terms Terms) (Result, error) {
	return d.changing(ctx, func(ctx context.Context) (Result, error) {
		d.holding.lost = "" // A whole change takes the place of a lost one.
		if err := terms.check(d.target.Platform); err != nil {
			return Result{}, err
		}
		c, err := d.prepare(ctx, change)
		if c == nil {
			return Result{}, err
		}
		return d.conclude(ctx, c, terms)
	})
}

// Save makes the running configuration the one that the device starts with.
func (d *Device) Save(ctx context.Context) error {
	return d.onSameDevice(ctx, func(ctx context.Context) error {
		if err := need[drivers.Saver](d, "save its configuration"); err != nil {
			return err
		}
		if err := errors.Join(d.refuseIfInterrupted(), d.refuseIfUnconfirmed(ctx)); err != nil {
			return err
		}
		return d.read(ctx, saveConfig)
	})
}

// Reconfigure is Do for work that changes, commits or saves configuration outside any transaction.
// It would get ahead of a held candidate, and confirm an unconfirmed commit or be undone with it.
func (d *Device) Reconfigure(ctx context.Context, work func(context.Context, drivers.Driver) error) error {
	return d.onSameDevice(ctx, func(ctx context.Context) error {
		d.dropIfDead()
		if err := errors.Join(d.holding.refuseIfLoaded(), d.refuseIfInterrupted(), d.refuseIfUnconfirmed(ctx)); err != nil {
			return err
		}
		return d.use(ctx, work)
	})
}

// changing gives f a turn, and afterwards takes again a lock that Lock asked to keep.
func (d *Device) changing(ctx context.Context, f func(context.Context) (Result, error)) (result Result, err error) {
	err = d.onSameDevice(ctx, func(ctx context.Context) (err error) {
		d.dropIfDead()
		result, err = f(ctx)
		return errors.Join(err, d.relock(ctx))
	})
	return result, err
}

// prepare locks and loads. With no draft and no error, there was nothing to load.
func (d *Device) prepare(ctx context.Context, change Change) (*draft, error) {
	if err := d.holding.refuseIfLoaded(); err != nil {
		return nil, err
	}
	candidates, err := d.candidates(ctx, change)
	if err != nil || len(candidates) == 0 {
		return nil, err
	}
	c, err := d.takeOrLock(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.load(ctx, candidates, change.Check); err != nil {
		return nil, errors.Join(err, c.discard(ctx))
	}
	return c, nil
}

// candidates returns what a change loads, without the merges of nothing.
func (d *Device) candidates(ctx context.Context, change Change) ([]drivers.Candidate, error) {
	if err := need[drivers.Configurer](d, "change configuration"); err != nil {
		return nil, err
	}
	all := slices.Clone(change.Candidates)
	if change.Derive != nil {
		var derived drivers.Candidate
		err := d.read(ctx, func(ctx context.Context, driver drivers.Driver) (err error) {
			derived, err = change.Derive(ctx, driver)
			return err
		})
		if err != nil {
			return nil, err
		}
		all = append(all, derived)
	}
	for i := range all {
		var err error
		if all[i], err = clean(all[i]); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(all, func(c drivers.Candidate) bool {
		return c.Options == nil && strings.TrimSpace(c.Text) == ""
	}), nil
}

func saveConfig(ctx context.Context, driver drivers.Driver) error {
	return driver.(drivers.Saver).Save(ctx)
}
