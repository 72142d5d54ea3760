package devices

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/transport/pin"
)

type work = func(context.Context, drivers.Driver) error

var errPanic = errors.New("internal error")

// endsSession reports whether nothing more can be trusted on the session that gave err.
func endsSession(err error) bool {
	for _, fatal := range []error{
		drivers.ErrUnreachable, drivers.ErrTimedOut, drivers.ErrLoginRefused, drivers.ErrKeyChanged, drivers.ErrOutcomeUnknown, errPanic,
	} {
		if errors.Is(err, fatal) {
			return true
		}
	}
	return false
}

// use connects if need be, and runs w once.
func (d *Device) use(ctx context.Context, w work) error {
	before := d.sessionID
	if err := d.connect(ctx); err != nil {
		return err
	}
	fresh, connectionless := d.sessionID != before, drivers.Supports[drivers.Prober](d.target.Platform)
	err := d.call(ctx, w)
	if fresh && connectionless && errors.Is(err, drivers.ErrUnreachable) && ctx.Err() == nil {
		d.markDown(err) // Opening such a driver need not have touched the device.
	}
	return err
}

// read is use, tried again if the session was an old one and is found dead.
func (d *Device) read(ctx context.Context, w work) error {
	old := d.session != nil && d.session.Alive()
	err := d.use(ctx, w)
	if old && d.session == nil && errors.Is(err, drivers.ErrUnreachable) && ctx.Err() == nil {
		return d.use(ctx, w)
	}
	return err
}

// call runs w on the open session, and drops that if it is of no more use.
func (d *Device) call(ctx context.Context, w work) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	err := d.guard(func() error { return w(ctx, d.session) })
	if !endsSession(err) && (err == nil || ctx.Err() == nil) {
		unheard := errors.Is(err, drivers.ErrUnsupported) || errors.Is(err, drivers.ErrSideLogin)
		if _, connectionless := d.session.(drivers.Prober); !connectionless || !unheard {
			d.markUp()
		}
		return err
	}
	d.dropSession("the session was lost")
	d.noteError(d.scrub(err))
	if errors.Is(err, drivers.ErrLoginRefused) || errors.Is(err, drivers.ErrKeyChanged) {
		d.markDown(err)
	} else {
		d.probeIn(firstRetry)
	}
	return err
}

// guard turns a driver's panic into an error.
func (d *Device) guard(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%w in the %s driver: %v", errPanic, d.target.Platform.Name, p)
			d.opts.Log.Error("panic", "error", d.scrub(err), "stack", string(debug.Stack()))
		}
	}()
	return f()
}

// connect leaves the device with a session that is not known to be dead.
func (d *Device) connect(ctx context.Context) error {
	if d.dropIfDead(); d.session != nil {
		return nil
	}
	if s := d.Status(); s.State == Down && d.failures > 0 {
		if s.Kind == drivers.ErrLoginRefused && time.Now().Before(s.RetryAt) {
			return fmt.Errorf("%w; so as not to lock the account, the next try is at %s, or on new credentials or napalm.reconnect",
				s.LastError, s.RetryAt.Format(time.DateTime))
		}
		if d.attempted.After(d.arrived) {
			return s.LastError // Or each waiting job would sit out a timeout of its own.
		}
	}
	d.attempted = time.Now()
	session, err := d.login(ctx)
	if err != nil {
		if ctx.Err() == nil {
			d.markDown(err)
		}
		return err
	}
	d.adopt(session)
	return nil
}

// login opens a session and leaves the current one alone.
func (d *Device) login(ctx context.Context) (session drivers.Driver, err error) {
	slot, err := d.opts.Logins.acquire(ctx, pin.Set{Minion: d.opts.ID, Dir: d.opts.Dir})
	if err != nil {
		return nil, err
	}
	defer slot.release()
	settings := d.target.Settings
	if d.target.Transcript != nil {
		d.transcript.flush()
		d.transcript = &transcript{to: d.target.Transcript, settings: settings}
		settings.Transcript = d.transcript
	}
	timed, cancel := context.WithTimeout(ctx, settings.Timeout)
	defer cancel()
	err = d.guard(func() (err error) {
		session, err = d.target.Platform.Open(timed, settings, slot)
		return err
	})
	switch {
	case err == nil:
		return session, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case timed.Err() != nil && drivers.KindOf(err) == "":
		err = drivers.Errorf(drivers.ErrTimedOut, "no login within %s: %w", settings.Timeout, err)
	}
	return nil, fmt.Errorf("cannot connect to %s: %w", d.opts.ID, err)
}

func (d *Device) adopt(session drivers.Driver) {
	d.mu.Lock()
	d.session = session
	if d.sessionID > 0 && !d.target.OnDemand {
		d.status.Reconnects++
	}
	d.mu.Unlock()
	d.sessionID++
	if _, connectionless := session.(drivers.Prober); !connectionless {
		d.markUp()
	}
}

func (d *Device) dropIfDead() {
	if d.session != nil && !d.session.Alive() {
		d.dropSession("the session was lost")
	}
}

// dropSession closes the session. A candidate held on it is lost, for the reason given.
func (d *Device) dropSession(reason string) {
	session := d.session
	if session == nil {
		return
	}
	d.mu.Lock()
	d.session = nil
	d.mu.Unlock()
	stranded := d.holding.loaded() && d.holding.change.shared
	if d.holding.lose(reason); stranded {
		d.holding.stranded = true
		d.opts.Log.Error("the held candidate is lost", "reason", reason, "error", drivers.ErrLeftShared)
	}
	if err := d.guard(session.Close); err != nil {
		d.opts.Log.Debug("closing the session", "error", d.scrub(err))
	}
	d.transcript.flush()
}

// logOut is dropSession after tidying up on the device.
func (d *Device) logOut(ctx context.Context, reason string) {
	d.releaseHeld(ctx, reason)
	d.dropSession(reason)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lastContact = time.Time{}
}

// recoveryTries is how often a step that tidies up is tried.
const recoveryTries = 3

// insist runs w, which must be safe to repeat, until it has had an answer. It
// logs in again as needed.
func (d *Device) insist(ctx context.Context, w work) (err error) {
	for try := range recoveryTries {
		if try > 1 {
			select {
			case <-time.After(d.target.Settings.Timeout / 20):
			case <-d.life.Done():
				return err
			}
		}
		d.arrived = time.Now()
		if err = d.use(ctx, w); err == nil || d.session != nil || errors.Is(err, drivers.ErrLoginRefused) {
			break
		}
	}
	return err
}
