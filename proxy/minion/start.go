package minion

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"saltgate/devices"
	"saltgate/internal/value"
	"saltgate/proxy/master"
)

const (
	// deviceGrace is how long a starting minion's jobs wait for a device that does not answer.
	deviceGrace = 5 * time.Second
	// startLimit keeps a job from running long after its sender gave up. A large pool takes minutes to get its pillars.
	startLimit = 15 * time.Minute
	// maxFirstPillars is enough to keep a distant master's workers busy.
	maxFirstPillars = 64
	// A minion with a broken pillar asks for it again after firstRetry, and then ever more slowly.
	firstRetry, lastRetry = 10 * time.Second, 10 * time.Minute
	// returnGrace is how long a job that was stopped gets to clean up and say so.
	returnGrace = 10 * time.Second
)

// Start fetches the pillar, reads the device's facts and starts the services.
// It returns after one attempt; what failed is tried again in the background.
func (m *Minion) Start() {
	m.unseen(func(ctx context.Context) error {
		m.attempt(ctx, firstRetry)
		return nil
	})
}

func (m *Minion) attempt(ctx context.Context, retry time.Duration) {
	var err error
	if s := m.now.Load(); s.device == nil && !s.control {
		err = m.pool.firstPillar(ctx, m.fetchPillar)
	}
	if err == nil {
		grace := time.AfterFunc(deviceGrace, m.open)
		err = m.learn(ctx, func() { grace.Stop() })
		grace.Stop()
	}
	if ctx.Err() != nil {
		return
	}
	// Without its pillar a minion cannot tell which jobs are for it, or allowed.
	s := m.now.Load()
	if !errors.Is(s.fault, errNoPillar) {
		m.open()
	}
	if err == nil {
		m.firstKnown()
		return
	}
	m.Log().Error("the minion is not ready", "error", err)
	// A device that is down has a back-off of its own, and tells us when it is back.
	down := s.device != nil && !s.facts.fresh && s.device.Status().State == devices.Down
	if !down && !m.retrying.Swap(true) {
		time.AfterFunc(retry/2+rand.N(retry/2), func() {
			m.retrying.Store(false)
			m.unseen(func(ctx context.Context) error {
				m.attempt(ctx, min(2*retry, lastRetry))
				return nil
			})
		})
	}
}

// Prepare is Start for a brief minion, whose device is in its configuration. It tries once.
func (m *Minion) Prepare(ctx context.Context) error {
	defer m.startOnce.Do(func() { close(m.started) })
	m.knownOnce.Do(func() {})
	if err := m.pillarTurn.do(ctx, func() error { return m.usePillar(value.NewDict(0), facts{}) }); err != nil {
		return err
	}
	return m.learn(ctx, func() {})
}

// open lets jobs run, scheduled ones too.
func (m *Minion) open() {
	m.startOnce.Do(func() {
		close(m.started)
		m.unseen(func(context.Context) error {
			m.schedule.Start()
			m.beacons.Start()
			return nil
		})
	})
}

// Started reports whether jobs run without waiting for the minion's start.
func (m *Minion) Started() bool {
	select {
	case <-m.started:
		return true
	default:
		return false
	}
}

// WaitStarted returns once jobs may run.
func (m *Minion) WaitStarted(ctx context.Context) error {
	if m.Started() {
		return nil
	}
	select {
	case <-m.started:
		return nil
	case <-m.life.Done():
		return errStopping
	case <-time.After(startLimit):
		return errors.New("the job was not run: the master has not given this minion its pillar")
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// learnSoon makes the grains and pillar whole in the background, and keeps at it as a start does.
func (m *Minion) learnSoon() {
	switch {
	case m.Knows():
	case m.opts.Brief:
		m.background(func(ctx context.Context) error { return m.learn(ctx, func() {}) })
	default:
		go m.Start()
	}
}

// firstKnown does what waits until the grains and pillar are first whole.
func (m *Minion) firstKnown() {
	m.knownOnce.Do(func() {
		m.Announce(master.ToAll(context.Background()))
		cfg := m.Config()
		startup := Call{Fun: "state.highstate"}
		switch cfg.Text("startup_states") {
		case "":
			return
		case "sls":
			startup = Call{Fun: "state.sls", Positional: []value.Value{cfg.Opt("sls_list")}}
		case "top":
			startup = Call{Fun: "state.top", Positional: []value.Value{cfg.Opt("top_file")}}
		}
		order := NewOrder(NewJID(), "", startup)
		go m.runOwn(order, "req", order.Load.At("arg"))
	})
}

// Announce fires the start events, if the minion is one that does and is ready. They go to the masters that to names.
func (m *Minion) Announce(to context.Context) {
	if !m.opts.Announce || !m.Knows() {
		return
	}
	m.background(func(ctx context.Context) error {
		to, cancel := context.WithCancel(to)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		s := m.now.Load()
		var tags []string
		if s.config.Flag("enable_legacy_startup_events") {
			tags = append(tags, "minion_start")
		}
		tags = append(tags, "salt/minion/"+m.opts.ID+"/start")
		if s.control {
			tags = append(tags, "salt/deltaproxy/start")
		}
		// A reactor's job must find the minion able to run it.
		err := m.WaitStarted(ctx)
		for _, tag := range tags {
			event := value.DictOf("tag", tag, "data", fmt.Sprintf("Minion %s started at %s", m.opts.ID, time.Now().Format(time.ANSIC)), "pretag", nil)
			if names := s.config.Texts("start_event_grains"); len(names) > 0 {
				event.Set("grains", m.SomeGrains(names))
			}
			if err == nil {
				_, err = m.opts.Master.Request(to, "_minion_event", event)
			}
		}
		return err
	})
}

// Stop refuses new jobs, lets the running ones finish until ctx ends, stops
// those that remain, and closes the device.
func (m *Minion) Stop(ctx context.Context) {
	m.refuseNew()
	m.end(errStopping)
	m.stopServices()
	idle := make(chan struct{})
	go func() {
		m.busy.Wait()
		close(idle)
	}()
	select {
	case <-idle:
	case <-ctx.Done():
		for _, j := range m.Running() {
			j.Cancel(errors.New("the job was stopped: saltgate is shutting down"))
		}
		select {
		case <-idle:
		case <-time.After(returnGrace):
		}
	}
	m.stopServices() // A start that was under way may have started them.
	if device := m.now.Load().device; device != nil {
		device.Close()
	}
	m.events.flush(returnGrace)
}

func (m *Minion) stopServices() {
	m.schedule.Stop()
	m.beacons.Stop()
}
