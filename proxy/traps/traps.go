// Package traps turns SNMP traps and informs into events of the minion whose device sent them.
package traps

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"saltgate/drivers/transport/snmp"
)

const (
	// The rates are per second. All minions together are held to what a small master takes beside its jobs.
	minionRate, minionBurst     = 10, 200
	totalRate, totalBurst       = 100, 2000
	strangerRate, strangerBurst = 10, 100
	// maxWaiting bounds the events that wait for a master that is slow or away.
	maxWaiting   = 5000
	eventTimeout = 5 * time.Minute
	closeGrace   = 5 * time.Second
	socketBuffer = 4 << 20
)

// Reason is why a notification was dropped.
type Reason string

// The reasons.
const (
	UnknownSender Reason = "unknown_sender"
	Malformed     Reason = "malformed"
	Credentials   Reason = "credentials"
	Ambiguous     Reason = "ambiguous"
	Stale         Reason = "stale"
	RateLimit     Reason = "rate_limit"
	Undelivered   Reason = "undelivered"
)

var explanations = map[Reason]string{
	UnknownSender: "no minion with SNMP settings has that address; see trap_source",
	Malformed:     "it cannot be read",
	Credentials:   "its community or user, keys or security level are those of no minion at that address",
	Ambiguous:     "several minions have that address, and those credentials or no SNMP settings; give each credentials of its own",
	Stale:         "its engine's time is behind that of an earlier one",
	RateLimit:     "too many are coming",
	Undelivered:   "the master did not take its event",
}

// Stats count notifications. Dropped has every reason.
type Stats struct {
	Delivered uint64
	Dropped   map[Reason]uint64
}

type dropped struct {
	count atomic.Uint64
	log   rate.Sometimes
}

// Listener receives for all minions, on one socket and one goroutine.
type Listener struct {
	conn     *net.UDPConn
	engine   snmp.Engine
	log      *slog.Logger
	resolver func(ctx context.Context, network, host string) ([]netip.Addr, error)
	lookups  chan struct{}
	limiter  *rate.Limiter

	life               context.Context
	end                context.CancelFunc
	receiving, sending sync.WaitGroup

	waiting   atomic.Int64
	delivered atomic.Uint64
	dropped   map[Reason]*dropped

	mu      sync.Mutex
	senders map[netip.Addr]*sender
	// awaited counts the sources that are not known yet, for which datagrams wait until holdUntil.
	awaited   int
	holdUntil time.Time
	patience  time.Duration
}

// Listen receives at a UDP address until Close. The engine id for v3 informs is made from name.
func Listen(address, name string, log *slog.Logger) (*Listener, error) {
	conn, err := net.ListenPacket("udp", address)
	if err != nil {
		return nil, fmt.Errorf("saltgate:trap_listen must be a host:port that no other process has, and a port below 1024 needs CAP_NET_BIND_SERVICE: %w", err)
	}
	l := &Listener{
		conn: conn.(*net.UDPConn), engine: snmp.NewEngine(name), log: log, resolver: net.DefaultResolver.LookupNetIP,
		lookups: make(chan struct{}, maxLookups), limiter: rate.NewLimiter(totalRate, totalBurst),
		dropped: map[Reason]*dropped{}, senders: map[netip.Addr]*sender{}, patience: patience,
	}
	for reason := range explanations {
		l.dropped[reason] = &dropped{log: rate.Sometimes{Interval: time.Minute}}
	}
	_ = l.conn.SetReadBuffer(socketBuffer) // The system may allow less.
	l.life, l.end = context.WithCancel(context.Background())
	log.Info("listening for SNMP traps", "address", l.Address(), "engine_id", hex.EncodeToString([]byte(l.engine.ID())))
	l.receiving.Go(l.receive)
	return l, nil
}

// Address is the one that is listened at.
func (l *Listener) Address() string { return l.conn.LocalAddr().String() }

// Close stops receiving, and gives the events that wait a last few seconds. It does nothing on nil.
func (l *Listener) Close() {
	if l == nil {
		return
	}
	defer time.AfterFunc(closeGrace, l.end).Stop()
	_ = l.conn.Close()
	l.receiving.Wait()
	l.sending.Wait()
	l.end()
}

// Stats returns the counts so far, or none on a nil listener.
func (l *Listener) Stats() Stats {
	if l == nil {
		return Stats{}
	}
	stats := Stats{Delivered: l.delivered.Load(), Dropped: map[Reason]uint64{}}
	for reason, d := range l.dropped {
		stats.Dropped[reason] = d.count.Load()
	}
	return stats
}

func (l *Listener) drop(reason Reason, details ...any) {
	d := l.dropped[reason]
	total := d.count.Add(1)
	d.log.Do(func() { l.log.Warn("a trap was dropped: "+explanations[reason], append(details, "total", total)...) })
}

func (l *Listener) receive() {
	var waiting backlog
	for buffer := make([]byte, 1<<16); ; {
		n, from, err := l.conn.ReadFromUDPAddrPort(buffer)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err == nil && !waiting.add(buffer[:n], from) {
			l.drop(RateLimit, "from", from.Addr().Unmap())
		}
		if !l.holding() {
			for _, d := range waiting.datagrams {
				l.answer(d)
			}
			waiting = backlog{}
		}
	}
}

func (l *Listener) answer(d datagram) {
	reply, reason := l.handle(d.data, d.from.Addr().Unmap())
	if reason != "" {
		l.drop(reason, "from", d.from.Addr().Unmap())
	}
	if reply != nil {
		// The sender of an inform tries again.
		_, _ = l.conn.WriteToUDPAddrPort(reply, d.from)
	}
}
