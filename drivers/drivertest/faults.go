package drivertest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"saltgate/devices"
	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/internal/wait"
)

const (
	// faultsAtOnce is well above the number of cores, since a hang is spent waiting.
	faultsAtOnce = 16
	// longChange is the most commands tried. In the middle of more, one line of configuration is like the next.
	longChange = 40
)

// rehearsal is a change as it goes when nothing is wrong.
type rehearsal struct {
	change   devices.Change
	old, new string
	commands []string
}

func (s Suite) rehearse(t *testing.T, change devices.Change) rehearsal {
	r := s.rig(t)
	must(t, r.device.Ping(t.Context()))
	r.sim.ClearCommands()
	old := r.sim.Running()
	r.apply(change)
	return rehearsal{change, old, r.sim.Running(), r.sim.Commands()}
}

// testFaults makes each command of a change go wrong, in each way.
func (s Suite) testFaults(t *testing.T) {
	s.Sim.Size.Interfaces = 4
	refuse, drop := sim.Fault{Action: sim.Refuse}, sim.Fault{Action: sim.Drop}
	dropAfter, hangAfter := sim.Fault{Action: sim.Drop, After: true}, sim.Fault{Action: sim.Hang, After: true}
	var cases errgroup.Group
	cases.SetLimit(faultsAtOnce)
	try := func(name string, clean rehearsal, faults ...sim.Fault) {
		for _, fault := range faults {
			for i := range clean.commands {
				if i >= longChange/2 && i < len(clean.commands)-longChange/2 {
					continue
				}
				fault.Nth = i + 1
				name, fault := fmt.Sprintf("%s/%s after=%v at %d", name, fault.Action, fault.After, fault.Nth), fault
				cases.Go(func() error {
					t.Run(name, func(t *testing.T) { s.testFault(t, clean, fault) })
					return nil
				})
			}
		}
	}
	merged := s.rehearse(t, merge(s.Merge))
	if s.CommitCommand == "" || s.commits(merged.commands) == 0 {
		t.Fatalf("Suite.CommitCommand is in none of %q", merged.commands)
	}
	replaced := s.rehearse(t, s.replacement(merged.new))
	try("merge", merged, hangAfter, refuse, drop, dropAfter)
	try("replace", replaced, refuse, dropAfter)
	must(t, cases.Wait())
}

func (s Suite) commits(commands []string) (n int) {
	for _, command := range commands {
		if strings.Contains(command, s.CommitCommand) {
			n++
		}
	}
	return n
}

// shortFirstSession gives only the session that will hang a short timeout, so
// that a busy machine cannot fail the tidying up.
func shortFirstSession(struck *atomic.Bool) func(*rig, *devices.Options) {
	return func(r *rig, o *devices.Options) {
		platform := *o.Platform
		platform.Open = func(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
			if struck.Load() {
				r.sim.ClearFaults()
			} else {
				s.Timeout = impatient
			}
			return r.Platform.Open(ctx, s, pins)
		}
		o.Platform = &platform
	}
}

func (s Suite) testFault(t *testing.T, clean rehearsal, fault sim.Fault) {
	var armed atomic.Bool
	armed.Store(fault.Action != sim.Hang)
	r := s.rig(t, shortFirstSession(&armed))
	wait.Until(t, "the login works", func() bool { return r.device.Ping(t.Context()) == nil })
	armed.Store(true)
	r.sim.ClearCommands()
	r.sim.Inject(fault)
	result, err := r.device.Configure(t.Context(), clean.change, devices.Terms{})
	r.sim.ClearFaults()
	t.Logf("at %q: %v, %v", clean.commands[fault.Nth-1], result.Outcome, err)
	if errors.Is(err, drivers.ErrLoginRefused) || r.device.Status().Kind == drivers.ErrLoginRefused {
		// A refused enable secret is not tried again until an operator says so.
		must(t, r.device.Reconnect(t.Context()))
	}

	switch {
	case result.Outcome == devices.Committed:
		r.holds(clean.new)
	case result.Outcome == devices.Unchanged && err != nil:
		r.holds(clean.old)
	case result.Outcome != devices.Unknown || !errors.Is(err, drivers.ErrOutcomeUnknown):
		t.Fatalf("the result is untrue, after %q", r.sim.Commands())
	case r.sim.Running() == clean.new:
		r.holds(clean.new)
	default:
		r.holds(clean.old)
	}
	if n := s.commits(clean.commands); n > 0 && s.commits(r.sim.Commands()) > n {
		t.Errorf("the commit was sent twice: %q", r.sim.Commands())
	}
	if err != nil {
		r.noSecretIn(err.Error())
	} else {
		r.sim.Reboot()
		r.holds(clean.new)
	}

	// The failed change must not be in the way of the next one.
	if r.sim.Running() == clean.old {
		if fault.Action == sim.Hang {
			must(t, r.device.Reconnect(t.Context()))
		}
		r.apply(clean.change)
		r.holds(clean.new)
	}
}
