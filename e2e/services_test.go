package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	"saltgate/e2e/lab"
	"saltgate/internal/judge"
	"saltgate/internal/value"
	"saltgate/internal/wait"
)

func TestABeaconFiresAReactorThatRunsAJob(t *testing.T) {
	judge.Salt3008.Python(t)
	reaction := filepath.Join(t.TempDir(), "down.sls")
	lab.WriteFile(t, reaction, `report: {local.test.echo: [tgt: watcher, arg: ["{{ data['id'] }} is down"]]}`)
	m := lab.StartMaster(t, lab.MasterOptions{Config: lab.Map{"reactor": []any{lab.Map{"salt/beacon/*/reachable/down": []string{reaction}}}}})
	device := m.AddDevice(t, eos.Personality, sim.Options{Name: "leaf"}, lab.Map{"beacons": lab.Map{"reachable": []any{lab.Map{"interval": 1}}}})
	m.AddDummies(t, "watcher")
	beacons, jobs := m.Watch(t, "salt/beacon/leaf/"), m.Watch(t, "salt/job/")
	m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "control", Members: []string{"leaf", "watcher"}})
	if first := beacons.Next(t); first.Tag != "salt/beacon/leaf/reachable/up" {
		t.Errorf("the first event is %v", first)
	}
	device.SetDown(true)
	m.Call(t, "leaf", "net.facts")
	for {
		if answer := jobs.Next(t).Data; answer.At("id") == "watcher" && answer.At("fun") == "test.echo" {
			if answer.At("return") != "leaf is down" {
				t.Errorf("the reactor's job returned %v", answer)
			}
			return
		}
	}
}

func TestAHundredMinionsKeepTheirOwnSchedulesAndMines(t *testing.T) {
	m := master3008(t)
	ids := make([]string, 100)
	for i := range ids {
		ids[i] = fmt.Sprintf("own-%d", i)
		m.SetPillar(t, ids[i], fmt.Sprintf(`
proxy: {proxytype: dummy}
mine_interval: %[1]d
mine_functions: {number: [mine_function: test.echo, 'mine %[1]d']}
schedule: {job%[1]d: {function: event.send, args: [own/%[1]d], hours: %[1]d, return_job: false}}`, i+1))
	}
	events := m.Watch(t, "own/")
	m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "own-control", Members: ids})
	for range ids {
		event := events.Next(t)
		var n int
		if _, err := fmt.Sscanf(event.Tag, "own/%d", &n); err != nil || event.Data.At("id") != ids[n-1] {
			t.Fatalf("%s came from %v", event.Tag, event.Data.At("id"))
		}
	}
	var mine *value.Dict
	wait.Until(t, "every mine is filled", func() bool {
		mine = m.Call(t, "own-control", "mine.get", "own-[0-9]*", "number").Dict()
		return mine.Len() == len(ids)
	})
	schedules := m.Run(t, lab.Job{Target: ids, Fun: "schedule.list", Kwargs: lab.Map{"return_yaml": false, "show_all": true}})
	for i, id := range ids {
		jobs := schedules[id].Dict()
		if jobs.Len() != 2 || jobs.Sub(fmt.Sprint("job", i+1)).At("hours") != i+1 || jobs.Sub("__mine_interval").At("minutes") != i+1 {
			t.Errorf("%s has the schedule %v", id, jobs)
		}
		if got := mine.At(id); got != fmt.Sprint("mine ", i+1) {
			t.Errorf("%s has %v in the mine", id, got)
		}
	}
}
