package lab

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// Relay stands between a client and a loopback port, as a network that is far or fails.
type Relay struct {
	// Port is the one for the client to connect to.
	Port int

	target  string
	oneWay  time.Duration
	severed atomic.Int64
	workers sync.WaitGroup
}

// StartRelay passes connections on to port, adding roundTrip to each exchange.
func StartRelay(t T, port int, roundTrip time.Duration) *Relay {
	t.Helper()
	listener, err := net.Listen("tcp", loopback(0))
	Check(t, err)
	r := &Relay{Port: listener.Addr().(*net.TCPAddr).Port, target: loopback(port), oneWay: roundTrip / 2}
	r.workers.Go(func() { r.accept(listener) })
	t.Cleanup(func() {
		listener.Close()
		r.workers.Wait()
	})
	return r
}

// Sever makes the open connections lose all that is sent on them, and tells
// neither end, as a firewall does that has forgotten them. New ones work.
func (r *Relay) Sever() { r.severed.Add(1) }

func (r *Relay) accept(listener net.Listener) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		defer near.Close()
		far, err := net.Dial("tcp", r.target)
		if err != nil {
			near.Close()
			continue
		}
		defer far.Close()
		generation := r.severed.Load()
		r.workers.Go(func() { r.pass(near, far, generation) })
		r.workers.Go(func() { r.pass(far, near, generation) })
	}
}

func (r *Relay) pass(from, to net.Conn, generation int64) {
	type packet struct {
		data []byte
		due  time.Time
	}
	wire := make(chan packet, 256)
	defer close(wire)
	r.workers.Go(func() {
		for p := range wire {
			time.Sleep(time.Until(p.due))
			if r.severed.Load() == generation {
				_, _ = to.Write(p.data) // The other direction's read sees a failure.
			}
		}
		if r.severed.Load() == generation {
			to.Close()
		}
	})
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		wire <- packet{append([]byte(nil), buffer[:n]...), time.Now().Add(r.oneWay)}
	}
}
