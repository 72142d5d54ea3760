// Package nexustest holds the tests that both NX-OS drivers pass.
package nexustest

import (
	"errors"
	"strings"
	"testing"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/drivertest"
)

// Suite describes one of the drivers to package drivertest.
func Suite(platform *drivers.Platform, personality *sim.Personality) drivertest.Suite {
	return drivertest.Suite{
		Platform: platform, Personality: personality,
		Merge: "vlan 20\n  name servers\ninterface Ethernet1/2\n  description uplink\n", SecondMerge: "ntp server 192.0.2.124\n",
		BadLine: "bogus line", CommitCommand: "description uplink", Lines: drivertest.StaticRoutes,
	}
}

// SecondApply checks that a template differs once, though the switch hides some of its lines and rewrites others.
func SecondApply(t *testing.T, s drivertest.Suite) {
	const template = "! managed\nhostname renamed\nno feature telnet\nno ntp server 192.0.2.123\nbanner motd ^C\nKeep out #\n\n  % Invalid command\n^C\n" +
		"interface Ethernet1/1\n    mtu 1500\n    switchport\n    no shutdown\n    no description\n    no cdp enable\n    exit\nend\n"
	driver, device := s.Open(t)
	steps, ctx := driver.(drivers.Configurer), t.Context()
	for _, want := range []string{
		"hostname renamed\nno ntp server 192.0.2.123\nbanner motd ^C\nKeep out #\n\n  % Invalid command\n^C\ninterface Ethernet1/1\n    no cdp enable", "",
	} {
		err := errors.Join(steps.Lock(ctx, "twice"), steps.Load(ctx, drivers.Candidate{Text: template}))
		diff, errDiff := steps.Diff(ctx)
		if err = errors.Join(err, errDiff, steps.Commit(ctx, drivers.Commit{}), steps.Unlock(ctx)); err != nil || diff != want {
			t.Fatalf("the diff is %q, not %q: %v", diff, want, err)
		}
	}
	if running := device.Running(); strings.Contains(running, "mtu 1500") || !strings.Contains(running, "Keep out #\n\n  % Invalid command\n") {
		t.Errorf("the switch holds:\n%s", running)
	}
}
