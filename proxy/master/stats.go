package master

import "time"

// Stats is a snapshot of the link.
type Stats struct {
	Masters []Status
	// KeptReturns are waiting for a master, and take KeptBytes.
	KeptReturns, KeptBytes int
}

// Status is a snapshot of one master.
type Status struct {
	Address string
	// Connected is true while jobs can arrive.
	Connected bool
	// Err is why the master is not in use, or nil.
	Err error
	// Connections are open for requests. Requests are in flight or waiting for their turn.
	Connections, Requests int
	// RoundTrip is the network's share of a request's time.
	RoundTrip time.Duration
	// Publications counts the jobs received, and Dropped the messages that failed a check.
	Publications, Dropped uint64
	FileCacheBytes        int
}

// Stats reports the link's state.
func (l *Link) Stats() Stats {
	var stats Stats
	stats.KeptReturns, stats.KeptBytes = l.outbox.size()
	for _, r := range l.remotes {
		stats.Masters = append(stats.Masters, Status{
			Address: r.address, Connected: r.connected(), Err: r.downCause(),
			Connections: int(r.pool.open.Load()), Requests: int(r.pool.requests.Load()), RoundTrip: r.pool.distance(),
			Publications: r.publications.Load(), Dropped: r.dropped.Load(), FileCacheBytes: r.files.size(),
		})
	}
	return stats
}
