// Package devices keeps the session with one network device: it queues the
// jobs, connects on demand, backs off, tracks the device's health, and runs
// the one configuration transaction that every platform shares.
package devices

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"saltgate/drivers"
)

// QueueLimit is how many jobs may wait for one device.
const QueueLimit = 512

// Why a job did not get its turn.
var (
	ErrQueueFull = errors.New("the device's queue is full")
	ErrClosed    = errors.New("the device has been closed")
)

// Target says what a device is and how to reach it.
type Target struct {
	Platform *drivers.Platform
	Settings drivers.Settings
	// OnDemand logs out whenever no job is waiting. It is always_alive: False.
	OnDemand bool
	// Transcript gets what is said to and by the device, with secrets masked. It must be comparable.
	Transcript io.Writer
}

// Options describe a device. ID, Target and Dir are required.
type Options struct {
	// ID is the minion's.
	ID string
	Target
	// Dir is the device's own folder, for its pinned keys and planned changes.
	Dir string
	// KeyFile is the device's own key, made on first use, which seals any
	// configuration stored in Dir. It belongs with other keys, outside the
	// cache; if unset it is in Dir.
	KeyFile string
	// Brief says that the process ends after one job. Nothing then runs in the
	// background, and a change that would need our own timer is refused.
	Brief bool
	// Logins is the limit that the pool shares, or nil for none.
	Logins *Logins
	Log    *slog.Logger

	// OnUpDown hears that the device went down, and why, or that it came back.
	// A first contact that succeeds is neither. Like OnAudit, it runs during
	// the device's turn: it must not wait for anything that needs the device.
	OnUpDown func(up bool, cause error)
	// OnAudit hears of each commit, rollback and revert.
	OnAudit func(Audit)
}

// Device is one device. Its methods may be called at any time, and those that
// need the device take turns, in order of arrival. It has no goroutine while idle.
type Device struct {
	opts Options
	life context.Context
	end  context.CancelCauseFunc
	turn *semaphore.Weighted

	// These belong to whoever has the turn.
	arrived    time.Time
	attempted  time.Time
	failures   int
	sessionID  int
	transcript *transcript
	holding    holding
	journal    journal

	// These are changed under mu. Whoever has the turn may read target and session without it.
	mu          sync.Mutex
	target      Target
	wanted      Target
	session     drivers.Driver
	status      Status
	busySince   time.Time
	lastContact time.Time
	probeTimer  *time.Timer
	planTimer   *time.Timer
}

// New returns a device that connects when it is first needed, and resumes the
// planned commits and reverts that it finds in its folder.
func New(o Options) *Device {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.Settings.Timeout = cmp.Or(o.Settings.Timeout, drivers.DefaultTimeout)
	d := &Device{opts: o, turn: semaphore.NewWeighted(1), target: o.Target, wanted: o.Target}
	d.life, d.end = context.WithCancelCause(context.Background())
	d.status = Status{State: Untried, Since: time.Now()}
	if d.journal.load(o.Dir); d.journal.broken != nil {
		o.Log.Error("changes are refused", "error", d.journal.broken)
	}
	d.armPlans()
	d.probeIn(probeInterval)
	return d
}

// Target returns what the next job will run on.
func (d *Device) Target() Target {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.wanted
}

// Update changes the target. If it differs, the job under way finishes on the
// old session, any back-off ends, and the next job logs in afresh.
func (d *Device) Update(t Target) {
	t.Settings.Timeout = cmp.Or(t.Settings.Timeout, drivers.DefaultTimeout)
	d.mu.Lock()
	changed := d.wanted != t
	d.wanted = t
	d.mu.Unlock()
	if changed {
		d.probeIn(0)
	}
}

// Do gives work a turn with the driver, which it must not keep. Work runs at most once.
func (d *Device) Do(ctx context.Context, work func(context.Context, drivers.Driver) error) error {
	return d.onSameDevice(ctx, func(ctx context.Context) error { return d.use(ctx, work) })
}

// Read is Do for work that changes nothing. If a session that lay idle turns
// out to be dead, work runs again on a new one.
func (d *Device) Read(ctx context.Context, work func(context.Context, drivers.Driver) error) error {
	return d.inTurn(ctx, func(ctx context.Context) error { return d.read(ctx, work) })
}

// Reconnect logs out and in again, even after a refused password.
func (d *Device) Reconnect(ctx context.Context) error {
	return d.inTurn(ctx, func(ctx context.Context) error {
		d.logOut(ctx, "the session was reopened")
		d.endBackOff()
		if err := d.probe(ctx); err != nil {
			return err
		}
		d.tidy(ctx)
		return nil
	})
}

// Close fails the waiting jobs, interrupts the running one unless it is
// committing, drops any held candidate and logs out. Planned changes stay on disk.
func (d *Device) Close() {
	d.end(ErrClosed)
	ctx := context.Background()
	_ = d.turn.Acquire(ctx, 1) // Only a context that ends makes it fail.
	defer d.turn.Release(1)
	d.logOut(ctx, "the device was closed")
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range []*time.Timer{d.probeTimer, d.planTimer} {
		if t != nil {
			t.Stop()
		}
	}
}

// onSameDevice is inTurn for work that must not follow the minion to another address.
func (d *Device) onSameDevice(ctx context.Context, work func(context.Context) error) error {
	meant := d.Target()
	return d.inTurn(ctx, func(ctx context.Context) error {
		if meant != d.target && meant.address() != d.target.address() {
			return fmt.Errorf("the job was meant for %s, and the device is now %s; it was not run", meant.address(), d.target.address())
		}
		return work(ctx)
	})
}

func (d *Device) inTurn(ctx context.Context, work func(context.Context) error) error {
	arrived := time.Now()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(d.life, func() { cancel(ErrClosed) })()
	if err := d.awaitTurn(ctx); err != nil {
		return err
	}
	defer d.endTurn()
	d.arrived = arrived
	d.retarget(ctx)
	return d.scrub(work(ctx))
}

func (d *Device) awaitTurn(ctx context.Context) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.status.Queued >= QueueLimit {
		return fmt.Errorf("%s: %w: %d jobs are waiting, so this one was not run", d.opts.ID, ErrQueueFull, QueueLimit)
	}
	d.status.Queued++
	d.mu.Unlock()
	err := d.turn.Acquire(ctx, 1)
	d.mu.Lock()
	d.status.Queued--
	if err != nil {
		return context.Cause(ctx)
	}
	if d.life.Err() != nil {
		d.turn.Release(1)
		return ErrClosed
	}
	d.busySince = time.Now()
	return nil
}

func (d *Device) endTurn() {
	defer d.turn.Release(1)
	if d.target.OnDemand && d.holding.change == nil && d.Status().Queued == 0 {
		d.dropSession("")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.status.Busy += time.Since(d.busySince)
	d.busySince = time.Time{}
	d.status.Holding = d.holding.change != nil
}

func (d *Device) retarget(ctx context.Context) {
	wanted := d.Target()
	if wanted == d.target {
		return
	}
	if wanted.Platform != d.target.Platform || wanted.Settings != d.target.Settings || wanted.Transcript != d.target.Transcript {
		d.logOut(ctx, "the device's settings changed")
		d.endBackOff()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.target = wanted
}

// arm sets one of the device's timers, unless it is closed or brief.
func (d *Device) arm(timer **time.Timer, wait time.Duration, f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case d.life.Err() != nil || d.opts.Brief:
	case *timer == nil:
		*timer = time.AfterFunc(wait, f)
	default:
		(*timer).Reset(wait)
	}
}
