package devices

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers"
)

// maxLeftovers bounds the candidates remembered for a device that will not drop them.
const maxLeftovers = 16

var errCannotLock = errors.New("cannot lock the configuration")

// drafter is a drivers.Configurer without its Commit.
type drafter interface {
	Load(context.Context, drivers.Candidate) error
	Diff(context.Context) (string, error)
	Discard(context.Context) error
	Unlock(context.Context) error
}

// draft is a lock on the device and the candidate loaded under it. It is all
// that a dry run gets, and it cannot commit.
type draft struct {
	device    *Device
	steps     drafter
	name      string
	sessionID int
	loaded    []drivers.Candidate
	diff      string
	// jobs are those that have added to it, if it is held.
	jobs []string
	// shared means that its edits would outlive the session, among other people's.
	shared bool
}

// lock starts a draft.
func (d *Device) lock(ctx context.Context) (*draft, error) {
	if err := errors.Join(need[drivers.Configurer](d, "change configuration"), d.journal.broken, d.refuseIfInterrupted()); err != nil {
		return nil, err
	}
	if err := d.connect(ctx); err != nil {
		return nil, err
	}
	d.tidy(ctx)
	c := &draft{device: d, name: "saltgate_" + strings.ToLower(rand.Text()[:16])}
	// Written first, so that the candidate is found again even after a crash.
	if drivers.Supports[drivers.Abandoner](d.target.Platform) {
		earlier := d.journal.Leftovers[max(len(d.journal.Leftovers)-maxLeftovers, 0):]
		if err := d.journal.edit(func(r *records) { r.Leftovers = append(slices.Clone(earlier), c.name) }); err != nil {
			return nil, err
		}
	}
	sent := false
	err := d.use(ctx, func(ctx context.Context, driver drivers.Driver) error {
		configurer := driver.(drivers.Configurer)
		c.steps, c.sessionID, sent = configurer, d.sessionID, true
		return configurer.Lock(ctx, c.name)
	})
	if err == nil {
		sharer, ok := c.steps.(drivers.CandidateSharer)
		c.shared = ok && sharer.SharesCandidate()
		return c, nil
	}
	err = fmt.Errorf("%w: %w", errCannotLock, err)
	if sent && d.session == nil {
		return nil, errors.Join(err, d.abandonLeftovers(context.WithoutCancel(ctx)))
	}
	d.forgetLeftover(c.name)
	return nil, err
}

// step runs on the session that took the lock, or not at all.
func (c *draft) step(ctx context.Context, f func(context.Context) error) error {
	d := c.device
	if d.session == nil || d.sessionID != c.sessionID {
		return drivers.Errorf(drivers.ErrUnreachable, "the session that held the candidate is gone")
	}
	return MaskRefusal(d.call(ctx, func(ctx context.Context, _ drivers.Driver) error { return f(ctx) }))
}

// load adds the candidates and reads the diff.
func (c *draft) load(ctx context.Context, candidates []drivers.Candidate, check bool) error {
	for _, candidate := range candidates {
		if err := c.step(ctx, func(ctx context.Context) error { return c.steps.Load(ctx, candidate) }); err != nil {
			return err
		}
		c.loaded = append(c.loaded, candidate)
	}
	if err := c.compare(ctx); err != nil || !check || c.diff == "" {
		return err
	}
	return c.check(ctx)
}

func (c *draft) compare(ctx context.Context) error {
	if len(c.loaded) == 0 {
		return nil
	}
	return c.step(ctx, func(ctx context.Context) (err error) {
		c.diff, err = c.steps.Diff(ctx)
		return err
	})
}

func (c *draft) check(ctx context.Context) error {
	if err := need[drivers.Checker](c.device, "check a candidate"); err != nil {
		return err
	}
	return c.step(ctx, c.steps.(drivers.Checker).Check)
}

// discard drops the candidate and unlocks, even if the job has been cancelled.
func (c *draft) discard(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	err := c.step(ctx, c.steps.Discard)
	if err != nil && c.shared {
		return errors.Join(drivers.ErrLeftShared, c.finish(ctx, err))
	}
	return c.finish(ctx, err)
}

// finish unlocks. If that or the step before it failed, it closes the session,
// which frees a lock, and removes what may outlive the session. It fails only
// if something is left on the device.
func (c *draft) finish(ctx context.Context, err error) error {
	d := c.device
	if err = errors.Join(err, c.step(ctx, c.steps.Unlock)); err == nil {
		d.forgetLeftover(c.name)
		return nil
	}
	if d.sessionID == c.sessionID {
		d.dropSession("")
	}
	return d.abandonLeftovers(ctx)
}

// abandonLeftovers drops the candidates that earlier sessions left on the device.
func (d *Device) abandonLeftovers(ctx context.Context) error {
	if d.holding.change != nil || !drivers.Supports[drivers.Abandoner](d.target.Platform) {
		return nil
	}
	var failed error
	for _, name := range slices.Clone(d.journal.Leftovers) {
		err := d.insist(ctx, func(ctx context.Context, driver drivers.Driver) error {
			return driver.(drivers.Abandoner).Abandon(ctx, name)
		})
		if err == nil {
			d.forgetLeftover(name)
			continue
		}
		failed = fmt.Errorf("the candidate %s may still be on the device, and will be removed later: %w", name, err)
		if d.session == nil {
			break
		}
	}
	return failed
}

// tidy is abandonLeftovers for a job that can go on without it.
func (d *Device) tidy(ctx context.Context) {
	if err := d.abandonLeftovers(ctx); err != nil {
		d.opts.Log.Warn("cannot tidy up", "error", d.scrub(err))
	}
}

func (d *Device) forgetLeftover(name string) {
	if i := slices.Index(d.journal.Leftovers, name); i >= 0 {
		d.forget(func(r *records) { r.Leftovers = slices.Delete(r.Leftovers, i, i+1) })
	}
}
