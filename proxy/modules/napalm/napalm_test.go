package napalm_test

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	nxos "saltgate/drivers/nxos/sim"
	nxosssh "saltgate/drivers/nxosssh/sim"
	"saltgate/internal/value"
	"saltgate/internal/wait"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

func TestCallByName(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	if got := r.Reply("napalm.call", "get_config", "startup", "sanitized=True").Sub("out"); got.At("running") != "" || !strings.Contains(got.At("startup").(string), "<removed>") {
		t.Errorf("got %s", value.Repr(got))
	}
	nettest.Equal(t, r.Reply("napalm.call", "is_alive").At("out"), "{'is_alive': True}")
	r.Fails("get_weather is not implemented", "napalm.call", "get_weather")
	r.Fails("multiple values", "napalm.call", "get_config", "all", "retrieve=all")
	r.OK("napalm.call", "load_merge_candidate", "config=hostname sw2")
	r.Has("hostname sw2", false)
	r.OK("napalm.call", "commit_config")
	r.Has("hostname sw2", true)
}

func TestCallHasNAPALMsSignatures(t *testing.T) {
	const done = "{'out': None, 'result': True, 'comment': ''}"
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	commit := func(hostname string, arguments ...string) {
		t.Helper()
		nettest.Equal(t, r.OK("napalm.call", "load_merge_candidate", "config=hostname "+hostname), done)
		r.OK("napalm.call", append([]string{"commit_config"}, arguments...)...)
		r.Has("hostname "+hostname, true)
	}
	pending := func(want string) {
		t.Helper()
		nettest.Equal(t, r.Reply("napalm.call", "has_pending_commit").At("out"), want)
	}
	commit("one")
	pending("False")
	r.Fails("awaits confirmation", "napalm.call", "confirm_commit")

	commit("two", "revert_in=300")
	if sent := strings.Join(r.Sim.Commands(), "\n"); !strings.Contains(sent, "commit timer 00:05:00") {
		t.Errorf("300 is not five minutes in:\n%s", sent)
	}
	pending("True")
	nettest.Equal(t, r.OK("napalm.call", "rollback"), done)
	r.Has("hostname one", true)

	commit("three", "''", "600")
	nettest.Equal(t, r.OK("napalm.call", "confirm_commit"), done)
	pending("False")
	r.Sim.Advance(time.Hour)
	r.Has("hostname three", true)

	r.OK("napalm.call", "load_merge_candidate", "config=hostname four")
	r.Fails("revert_in", "napalm.call", "commit_config", "revert_in=0")
	// The first argument is the message, not net.commit's commit_in.
	r.Fails("Commit message not implemented", "napalm.call", "commit_config", "4711")
	r.Fails("'out': {}, 'result': False", "napalm.call", "load_merge_candidate", "config=bogus")
}

func TestReconnect(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	nettest.Equal(t, r.Reply("napalm.reconnect").At("comment"), "'Already alive.'")
	nettest.Equal(t, r.Reply("napalm.reconnect", "force=True").At("comment"), "'Connection restarted!'")
	r.Sim.SetDown(true)
	r.Fails("Cannot execute", "napalm.reconnect", "force=True")
}

func TestEAPI(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	if got, _ := value.LookupKeys(r.OK("napalm.rpc", "show version"), 0, "serialNumber"); got != r.Sim.Serial {
		t.Errorf("the serial number is %v", got)
	}
	if got := r.OK("napalm.pyeapi_run_commands", "show running-config", "encoding=text").(*value.List); !strings.Contains(got.Items[0].(string), "hostname sw1") {
		t.Errorf("got %s", value.Repr(got))
	}
	if diff := r.OK("napalm.pyeapi_config", "snmp-server location {{ site }}", "context={site: ams}").(string); !strings.Contains(diff, "\n+snmp-server location ams\n") {
		t.Errorf("the diff is %s", diff)
	}
	r.Fails("may have been applied", "napalm.pyeapi_config", "bogus")
	r.Fails("not implemented for the NAPALM eos driver", "napalm.nxos_api_rpc", "show version")
}

// overheard is a switch that keeps the last request to it.
type overheard struct {
	sim.Machine
	last *atomic.Value
}

func (o overheard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	o.last.Store(string(body))
	r.Body = io.NopCloser(bytes.NewReader(body))
	o.Machine.(http.Handler).ServeHTTP(w, r)
}

func TestEAPIOptionsAndCommandsAsMappings(t *testing.T) {
	var last atomic.Value
	personality := *eos.Personality
	personality.New = func(d *sim.Device) sim.Machine { return overheard{eos.Personality.New(d), &last} }
	r := nettest.New(t, &personality, miniontest.Options{})
	const run = "napalm.pyeapi_run_commands"
	r.OK(run, "{cmd: sh ver, revision: 2}", "configure", "{cmd: banner motd, input: hello}", "autoComplete=True", "expandAliases=True")
	const want = `"cmds":["enable",{"cmd":"sh ver","revision":2},"configure",{"cmd":"banner motd","input":"hello"}],"format":"json","autoComplete":true,"expandAliases":true}`
	if sent := last.Load().(string); !strings.Contains(sent, want) {
		t.Errorf("sent %s", sent)
	}
	r.Has("banner motd\nhello\nEOF", true)
	for _, bad := range []string{"{input: x}", "{cmd: show version, revision: 0}", "{cmd: show version, other: 1}", "[show version]", "None"} {
		r.Fails("command 2 must be", run, "show version", bad)
	}
	r.Fails("has a mask", run, "configure", "{cmd: comment, input: 'enable secret **********'}")

	dryRun := func(arguments string) string {
		return "template_source=! {{ salt['" + run + "'](" + arguments + ") | length }}"
	}
	r.OK("net.load_template", dryRun("{'cmd': 'sh ver', 'revision': 1}, autoComplete=True"), "test=True")
	for _, arguments := range []string{
		"'show version', expandAliases=True", "{'cmd': 'write'}", "{'cmd': 'show version', 'input': 'write'}", "'show version MULTILINE:write'", "'wr', autoComplete=True",
	} {
		r.Sim.ClearCommands()
		if r.Fails("dry run", "net.load_template", dryRun(arguments), "test=True"); len(r.Sim.Commands()) > 0 {
			t.Errorf("%s sent %q", arguments, r.Sim.Commands())
		}
	}
}

func TestNXAPI(t *testing.T) {
	r := nettest.New(t, nxos.Personality, miniontest.Options{})
	if got, _ := value.LookupKeys(r.OK("napalm.rpc", "show version"), 0, "command"); got != "show version" {
		t.Errorf("the response is to %v", got)
	}
	nettest.Equal(t, r.OK("napalm.nxos_api_show", "show hostname", "raw_text=False"), "[{'hostname': '"+r.Reply("net.facts").Sub("out").At("fqdn").(string)+"'}]")
	if diff := r.OK("napalm.nxos_api_config", "snmp-server location ams").(string); !strings.Contains(diff, "\n+snmp-server location ams\n") || strings.Contains(diff, "!Time") {
		t.Errorf("the diff is %s", diff)
	}
	r.Fails(`"show bogus"`, "napalm.nxos_api_show", "['show version', 'show bogus']")
}

func TestCommandLineAndSCP(t *testing.T) {
	r := nettest.New(t, nxosssh.Personality, miniontest.Options{Files: map[string]string{"a.bin": "\x00\xff\r\n"}})
	r.OK("napalm.netmiko_config", "snmp-server location {{ 1 + 1 }}")
	if got := r.OK("napalm.netmiko_commands", "show running-config | include location", "delay_factor=2"); !strings.Contains(value.Repr(got), "location 2") {
		t.Errorf("got %s", value.Repr(got))
	}
	r.Fails("has no commit", "napalm.netmiko_config", "hostname x", "commit=True")
	r.Fails("expect_string", "napalm.netmiko_commands", "show version", "expect_string=x")

	r.OK("napalm.scp_put", "salt://a.bin", "bootflash:a.bin", "auto_add_policy=True")
	r.OK("napalm.scp_get", "bootflash:a.bin", "auto_add_policy=True", "socket_timeout=30")
	r.Fails("own minion's device", "napalm.scp_get", "bootflash:a.bin", "hostname=other.invalid")
	r.Fails("scp_get", "napalm.scp_get", "bootflash:missing", "a.bin")
	if got, err := os.ReadFile(filepath.Join(r.Config().FilesDir(r.ID()), "a.bin")); string(got) != "\x00\xff\r\n" {
		t.Errorf("got %q, %v", got, err)
	}
	r.Fails("saltgate:local_paths", "napalm.scp_put", filepath.Join(t.TempDir(), "a.bin"))
}

func TestRawChangesAreRefusedInADryRun(t *testing.T) {
	for personality, calls := range map[*sim.Personality][]string{
		nxos.Personality:    {"nxos_api_rpc", "nxos_api_show", "nxos_api_config", "rpc"},
		nxosssh.Personality: {"netmiko_config", "netmiko_commands", "scp_put"},
	} {
		r := nettest.New(t, personality, miniontest.Options{Files: map[string]string{"a.bin": "x"}})
		for _, name := range calls {
			argument := "hostname x"
			if name == "scp_put" {
				argument = "salt://a.bin"
			}
			r.Fails("this job is a dry run", "net.load_template", "template_source=!{% do salt['napalm."+name+"']('"+argument+"') %}", "test=True")
		}
	}
}

func TestConfigHelpers(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	nettest.Equal(t, r.OK("napalm.config_find_lines", "^hostname"), "['hostname sw1']")
	nettest.Equal(t, r.OK("napalm.config_lines_w_child", "^interface", "ip address"), "['interface Management1']")
	nettest.Equal(t, r.OK("napalm.config_lines_wo_child", "^(vlan|management)", "name"), "['management api http-commands']")
	nettest.Equal(t, r.OK("napalm.config_filter_lines", "^(vlan|management)", "name"),
		"[{'match': True, 'parent': 'vlan 10', 'child': '   name users'}, {'match': False, 'parent': 'management api http-commands', 'child': None}]")
	nettest.Equal(t, r.Reply("napalm.config_tree").At("vlan 10"), "{'name users': {}}")
	if diff := r.OK("napalm.config_merge_diff", "merge_config=vlan 10\n  state active").(string); !strings.Contains(diff, " vlan 10\n  name users\n+ state active\n") {
		t.Errorf("the diff is %s", diff)
	}
	r.OK("napalm.pyeapi_config", "['vlan 10', 'name staff']")
	nettest.Equal(t, r.OK("napalm.config_diff_tree", "source1=running", "source2=startup"),
		"{'old': {'vlan 10': {'name users': {}}}, 'new': {'vlan 10': {'name staff': {}}}}")
}

func TestComplianceReport(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{Files: map[string]string{"plain.yml": "- is_alive: {is_alive: true}", "checks.yml": `
- get_facts: {hostname: {{ grains.hostname }}, vendor: Cisco}
- get_probes_config: {}
- get_arp_table: {_name: arp, _kwargs: {vrf: ''}, list: [{ip: '^10\.'}]}
`}})
	nettest.Equal(t, r.Reply("napalm.compliance_report", "salt://checks.yml").At("out"), "{'get_facts': {'complies': False, 'present': {"+
		"'hostname': {'complies': True, 'nested': False}, "+
		"'vendor': {'expected_value': 'Cisco', 'actual_value': 'Arista', 'complies': False, 'nested': False}}, 'missing': [], 'extra': []}, "+
		"'get_probes_config': {'skipped': True, 'reason': 'NotImplemented'}, "+
		`'arp': {'complies': True, 'present': [{'ip': '^10\\.'}], 'missing': [], 'extra': []}, 'skipped': ['get_probes_config'], 'complies': False}`)
	r.Fails("no getter", "napalm.compliance_report", "string='- commit_config: {}'")

	nettest.Equal(t, r.OK("napalm.call", "compliance_report", `validation_source=[{get_firewall_policies: {}}, `+
		`{cli: {_kwargs: {commands: [show running-config]}, show running-config: hostname sw1}}]`),
		"{'out': {'get_firewall_policies': {'skipped': True, 'reason': 'NotImplemented'}, "+
			"'cli': {'complies': True, 'present': {'show running-config': {'complies': True, 'nested': False}}, 'missing': [], 'extra': []}, "+
			"'skipped': ['get_firewall_policies'], 'complies': True}, "+
			"'result': True, 'comment': ''}")
	nettest.Equal(t, r.Reply("napalm.compliance_report", "string='- get_config: {running: absent}'").Sub("out").At("complies"), "False")
	nettest.Equal(t, r.Reply("napalm.call", "compliance_report", "salt://plain.yml").Sub("out").At("complies"), "True")
	r.Fails("dry run", "net.load_template", "test=True", "template_source={{ salt['test.exception'](salt['napalm.compliance_report'](string='- cli: {_kwargs: {commands: [reload]}}').comment) }}")
}

func TestBeacon(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{ID: "sw1", Pillar: miniontest.YAML(t, `
beacons:
  napalm:
    - interval: 1
    - net.facts: {vendor: cisco}
    - net.arp: {_kwargs: {ipaddr: 10.0.0.1}, ip: '10\.', age: '>= 0'}
`)})
	var fired []string
	wait.Until(t, "the beacon", func() bool {
		for _, event := range r.Events() {
			if strings.HasPrefix(event.Tag, "salt/beacon/") {
				fired = append(fired, event.Tag)
			}
		}
		return fired != nil
	})
	if fired[0] != "salt/beacon/sw1/napalm/eos/net.arp" {
		t.Errorf("fired %q", fired)
	}
}
