package intent_test

import (
	"strings"
	"testing"

	"saltgate/drivers"
	"saltgate/drivers/all"
	"saltgate/drivers/all/simulated"
	eos "saltgate/drivers/eos/sim"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/intent"
	"saltgate/proxy/netjob/nettest"
)

// onEach runs a test on every platform that has the writer W.
func onEach[W any](t *testing.T, test func(t *testing.T, r *nettest.Rig)) {
	for _, p := range simulated.Personalities() {
		if platform, err := all.Platforms().Find(p.Name); err == nil && intent.Supports[W](platform) {
			t.Run(p.Name, func(t *testing.T) { test(t, nettest.New(t, p, miniontest.Options{})) })
		}
	}
}

// converge checks that a state predicts its changes, makes them, and then has none. It returns them.
func converge(t *testing.T, r *nettest.Rig, fun, arguments string) *value.Dict {
	t.Helper()
	before := r.Sim.Running()
	tried := r.State(fun, arguments+", test: True")
	if tried.At("result") != nil || r.Sim.Running() != before {
		t.Fatalf("the dry run gave %s", value.Repr(tried))
	}
	done := r.State(fun, arguments)
	if done.At("result") != true || !value.Equal(done.At("changes"), tried.At("changes")) || r.Sim.Running() == before {
		t.Fatalf("the run gave %s after %s", value.Repr(done), value.Repr(tried))
	}
	if again := r.State(fun, arguments); again.At("result") != true || value.Truthy(again.At("changes")) {
		t.Errorf("the second run gave %s", value.Repr(again))
	}
	return done.Sub("changes")
}

func refused(t *testing.T, r *nettest.Rig, fun, arguments, want string) {
	t.Helper()
	before := r.Sim.Running()
	if got := r.State(fun, arguments); got.At("result") != false || !strings.Contains(got.At("comment").(string), want) || r.Sim.Running() != before {
		t.Errorf("%s: got %s, want a failure with %q", arguments, value.Repr(got), want)
	}
}

func TestNTP(t *testing.T) {
	onEach[drivers.NTPWriter](t, func(t *testing.T, r *nettest.Rig) {
		converge(t, r, "netntp.managed", "servers: [192.0.2.1, 192.0.2.2]")
		nettest.Equal(t, converge(t, r, "netntp.managed", "servers: [192.0.2.2, 192.0.2.3, 192.0.2.3]"),
			"{'servers': {'added': ['192.0.2.3'], 'removed': ['192.0.2.1']}}")
		r.OK("ntp.set_servers", "192.0.2.4")
		r.OK("ntp.delete_servers", "192.0.2.2", "192.0.2.3")
		nettest.Equal(t, r.Reply("ntp.servers").At("out"), "['192.0.2.4']")
		refused(t, r, "netntp.managed", `servers: ["192.0.2.1\nhostname x"]`, "must be one word")
		refused(t, r, "netntp.managed", "servers: 192.0.2.1", "must be a list")
		refused(t, r, "netntp.managed", "", "Give a list")
	})
}

func TestAnNTPServerInAVRFIsRemoved(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	r.OK("net.load_config", "text=ntp server vrf mgmt 192.0.2.77 iburst")
	converge(t, r, "netntp.managed", "servers: [192.0.2.123]")
	r.Has("192.0.2.77", false)
}

func TestSNMP(t *testing.T) {
	onEach[drivers.SNMPWriter](t, func(t *testing.T, r *nettest.Rig) {
		converge(t, r, "netsnmp.managed", "defaults: {contact: noc}, config: {location: Hall 1, community: [old, {ops: {mode: read-write}}]}")
		changes := converge(t, r, "netsnmp.managed", "config: {location: Zürich 2, community: {ops: {mode: rw}, new: }}")
		nettest.Equal(t, changes.At("updated"), "{'location': 'Zürich 2', 'community': {'new': {'mode': 'ro'}}}")
		nettest.Equal(t, value.NewList(changes.Sub("removed").Keys()...), "['contact', 'community']")
		r.OK("snmp.update_config", "contact=noc at night")
		r.OK("snmp.remove_config", "community=new")
		config := r.Reply("snmp.config").Sub("out")
		nettest.Equal(t, value.NewList(config.At("contact"), value.NewList(config.Sub("community").Keys()...)), "['noc at night', ['ops']]")
		refused(t, r, "netsnmp.managed", `config: {community: a, location: "x\nusername x nopassword"}`, "must be one line")
		refused(t, r, "netsnmp.managed", "config: {community: a rw}", "must be one word")
		refused(t, r, "netsnmp.managed", "config: {community: {a: {mode: all}}}", "ro or rw")
		refused(t, r, "netsnmp.managed", "config: {community: a, locaton: x}", "locaton")
		refused(t, r, "netsnmp.managed", "config: {}", "at least a community")
	})
}

func TestUsers(t *testing.T) {
	const admin, hash = "defaults: {admin: {level: 15}}, ", "$1$salt$planted"
	onEach[drivers.UsersWriter](t, func(t *testing.T, r *nettest.Rig) {
		changes := converge(t, r, "netusers.managed", admin+"users: {ops: {level: 5, password: "+hash+"}, gone: {level: 1, password: "+hash+"}}")
		nettest.Equal(t, changes.Sub("added").At("ops"), "{'level': 5, 'password': '**********'}")
		changes = converge(t, r, "netusers.managed", admin+"users: {ops: {level: 15}}")
		if shown := value.Repr(changes); value.Repr(value.NewList(changes.Sub("removed").Keys()...)) != "['gone']" || !changes.Sub("updated").Has("ops") || strings.Contains(shown, hash) {
			t.Errorf("the changes are %s", shown)
		}
		r.Has("gone", false)
		r.Has("nopassword", false)
		r.OK("users.delete_users", "{ops: {}}")
		left := "['admin']"
		if r.Minion.Grains().At("os") == "junos" {
			left = "['admin', 'root']"
		}
		nettest.Equal(t, value.NewList(r.Reply("users.config").Sub("out").Keys()...), left)
		refused(t, r, "netusers.managed", "users: {ops: {level: 15}}", "as whom this minion logs in")
		refused(t, r, "netusers.managed", admin+`users: {ops: {sshkeys: ["ssh-rsa A\nhostname x"]}}`, "must be one line")
		refused(t, r, "netusers.managed", admin+"users: {ops: {level: 16}}", "between 0 and 15")
		refused(t, r, "netusers.managed", "users: {}", "No users")
	})
}
