package napalm_test

import (
	"testing"

	junos "saltgate/drivers/junos/sim"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

func TestALoadByNameThatFailsDropsTheCandidate(t *testing.T) {
	const dropped = "the whole held candidate has been dropped"
	r := nettest.New(t, junos.Personality, miniontest.Options{Files: map[string]string{
		"call.sls":  "{first: test.fail_without_changes, load: {module.run: [napalm.call: [load_merge_candidate, config: set snmp contact x], require: [first]]}}",
		"junos.sls": "{first: test.fail_without_changes, load: {module.run: [napalm.junos_call: [load, 'salt://a.set'], require: [first]]}}",
	}})
	for _, failing := range [][]string{
		{"napalm.call", "load_merge_candidate", "text=set snmp contact x"},
		{"napalm.call", "load_replace_candidate", "a", "b", "c"},
		{"napalm.call", "load_merge_candidate", "salt://missing.set"},
		{"state.apply", "call"},
		{"state.apply", "junos"},
	} {
		r.OK("napalm.call", "load_merge_candidate", "config=set snmp location half")
		r.Fails(dropped, failing[0], failing[1:]...)
		r.Fails("no candidate is held", "napalm.call", "commit_config")
	}
	r.OK("napalm.call", "load_merge_candidate", "config=set snmp location whole")
	r.Fails("not implemented", "napalm.call", "get_weather")
	r.Fails("not a valid function", "napalm.junos_call", "weather")
	r.OK("napalm.call", "commit_config")
	r.Has("location whole", true)
}
