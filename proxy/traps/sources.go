package traps

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"saltgate/drivers/transport/snmp"
	"saltgate/internal/value"
)

const (
	// A device's name is looked up again after nameLife, or after nameRetry if that failed.
	nameLife, nameRetry = 5 * time.Minute, 30 * time.Second
	lookupTimeout       = 30 * time.Second
	maxLookups          = 16
)

// Source is one minion, as a sender of notifications. Its methods do nothing on nil.
type Source struct {
	l    *Listener
	id   string
	send func(ctx context.Context, tag string, data value.Value) error

	// These are under the listener's lock. asked counts the changes of agent, so that a late lookup is ignored.
	agent     snmp.Agent
	asked     int
	closed    bool
	awaited   bool
	addresses []netip.Addr
	lookup    *time.Timer
	queue     []*value.Dict

	// past belongs to the receiving goroutine, and is nil until the first notification.
	past *history
}

// sender is the sources at one address.
type sender struct {
	claims map[snmp.Claim][]*Source
	// unknown counts the sources with no credentials, whose devices may use any.
	unknown int
	// strangers limits the v3 messages that fail, since each from a new engine costs milliseconds.
	strangers *rate.Limiter
}

// Add returns a source, which is awaited until Set. It returns nil on a nil listener.
func (l *Listener) Add(id string, send func(ctx context.Context, tag string, data value.Value) error) *Source {
	if l == nil {
		return nil
	}
	s := &Source{l: l, id: id, send: send}
	s.Await(true)
	return s
}

// Set says where the minion's notifications come from, and with which credentials, if they are known. It does not block.
func (s *Source) Set(agent snmp.Agent) {
	if s == nil {
		return
	}
	s.l.mu.Lock()
	defer s.l.mu.Unlock()
	if !s.closed && agent != s.agent {
		s.become(agent)
	}
	if s.lookup == nil {
		s.await(false)
	}
}

// Close ends the minion's notifications.
func (s *Source) Close() {
	if s == nil {
		return
	}
	s.l.mu.Lock()
	defer s.l.mu.Unlock()
	s.closed = true
	s.become(snmp.Agent{})
	s.await(false)
}

func (s *Source) become(agent snmp.Agent) {
	s.place(nil)
	if s.lookup != nil {
		s.lookup.Stop()
	}
	s.agent, s.lookup = agent, nil
	s.asked++
	host, asked := cmp.Or(agent.TrapSource, agent.Host), s.asked
	if address, err := netip.ParseAddr(host); err == nil {
		s.place([]netip.Addr{address})
	} else if host != "" {
		s.lookup = time.AfterFunc(0, func() { s.resolve(host, asked) })
	}
}

func (s *Source) resolve(host string, asked int) {
	s.l.lookups <- struct{}{}
	ctx, cancel := context.WithTimeout(s.l.life, lookupTimeout)
	addresses, err := s.l.resolver(ctx, "ip", host)
	cancel()
	<-s.l.lookups
	s.l.mu.Lock()
	defer s.l.mu.Unlock()
	if asked != s.asked || s.l.life.Err() != nil {
		return
	}
	wait := nameRetry
	if err == nil {
		s.place(addresses)
		wait = nameLife
	} else if s.addresses == nil && s.agent.Claims() != nil {
		s.l.log.Warn("the device's name has no address, so its traps are dropped", "minion", s.id, "error", err)
	}
	s.await(false)
	s.lookup.Reset(wait - rand.N(wait/5))
}

// place moves the source's entries in the index. The lists are replaced, never changed, so the receiver may keep one.
func (s *Source) place(addresses []netip.Addr) {
	senders, claims := s.l.senders, s.agent.Claims()
	for _, address := range s.addresses {
		at := senders[address]
		for _, claim := range claims {
			if at.claims[claim] = slices.DeleteFunc(slices.Clone(at.claims[claim]), func(other *Source) bool { return other == s }); len(at.claims[claim]) == 0 {
				delete(at.claims, claim)
			}
		}
		if claims == nil {
			at.unknown--
		}
		if len(at.claims) == 0 && at.unknown == 0 {
			delete(senders, address)
		}
	}
	s.addresses = nil
	for _, address := range addresses {
		if address = address.Unmap(); slices.Contains(s.addresses, address) {
			continue
		}
		if senders[address] == nil {
			senders[address] = &sender{claims: map[snmp.Claim][]*Source{}, strangers: rate.NewLimiter(strangerRate, strangerBurst)}
		}
		for _, claim := range claims {
			senders[address].claims[claim] = append(senders[address].claims[claim], s)
		}
		if claims == nil {
			senders[address].unknown++
		}
		s.addresses = append(s.addresses, address)
	}
}

// enqueue keeps a minion's events in order, with a goroutine only while there are any.
func (s *Source) enqueue(event *value.Dict) {
	s.l.mu.Lock()
	defer s.l.mu.Unlock()
	s.l.waiting.Add(1)
	if s.queue = append(s.queue, event); len(s.queue) == 1 {
		s.l.sending.Go(func() {
			for event != nil {
				event = s.deliver(event)
			}
		})
	}
}

// deliver sends the first event of the queue, and returns the next.
func (s *Source) deliver(event *value.Dict) *value.Dict {
	ctx, cancel := context.WithTimeout(s.l.life, eventTimeout)
	defer cancel()
	defer s.l.waiting.Add(-1)
	if err := s.send(ctx, "saltgate/"+s.id+"/trap", event); err != nil {
		s.l.drop(Undelivered, "minion", s.id, "error", err)
	} else {
		s.l.delivered.Add(1)
	}
	s.l.mu.Lock()
	defer s.l.mu.Unlock()
	if s.queue = s.queue[1:]; len(s.queue) == 0 {
		s.queue = nil
		return nil
	}
	return s.queue[0]
}
