package junos_test

import "testing"

func TestALoadThatCannotBeReadDropsTheCandidate(t *testing.T) {
	r := start(t)
	r.OK("junos.load", vlan)
	r.Fails("the whole held candidate has been dropped", "junos.load", "salt://missing.set")
	r.Salt("junos.commit")
	r.Has("servers", false)
	unlocked(t, r)
}
