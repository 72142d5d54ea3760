package devices

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"saltgate/drivers"
	"saltgate/internal/secret"
)

const password = "hunter2-Pa55"

var (
	errLost    = drivers.Errorf(drivers.ErrUnreachable, "the connection was lost")
	errRefused = drivers.Errorf(drivers.ErrRejected, "no")
)

// box is a device in memory, which records the steps that it is asked for.
type box struct {
	mu      sync.Mutex
	running string
	steps   []string
	// failures are returned by the next calls of a step, after it has taken effect if its key ends in "!".
	failures map[string][]error
	down     error
	delay    time.Duration
	timer    *time.Timer
	previous string
	sessions []*session
	audits   []Audit
	events   []bool
	onCommit func()
}

func (b *box) with(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
}

func (b *box) step(name string, effect func()) (err error) {
	b.with(func() {
		b.steps = append(b.steps, name)
		next := func(key string) (err error) {
			if queue := b.failures[key]; len(queue) > 0 {
				err, b.failures[key] = queue[0], queue[1:]
			}
			return err
		}
		if err = next(name); err == nil {
			effect()
			err = next(name + "!")
		}
	})
	return err
}

func (b *box) fail(step string, errs ...error) { b.with(func() { b.failures[step] = errs }) }
func (b *box) setDown(err error)               { b.with(func() { b.down = err }) }

func (b *box) hangUp() {
	b.with(func() {
		for _, s := range b.sessions {
			s.dead.Store(true)
		}
	})
}

// session has a candidate, and no other capability.
type session struct {
	*box
	dead      atomic.Bool
	candidate string
}

func (s *session) Alive() bool  { return !s.dead.Load() }
func (s *session) Close() error { s.dead.Store(true); return nil }

func (s *session) Lock(context.Context, string) error {
	return s.step("lock", func() { s.candidate = s.running })
}

func (s *session) Load(_ context.Context, c drivers.Candidate) error {
	return s.step("load", func() {
		if c.Replace {
			s.candidate = ""
		}
		if !strings.Contains(s.candidate, c.Text) {
			s.candidate += c.Text
		}
	})
}

func (s *session) Diff(context.Context) (diff string, err error) {
	err = s.step("diff", func() {
		if s.candidate != s.running {
			diff = "+" + strings.TrimPrefix(s.candidate, s.running)
		}
	})
	return diff, err
}

func (s *session) Commit(_ context.Context, c drivers.Commit) error {
	return s.step("commit", func() {
		if s.previous, s.running = s.running, s.candidate; s.onCommit != nil {
			s.onCommit()
		}
		if c.RevertIn > 0 {
			s.timer = time.AfterFunc(c.RevertIn, func() { s.with(func() { s.running, s.timer = s.previous, nil }) })
		}
	})
}

func (s *session) Discard(context.Context) error { return s.step("discard", func() {}) }
func (s *session) Unlock(context.Context) error  { return s.step("unlock", func() {}) }
func (s *session) Check(context.Context) error   { return s.step("check", func() {}) }

func (s *session) Config(context.Context, drivers.ConfigQuery) (config drivers.Config, err error) {
	err = s.step("config", func() { config.Running = s.running })
	return config, err
}

// typed has no candidate store and no timer.
type typed struct{ *session }

func (s typed) Checkpoint(context.Context) (checkpoint string, err error) {
	err = s.step("checkpoint", func() { checkpoint = s.running })
	return checkpoint, err
}

func (s typed) Restore(_ context.Context, checkpoint string) error {
	return s.step("restore", func() { s.running = checkpoint })
}

func (s typed) Save(context.Context) error { return s.step("save", func() {}) }

// api holds no connection, and has a timer and candidates that outlive a session.
type api struct{ *session }

func (s api) Probe(context.Context) error           { return s.step("probe", func() {}) }
func (s api) Abandon(context.Context, string) error { return s.step("abandon", func() {}) }

func (s api) Timer(_ context.Context, want time.Duration) (time.Duration, error) {
	return max(want, time.Minute), s.step("timer", func() {})
}

func (s api) Pending(context.Context) (pending bool, err error) {
	s.with(func() { pending = s.timer != nil })
	return pending, nil
}

func (s api) Confirm(context.Context, string) error {
	return s.step("confirm", func() { s.timer.Stop(); s.timer = nil })
}

func (s api) Cancel(context.Context, string) error {
	return s.step("cancel", func() { s.timer.Stop(); s.running, s.timer = s.previous, nil })
}

type kind func(*session) drivers.Driver

func plainKind(s *session) drivers.Driver { return s }
func typedKind(s *session) drivers.Driver { return typed{s} }
func apiKind(s *session) drivers.Driver   { return api{s} }

// fixture is a Device on a box.
type fixture struct {
	*Device
	box *box
	t   *testing.T
}

func newFixture(t *testing.T, k kind, adjust ...func(*Options)) *fixture {
	b := &box{running: "base;", failures: map[string][]error{}}
	open := func(ctx context.Context, _ drivers.Settings, _ drivers.Pins) (drivers.Driver, error) {
		s, down, delay := &session{box: b}, error(nil), time.Duration(0)
		_ = b.step("open", func() { down, delay, b.sessions = b.down, b.delay, append(b.sessions, s) })
		select {
		case <-time.After(delay):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if down != nil {
			return nil, down
		}
		return k(s), nil
	}
	o := Options{
		ID: "sw1", Dir: t.TempDir(),
		Target: Target{
			Platform: &drivers.Platform{Name: "fake", Driver: k(nil), Open: open},
			Settings: drivers.Settings{Host: "192.0.2.1", Password: secret.New(password)},
		},
		OnAudit:  func(a Audit) { b.with(func() { b.audits = append(b.audits, a) }) },
		OnUpDown: func(up bool, _ error) { b.with(func() { b.events = append(b.events, up) }) },
	}
	for _, f := range adjust {
		f(&o)
	}
	f := &fixture{New(o), b, t}
	t.Cleanup(func() { f.Close() })
	return f
}

// each runs the tests on a clock of their own.
func each(t *testing.T, k kind, tests map[string]func(*fixture)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(newFixture(t, k)) }) })
	}
}

func (f *fixture) restart(after time.Duration) {
	f.Close()
	time.Sleep(after)
	f.Device = New(f.opts)
}

func (f *fixture) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (f *fixture) touch() error {
	return f.Do(f.t.Context(), func(context.Context, drivers.Driver) error { return nil })
}

func (f *fixture) takeSteps() (steps []string) {
	f.box.with(func() { steps, f.box.steps = f.box.steps, nil })
	return steps
}

// saw checks the steps since it was last called.
func (f *fixture) saw(want string) {
	f.t.Helper()
	if got := strings.Join(f.takeSteps(), " "); got != want {
		f.t.Errorf("the device saw %q, want %q", got, want)
	}
}

func (f *fixture) runs(want string) {
	f.t.Helper()
	var got string
	if f.box.with(func() { got = f.box.running }); got != want {
		f.t.Errorf("the device runs %q, want %q", got, want)
	}
}

// audited checks every audit so far, each as what:outcome, with a "!" for an error.
func (f *fixture) audited(want ...string) {
	f.t.Helper()
	var got []string
	f.box.with(func() {
		for _, a := range f.box.audits {
			got = append(got, a.What+":"+a.Outcome.String()+map[bool]string{true: "!"}[a.Err != nil])
		}
	})
	if !slices.Equal(got, want) {
		f.t.Errorf("got the audits %q, want %q", got, want)
	}
}

// says checks that err holds the text, or is nil if that is "".
func (f *fixture) says(err error, text string) {
	f.t.Helper()
	if (err == nil) != (text == "") || !strings.Contains(fmt.Sprint(err), text) {
		f.t.Errorf("got the error %v, want %q", err, text)
	}
}

func (f *fixture) gives(outcome Outcome, text string) func(Result, error) Result {
	return func(result Result, err error) Result {
		f.t.Helper()
		if f.says(err, text); result.Outcome != outcome {
			f.t.Errorf("got %+v, want the outcome %v", result, outcome)
		}
		return result
	}
}

func merge(text string) Change { return Change{Candidates: []drivers.Candidate{{Text: text}}} }

func (f *fixture) apply(text string, terms Terms) (Result, error) {
	return f.Configure(f.t.Context(), merge(text), terms)
}
