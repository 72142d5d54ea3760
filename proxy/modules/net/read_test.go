package net_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	"saltgate/internal/msgpack"
	"saltgate/internal/value"
	"saltgate/proxy/minion"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

func start(t *testing.T, files map[string]string) *nettest.Rig {
	t.Helper()
	return nettest.New(t, eos.Personality, miniontest.Options{Files: files})
}

func rows(r *nettest.Rig, fun string, words ...string) []value.Value {
	return r.Reply(fun, words...).At("out").(*value.List).Items
}

func TestFactsAndGrainsAreTheDevices(t *testing.T) {
	r := start(t, nil)
	reply := r.Reply("napalm_net.facts")
	nettest.Equal(t, value.NewList(reply.Keys()...), "['out', 'result', 'comment']")
	if got := reply.Sub("out").At("serial_number"); got != r.Sim.Serial {
		t.Errorf("the serial number is %v", got)
	}
	if err := r.Ready(t.Context()); err != nil {
		t.Fatal(err)
	}
	grains := r.Grains()
	if grains.At("serial") != r.Sim.Serial || grains.At("os") != "eos" || strings.Contains(value.Repr(grains), sim.DefaultPassword) {
		t.Errorf("the grains are %s", value.Repr(grains))
	}
}

func TestTheMasterGetsWhatATemplateWould(t *testing.T) {
	r := start(t, nil)
	for _, words := range [][]string{
		{"net.arp"}, {"net.arp", "ipaddr=10.0.0.1"}, {"net.lldp"}, {"net.lldp", "Ethernet1"}, {"ntp.servers"}, {"napalm.call", "get_vlans"},
		{"napalm.compliance_report", "string='- get_facts: {hostname: sw1}'"},
		{"slsutil.renderer", "string=ip={{ salt['net.arp']().out[0].ip }}", "default_renderer=jinja"},
	} {
		task := r.Take(t.Context(), minion.NewOrder(minion.NewJID(), "tester", minion.ParseWords(words[0], words[1:])))
		got, err := msgpack.Marshal(task.RunForMaster().At("return"))
		task.Done()
		if want, _ := msgpack.Marshal(r.OK(words[0], words[1:]...)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: got %.200q, %v; want %.200q", words, got, err, want)
		}
	}
}

func TestFiltersKeepOnlyTheirRows(t *testing.T) {
	r := start(t, nil)
	for fun, filters := range map[string]map[string]string{
		"net.arp": {"ipaddr": "ip", "macaddr": "mac", "interface": "interface"},
		"net.mac": {"address": "mac", "vlan": "vlan", "interface": "interface"},
	} {
		all := rows(r, fun)
		for param, column := range filters {
			want := all[1].(*value.Dict).At(column)
			kept := r.Call(fun, nil, value.DictOf(param, want)).Value.(*value.Dict).At("out").(*value.List).Items
			for _, row := range all {
				if value.Contains(kept, row) != (row.(*value.Dict).At(column) == want) {
					t.Errorf("%s %s=%v is wrong about %s", fun, param, want, value.Repr(row))
				}
			}
		}
	}
	nettest.Equal(t, r.Reply("net.lldp", "Ethernet999").At("out"), "{'Ethernet999': None}")
	nettest.Equal(t, r.Reply("ntp.servers").At("out"), "['192.0.2.123']")
}

func TestConfigHonoursSanitized(t *testing.T) {
	r := start(t, nil)
	plain, hidden := r.Reply("net.config", "running").Sub("out"), r.Reply("net.config", "sanitized=True").Sub("out")
	if !strings.Contains(plain.At("running").(string), "sim-community") || plain.At("startup") != "" {
		t.Errorf("got %s", value.Repr(plain))
	}
	if shown := value.Repr(hidden); strings.Contains(shown, "sim-community") || !strings.Contains(shown, "hostname sw1") {
		t.Errorf("got %s", shown)
	}
}

func TestFailuresNameTheDeviceAndCause(t *testing.T) {
	r := start(t, nil)
	r.Fails("get_probes_config is not implemented for the NAPALM eos driver!", "probes.config")
	r.Fails("retrieve must be one of", "net.config", "yesterday")
	r.Fails("may hold no line break", "net.ping", "192.0.2.1 ; reload")
	r.Fails(`Cannot execute "cli" on 127.0.0.1:`, "net.cli", "show bogus")
	r.Sim.SetPassword("changed")
	if result := r.Salt("net.facts"); result.Retcode == 0 || strings.Contains(value.Repr(result.Value), sim.DefaultPassword) {
		t.Errorf("got %s", value.Repr(result.Value))
	}
}

func TestKeywordsCannotNameAnotherDevice(t *testing.T) {
	r := start(t, nil)
	for _, call := range [][]string{
		{"net.facts"}, {"net.cli", "show version"}, {"net.load_config", "text=hostname x"}, {"napalm.call", "get_facts"},
		{"napalm.netmiko_commands", "show version"}, {"napalm.pyeapi_run_commands", "show version"},
	} {
		r.Fails("host", call[0], append(call[1:], "host=other.invalid")...)
	}
	r.Fails("force_reconnect", "net.load_template", "template_source=hostname x", "host=other.invalid", "force_reconnect=True")
	r.Fails("needs proxytype netmiko", "netmiko.send_command", "show version", "host=other.invalid")
}

func TestCLIOutputAsRows(t *testing.T) {
	const template = "Value NAME (\\S+)\n\nStart\n  ^hostname ${NAME} -> Record\n"
	r := start(t, map[string]string{
		"fsm/name.textfsm": template,
		"fsm/index":        "Template, Platform, Command\n\nother.textfsm, ios, sh[[ow]] .*\nname.textfsm, eos, sh[[ow]] run[[ning-config]]\n",
	})
	for _, how := range []string{"textfsm_template=salt://fsm/name.textfsm", "textfsm_path=salt://fsm/", "textfsm_template_dict={show run: 'salt://fsm/name.textfsm'}"} {
		nettest.Equal(t, r.OK("net.cli", "show run", "textfsm_parse=True", how), "{'out': {'show run': [{'name': 'sw1'}]}, 'result': True, 'comment': ''}")
	}
	reply := r.Reply("net.cli", "show version", "textfsm_parse=True", "textfsm_path=salt://fsm")
	if _, raw := reply.Sub("out").At("show version").(string); !raw || !strings.Contains(reply.At("comment").(string), "No template found") {
		t.Errorf("got %s", value.Repr(reply))
	}
	if got := r.Reply("net.cli", "show version", "cli_kwargs={encoding: json}").Sub("out").Sub("show version").At("serialNumber"); got != r.Sim.Serial {
		t.Errorf("the serial number is %v", got)
	}
}

func TestSaveConfigStaysInTheMinionsFolder(t *testing.T) {
	r := start(t, nil)
	path := r.Reply("net.save_config").At("out").(string)
	saved, err := os.ReadFile(path)
	if info, _ := os.Stat(path); err != nil || !strings.Contains(string(saved), "hostname sw1") || info.Mode().Perm() != 0o600 {
		t.Errorf("got %q, %v", saved, err)
	}
	r.Fails("saltgate:local_paths", "net.save_config", "path="+t.TempDir()+"/backup")
}
