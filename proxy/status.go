package proxy

import (
	"errors"
	"time"

	"saltgate/proxy/master"
	"saltgate/proxy/minion"
	"saltgate/proxy/traps"
)

// State is where a minion stands.
type State string

// The states of a minion, in the order of a start.
const (
	SigningIn State = "signing_in"
	Pending   State = "pending"
	Rejected  State = "rejected"
	Starting  State = "starting"
	// Failed is a minion whose files or pillar give it no device.
	Failed State = "failed"
	Ready  State = "ready"
)

// States lists every State.
var States = []State{SigningIn, Pending, Rejected, Starting, Failed, Ready}

// MinionStatus is a snapshot of one minion.
type MinionStatus struct {
	ID    string
	State State
	// Since is when its key's standing last changed, and Reason is why it is not Ready.
	Since  time.Time
	Reason error
	minion.Status
}

// Status is a snapshot of the gateway.
type Status struct {
	ID    string
	Link  master.Stats
	Traps traps.Stats
	// Minions has the proxy's own first.
	Minions []MinionStatus
}

// Status never waits.
func (g *Gateway) Status() Status {
	members := g.members()
	status := Status{ID: g.id, Link: g.link.Stats(), Traps: g.traps.Stats(), Minions: make([]MinionStatus, len(members))}
	for i, m := range members {
		status.Minions[i] = m.status()
	}
	return status
}

// Serving reports whether jobs can arrive, and the proxy's own minion can run them.
func (g *Gateway) Serving() bool {
	for _, to := range g.link.Stats().Masters {
		if to.Connected {
			return g.own.status().State == Ready
		}
	}
	return false
}

var errRevoked = errors.New("the master no longer accepts this key (see salt-key -L)")

func (m *member) status() MinionStatus {
	standing := m.standing.Load()
	s := MinionStatus{ID: m.id, State: Failed, Since: standing.since, Reason: standing.err}
	if m.minion == nil {
		return s
	}
	switch s.Status = m.minion.Status(); {
	case errors.Is(s.Reason, master.ErrPending):
		s.State = Pending
	case errors.Is(s.Reason, master.ErrRejected):
		s.State = Rejected
	case s.Reason != nil:
		s.State = SigningIn
	case !m.session.Accepted():
		s.State, s.Reason = Pending, errRevoked
	case !s.Started:
		s.State, s.Reason = Starting, s.Fault
	case s.Fault != nil:
		s.Reason = s.Fault
	default:
		s.State = Ready
	}
	return s
}
