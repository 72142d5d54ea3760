package master

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"saltgate/proxy/master/zmtp"
)

const (
	// maxWidth is the most requests of one lane that distance can put in flight.
	maxWidth = 256
	// laneUnits is a lane's capacity. A request takes a share of it that
	// depends on the lane's width just then.
	laneUnits = 1 << 24
	// idleLimit is how long a spare connection stays open.
	idleLimit = 2 * time.Minute
	// distanceLife is how long the shortest round trip stands for the distance.
	distanceLife = time.Minute
)

// lane admits one kind of request, in order of arrival. The master feeds its
// workers in turn, busy or not, so a kind that is not held back delays all
// others; and with a lane each, no kind queues behind another here.
type lane struct {
	turns *semaphore.Weighted
	// atMaster is how many requests the master should have at once, and stay
	// how long each is there.
	atMaster int
	stay     time.Duration
}

func newLane(atMaster int, stay time.Duration) *lane {
	return &lane{semaphore.NewWeighted(laneUnits), max(1, atMaster), stay}
}

// width is how many requests to have in flight: those at the master, and by
// Little's law those on the wire. A master that is slow, not far, gets no more.
func (l *lane) width(roundTrip time.Duration) int {
	onWire := int(time.Duration(l.atMaster) * roundTrip / l.stay)
	return max(l.atMaster, min(l.atMaster+onWire, maxWidth))
}

// pool is the request connections to one master. Each carries one request at a
// time, and is opened when first needed.
type pool struct {
	dial                             func(context.Context) (*zmtp.Conn, error)
	general, pillars, signIns, files *lane
	open, requests                   atomic.Int64

	mu sync.Mutex
	// idle is ordered by last use, the latest last.
	idle      []idleConn
	closed    bool
	roundTrip time.Duration
	measured  time.Time
}

type idleConn struct {
	*zmtp.Conn
	since time.Time
}

func newPool(dial func(context.Context) (*zmtp.Conn, error), opts *Options) *pool {
	const quick, pillar = 8 * time.Millisecond, 50 * time.Millisecond
	return &pool{
		dial:    dial,
		general: newLane(opts.Connections, quick),
		pillars: newLane(opts.MaxPillars, pillar),
		signIns: newLane(opts.Connections/2, quick),
		files:   newLane(opts.Connections/2, quick),
	}
}

func (p *pool) laneFor(cmd string) *lane {
	switch cmd {
	case "_pillar":
		return p.pillars
	case "_file_hash", "_serve_file", "_file_list", "_file_envs", "_master_opts":
		return p.files
	}
	return p.general
}

// inTurn runs do when the lane has room.
func (p *pool) inTurn(ctx context.Context, l *lane, do func() error) error {
	p.requests.Add(1)
	defer p.requests.Add(-1)
	share := max(1, int64(laneUnits/l.width(p.distance())))
	if l.turns.Acquire(ctx, share) != nil {
		return context.Cause(ctx)
	}
	defer l.turns.Release(share)
	return do()
}

// exchange sends one request and returns the reply.
func (p *pool) exchange(ctx context.Context, payload []byte, timeout time.Duration) ([]byte, error) {
	conn, err := p.take(ctx)
	if err != nil {
		return nil, err
	}
	defer p.put(conn)
	return conn.Request(ctx, payload, timeout)
}

// probe reports whether the request port takes a connection, or still holds one.
func (p *pool) probe(ctx context.Context) error {
	conn, err := p.take(ctx)
	if err == nil {
		p.put(conn)
	}
	return err
}

func (p *pool) take(ctx context.Context) (*zmtp.Conn, error) {
	for conn := p.pop(); conn != nil; conn = p.pop() {
		if conn.Err() == nil {
			return conn, nil
		}
		p.discard(conn)
	}
	conn, err := p.dial(ctx)
	if err == nil {
		p.open.Add(1)
	}
	return conn, err
}

func (p *pool) pop() *zmtp.Conn {
	p.mu.Lock()
	defer p.mu.Unlock()
	last := len(p.idle) - 1
	if last < 0 {
		return nil
	}
	conn := p.idle[last].Conn
	p.idle = slices.Delete(p.idle, last, last+1)
	return conn
}

func (p *pool) put(conn *zmtp.Conn) {
	now := time.Now()
	p.mu.Lock()
	keep := conn.Err() == nil && !p.closed
	if keep {
		p.idle = append(p.idle, idleConn{conn, now})
		if sample := conn.RoundTrip(); sample > 0 && (sample < p.roundTrip || now.Sub(p.measured) > distanceLife) {
			p.roundTrip, p.measured = sample, now
		}
	}
	p.mu.Unlock()
	if !keep {
		p.discard(conn)
	}
}

func (p *pool) discard(conn *zmtp.Conn) {
	conn.Close()
	p.open.Add(-1)
}

// distance is the network's round trip to the master, or 0 before it is known.
func (p *pool) distance() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.roundTrip
}

// trim closes the connections that have been idle for longer than limit.
func (p *pool) trim(limit time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = slices.DeleteFunc(p.idle, func(conn idleConn) bool {
		stale := time.Since(conn.since) >= limit
		if stale {
			p.discard(conn.Conn)
		}
		return stale
	})
}

func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.trim(0)
}
