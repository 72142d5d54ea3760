//go:build full

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"saltgate/devices/sim"
	ios "saltgate/drivers/ios/sim"
	"saltgate/e2e/lab"
)

// The master needs about two CPU-minutes for this pool's pillars. It is the test's own, since so many keys and files slow every request.
func TestFullAThousandSwitchesFitAndEachAnswersForItself(t *testing.T) {
	program, m := saltgateRelease(t), lab.StartMaster(t, lab.MasterOptions{})
	switches, ids := map[string]*sim.Device{}, make([]string, 1000)
	for i := range ids {
		ids[i] = fmt.Sprint("big-", i)
		switches[ids[i]] = m.AddDevice(t, ios.Personality, sim.Options{Name: ids[i], NoLog: true}, nil)
	}
	starts, pillars := m.Watch(t, "salt/minion/big-"), m.Watch(t, "minion/refresh/big-")
	p := m.StartProxy(t, program, lab.ProxyOptions{ID: "control", Members: ids, NoWait: true, Config: lab.Map{
		"enable_legacy_startup_events": false, "saltgate": lab.Map{"start_events": true},
	}})
	starts.Next(t)
	if asked := len(pillars.Events()); asked >= len(ids) {
		t.Errorf("the first minion was ready only after %d pillars", asked)
	}
	for range len(ids) - 1 {
		starts.Next(t)
	}
	for _, job := range []lab.Job{{Fun: "net.cli", Args: []any{"show version"}}, {Fun: "grains.get", Args: []any{"serial"}}, {Fun: "net.facts"}} {
		job.Target = ids
		answers := m.Run(t, job)
		for id, device := range switches {
			if !strings.Contains(answers[id].String(), device.Serial) || device.Connections() != 1 {
				t.Fatalf("%s has %d sessions and the serial number %s, and answers %s with %s", id, device.Connections(), device.Serial, job.Fun, answers[id])
			}
		}
	}
	if asked := len(pillars.Events()); asked > 2*len(ids) {
		t.Errorf("the pool asked for %d pillars", asked)
	}
	megabytes := p.Usage(t).Memory / 1e6
	if t.Logf("the pool takes %d MB", megabytes); megabytes >= 150 {
		t.Error("that is too much")
	}
}
