package minion

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/master"
)

const (
	// maxEvents is how many of a minion's own events wait for a master that is away.
	maxEvents = 256
	// eventRetry is the longest pause before an event is offered again.
	eventRetry = 2 * time.Second
)

type event struct {
	what string
	data *value.Dict
}

// events are a minion's own that the master has yet to take, oldest first.
type events struct {
	mu      sync.Mutex
	waiting []event
	// sent is closed once none is waiting. It is nil while none is.
	sent chan struct{}
}

// Fire sends the event saltgate/ID/what after those before it, without waiting for the master.
func (m *Minion) Fire(what string, data *value.Dict) {
	data.Set("id", m.opts.ID)
	q := &m.events
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == maxEvents {
		// The latest says how the device stands now.
		m.Log().Error("an event was lost, since too many are waiting for the master", "event", q.waiting[0].what)
		q.waiting = q.waiting[1:]
	}
	if q.waiting = append(q.waiting, event{what, data}); q.sent == nil {
		q.sent = make(chan struct{})
		go m.sendEvents()
	}
}

func (m *Minion) sendEvents() {
	for e, ok := m.events.next(); ok; e, ok = m.events.next() {
		send := func() error {
			return m.opts.Master.Event(context.Background(), "saltgate/"+m.opts.ID+"/"+e.what, e.data)
		}
		err := send()
		for ; errors.Is(err, master.ErrUnreachable) && m.life.Err() == nil; err = send() {
			time.Sleep(rand.N(eventRetry))
		}
		if err != nil {
			m.Log().Error("an event was lost", "event", e.what, "error", err)
		}
	}
}

// next takes the oldest event. With none, the sender's work is over.
func (q *events) next() (e event, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		close(q.sent)
		q.waiting, q.sent = nil, nil
		return e, false
	}
	e, q.waiting = q.waiting[0], q.waiting[1:]
	return e, true
}

// flush waits until the master has every event, or for the limit.
func (q *events) flush(limit time.Duration) {
	q.mu.Lock()
	sent := q.sent
	q.mu.Unlock()
	if sent != nil {
		select {
		case <-sent:
		case <-time.After(limit):
		}
	}
}
