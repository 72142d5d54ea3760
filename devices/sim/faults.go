package sim

import (
	"crypto/sha256"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
)

// Action is what a fault does.
type Action string

// The actions.
const (
	// Refuse answers with the platform's error. The command has no effect.
	Refuse Action = "refuse"
	// Hang answers nothing more on that connection.
	Hang Action = "hang"
	// Drop closes the connection.
	Drop Action = "drop"
)

// Fault makes a device misbehave at a command.
type Fault struct {
	Action Action
	// Match is text that the command contains; "" matches all.
	Match string
	// Nth says which match, counting from 1 and from Inject; 0 is also the first.
	Nth int
	// After lets the command take effect before the hang or the drop.
	After bool
	// Repeat strikes every later match too.
	Repeat bool
}

type armedFault struct {
	Fault
	seen int
}

// The errors of Session.Do.
var (
	// ErrRefused tells a personality to answer as if it had rejected the command.
	ErrRefused = errors.New("the command is refused")
	// ErrDropped means that the connection is gone.
	ErrDropped = errors.New("the connection is closed")
)

// Inject arms a fault.
func (d *Device) Inject(f Fault) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.faults = append(d.faults, &armedFault{Fault: f})
}

// ClearFaults disarms every fault.
func (d *Device) ClearFaults() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.faults = nil
}

// receive logs a command and returns the fault that it meets, if any.
func (d *Device) receive(command string) (met Fault) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.NoLog {
		if len(d.log) == maxLogged {
			d.log = slices.Delete(d.log, 0, maxLogged/2)
		}
		d.log = append(d.log, command)
	}
	for _, f := range d.faults {
		if !strings.Contains(command, f.Match) {
			continue
		}
		f.seen++
		if nth := max(f.Nth, 1); f.seen == nth || f.Repeat && f.seen > nth {
			met = f.Fault
		}
	}
	return met
}

// DropConnections closes every connection, as clearing the lines does.
func (d *Device) DropConnections() {
	d.mu.Lock()
	conns := slices.Collect(maps.Keys(d.conns))
	d.mu.Unlock()
	for _, c := range conns {
		c.Close()
	}
}

// SetDown switches the network to the device off, or on again. The ports stay
// bound, so that nothing else takes them, and close each connection at once.
func (d *Device) SetDown(down bool) {
	d.mu.Lock()
	d.down = down
	d.mu.Unlock()
	if down {
		d.DropConnections()
	}
}

// LockOutOn turns new connections away for as long as the running
// configuration contains text, as a bad access list would. Open ones stay.
func (d *Device) LockOutOn(text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.lockOut = text
}

// Reboot drops the connections and timers, and whatever the machine has not saved.
func (d *Device) Reboot() {
	d.DropConnections()
	d.Locked(func() {
		d.clock.stopAll()
		d.clock.boot()
		if m, ok := d.machine.(Rebooter); ok {
			m.Reboot()
		}
	})
}

// SetLatency delays each answer, as a round trip of that length would.
func (d *Device) SetLatency(roundTrip time.Duration) { d.latency.Store(int64(roundTrip)) }

// SetPassword changes the password that new logins need.
func (d *Device) SetPassword(password string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.password = password
}

// ChangeKey gives the device a new host key and certificate, and drops its connections.
func (d *Device) ChangeKey() {
	d.mu.Lock()
	d.keys = newKeys(sha256.Sum256(d.keys.seed[:]))
	d.mu.Unlock()
	d.DropConnections()
}
