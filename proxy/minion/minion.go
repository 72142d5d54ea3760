// Package minion is one minion: its id, grains, pillar, running jobs and device.
package minion

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/pillar"
	"saltgate/proxy/beacon"
	"saltgate/proxy/call"
	"saltgate/proxy/config"
	"saltgate/proxy/schedule"
)

// Pool is what the minions of one process share. It holds nothing of any one of them.
type Pool struct {
	Funcs      *call.Registry
	Platforms  drivers.Registry
	Beacons    []beacon.Kind
	HostGrains *value.Dict
	Logins     *devices.Logins
	Log        *slog.Logger
	// OnJob, if set, hears of each function that a job ran. One that does not exist is "unknown".
	OnJob func(fun string, ok bool, took time.Duration)

	firstPillars     turn
	firstPillarsOnce sync.Once
}

// firstPillar holds most of a starting pool back from the queue for pillars. So
// a minion that has begun is soon ready, and its jobs do not wait for the rest.
func (p *Pool) firstPillar(ctx context.Context, fetch func(context.Context) error) error {
	p.firstPillarsOnce.Do(func() { p.firstPillars = make(turn, maxFirstPillars) })
	return p.firstPillars.do(ctx, func() error { return fetch(ctx) })
}

func (p *Pool) observe(fun string, ok bool, took time.Duration) {
	if p.Funcs.Find(fun) == nil {
		fun = "unknown"
	}
	if p.OnJob != nil {
		p.OnJob(fun, ok, took)
	}
}

// Options describe one minion.
type Options struct {
	ID     string
	Config *config.Config
	Master call.Master
	// Reread, if set, reads the minion's configuration files again.
	Reread func() (*config.Config, error)
	// Brief marks a minion that lives for one job. It has no services, and goes by no earlier run's facts.
	Brief bool
	// Announce makes the minion fire start events.
	Announce bool
	// OnMembers, if set, lets the minion be a control proxy, and hears each list of its pool's ids.
	OnMembers func(ids []string)
	// OnSpec, if set, hears what each pillar says of the device. It must not block.
	OnSpec func(pillar.Spec)
}

// Minion is a call.Minion. While idle it has no goroutine.
type Minion struct {
	jobs
	pool     *Pool
	opts     Options
	schedule *schedule.Scheduler
	beacons  *beacon.Set

	// life ends when the minion begins to stop. Jobs outlast it.
	life context.Context
	end  context.CancelCauseFunc
	// started is closed once jobs may run.
	started              chan struct{}
	startOnce, knownOnce sync.Once

	events events
	// retrying is set while another attempt to learn the pillar and facts is due.
	retrying atomic.Bool

	now atomic.Pointer[state]
	// mu orders the changes to now. Nothing waits on the network while holding it.
	mu sync.Mutex
	// pillarTurn and factsTurn keep an older answer from replacing a newer one.
	pillarTurn, factsTurn turn
}

// state is all that a minion knows at one time. It is replaced, never changed.
type state struct {
	// files is the configuration, and config is that with the pillar merged in, if it asks for it.
	files, config *config.Config
	pillar        *value.Dict
	// grains is made from the host's, set, facts and the configuration's.
	grains, set *value.Dict
	facts       facts

	spec   pillar.Spec
	device *devices.Device
	// control marks a control proxy, which has no device.
	control bool
	// fault is why the minion has no device.
	fault error
}

// New returns a minion that has not started.
func New(pool *Pool, opts Options) (*Minion, error) {
	m := &Minion{pool: pool, opts: opts, started: make(chan struct{}), pillarTurn: newTurn(), factsTurn: newTurn()}
	m.life, m.end = context.WithCancelCause(context.Background())
	set, err := opts.Config.ReadSaved(opts.ID, config.Grains)
	if err != nil {
		return nil, err
	}
	first := &state{files: opts.Config, config: opts.Config, pillar: value.NewDict(0), set: set, fault: errNoPillar}
	if !opts.Brief {
		first.facts, err = loadFacts(m.stateDir())
	}
	if err != nil {
		m.Log().Warn("the device's last facts cannot be read, so it will be asked again", "error", err)
	}
	first.grains = m.compose(first)
	m.now.Store(first)
	m.newServices()
	return m, nil
}

// update replaces the state with what change makes of a copy, unless that fails.
func (m *Minion) update(change func(next *state) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	next := *m.now.Load()
	if err := change(&next); err != nil {
		return err
	}
	next.grains = m.compose(&next)
	m.now.Store(&next)
	return nil
}

// ID returns the minion's id.
func (m *Minion) ID() string { return m.opts.ID }

// Log returns a logger that names the minion.
func (m *Minion) Log() *slog.Logger { return m.pool.Log.With("minion", m.opts.ID) }

// Config returns the minion's configuration.
func (m *Minion) Config() *config.Config { return m.now.Load().config }

// Master returns the minion's session with the master.
func (m *Minion) Master() call.Master { return m.opts.Master }

// Grains returns the grains, which the caller must not change.
func (m *Minion) Grains() *value.Dict { return m.now.Load().grains }

// Pillar returns the pillar, which the caller must not change.
func (m *Minion) Pillar() *value.Dict { return m.now.Load().pillar }

// Schedule returns the minion's scheduler.
func (m *Minion) Schedule() *schedule.Scheduler { return m.schedule }

// Beacons returns the minion's beacons.
func (m *Minion) Beacons() *beacon.Set { return m.beacons }

func (m *Minion) stateDir() string { return m.opts.Config.StateDir(m.opts.ID) }

// turn is a lock whose waiters can give up.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) do(ctx context.Context, work func() error) error {
	select {
	case t <- struct{}{}:
		defer func() { <-t }()
		return work()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
