package devices

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"saltgate/drivers"
)

const (
	probeInterval = 5 * time.Minute
	// recentContact is how long an answer from the device settles a ping.
	recentContact = time.Minute
	// The waits between tries double from the first to the last.
	firstRetry, lastRetry = 5 * time.Second, probeInterval
)

// State is whether a device answers.
type State string

// The states.
const (
	Untried State = "untried"
	Up      State = "up"
	Down    State = "down"
)

// Status is a snapshot of a device's health.
type Status struct {
	State State
	// Since is when the state began.
	Since time.Time
	// Connected means that a session is open.
	Connected bool
	// LastError is the last failure of a login or a session, and Kind is its kind.
	LastError error
	Kind      drivers.Kind
	// RetryAt is when a device that is down will next be tried.
	RetryAt time.Time
	// Reconnects counts the logins after the first, except those made on demand.
	Reconnects int
	// Busy is the total length of the device's turns.
	Busy time.Duration
	// Queued counts the jobs that are waiting for a turn.
	Queued int
	// Holding means that a candidate or a lock is held between jobs.
	Holding bool
}

// Status never waits for the device.
func (d *Device) Status() Status {
	d.mu.Lock()
	defer d.mu.Unlock()
	s := d.status
	s.Connected = d.session != nil && d.session.Alive()
	if !d.busySince.IsZero() {
		s.Busy += time.Since(d.busySince)
	}
	return s
}

// Ping returns nil if the device answers. An open session or a contact in the
// last minute settles that at once; otherwise it takes a turn and probes.
func (d *Device) Ping(ctx context.Context) error {
	if d.knownUp() {
		return nil
	}
	return d.inTurn(ctx, func(ctx context.Context) error {
		if d.knownUp() {
			return nil
		}
		return d.probe(ctx)
	})
}

func (d *Device) knownUp() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.status.State != Up || d.wanted != d.target || d.life.Err() != nil {
		return false
	}
	if _, connectionless := d.session.(drivers.Prober); d.session != nil && !connectionless {
		// A session that has ended since the last contact casts doubt on that contact.
		return d.session.Alive()
	}
	return time.Since(d.lastContact) < recentContact
}

func (d *Device) probe(ctx context.Context) error {
	err := d.read(ctx, func(ctx context.Context, driver drivers.Driver) error {
		if prober, ok := driver.(drivers.Prober); ok {
			return prober.Probe(ctx)
		}
		return nil
	})
	if errors.Is(err, drivers.ErrTimedOut) && ctx.Err() == nil && d.Status().RetryAt.Before(time.Now()) {
		d.markDown(err)
	}
	return err
}

// probeIn sets the next check, up to a fifth early so that a pool's are spread out.
func (d *Device) probeIn(wait time.Duration) time.Time {
	wait -= rand.N(wait/5 + 1)
	due := time.Now().Add(wait)
	d.arm(&d.probeTimer, wait, d.checkHealth)
	return due
}

func (d *Device) checkHealth() {
	// A failure sets an earlier or later time, and is logged there.
	d.probeIn(probeInterval)
	_ = d.inTurn(d.life, func(ctx context.Context) error {
		if !d.knownUp() {
			if err := d.probe(ctx); err != nil {
				return err
			}
		}
		d.tidy(ctx)
		return nil
	})
}

func (d *Device) markUp() {
	d.failures = 0
	d.mu.Lock()
	d.lastContact, d.status.RetryAt = time.Now(), time.Time{}
	d.mu.Unlock()
	if d.enter(Up) == Down {
		d.opts.Log.Info("the device is up")
		d.probeIn(probeInterval)
		if d.opts.OnUpDown != nil {
			d.opts.OnUpDown(true, nil)
		}
	}
}

func (d *Device) markDown(cause error) {
	previous := d.Status().Kind
	cause = d.scrub(cause)
	d.noteError(cause)
	first, last := firstRetry, lastRetry
	if errors.Is(cause, drivers.ErrLoginRefused) {
		first, last = drivers.FirstRefusedRetry, drivers.LastRefusedRetry
	}
	if previous != drivers.KindOf(cause) {
		d.failures = 0
	}
	retryAt := d.probeIn(min(first<<min(d.failures, 10), last))
	d.failures++
	d.mu.Lock()
	d.status.RetryAt = retryAt
	d.mu.Unlock()
	was := d.enter(Down)
	if was != Down || d.failures == 1 {
		d.opts.Log.Warn("the device is down", "error", cause)
	}
	if was != Down && d.opts.OnUpDown != nil {
		d.opts.OnUpDown(false, cause)
	}
}

func (d *Device) endBackOff() {
	d.failures = 0
	d.mu.Lock()
	defer d.mu.Unlock()
	d.status.RetryAt = time.Time{}
}

func (d *Device) enter(state State) (was State) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if was = d.status.State; was != state {
		d.status.State, d.status.Since = state, time.Now()
	}
	return was
}

// noteError records a failure of the session, which holds no secret.
func (d *Device) noteError(err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.status.LastError, d.status.Kind = err, drivers.KindOf(err)
	d.lastContact = time.Time{}
}
