package state_test

import (
	"testing"

	eos "saltgate/drivers/eos/sim"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

func TestErrorsThatQuoteATreeHideThePassword(t *testing.T) {
	r := nettest.New(t, eos.Personality, miniontest.Options{Files: map[string]string{
		"list.sls": "- {{ pillar.proxy | json }}",
		"path.sls": "a: {file.absent: [{name: x}, {creates: '/{{ pillar.proxy.values() | select(\"string\") | join(\" \") }}'}]}",
	}})
	r.Fails("**********", "state.apply", "list")
	r.Fails("**********", "state.apply", "path")
}

func TestADryRunNeverCommitsOnASwitch(t *testing.T) {
	const line = "ntp server 192.0.2.77"
	files := map[string]string{
		"second.sls":   "a: {netconfig.managed: [{template_source: ntp server 192.0.2.76}]}\nb: {netconfig.managed: [{template_source: " + line + "}]}",
		"own.sls":      "b: {netconfig.managed: [{template_source: " + line + "}, {test: true}]}",
		"named.sls":    "b: {module.run: [{name: net.load_config}, {text: " + line + "}, {test: true}]}",
		"template.sls": "{% do salt['net.load_config'](text='" + line + "', test=False) %}",
		"slot.sls":     `b: {test.nop: [{x: '__slot__:salt:net.load_config(text="` + line + `")'}]}`,
		"trial.sls":    "a: {test.fail_without_changes: [{prereq: [b]}]}\nb: {netconfig.managed: [{template_source: " + line + "}]}",
	}
	r := nettest.New(t, eos.Personality, miniontest.Options{Files: files})
	for _, job := range [][]string{{"second", "test=True"}, {"own", "test=False"}, {"named"}, {"template", "test=True"}, {"slot", "test=True"}, {"trial"}} {
		r.Salt("state.apply", job...)
		r.Has(line, false)
	}
	wantReturn(t, r.Salt("state.apply", "named"), 0, "+"+line)
	wantResult(t, r.Salt("state.apply", "second"), "b", true, "")
	r.Has(line, true)
}
