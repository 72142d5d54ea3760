package traps

import (
	"net/netip"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"saltgate/drivers/transport/snmp"
	"saltgate/internal/value"
)

const (
	// clockLife lets a device be heard again that does not count its boots.
	clockLife = time.Hour
	// An inform is known again for informLife, if it is among a minion's last keptInforms.
	informLife  = 5 * time.Minute
	keptInforms = 256
)

// history is what a source's earlier notifications left.
type history struct {
	limiter *rate.Limiter
	clock   snmp.Clock
	clockAt time.Time
	informs []inform
}

type inform struct {
	request uint32
	uptime  int
	at      time.Time
}

// candidate is a source as it was when a message came.
type candidate struct {
	*Source
	settings snmp.Agent
}

// handle returns what to answer, if anything, and why the datagram was dropped, if it was.
func (l *Listener) handle(datagram []byte, from netip.Addr) (reply []byte, dropped Reason) {
	l.mu.Lock()
	at := l.senders[from]
	known := at != nil && len(at.claims) > 0
	l.mu.Unlock()
	if !known {
		return nil, UnknownSender
	}
	m, ok := snmp.ReadMessage(datagram)
	if !ok {
		return nil, Malformed
	}
	if m.Discovers() {
		return l.engine.Correct(m), ""
	}
	source, m, dropped := l.identify(at, m)
	if dropped != "" {
		return nil, dropped
	}
	if correction := l.engine.Correct(m); correction != nil {
		return correction, ""
	}
	n, err := m.Notification()
	if err != nil {
		return nil, Malformed
	}
	if source.past == nil {
		source.past = &history{limiter: rate.NewLimiter(minionRate, minionBurst)}
	}
	switch past := source.past; {
	case m.Signed() && !m.Inform() && !past.timely(m.Clock):
		return nil, Stale
	case m.Inform() && past.repeats(n):
		return l.engine.Acknowledge(m), ""
	// An inform that is dropped gets no answer, so it comes again.
	case l.waiting.Load() >= maxWaiting || !past.limiter.Allow() || !l.limiter.Allow():
		return nil, RateLimit
	case m.Inform():
		past.informs = append(past.informs[max(len(past.informs)-keptInforms+1, 0):], inform{n.RequestID, n.Uptime, time.Now()})
		reply = l.engine.Acknowledge(m)
	}
	source.enqueue(event(source.id, from, m.Inform(), n))
	return reply, ""
}

// identify finds the one source whose credentials open the message.
func (l *Listener) identify(at *sender, m *snmp.Message) (source *Source, opened *snmp.Message, dropped Reason) {
	l.mu.Lock()
	var candidates []candidate
	shared := at.unknown > 0
	for _, s := range at.claims[m.Claim] {
		// Two are enough to show that a community is shared.
		if candidates = append(candidates, candidate{s, s.agent}); !m.V3() && len(candidates) > 1 {
			break
		}
	}
	l.mu.Unlock()
	familiar := !m.Signed() || m.Clock.Engine == l.engine.ID() || slices.ContainsFunc(candidates, func(c candidate) bool {
		return c.past != nil && c.past.clock.Engine == m.Clock.Engine
	})
	if !familiar && at.strangers.Tokens() < 1 {
		return nil, nil, RateLimit
	}
	for _, c := range candidates {
		switch whole := m.Open(c.settings); {
		case whole != nil && (source != nil || shared):
			return nil, nil, Ambiguous
		case whole != nil:
			source, opened = c.Source, whole
		}
	}
	if source != nil {
		return source, opened, ""
	}
	if !familiar && candidates != nil {
		at.strangers.Allow()
	}
	return nil, nil, Credentials
}

// timely checks a signed trap's time against the latest, as RFC 3414 has a receiver do.
func (h *history) timely(clock snmp.Clock) bool {
	live := time.Since(h.clockAt) < clockLife
	if live && clock.Before(h.clock) {
		return false
	}
	if !live || clock.Engine != h.clock.Engine || clock.Boots > h.clock.Boots || clock.Time > h.clock.Time {
		h.clock, h.clockAt = clock, time.Now()
	}
	return true
}

// repeats reports whether an inform has come before, and our answer was lost.
func (h *history) repeats(n snmp.Notification) bool {
	return slices.ContainsFunc(h.informs, func(i inform) bool {
		return i.request == n.RequestID && i.uptime == n.Uptime && time.Since(i.at) < informLife
	})
}

func event(id string, from netip.Addr, inform bool, n snmp.Notification) *value.Dict {
	varbinds := value.NewList()
	for _, v := range n.Vars {
		name, index := v.OID.String(), ""
		if object, rest := v.OID.Object(); object != nil {
			name, index = object.Name, rest.String()
		}
		varbinds.Append(value.DictOf("oid", v.OID.String(), "name", name, "index", index, "type", string(v.Type), "value", value.Of(v.Shown(false))))
	}
	return value.DictOf("id", id, "source", from.String(), "version", n.Version, "inform", inform,
		"oid", n.OID.String(), "name", n.OID.Name(), "uptime", n.Uptime, "varbinds", varbinds)
}
