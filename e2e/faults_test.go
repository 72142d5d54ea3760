package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	ios "saltgate/drivers/ios/sim"
	nxos "saltgate/drivers/nxosssh/sim"
	"saltgate/e2e/lab"
	"saltgate/internal/wait"
)

func TestEachMemberOfAPoolIsOnlyItself(t *testing.T) {
	m := master3008(t)
	ids, switches := []string{"self-0", "self-1", "self-2"}, map[string]*sim.Device{}
	for i, p := range []*sim.Personality{eos.Personality, ios.Personality, eos.Personality} {
		switches[ids[i]] = m.AddDevice(t, p, sim.Options{Name: ids[i], Size: sim.Size{Interfaces: 2}}, lab.Map{"rack": i})
	}
	m.SetPillar(t, "self-control", lab.Map{"leak": "control", "proxy": lab.Map{"proxytype": "deltaproxy", "ids": ids}})
	m.Serve(t, map[string]string{"self.sls": `mark:
  netconfig.managed:
    - template_source: snmp-server location {{ opts.id }} {{ grains.serial }} {{ pillar.rack }} {{ salt['config.get']('leak', 'own') }}
`})
	m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "self-control", Config: lab.Map{"proxy_merge_pillar_in_opts": true}})
	m.WaitAnswering(t, ids...)

	m.Run(t, lab.Job{Target: ids, Fun: "state.apply", Args: []any{"self"}})
	facts := m.Run(t, lab.Job{Target: ids, Fun: "net.facts"})
	for i, id := range ids {
		d := switches[id]
		holds(t, facts[id].String(), d.Serial)
		holds(t, d.Running(), fmt.Sprintf("snmp-server location %s %s %d own\n", id, d.Serial, i))
	}
}

func TestAKillInTheMiddleOfACommitIsUndoneAtTheNextStart(t *testing.T) {
	m := master3008(t)
	d := m.AddDevice(t, nxos.Personality, sim.Options{Name: "killed", Size: sim.Size{Interfaces: 2}}, nil)
	p := m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "killed"})
	old, reverts := d.Running(), m.Watch(t, "saltgate/killed/config/revert")

	d.Inject(sim.Fault{Action: sim.Hang, Match: "vlan 78"})
	job := m.Publish(t, lab.Job{Target: "killed", Fun: "net.load_config", Kwargs: lab.Map{"text": "vlan 77\nvlan 78\n"}})
	wait.Until(t, "half of the change is in force", func() bool { return strings.Contains(d.Running(), "vlan 77") })
	p.Restart(t)

	if event := reverts.Next(t).Data.Sub("data"); event.At("jid") != job.JID || event.At("outcome") != "reverted" || d.Running() != old {
		t.Errorf("after %v, the switch holds\n%s", event, d.Running())
	}
}

func TestALowLimitOnOpenFilesIsReported(t *testing.T) {
	m := master3008(t)
	limited := filepath.Join(t.TempDir(), "saltgate")
	lab.WriteFile(t, limited, fmt.Sprintf("#!/bin/sh\nulimit -n 100 && exec %q \"$@\"\n", saltgate(t)))
	lab.Check(t, os.Chmod(limited, 0o700))
	m.AddDummies(t, "files-1")
	p := m.StartProxy(t, limited, lab.ProxyOptions{ID: "files-control", Members: []string{"files-1"}})
	holds(t, p.Log(), "the limit on open files is too low", "limit=100")
}

func TestAnIDThatRejoinsWaitsForTheJobsOfEveryEarlierSelf(t *testing.T) {
	m := master3008(t)
	m.AddDummies(t, "rejoin-1")
	m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "rejoin-control", Members: []string{"rejoin-1"}})
	slow := m.Publish(t, lab.Job{Target: "rejoin-1", Fun: "test.sleep", Args: []any{3}})
	m.Call(t, "rejoin-1", "test.true")
	for _, members := range [][]string{{}, {"rejoin-1"}, {}, {"rejoin-1"}} {
		m.SetMembers(t, "rejoin-control", members)
		m.Call(t, "rejoin-control", "saltutil.refresh_pillar")
	}
	wait.Until(t, "it runs jobs again", func() bool {
		job := m.Publish(t, lab.Job{Target: "rejoin-1", Fun: "test.true"})
		answer, answered := job.NextWithin(time.Second / 4)
		return answered && answer.Data.At("return") == true
	})
	if len(slow.Events()) == 0 {
		t.Error("two minions had the id, and its files, at once")
	}
}
