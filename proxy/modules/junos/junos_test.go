package junos_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"saltgate/devices/sim"
	junossim "saltgate/drivers/junos/sim"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

const vlan, route, undefined = "salt://vlan.set", "salt://route.conf", "salt://undefined.set"

func start(t *testing.T) *nettest.Rig {
	t.Parallel()
	return nettest.New(t, junossim.Personality, miniontest.Options{Files: map[string]string{
		"vlan.set":      "\ufeffset vlans servers vlan-id 20\r\n",
		"route.conf":    "routing-options { static { route {{ template_vars.to if template_vars is defined else '10.9.0.0/16' }} discard; } }\n",
		"undefined.set": "set protocols bgp group peers import nowhere\n",
		"bad.set":       "set vlans lab vlan-id 30\nset snmp community s3cret bogus\n",
		"absent.set":    "delete snmp community absent\nset snmp location attic\n",
		"snmp.conf":     "snmp { replace: community public; }\n",
		"snmp.json":     `{"configuration": {"snmp": {"contact": "ops"}}}`,
		"empty.conf":    "/* nothing\n here */\n",
		"masked.set":    "set system root-authentication encrypted-password <removed>\n",
	}})
}

func unlocked(t *testing.T, r *nettest.Rig) {
	t.Helper()
	if r.Sim.ConfigLocked() {
		t.Errorf("a lock or a candidate is left after %q", r.Sim.Commands())
	}
}

func TestADryRunSendsNothingThatChanges(t *testing.T) {
	r := start(t)
	r.OK("junos.install_config", vlan)
	before := r.Sim.Running()
	r.Sim.ClearCommands()
	for fun, arguments := range map[string]string{
		"junos.install_config": "name: " + route, "junos.load": "name: " + route, "junos.set_hostname": "name: other",
		"junos.rollback": "d_id: 1", "junos.commit": "comment: x", "junos.lock": "timeout: 5", "junos.unlock": "timeout: 5",
		"junos.rpc": "name: request-reboot", "junos.cli": "name: clear arp",
	} {
		if result := r.State(fun, arguments+", test: True"); result.At("result") != nil {
			t.Errorf("%s: got %s, want a prediction", fun, value.Repr(result))
		}
	}
	r.Fails("dry run", "junos.rpc", "request-reboot", "test=True")
	r.Fails("dry run", "napalm.junos_rpc", "command", "test=True")
	r.Fails("dry run", "napalm.junos_commit", "test=True")
	r.Fails("dry run", "napalm.junos_call", "rollback", "test=True")
	r.Fails("dry run", "napalm.junos_cli", "show version | save x", "test=True")
	for _, command := range r.Sim.Commands() {
		if strings.Contains(command, "<commit-configuration") && !strings.Contains(command, "<check/>") ||
			strings.Contains(command, "request-reboot") || strings.HasPrefix(command, "<command") {
			t.Errorf("a dry run sent %s", command)
		}
	}
	if r.State("junos.rpc", "name: get-software-information, test: True").At("result") != true || r.Sim.Running() != before {
		t.Error("a dry run could not read, or changed the device")
	}
	unlocked(t, r)
}

func TestRawRPCsCannotGoBehindTheTransaction(t *testing.T) {
	r := start(t)
	r.OK("junos.load", vlan)
	for _, name := range []string{"commit-configuration", "commit_configuration", "commit", "unlock-configuration", "load-configuration"} {
		r.Fails("cannot be sent raw", "junos.rpc", name)
	}
	r.Fails("not the name of an RPC", "junos.rpc", "get-x/><commit")
	r.Fails("not well-formed", "junos.rpc", "get-config", "filter=<a/></get-configuration><commit/>")
	r.Sim.ClearCommands()
	r.OK("junos.rpc", "get-route-information", "destination=<x>&", "table=[a, b]", "terse=False", "limit=3")
	nettest.Equal(t, value.ListOf(r.Sim.Commands()), `['<get-route-information format="xml"><destination>&lt;x&gt;&amp;</destination>`+
		`<table>a</table><table>b</table><limit>3</limit></get-route-information>']`)
}

func TestPyEZsOwnKeywordsAreNotSent(t *testing.T) {
	r := start(t)
	r.OK("junos.load", vlan)
	r.OK("junos.commit", "ignore_warning=True")
	r.Sim.ClearCommands()
	r.OK("napalm.junos_rpc", "get-software-information", "normalize=True", "ignore_warning=True")
	nettest.Equal(t, value.ListOf(r.Sim.Commands()), `['<get-software-information format="xml"/>']`)
	if got := value.Str(r.Reply("junos.rpc", "get-config", "format=text", "normalize=True").At("rpc_reply")); !strings.Contains(got, "servers { vlan-id 20; }") {
		t.Errorf("got %q", got)
	}
	r.Fails("{'out': None, 'result': False, 'comment': 'bogus is not a valid function'}", "napalm.junos_call", "bogus")
	r.Fails("junos.rpc", "napalm.junos_call", "get_table")
}

func TestAFailureUnlocks(t *testing.T) {
	r := start(t)
	r.OK("junos.lock")
	r.Fails("line 2: set snmp community **", "junos.load", "salt://bad.set")
	unlocked(t, r)
	for _, last := range []string{"junos.commit", "junos.commit_check"} {
		r.OK("junos.lock")
		r.OK("junos.load", undefined)
		r.Fails("Policy nowhere referenced but not defined", last)
		unlocked(t, r)
	}
	r.Fails("load all of it again", "junos.commit")
	r.Fails("Policy nowhere", "junos.install_config", undefined, "test=True")
	r.Fails("ignore_warning", "junos.install_config", "salt://absent.set")
	r.Fails("would erase", "junos.install_config", "salt://empty.conf", "overwrite=True")
	r.Fails("cannot replace", "junos.install_config", vlan, "overwrite=True")
	r.Fails("mask where a secret belongs", "junos.install_config", "salt://masked.set")
	r.Fails("Only one config_action", "junos.install_config", vlan, "merge=True", "replace=True")
	r.Fails("exclusive or private", "junos.install_config", vlan, "mode=ephemeral")
	r.Fails("number of minutes", "junos.install_config", vlan, "confirm=soon")
	unlocked(t, r)
}

func TestALostCandidateIsNotCommittedOrShownAsEmpty(t *testing.T) {
	r := start(t)
	r.OK("junos.load", vlan)
	r.OK("napalm.reconnect", "force=True")
	r.Fails("has been dropped", "junos.diff")
	r.Fails("has been dropped", "junos.commit")
}

func TestWaysToLoad(t *testing.T) {
	r := start(t)
	r.OK("junos.install_config", "salt://snmp.conf", "merge=True")
	r.Has("authorization read-only", true)
	r.OK("junos.install_config", "salt://snmp.conf")
	r.Has("authorization read-only", false)
	r.OK("junos.install_config", "salt://snmp.json", "mode=private")
	r.Has("contact ops", true)
	r.OK("junos.install_config", "salt://absent.set", "ignore_warning=[other, NOT FOUND]")
	r.Has("location attic", true)
	file := filepath.Join(r.Config().FilesDir(r.ID()), "diff")
	r.OK("junos.install_config", route, "template_vars={to: 10.7.0.0/16}", "diffs_file="+file, "comment=a<b", "sync=True")
	if diff, err := os.ReadFile(file); err != nil || !strings.Contains(string(diff), "route 10.7.0.0/16") {
		t.Errorf("the diff is %q, %v", diff, err)
	}
	if sent := strings.Join(r.Sim.Commands(), ""); !strings.Contains(sent, "<log>a&lt;b</log><synchronize/>") || !strings.Contains(sent, "<private/>") {
		t.Errorf("sent %s", sent)
	}
	r.OK("junos.rollback", "id=2")
	r.Has("location attic", false)
	unlocked(t, r)
}

func TestConfirm(t *testing.T) {
	r := start(t)
	r.OK("junos.install_config", vlan, "confirm=5")
	// On Junos a check confirms, so not even a dry run may send one now.
	r.Fails("would confirm it", "junos.install_config", route, "test=True")
	r.Fails("would confirm it", "junos.commit_check")
	r.OK("junos.rollback", "id=1")
	r.Has("servers", false)

	r.OK("junos.install_config", vlan, "confirm=True")
	r.OK("junos.commit")
	r.Sim.Advance(time.Hour)
	r.Has("servers", true)

	r.OK("junos.install_config", route, "confirm=1")
	r.Sim.Advance(time.Hour)
	r.Has("10.9.0.0", false)
	r.Fails("no longer awaits confirmation", "junos.commit")
	unlocked(t, r)
}

func TestAStateThatChangesNothingSaysSo(t *testing.T) {
	r := start(t)
	for _, changes := range []string{"{'message': 'Successfully loaded and committed!', 'out': True}", "{}"} {
		nettest.Equal(t, r.State("junos.install_config", "name: "+vlan).At("changes"), changes)
	}
	nettest.Equal(t, r.State("junos.install_config", "test: True, name: "+vlan).At("result"), "True")
	nettest.Equal(t, r.State("junos.load", "name: "+vlan).At("changes"), "{}")
	nettest.Equal(t, r.State("junos.commit", "").At("changes"), "{}")
	nettest.Equal(t, r.State("junos.install_config", "name: "+undefined).At("result"), "False")
}

func TestDevTimeoutBoundsTheWait(t *testing.T) {
	r := start(t)
	r.OK("junos.facts")
	r.Sim.Inject(sim.Fault{Action: sim.Hang, Match: "get-arp"})
	r.Fails("100ms", "junos.rpc", "get-arp-table-information", "dev_timeout=0.1")
	nettest.Equal(t, r.Reply("junos.cli", "show version", "format=json").At("message"), "{'software-information': [{'host-name': [{'data': 'sw1'}]}]}")
}

func TestManagedServicesSettle(t *testing.T) {
	r := start(t)
	for fun, arguments := range map[string]string{
		"netntp.managed":  "peers: [], servers: [192.0.2.7]",
		"netsnmp.managed": `config: {location: 'rack "7"; a\b', chassis_id: one, community: {"a#b": {mode: rw}}}`,
		"netusers.managed": "users: {admin: {level: 15, password: '$6$a$b', sshkeys: ['ssh-ed25519 AAAA a@b', 'ssh-ed25519 BBBB c']}, " +
			"ops: {level: 5, password: '$6$c$d'}}",
		"probes.managed": "probes: {edge: {dns: {target: 192.0.2.53, probe_type: icmp-ping, probe_count: 3, test_interval: 9}}}",
	} {
		for _, changes := range []bool{true, false} {
			if result := r.State(fun, arguments); result.At("result") != true || value.Truthy(result.At("changes")) != changes {
				t.Errorf("%s: got %s; should change: %v", fun, value.Repr(result), changes)
			}
		}
	}
	for text, want := range map[string]bool{
		"peer 192.0.2.122": false, "server 192.0.2.7": true, `location "rack \"7\"; a\\b"`: true, "community public": false, "name one": true,
		"class operator": true, `ssh-ed25519 "ssh-ed25519 BBBB c"`: true, "root-authentication": true, "test gateway": false, "test dns": true,
	} {
		r.Has(text, want)
	}
}
