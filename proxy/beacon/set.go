package beacon

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/schedule"
)

// leastInterval keeps a beacon from polling a device without a pause.
const leastInterval = 100 * time.Millisecond

// Host is the minion that beacons belong to.
type Host interface {
	ID() string
	Log() *slog.Logger
	// Watch runs poll with the means to call functions, and fires the events
	// that it returns, each a mapping with "tag" and "data".
	Watch(poll func(context.Context, Caller) []value.Value)
	// InStateRun reports whether a state function is running.
	InStateRun() bool
	// LoopInterval is how often a beacon with no interval polls.
	LoopInterval() time.Duration
}

// Set is one minion's beacons. Nothing polls before Start.
type Set struct {
	*schedule.Table
	// Kinds are the beacons that can be defined.
	Kinds []Kind
	host  Host

	mu      sync.Mutex
	started bool
	defined *value.Dict
	active  map[string]*watcher
}

type watcher struct {
	*beacon
	name  string
	timer *time.Timer
}

// New returns an empty set. save keeps the minion's own beacons.
func New(host Host, kinds []Kind, save func(own *value.Dict) error) *Set {
	s := &Set{Kinds: kinds, host: host}
	s.Table = schedule.NewTable(save, func(all *value.Dict) { s.change(func() { s.defined = all }) })
	return s
}

// Check reports what is wrong with a beacon's definition.
func (s *Set) Check(name string, def value.Value) error {
	_, err := read(s.Kinds, name, def)
	return err
}

// Start lets beacons poll.
func (s *Set) Start() { s.change(func() { s.started = true }) }

// Stop starts no more polls.
func (s *Set) Stop() { s.change(func() { s.started = false }) }

// Reset makes every beacon forget what it has seen.
func (s *Set) Reset() { s.change(func() { s.retire(func(*watcher) bool { return true }) }) }

// change brings the watchers in line with the definitions. One that has not changed keeps its state.
func (s *Set) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	wanted := s.defined
	if !s.started || !schedule.Enabled(wanted) {
		wanted = nil
	}
	s.retire(func(w *watcher) bool { return !value.Equal(w.def, wanted.At(w.name)) })
	for key, def := range wanted.All() {
		name := value.Str(key)
		if name == "enabled" || s.active[name] != nil {
			continue
		}
		if b, err := read(s.Kinds, name, def); err != nil {
			s.host.Log().Error("a beacon will not run", "beacon", name, "error", err)
		} else if b.enabled {
			s.watch(&watcher{beacon: b, name: name})
		}
	}
}

func (s *Set) retire(outdated func(*watcher) bool) {
	for name, w := range s.active {
		if outdated(w) {
			w.timer.Stop()
			delete(s.active, name)
		}
	}
}

func (s *Set) watch(w *watcher) {
	if s.active == nil {
		s.active = map[string]*watcher{}
	}
	s.active[w.name] = w
	interval := max(w.interval, s.host.LoopInterval(), leastInterval)
	// The first poll comes at a random point, so that a pool does not poll in waves.
	w.timer = time.AfterFunc(rand.N(interval), func() {
		polled := !w.notStates || !s.host.InStateRun()
		if polled {
			s.host.Watch(func(ctx context.Context, minion Caller) []value.Value { return w.look(ctx, minion, s.host.ID()) })
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.active[w.name] == w && (!polled || !w.once) {
			w.timer.Reset(interval)
		}
	})
}

// look polls, and returns the events in the form that the master takes.
func (w *watcher) look(ctx context.Context, minion Caller, id string) (events []value.Value) {
	tag := "salt/beacon/" + id + "/" + w.name + "/"
	found, err := w.poll(ctx, minion)
	if err != nil {
		return []value.Value{value.DictOf("tag", tag, "error", err.Error(), "data", value.NewDict(0), "beacon_name", w.kind)}
	}
	for _, data := range found {
		own := tag
		if suffix, ok := data.Delete("tag"); ok {
			own += value.Str(suffix)
		}
		if !data.Has("id") {
			data.Set("id", id)
		}
		events = append(events, value.DictOf("tag", own, "data", data, "beacon_name", w.kind))
	}
	return events
}
