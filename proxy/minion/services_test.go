package minion_test

import (
	"strings"
	"testing"

	"saltgate/internal/value"
	"saltgate/internal/wait"
	"saltgate/proxy/minion/miniontest"
)

func TestAScheduleAndSetGrainsSurviveARestart(t *testing.T) {
	opts := miniontest.Options{Dir: t.TempDir()}
	m := miniontest.New(t, opts)
	expect(t, m.Salt("schedule.add", "beat", "function=grains.get", "job_args=[rack]", "hours=1"), 0, "added")
	expect(t, m.Salt("schedule.add", "brief", "function=test.ping", "hours=1", "persist=False"), 0, "added")
	expect(t, m.Salt("grains.setval", "rack", "'010'"), 0, "010")
	m.Stop()

	m = miniontest.New(t, opts)
	wait.Until(t, "the job runs again", func() bool { return len(m.Returns()) > 0 })
	if got := m.Returns()[0]; got.At("jid") != "req" || got.At("schedule") != "beat" || got.At("return") != "010" {
		t.Errorf("the return is %v", got)
	}
	expect(t, m.Salt("schedule.is_enabled", "brief"), 0, "{}")
}

func TestTheScheduleModule(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{
		Pillar: miniontest.YAML(t, "schedule: {fixed: {function: test.ping, cron: '0 0 1 1 *'}}"),
		Config: miniontest.YAML(t, "schedule: {__proxy_keepalive: {function: status.proxy_reconnect, minutes: 1}}"),
	})
	for _, step := range []struct {
		words   string
		retcode int
		want    string
	}{
		{"add j function=test.ping when=teatime", 1, "is not a time"},
		{"add j function=test.ping hours=1 returner=redis", 1, "returner redis"},
		{"add j function=state.apply hours=1 mods=ntp", 1, "no option mods"},
		{"add j function=test.ping once=2099-01-01T00:00:00", 0, "Added job: j"},
		{"modify j once=2099-01-01T00:00:00", 0, "in correct state"},
		{"modify j once=2098-01-01T00:00:00", 0, "Modified job: j"},
		{"add drift function=state.apply job_args=[ntp] job_kwargs={'test':True} once=2099-01-01T00:00:00", 0, "Added job: drift"},
		{"modify drift once=2098-01-01T00:00:00", 0, "Modified job: drift"},
		{"is_enabled drift", 0, "'args': ['ntp'], 'kwargs': {'test': True}"},
		{"delete drift", 0, "Deleted"},
		{"postpone_job j 2098-01-01T00:00:00 2097-01-01T00:00:00", 0, "Postponed"},
		{"show_next_fire_time j", 0, "2097-01-01T00:00:00"},
		{"run_job j", 0, "Scheduling Job j"},
		{"job_status j", 0, "_last_run"},
		{"delete fixed", 1, "is in the pillar"},
		{"purge", 0, "{'j': 'removed'}"},
		{"list show_all=True return_yaml=False where=opts", 0, "{}"},
	} {
		words := strings.Fields(step.words)
		expect(t, m.Salt("schedule."+words[0], words[1:]...), step.retcode, step.want)
	}
}

func TestTheMineFollowsThePillarsInterval(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{Pillar: miniontest.YAML(t, `
mine_interval: 7
mine_functions:
  nope.x: []
  who: [mine_function: grains.get, id, allow_tgt: 'core*']`)})
	wait.Until(t, "the mine is sent", func() bool { return m.Requests("_mine") == 1 })
	expect(t, m.Salt("mine.get", "*", "who"), 0, "{'__data__': 'sw1', '__saltmine_acl__': 1, 'allow_tgt': 'core*'}")
	expect(t, m.Salt("mine.valid"), 0, "{'who': {'grains.get': ['id']}}")
	expect(t, m.Salt("schedule.list", "show_all=True"), 0, "minutes: 7")
	if returns := m.Returns(); len(returns) > 0 {
		t.Errorf("the mine's job returned %v", returns)
	}
}

func TestABeaconReportsEachChangeOnce(t *testing.T) {
	d, pillar := startSwitch(t, "leaf1")
	m := miniontest.New(t, miniontest.Options{Pillar: pillar, Config: value.DictOf("loop_interval", 0.1)})
	expect(t, m.Salt("beacons.add", "journald", "[]"), 1, `Beacon "journald" is not available.`)
	expect(t, m.Salt("beacons.add", "reachable", "[often: true]"), 1, "no option often")
	expect(t, m.Salt("beacons.add", "line", "[beacon_module: reachable]"), 0, "Added beacon")
	wait.Until(t, "up is reported", func() bool { return tags(m) == "salt/beacon/sw1/line/up" })
	d.SetDown(true)
	m.Salt("saltutil.refresh_grains")
	wait.Until(t, "down is reported", func() bool { return strings.Contains(tags(m), "salt/beacon/sw1/line/down") })
	expect(t, m.Salt("beacons.disable_beacon", "line"), 0, "Disabled beacon line")
	expect(t, m.Salt("beacons.list", "return_yaml=False"), 0, "{'line': [{'beacon_module': 'reachable'}, {'enabled': False}]}")
	if got := strings.Count(tags(m), "salt/beacon/"); got != 2 {
		t.Errorf("the events are %s", tags(m))
	}
}
