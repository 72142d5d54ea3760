package devices

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"saltgate/drivers"
)

const (
	// maxPlans bounds one device's scheduled commits.
	maxPlans = 256
	// planRetry is the wait before a plan that could not run is tried again.
	planRetry = 15 * time.Second
	// maxLateness is how late a scheduled commit may still run. Any later, and
	// its maintenance window may be over. A revert is never too late.
	maxLateness = 10 * time.Minute
)

// plan is a scheduled commit or, if it has a Timer, the revert of an unconfirmed one.
type plan struct {
	Origin
	Due   time.Time `json:"due"`
	Timer Timer     `json:"timer,omitempty"`
	// Device is the platform and address that the plan was made for.
	Device string `json:"device"`
	// Name is the one that the driver's Lock was given.
	Name string `json:"name"`
	// Diff is masked.
	Diff string `json:"diff"`
	// Sealed is the candidates to commit, or the checkpoint that our timer returns to.
	Sealed      []byte        `json:"sealed,omitempty"`
	Message     string        `json:"message,omitempty"`
	RevertIn    time.Duration `json:"revert_in,omitempty"`
	AutoConfirm bool          `json:"auto_confirm,omitempty"`

	notBefore time.Time
}

func (p *plan) next() time.Time {
	if p.notBefore.After(p.Due) {
		return p.notBefore
	}
	return p.Due
}

func (p *plan) inTheWay() error {
	return fmt.Errorf("commit %s awaits confirmation until %s: confirm or cancel it first", p.JID, p.Due.Format(time.DateTime))
}

func (t Target) address() string { return t.Platform.Name + " " + t.Settings.Address(0) }

func (d *Device) newPlan(c *draft, terms Terms, due time.Time) *plan {
	return &plan{
		Origin: terms.Origin, Due: due, Device: d.target.address(), Name: c.name, Diff: d.maskDiff(c.diff),
		Message: terms.Message, RevertIn: terms.RevertIn, AutoConfirm: terms.AutoConfirm,
	}
}

func (d *Device) schedule(ctx context.Context, c *draft, terms Terms) (Result, error) {
	result := Result{Diff: c.diff}
	var err error
	switch {
	case d.opts.Brief:
		err = drivers.Errorf(drivers.ErrUnsupported, "a commit cannot be put off by a process that ends with this job")
	case terms.Options != nil || slices.ContainsFunc(c.loaded, func(c drivers.Candidate) bool { return c.Options != nil }):
		err = drivers.Errorf(drivers.ErrUnsupported, "a change with a platform's own options cannot be scheduled")
	case len(d.journal.Plans) >= maxPlans:
		err = fmt.Errorf("the limit of %d scheduled commits is reached", maxPlans)
	case terms.AutoConfirm:
		_, _, err = c.chooseTimer(ctx, terms)
	}
	if err = errors.Join(err, c.discard(ctx)); err != nil {
		return result, err
	}
	p := d.newPlan(c, terms, terms.At)
	if p.Sealed, err = d.seal(c.loaded...); err != nil {
		return result, err
	}
	if err := d.addPlan(p); err != nil {
		return result, err
	}
	result.Outcome, result.ID, result.Due = Scheduled, p.JID, p.Due
	return result, nil
}

func (d *Device) addPlan(p *plan) error {
	defer d.armPlans()
	return d.journal.edit(func(r *records) {
		r.Plans = append(r.Plans, p)
		slices.SortStableFunc(r.Plans, func(a, b *plan) int { return a.Due.Compare(b.Due) })
	})
}

func (d *Device) forgetPlan(p *plan) { d.forget(func(r *records) { r.remove(p) }) }

// armPlans sets the timer for the next plan, or the expiry of what is held.
func (d *Device) armPlans() {
	var times []time.Time
	for _, p := range d.journal.Plans {
		times = append(times, p.next())
	}
	if p := d.journal.Committing; p != nil {
		times = append(times, p.next())
	}
	if d.holding.change != nil {
		times = append(times, d.holding.until)
	}
	if len(times) > 0 {
		d.arm(&d.planTimer, time.Until(slices.MinFunc(times, time.Time.Compare)), d.runPlans)
	}
}

func (d *Device) runPlans() {
	_, err := d.changing(d.life, func(ctx context.Context) (Result, error) {
		defer d.armPlans()
		d.undoInterrupted(ctx)
		if d.holding.change != nil && !time.Now().Before(d.holding.until) {
			d.releaseHeld(ctx, fmt.Sprintf("it was not committed within %.0f minutes", HoldLimit.Minutes()))
		}
		// Commits keep their order: one that has to wait holds back the later ones.
		var waiting *plan
		for _, p := range slices.Clone(d.journal.Plans) {
			switch {
			case ctx.Err() != nil || time.Now().Before(p.Due):
				continue
			case p.Timer == "" && waiting != nil:
				p.notBefore = waiting.notBefore
			case !time.Now().Before(p.notBefore):
				d.runPlan(ctx, p)
				p.notBefore = time.Now().Add(planRetry)
			}
			if p.Timer == "" && slices.Contains(d.journal.Plans, p) {
				waiting = p
			}
		}
		return Result{}, nil
	})
	if err != nil {
		d.arm(&d.planTimer, planRetry, d.runPlans)
	}
}

// runPlan leaves a plan in the journal if it is to be tried again.
func (d *Device) runPlan(ctx context.Context, p *plan) {
	if d.dropIfMoved(p) != nil {
		return
	}
	switch p.Timer {
	case DeviceTimer:
		if pending, err := d.pending(ctx); err == nil && !pending {
			d.closeEnded(p)
		}
	case OurTimer:
		d.releaseHeld(ctx, "an unconfirmed commit had to be reverted")
		if outcome, err := d.revert(context.WithoutCancel(ctx), p, p.Origin); err != nil && p.notBefore.IsZero() {
			err = fmt.Errorf("%w; it will be tried again until it works, or the commit is confirmed", err)
			d.audit(Audit{What: "revert", Origin: p.Origin, Diff: p.Diff, Outcome: outcome, Timer: p.Timer, Err: err})
		}
	default:
		d.runScheduled(ctx, p)
	}
}

func (d *Device) runScheduled(ctx context.Context, p *plan) {
	if late := time.Since(p.Due); late > maxLateness {
		d.giveUp(p, fmt.Errorf("it could not be run within %.0f minutes of %s", maxLateness.Minutes(), p.Due.Format(time.DateTime)))
		return
	}
	candidates, err := d.unseal(p.Sealed)
	if err != nil {
		d.giveUp(p, err)
		return
	}
	c, err := d.prepare(ctx, Change{Candidates: candidates})
	if c == nil {
		if errors.Is(err, drivers.ErrRejected) && !errors.Is(err, errCannotLock) {
			d.giveUp(p, err)
		} else {
			d.opts.Log.Warn("a scheduled commit has to wait", "jid", p.JID, "error", d.scrub(err))
		}
		return
	}
	// Taken off the disk first, so that no crash can make it run twice.
	if err := d.journal.edit(func(r *records) { r.remove(p) }); err != nil {
		d.opts.Log.Error("cannot run a scheduled commit", "jid", p.JID, "error", d.scrub(errors.Join(err, c.discard(ctx))))
		return
	}
	ctx = context.WithoutCancel(ctx)
	attempt := &commit{draft: c, terms: Terms{Origin: p.Origin, Message: p.Message, RevertIn: p.RevertIn, AutoConfirm: p.AutoConfirm}}
	if c.diff == "" {
		err = c.discard(ctx)
	} else if err = attempt.prepare(ctx); err != nil {
		d.giveUp(p, errors.Join(err, c.discard(ctx)))
	} else {
		_, err = attempt.run(ctx)
	}
	if err != nil {
		d.opts.Log.Warn("a scheduled commit failed", "jid", p.JID, "error", d.scrub(err))
	}
}

// dropIfMoved gives a plan up if the minion now stands for another device.
func (d *Device) dropIfMoved(p *plan) error {
	if p.Device == d.target.address() {
		return nil
	}
	err := fmt.Errorf("commit %s was meant for %s, and the device is now %s", p.JID, p.Device, d.target.address())
	d.giveUp(p, err)
	return err
}

func (d *Device) giveUp(p *plan, why error) {
	d.forgetPlan(p)
	a := Audit{What: "commit", Origin: p.Origin, Diff: p.Diff, Timer: p.Timer}
	if p.Timer != "" {
		a.What, a.Outcome = "revert", Unknown
	}
	a.Err = fmt.Errorf("the planned %s %s was given up: %w", a.What, p.JID, why)
	d.audit(a)
}
