package traps

import (
	"net/netip"
	"slices"
	"time"
)

// A minion with no pillar yet, or whose device's name has yet to be looked up, may turn out to
// have any address and credentials. Until it is known, nobody can say whose a datagram is.
const (
	// patience ends the wait once no minion has come or become known for so long.
	patience     = 30 * time.Second
	backlogBytes = 16 << 20
)

// backlog holds the datagrams that have not been handled. It belongs to the receiving goroutine.
type backlog struct {
	datagrams []datagram
	bytes     int
}

type datagram struct {
	data []byte
	from netip.AddrPort
}

func (b *backlog) add(data []byte, from netip.AddrPort) (fits bool) {
	if len(b.datagrams) >= maxWaiting || b.bytes+len(data) > backlogBytes {
		return false
	}
	b.datagrams, b.bytes = append(b.datagrams, datagram{slices.Clone(data), from}), b.bytes+len(data)
	return true
}

// Await says whether the minion's first pillar is on its way, as it is at first. That of a pending key is not.
func (s *Source) Await(coming bool) {
	if s == nil {
		return
	}
	s.l.mu.Lock()
	defer s.l.mu.Unlock()
	s.await(coming && !s.closed)
}

func (s *Source) await(awaited bool) {
	if s.awaited == awaited {
		return
	}
	if s.awaited = awaited; awaited {
		s.l.awaited++
	} else {
		s.l.awaited--
	}
	s.l.holdUntil = time.Time{}
	if s.l.awaited > 0 {
		s.l.holdUntil = time.Now().Add(s.l.patience)
	}
	_ = s.l.conn.SetReadDeadline(time.Now()) // The receiver is to look again.
}

// holding reports whether datagrams must wait, and has the next read end when that does.
func (l *Listener) holding() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Now().After(l.holdUntil) {
		l.holdUntil = time.Time{}
	}
	_ = l.conn.SetReadDeadline(l.holdUntil)
	return !l.holdUntil.IsZero()
}
