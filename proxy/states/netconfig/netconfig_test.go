package netconfig_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

const (
	location = "template_source: 'snmp-server location {{ site }}', site: ams"
	applied  = "snmp-server location ams"
)

func expect(t *testing.T, result *value.Dict, outcome value.Value, changed bool, comment string) {
	t.Helper()
	if result.At("result") != outcome || value.Truthy(result.At("changes")) != changed || !strings.Contains(result.At("comment").(string), comment) {
		t.Errorf("got %s; want result %v, changes %v and %q", value.Repr(result), outcome, changed, comment)
	}
}

func TestManagedConverges(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	expect(t, r.State("netconfig.managed", location+", test: True"), nil, false, "Configuration discarded.\n\nConfiguration diff:\n\n")
	r.Has(applied, false)
	done := r.State("netconfig.managed", location+", debug: True")
	expect(t, done, true, true, "Configuration changed!\n")
	nettest.Equal(t, done.Sub("changes").At("loaded_config"), "'"+applied+"'")
	r.Has(applied, true)
	for _, mode := range []string{"test: False", "test: True", "commit: False"} {
		expect(t, r.State("netconfig.managed", location+", "+mode), true, false, "")
	}
	expect(t, r.State("netconfig.managed", "template_source: bogus"), false, false, "bogus")
	expect(t, r.State("netconfig.managed", "template_source: '{{ nobody }}'"), false, false, "nobody")
	expect(t, r.State("netconfig.managed", "template_source: '{# #}', replace: True"), false, false, "would erase")
	expect(t, r.State("netconfig.replace_pattern", "pattern: location ams, repl: location lon"), true, true, "Configuration changed!")
	r.Has("location lon", true)
}

func TestTopLevelSettingsGuardTheDevice(t *testing.T) {
	for guard, outcome := range map[string]value.Value{
		"test: True": nil, "commit: False": true, "commit: 'False'": false, "replace: {old: new}": false, "commit_in: 60": true,
	} {
		for _, opts := range []miniontest.Options{{Pillar: miniontest.YAML(t, guard)}, {Config: miniontest.YAML(t, guard)}} {
			r := nettest.New(t, eos.Personality, opts)
			if got := r.State("netconfig.managed", location+", commit: True"); got.At("result") != outcome {
				t.Errorf("%s: got %s", guard, value.Repr(got))
			}
			r.Has(applied, false)
		}
	}
}

func TestDryRunsNeverCommitAndNeverLeak(t *testing.T) {
	const sls = `
first:
  netconfig.managed: [template_source: ntp server 192.0.2.1]
second:
  netconfig.managed: [template_source: ntp server 192.0.2.2, test: True]
third:
  netconfig.managed: [template_source: ntp server 192.0.2.3]
watcher:
  netconfig.managed: [template_source: ntp server 192.0.2.4, onchanges: [netconfig: same]]
same:
  netconfig.managed: [template_source: hostname sw1]
`
	r := nettest.New(t, eos.Personality, miniontest.Options{Files: map[string]string{"ntp.sls": sls}})
	before := r.Sim.Running()
	for range 2 {
		if r.OK("state.apply", "ntp", "test=True"); r.Sim.Running() != before {
			t.Fatal("a dry run committed")
		}
	}
	r.OK("state.apply", "ntp")
	for host, want := range map[string]bool{"1": true, "2": false, "3": true, "4": false} {
		r.Has("ntp server 192.0.2."+host+"\n", want)
	}
}

func TestTemplatesGetRealPillarValuesAndSaltsTrimming(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{
		Pillar: miniontest.YAML(t, "snmp: {secret: real-community}"),
		Config: miniontest.YAML(t, "jinja_env: {trim_blocks: True, lstrip_blocks: True}"),
		Files:  map[string]string{"snmp.jinja": "  {% if true %}\nsnmp-server community {{ salt['pillar.get']('snmp:secret') }} ro\n  {% endif %}\n"},
	})
	done := r.State("netconfig.managed", "template_name: 'salt://snmp.jinja', debug: True")
	if got := value.Str(done.Sub("changes").At("loaded_config")); !strings.HasPrefix(got, "snmp-server community real-community ro\n") || strings.Contains(got, "  ") {
		t.Errorf("got %s", value.Repr(done))
	}
	r.Has("community real-community ro", true)
}

func TestALostCommitIsNoSuccess(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	r.Sim.Inject(sim.Fault{Action: sim.Drop, Match: "commit", After: true})
	expect(t, r.State("netconfig.managed", location), false, true, "unknown")
	r.Has(applied, true)
}

func TestConfirmAndCancel(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	for _, fun := range []string{"netconfig.commit_cancelled", "netconfig.commit_confirmed"} {
		id := "name: " + value.Repr(r.State("netconfig.managed", location+", revert_in: 5").Sub("changes").At("commit_id"))
		expect(t, r.State(fun, id+", test: True"), nil, false, "It would")
		expect(t, r.State(fun, id), true, false, "Commit #")
		expect(t, r.State(fun, id), false, false, "Unable to find commit")
		r.Has(applied, fun == "netconfig.commit_confirmed")
	}
}

func TestSaved(t *testing.T) {
	shared := t.TempDir()
	r := nettest.New(t, eos.Personality, miniontest.Options{Config: miniontest.YAML(t, "saltgate: {local_paths: ["+shared+"]}")})
	backup := filepath.Join(shared, "sw1", "running.cfg")
	expect(t, r.State("netconfig.saved", "makedirs: True, test: True, name: "+backup), nil, true, "")
	expect(t, r.State("netconfig.saved", "makedirs: True, name: "+backup), true, true, "")
	expect(t, r.State("netconfig.saved", "name: "+backup), true, false, "")
	expect(t, r.State("netconfig.saved", "source: candidate, name: "+backup), false, false, "allow_empty")
	if text, err := os.ReadFile(backup); !strings.Contains(string(text), "hostname sw1") {
		t.Errorf("saved %q, %v", text, err)
	}
	expect(t, r.State("netconfig.saved", "name: "+filepath.Join(t.TempDir(), "x")), false, false, "saltgate:local_paths")
}

func TestTestInAnyCaseIsADryRun(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	for _, word := range []string{"Test", "TEST"} {
		expect(t, r.State("netconfig.managed", location+", "+word+": True"), nil, false, "Configuration discarded.")
	}
	r.Has(applied, false)
}

func TestTemplatesComeFromBaseUnlessTheStateSaysOtherwise(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{Files: map[string]string{
		"at.jinja": "snmp-server location base", "dev:at.jinja": "snmp-server location dev",
		"dev:plain.sls": "at: {netconfig.managed: [template_name: 'salt://at.jinja']}",
		"dev:own.sls":   "at: {netconfig.managed: [template_name: 'salt://at.jinja', saltenv: {{ saltenv }}]}",
	}})
	r.OK("state.apply", "plain", "saltenv=dev")
	r.Has("location base", true)
	r.OK("state.apply", "own", "saltenv=dev")
	r.Has("location dev", true)
}

func TestADryRunsEditLeavesItsFileAlone(t *testing.T) {
	shared := t.TempDir()
	r := nettest.New(t, eos.Personality, miniontest.Options{Config: miniontest.YAML(t, "saltgate: {local_paths: ["+shared+"]}")})
	path := filepath.Join(shared, "edited.cfg")
	for _, dry := range []bool{true, false} {
		r.State("netconfig.replace_pattern", "pattern: location lab, repl: location lon, path: "+path+", test: "+value.Str(dry))
		if _, err := os.Stat(path); (err != nil) != dry {
			t.Errorf("with test: %v, got %v", dry, err)
		}
	}
}

func TestTheTailOfADroppedCandidateIsNotCommitted(t *testing.T) {
	const sls = `
{% for text in ['ntp server 192.0.2.1', pillar.middle, 'ntp server 192.0.2.3'] %}
{{ text }}:
  netconfig.managed: [template_source: {{ text }}, commit: False]
{% endfor %}
commit:
  module.run: [net.commit: []]
`
	r := nettest.New(t, eos.Personality, miniontest.Options{Files: map[string]string{"ntp.sls": sls}})
	r.Fails("load all of it again", "state.apply", "ntp", "pillar={middle: bogus}")
	r.OK("state.apply", "ntp", "pillar={middle: ntp server 192.0.2.2}")
	for _, host := range []string{"1", "2", "3"} {
		r.Has("ntp server 192.0.2."+host+"\n", true)
	}
}

func TestALoadThatFailsInAnyWayDropsTheCandidate(t *testing.T) {
	const (
		head    = "head: {netconfig.managed: [template_source: ntp server 192.0.2.1, commit: False]}\n"
		tail    = "tail: {netconfig.managed: [template_source: ntp server 192.0.2.3, commit: False]}\n"
		commit  = "commit: {module.run: [net.commit: []]}\n"
		dropped = "the whole held candidate has been dropped"
	)
	r := nettest.New(t, eos.Personality, miniontest.Options{Files: map[string]string{"bad.jinja": "{{ nobody }}", "given.sls": "{{ pillar.sls }}"}})
	as := func(sls string) string {
		text, _ := json.Marshal(map[string]string{"sls": sls})
		return "pillar=" + string(text)
	}
	for _, broken := range []string{
		"netconfig.managed: [template_name: 'salt://bad.jinja', commit: False]",
		"netconfig.managed: [template_name: 'salt://missing.jinja', commit: False]",
		"netconfig.managed: [template_source: bogus, commit: False]",
		"netconfig.managed: [template_source: 'enable password <removed>', commit: False]",
		"netconfig.managed: [template_source: vlan 2, context: 5, commit: False]",
		"netconfig.managed: [template_source: vlan 2, commit: 'False']",
		"netconfig.managed: [template_source: vlan 2, commit: False, require: [test: unmet]]}\nunmet: {test.fail_without_changes: [order: 1]",
		"netconfig.replace_pattern: [pattern: '(', repl: x, commit: False]",
		"module.run: [net.load_config: ['salt://missing.cfg', null, False, False]]",
		"module.run: [net.load_config: [text: {description a: b}, commit: False]]",
		"module.run: [net.load_template: ['salt://bad.jinja', commit: False]]",
		"module.run: [net.load_config: [text: vlan 2, commit: False], require: [test: unmet]]}\nunmet: {test.fail_without_changes: [order: 1]",
		"module.run: [name: net.patch, commit: False]",
		"module.run: [net.patch: ['salt://missing.diff', commit: False]]",
		"module.run: [ntp.set_servers: ['two words', commit: False]]",
	} {
		middle := "middle: {" + broken + "}\n"
		for sls, want := range map[string]string{head + middle: dropped, head + middle + tail + commit: dropped, middle + tail + commit: "load all of it again"} {
			r.Fails(want, "state.apply", "given", as(sls))
			r.Fails("no candidate is held", "net.commit")
		}
	}
	r.Fails(dropped, "state.apply", "given", as(head+"both: {module.run: [net.load_config: [txt: vlan 2, commit: False], net.commit: []]}"))
	r.OK("state.apply", "given", as(head+tail+commit))
	r.Has("ntp server 192.0.2.1\n", true)
}

func TestOnlyALoadThatWasToBeHeldDropsTheCandidate(t *testing.T) {
	const broken = "template_name: 'salt://missing.jinja'"
	r := nettest.New(t, eos.Personality, miniontest.Options{})
	expect(t, r.State("netconfig.managed", location+", commit: False"), true, true, "")
	expect(t, r.State("netconfig.managed", broken), false, false, "missing.jinja")
	expect(t, r.State("netconfig.managed", broken+", commit: False, test: True"), false, false, "missing.jinja")
	r.Fails("missing.cfg", "net.load_config", "salt://missing.cfg")
	r.Fails("missing.cfg", "net.load_config", "salt://missing.cfg", "commit=False", "test=True")
	r.Salt("net.load_template", "template_source={{ salt['net.load_config']('salt://missing.cfg', commit=False) }}", "test=True")
	r.OK("net.commit")
	r.Has(applied, true)

	r = nettest.New(t, eos.Personality, miniontest.Options{Pillar: miniontest.YAML(t, "commit: False")})
	expect(t, r.State("netconfig.managed", location), true, true, "")
	expect(t, r.State("netconfig.managed", broken), false, false, "has been dropped")
	r.Fails("no candidate is held", "net.commit")
}
