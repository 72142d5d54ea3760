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

// The master needs about 100 CPU-seconds for this pool's pillars.
func TestFullAThousandSwitchesFitAndEachAnswersForItself(t *testing.T) {
	m := master3008(t)
	switches, ids := map[string]*sim.Device{}, make([]string, 1000)
	for i := range ids {
		ids[i] = fmt.Sprint("big-", i)
		switches[ids[i]] = m.AddDevice(t, ios.Personality, sim.Options{Name: ids[i], NoLog: true}, nil)
	}
	p := m.StartProxy(t, saltgateRelease(t), lab.ProxyOptions{ID: "big-control", Members: ids})
	for _, job := range []lab.Job{{Fun: "net.cli", Args: []any{"show version"}}, {Fun: "grains.get", Args: []any{"serial"}}, {Fun: "net.facts"}} {
		job.Target = ids
		answers := m.Run(t, job)
		for id, device := range switches {
			if !strings.Contains(answers[id].String(), device.Serial) || device.Connections() != 1 {
				t.Fatalf("%s has %d sessions and the serial number %s, and answers %s with %s", id, device.Connections(), device.Serial, job.Fun, answers[id])
			}
		}
	}
	megabytes := p.Usage(t).Memory / 1e6
	if t.Logf("the pool takes %d MB", megabytes); megabytes >= 150 {
		t.Error("that is too much")
	}
}
