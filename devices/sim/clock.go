package sim

import (
	"maps"
	"slices"
	"sync"
	"time"
)

// clock runs with real time, plus whatever Advance has added.
type clock struct {
	mu     sync.Mutex
	ahead  time.Duration
	booted time.Time
	timers map[*Timer]struct{}
}

// Timer is something that a device will do later.
type Timer struct {
	// Due is when, by the device's clock.
	Due time.Time

	device *Device
	action func()
	real   *time.Timer
}

// Now returns the device's time.
func (d *Device) Now() time.Time {
	d.clock.mu.Lock()
	defer d.clock.mu.Unlock()
	return time.Now().Add(d.clock.ahead)
}

// Booted returns when the device last started, by its own clock.
func (d *Device) Booted() time.Time {
	d.clock.mu.Lock()
	defer d.clock.mu.Unlock()
	return d.clock.booted
}

// After runs action, under the device's lock, once wait has passed on its clock.
func (d *Device) After(wait time.Duration, action func()) *Timer {
	t := &Timer{Due: d.Now().Add(wait), device: d, action: action}
	d.clock.mu.Lock()
	defer d.clock.mu.Unlock()
	if d.clock.timers == nil {
		d.clock.timers = map[*Timer]struct{}{}
	}
	d.clock.timers[t] = struct{}{}
	t.real = time.AfterFunc(wait, t.fire)
	return t
}

// Advance moves the device's clock on, and returns once the timers that fell due have run.
func (d *Device) Advance(by time.Duration) {
	d.clock.mu.Lock()
	d.clock.ahead += by
	now := time.Now().Add(d.clock.ahead)
	var due []*Timer
	for t := range d.clock.timers {
		if t.Due.After(now) {
			t.real.Reset(t.Due.Sub(now))
		} else {
			due = append(due, t)
		}
	}
	d.clock.mu.Unlock()
	slices.SortFunc(due, func(a, b *Timer) int { return a.Due.Compare(b.Due) })
	for _, t := range due {
		t.fire()
	}
}

// Stop cancels the timer and reports whether it was still to run. A nil timer is not.
func (t *Timer) Stop() bool {
	if t == nil {
		return false
	}
	c := &t.device.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	_, waiting := c.timers[t]
	delete(c.timers, t)
	t.real.Stop()
	return waiting
}

func (t *Timer) fire() {
	t.device.Locked(func() {
		if t.Stop() {
			t.action()
		}
	})
}

func (c *clock) boot() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.booted = time.Now().Add(c.ahead)
}

func (c *clock) stopAll() {
	c.mu.Lock()
	timers := slices.Collect(maps.Keys(c.timers))
	c.mu.Unlock()
	for _, t := range timers {
		t.Stop()
	}
}
