// Package schedule runs a minion's jobs at their times. A waiting job costs one
// runtime timer and no goroutine.
package schedule

import (
	"errors"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/itchyny/timefmt-go"

	"saltgate/internal/value"
)

// Settings are the keys of a schedule that name no job.
var Settings = []string{"enabled", "splay", "skip_function", "skip_during_range"}

// Host is the minion that a schedule belongs to.
type Host interface {
	Log() *slog.Logger
	// RunScheduled returns when the job is over.
	RunScheduled(Job)
	// Whens returns the names that the pillar and grains give to times.
	Whens() *value.Dict
}

// Scheduler is one minion's schedule. Nothing runs before Start.
type Scheduler struct {
	*Table
	host Host

	mu      sync.Mutex
	started bool
	// defined is what users define, and builtIn the minion's own upkeep.
	defined, builtIn *value.Dict
	entries          map[string]*entry
}

// entry is a job's state.
type entry struct {
	def     *value.Dict
	plan    *plan
	enabled bool
	timer   *time.Timer
	// due is the next regular turn, and at is that with its splay.
	due, at time.Time
	// woken is when the timer last fired; extra turns before it are past.
	woken, lastRun time.Time
	catchUp        time.Time
	skipReason     string
	running        int
}

// New returns an empty schedule. save keeps the minion's own jobs.
func New(host Host, save func(own *value.Dict) error) *Scheduler {
	s := &Scheduler{host: host}
	s.Table = NewTable(save, func(all *value.Dict) { s.change(func() { s.defined = all }) })
	return s
}

// SetBuiltIn replaces the minion's own upkeep jobs, whose names begin with
// "__". After their first turn these are spread over their interval, so that a
// pool that started together does not work in waves.
func (s *Scheduler) SetBuiltIn(jobs *value.Dict) { s.change(func() { s.builtIn = jobs }) }

// BuiltIn returns a private copy of the upkeep jobs.
func (s *Scheduler) BuiltIn() *value.Dict {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.builtIn.Copy()
}

// Check reports what is wrong with a job's definition.
func (s *Scheduler) Check(def *value.Dict) error { return Check(def, s.host.Whens()) }

// Check reports what is wrong with a job's definition, given the names of times.
func Check(def, whens *value.Dict) error {
	_, err := readPlan("", def, nil, whens)
	return err
}

// Start lets jobs run.
func (s *Scheduler) Start() { s.change(func() { s.started = true }) }

// Stop starts no more jobs.
func (s *Scheduler) Stop() { s.change(func() { s.started = false }) }

// change brings the entries in line with the definitions. A job whose timing has not changed keeps its turn.
func (s *Scheduler) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	before := s.entries
	s.entries = nil
	for _, e := range before {
		e.disarm()
	}
	if !s.started {
		return
	}
	all := s.defined.Clone()
	all.Update(s.builtIn)
	for key, v := range all.All() {
		name := value.Str(key)
		if slices.Contains(Settings, name) {
			continue
		}
		if err := s.add(name, v, all, before[name]); err != nil {
			s.host.Log().Error("a scheduled job will not run", "job", name, "error", err)
		}
	}
}

func (s *Scheduler) add(name string, v value.Value, all *value.Dict, e *entry) error {
	def, ok := v.(*value.Dict)
	if !ok {
		return errors.New("its definition must be a mapping")
	}
	p, err := readPlan(name, def, all, s.host.Whens())
	if err != nil {
		return err
	}
	now := time.Now()
	if e == nil {
		e = &entry{woken: now}
	}
	fresh := e.def == nil || !value.Equal(timing(e.def), timing(def))
	e.def, e.plan, e.enabled = def, p, Enabled(all) && Enabled(def)
	switch {
	case fresh && p.onStart:
		e.due, e.at = now, now
	case fresh:
		e.setTurn(p.next(now))
	}
	if s.entries == nil {
		s.entries = map[string]*entry{}
	}
	s.entries[name] = e
	s.arm(e)
	return nil
}

// timing returns a definition without the keys that can change while the job keeps its turn.
func timing(def *value.Dict) *value.Dict {
	def = def.Clone()
	for _, key := range []string{"enabled", "skip_explicit", "run_explicit"} {
		def.Delete(key)
	}
	return def
}

func (e *entry) setTurn(due time.Time) {
	e.due, e.at = due, due
	if least, most := e.plan.splay[0], e.plan.splay[1]; !due.IsZero() {
		e.at = due.Add(least + rand.N(most-least+1))
	}
}

// nextWake returns the first of the regular turn and the extra ones.
func (e *entry) nextWake() time.Time {
	wake := earliest(e.at, e.catchUp)
	for _, extra := range e.plan.extra {
		if extra.After(e.woken) {
			wake = earliest(wake, extra)
		}
	}
	return wake
}

func (e *entry) disarm() {
	if e.timer != nil {
		e.timer.Stop()
		e.timer = nil
	}
}

func (s *Scheduler) arm(e *entry) {
	wake := e.nextWake()
	if wake.IsZero() {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(time.Until(wake), func() {
		s.mu.Lock()
		job, run := Job{}, false
		if e.timer == timer {
			job, run = s.wake(e, wake)
			s.arm(e)
		}
		s.mu.Unlock()
		if run {
			s.run(e, job)
		}
	})
	e.timer = timer
}

// wake moves a job on to its next turn, and says whether to take this one.
func (s *Scheduler) wake(e *entry, due time.Time) (Job, bool) {
	now, p := time.Now(), e.plan
	if now.Before(due) { // The clock was set back.
		return Job{}, false
	}
	if e.woken = now; !e.catchUp.After(now) {
		e.catchUp = time.Time{}
	}
	if due.Equal(e.at) {
		due = e.due
		if e.setTurn(p.next(now)); strings.HasPrefix(p.job.Name, "__") && e.lastRun.IsZero() && p.interval > 0 {
			e.setTurn(now.Add(1 + rand.N(p.interval)))
		}
	}
	job := p.job
	switch e.skipReason = p.closed(due, now); {
	case !e.enabled:
		e.skipReason = "disabled"
	case p.dry:
		e.skipReason = "dry_run"
	case p.instead != "" && slices.Contains([]string{inSkipRange, notInRange, skipExplicit}, e.skipReason):
		job.Function, job.Args, job.Kwargs = p.instead, nil, nil
		return job, e.begin()
	case e.skipReason == inSkipRange && p.afterSkip:
		e.catchUp = p.skip.end.on(now).Add(time.Second)
	}
	return job, e.skipReason == "" && e.begin()
}

func (e *entry) begin() bool {
	if e.running >= e.plan.maxRunning {
		e.skipReason = "maxrunning"
		return false
	}
	e.running++
	e.lastRun = time.Now()
	return true
}

func (s *Scheduler) run(e *entry, job Job) {
	s.host.RunScheduled(job)
	s.mu.Lock()
	defer s.mu.Unlock()
	e.running--
}

// RunNow starts a job out of turn.
func (s *Scheduler) RunNow(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.entries[name]
	switch {
	case e == nil:
		return errors.New("its definition is not valid, or the schedule has not started")
	case e.plan.dry:
		return errors.New("its definition has dry_run")
	case !e.begin():
		return errors.New("it is already running, as often as maxrunning allows")
	}
	go s.run(e, e.plan.job)
	return nil
}

// Status returns a job's _next_fire_time, _last_run and _skip_reason, with
// times in a strftime format. It is empty for a job that is not scheduled.
func (s *Scheduler) Status(name, format string) *value.Dict {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := value.NewDict(0)
	if e := s.entries[name]; e != nil {
		status.Set("_next_fire_time", nil)
		if next := e.nextWake(); !next.IsZero() {
			status.Set("_next_fire_time", timefmt.Format(next, format))
		}
		if !e.lastRun.IsZero() {
			status.Set("_last_run", timefmt.Format(e.lastRun, format))
		}
		if e.skipReason != "" {
			status.Update(value.DictOf("_skipped", true, "_skip_reason", e.skipReason))
		}
	}
	return status
}
