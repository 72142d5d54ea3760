package net_test

import (
	"strings"
	"testing"

	"saltgate/devices/sim"
	"saltgate/internal/value"
	"saltgate/internal/wait"
	"saltgate/proxy/netjob/nettest"
)

const server = "ntp server 192.0.2.9"

func TestDryRunThenCommitThenNoChange(t *testing.T) {
	r := start(t, map[string]string{"ntp.cfg": "\uFEFF" + server + "\r\n"})
	tried := r.Reply("net.load_config", "salt://ntp.cfg", "test=True", "debug=True")
	if tried.At("comment") != "Configuration discarded." || tried.At("loaded_config") != server+"\n" || !strings.Contains(tried.At("diff").(string), "+"+server) {
		t.Errorf("got %s", value.Repr(tried))
	}
	r.Has(server, false)
	if done := r.Reply("net.load_config", "salt://ntp.cfg"); done.At("diff") != tried.At("diff") || done.At("already_configured") != false {
		t.Errorf("got %s", value.Repr(done))
	}
	r.Has(server, true)
	for mode, comment := range map[string]string{"test=False": "Already configured.", "test=True": "Configuration discarded.", "commit=False": ""} {
		nettest.Equal(t, r.OK("net.load_config", "text="+server, mode),
			"{'result': True, 'comment': '"+comment+"', 'already_configured': True, 'loaded_config': '', 'diff': ''}")
	}
	r.OK("net.rollback")
	r.Has(server, false)
}

func TestBadLoadsChangeNothing(t *testing.T) {
	r := start(t, map[string]string{"utf16.cfg": "\xff\xfeh\x00", "empty.cfg": "! nothing\n"})
	r.Fails("bogus", "net.load_config", "text="+server+"\nbogus")
	r.Fails("Unable to read from salt://missing.cfg", "net.load_config", "salt://missing.cfg")
	r.Fails("not UTF-8", "net.load_config", "salt://utf16.cfg")
	r.Fails("would erase the device", "net.load_config", "salt://empty.cfg", "replace=True")
	r.Fails("give text or filename", "net.load_config")
	r.Fails("has a mask where a secret belongs", "net.load_config", "text=username ops secret **********")
	r.Fails("revert_in must be", "net.load_config", "text="+server, "revert_in=soon")
	r.Fails("auto_confirm needs revert_in", "net.load_config", "text="+server, "auto_confirm=True")
	r.Sim.Inject(sim.Fault{Action: sim.Refuse, Match: "commit"})
	r.Fails("Cannot execute", "net.load_config", "text="+server)
	if r.Sim.ConfigLocked() {
		t.Error("a session was left on the device")
	}
}

func TestHeldCandidate(t *testing.T) {
	r := start(t, nil)
	nettest.Equal(t, r.OK("net.config_changed"), "(False, 'Configuration was not changed on the device.')")
	r.OK("net.load_config", "text=ntp server 192.0.2.8", "commit=False")
	r.OK("net.discard_config")
	r.Fails("no candidate is held", "net.commit")
	for _, finish := range []string{"net.commit", "net.config_control"} {
		line := "snmp-server location " + finish
		diff := r.Reply("net.load_config", "text="+line, "commit=False").At("diff")
		if got := r.Reply("net.compare_config").At("out"); got != diff || diff == "" {
			t.Errorf("the held diff is %q, not %q", got, diff)
		}
		r.Has(line, false)
		r.OK(finish)
		r.Has(line, true)
	}
	r.Has("192.0.2.8", false)
}

func TestTimers(t *testing.T) {
	r := start(t, nil)
	timed := r.Reply("net.load_config", "text="+server, "revert_in=5")
	if timed.At("revert_timer") != "device" {
		t.Errorf("got %s", value.Repr(timed))
	}
	r.Has(server, true)
	r.OK("net.cancel_commit", value.Repr(timed.At("commit_id")))
	r.Has(server, false)

	id := r.Reply("net.load_config", "text="+server, "revert_in=5m").At("commit_id")
	nettest.Equal(t, r.OK("net.confirm_commit", value.Repr(id)), "{'result': True, 'comment': 'Commit #"+id.(string)+" confirmed.'}")
	r.Fails("Unable to find commit", "net.confirm_commit", value.Repr(id))

	id = r.Reply("net.load_config", "text=hostname never", "commit_in=1h").At("commit_id")
	r.Has("hostname never", false)
	r.OK("net.cancel_commit", value.Repr(id))
	r.OK("net.load_config", "text=hostname soon", "commit_in=1s")
	wait.Until(t, "the commit", func() bool { return strings.Contains(r.Sim.Running(), "hostname soon") })

	r.Sim.LockOutOn("hostname cut-off")
	cut := r.Salt("net.load_config", "text=hostname cut-off", "revert_in=1", "auto_confirm=True")
	if cut.Retcode == 0 || !strings.Contains(value.Repr(cut.Value), "the device has reverted the change") {
		t.Errorf("got %s", value.Repr(cut.Value))
	}
	// The first connection still worked, so the revert did not wait for the timer.
	r.Has("hostname soon", true)
}

func TestEdits(t *testing.T) {
	r := start(t, map[string]string{
		"name.patch":  "--- a\n+++ b\n@@ -1 +1 @@\n-hostname sw1\n+hostname sw2\n",
		"stale.patch": "--- a\n+++ b\n@@ -1 +1 @@\n-hostname other\n+hostname sw3\n",
	})
	r.OK("net.replace_pattern", `location (\w+)`, `location \1-two`)
	r.Has("snmp-server location lab-two\n", true)
	if again := r.Reply("net.replace_pattern", "no such text", "x"); again.At("already_configured") != true {
		t.Errorf("got %s", value.Repr(again))
	}
	r.OK("net.blockreplace", "vlan 10", "!", "content=   name staff")
	r.Has("name staff\n", true)
	r.Has("name users", false)
	r.OK("net.patch", "salt://name.patch")
	r.Has("hostname sw2\n", true)
	r.Fails("hunk 1", "net.patch", "salt://stale.patch")
	r.Fails("leaves nothing", "net.replace_pattern", "(?s).*", "''")
	r.Fails("nothing to edit", "net.replace_pattern", "ntp .*", server, "source=candidate", "append_if_not_found=True")
	r.Fails("Markers were not found", "net.blockreplace", "start here", "end here")
}

func TestTemplates(t *testing.T) {
	r := start(t, map[string]string{
		"a.jinja": "snmp-server location {{ site }}-{{ grains.os }}", "b.jinja": "snmp-server contact {{ who }}\n", "bad.jinja": "\n{{ nobody }}",
	})
	r.OK("net.load_template", "['salt://a.jinja', 'salt://b.jinja']", "defaults={site: none, who: noc}", "context={site: old}", "site=ams")
	r.Has("snmp-server location ams-eos\n", true)
	r.Has("snmp-server contact noc\n", true)
	inline := r.Call("net.load_template", nil, value.DictOf("template_source", `snmp-server location {{ 'a\\nb' }}`, "test", true, "debug", true))
	nettest.Equal(t, inline.Value.(*value.Dict).At("loaded_config"), `'snmp-server location a\\nb'`)
	r.Fails("nobody", "net.load_template", "['salt://a.jinja', 'salt://bad.jinja']", "site=lon")
	r.Fails("salt://missing.jinja not found", "net.load_template", "salt://missing.jinja")
	r.Fails("mako is not supported", "net.load_template", "salt://a.jinja", "template_engine=mako")
}

func TestADryRunsTemplateCannotCommit(t *testing.T) {
	r := start(t, map[string]string{"image.bin": "x"})
	r.OK("net.load_config", "text="+server)
	pending := r.Reply("net.load_config", "text=hostname pending", "revert_in=5").At("commit_id").(string)
	before := r.Sim.Running()
	for _, call := range []string{
		"['net.load_config'](text='hostname x', test=False)", "['net.load_config'](text='hostname x', commit_in='1s')",
		"['net.load_config'](text='hostname x', commit=False)", "['net.commit']()", "['net.rollback']()", "['net.config_control']()",
		"['net.cancel_commit']('" + pending + "')", "['net.confirm_commit']('" + pending + "')", "['net.replace_pattern']('lab', 'x')",
		"['net.cli']('configure', 'hostname x')", "['napalm.call']('cli', ['configure', 'hostname x'])", "['napalm.call']('rollback')",
		"['napalm.pyeapi_run_commands']('configure', 'hostname x')", "['napalm.pyeapi_config']('hostname x')", "['napalm.rpc']('reload')",
		"['napalm.netmiko_commands']('configure', 'hostname x')", "['ntp.set_servers']('192.0.2.7')", "['users.set_users']({'x': {'level': 1}})",
	} {
		r.Sim.ClearCommands()
		r.Call("net.load_template", nil, value.DictOf("template_source", "{% do salt"+call+" %}", "test", true))
		if sent := strings.Join(r.Sim.Commands(), "\n"); r.Sim.Running() != before || strings.Contains(sent, "commit") || strings.Contains(sent, "reload") {
			t.Fatalf("%s sent:\n%s", call, sent)
		}
	}
	reading := r.Call("net.load_template", nil, value.DictOf("template_source", "! {{ salt['net.cli']('show version').result }}", "test", true, "debug", true))
	nettest.Equal(t, reading.Value.(*value.Dict).At("loaded_config"), "'! True'")
	r.OK("net.confirm_commit", value.Repr(pending))
	r.OK("net.cli", "configure terminal")
}

func TestRawCallsNeverSendAMask(t *testing.T) {
	r := start(t, nil)
	const masked = "snmp-server community <removed> ro"
	r.Fails("has a mask", "napalm.pyeapi_config", masked)
	r.Fails("has a mask", "napalm.pyeapi_run_commands", "configure", masked)
	r.Fails("has a mask", "net.cli", "configure", masked)
}

func TestTheOlderModuleRunTakesSaltsNames(t *testing.T) {
	r := start(t, nil)
	for _, step := range []struct {
		arguments, line string
		applied         bool
	}{
		{"name: ntp.set_servers, servers: [192.0.2.7]", "ntp server 192.0.2.7", true},
		{"name: napalm.pyeapi_run_commands, commands: [configure, ntp server 192.0.2.8]", "ntp server 192.0.2.8", true},
		{"name: net.load_template, template_source: 'ntp server {{ at }}', template_vars: {at: 192.0.2.10}", "ntp server 192.0.2.10", true},
		{"name: net.load_config, text: ntp server 192.0.2.11, kwargs: {test: True}", "ntp server 192.0.2.11", false},
		{"name: net.cli, commands: [show version]", "hostname", true},
		{"name: net.cli, args: [show version]", "hostname", true},
	} {
		if got := r.State("module.run", step.arguments); got.At("result") != true {
			t.Errorf("%s: got %s", step.arguments, value.Repr(got))
		}
		r.Has(step.line, step.applied)
	}
}

func TestAGetterThatFailsKeepsItsOldResultInTheMine(t *testing.T) {
	r := start(t, nil)
	r.OK("mine.update", "mine_functions=[net.facts]")
	r.Sim.SetDown(true)
	r.OK("mine.update", "mine_functions=[net.facts]")
	if got := value.Repr(r.OK("mine.get", "*", "net.facts")); !strings.Contains(got, r.Sim.Serial) {
		t.Errorf("the mine has %s", got)
	}
}
