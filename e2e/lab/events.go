package lab

import (
	"slices"
	"strings"
	"time"

	"saltgate/internal/value"
)

// Event is one from the master's bus. For a minion's own, Data holds id, tag and data.
type Event struct {
	Tag  string
	Data *value.Dict
}

// Watcher collects events.
type Watcher struct {
	client  *client
	prefix  string
	arrived chan struct{}
	// events, of which Next has returned the first taken, are guarded by the client.
	events []Event
	taken  int
}

// Watch collects the events whose tag starts with prefix, from now until t ends.
func (c *client) Watch(t T, prefix string) *Watcher {
	w := &Watcher{client: c, prefix: prefix, arrived: make(chan struct{}, 1)}
	t.Cleanup(w.Close)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.watchers[w] = struct{}{}
	return w
}

func (c *client) dispatch(event Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for w := range c.watchers {
		if strings.HasPrefix(event.Tag, w.prefix) {
			w.events = append(w.events, event)
			select {
			case w.arrived <- struct{}{}:
			default:
			}
		}
	}
}

// Close stops collecting, and forgets the events.
func (w *Watcher) Close() {
	w.client.mu.Lock()
	defer w.client.mu.Unlock()
	delete(w.client.watchers, w)
	w.events = nil
}

// Events returns all so far.
func (w *Watcher) Events() []Event {
	w.client.mu.Lock()
	defer w.client.mu.Unlock()
	return slices.Clone(w.events)
}

// Next waits for the next event.
func (w *Watcher) Next(t T) Event {
	t.Helper()
	event, ok := w.NextWithin(patience)
	if !ok {
		t.Fatalf("gave up waiting for the event %s*", w.prefix)
	}
	return event
}

// NextWithin is Next for an event that may not come.
func (w *Watcher) NextWithin(limit time.Duration) (Event, bool) {
	for expired := time.After(limit); ; {
		if event, ok := w.take(); ok {
			return event, true
		}
		select {
		case <-w.arrived:
		case <-expired:
			return Event{}, false
		}
	}
}

func (w *Watcher) take() (Event, bool) {
	w.client.mu.Lock()
	defer w.client.mu.Unlock()
	if w.taken >= len(w.events) {
		return Event{}, false
	}
	w.taken++
	return w.events[w.taken-1], true
}
