package e2e

import (
	"regexp"
	"testing"

	"saltgate/e2e/lab"
)

func wantOutput(t *testing.T, output string, code, wantCode int, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if code != wantCode || !regexp.MustCompile(pattern).MatchString(output) {
			t.Fatalf("want exit status %d and %s, got %d and:\n%s", wantCode, pattern, code, output)
		}
	}
}

func TestTheMasterShowsAndOrchestratesOurStateRuns(t *testing.T) {
	m := master3008(t)
	m.AddDummies(t, "orch-1")
	m.Serve(t, map[string]string{
		"orch/site.sls": `
samba: service.running
broken: {test.fail_without_changes: [{comment: '{{ pillar.get("why") }}'}]}
behind: {test.nop: [{require: [broken]}]}
unknown: test.nosuch`,
		"orch/good.sls": "ntp: service.dead",
		"orch/init.sls": `
dry: {salt.state: [{tgt: orch-1}, {sls: orch.good}, {test: true}]}
real: {salt.state: [{tgt: orch-1}, {sls: orch.good}, {require: [dry]}]}
bad: {salt.state: [{tgt: orch-1}, {sls: [orch.site]}, {pillar: {why: from the runner}}, {require: [real]}]}
rescue: {salt.function: [{name: service.start}, {tgt: orch-1}, {arg: [ntp]}, {onfail: [bad]}]}`,
	})
	m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "orch-pool", Members: []string{"orch-1"}})

	// The control proxy has no device, but runs the states that need none.
	got := m.Call(t, "orch-pool", "state.template_str", "a: {module.run: [{file.write: [note, text]}]}\nntp: service.running")
	wantOutput(t, got.String(), got.Retcode, 2, "Wrote 1 lines", "no device")

	output, code := m.CLI(t, "salt", "--no-color", "orch-1", "state.apply", "orch.site")
	wantOutput(t, output, code, 1,
		`(?s)ID: samba\s+Function: service.running\s+Result: True\s+Comment: Started service samba\s+Started: \d\d:\d\d:[\d.]+\s+Duration: [\d.]+ ms.*ID: broken.*ID: behind.*ID: unknown`,
		`Summary for orch-1\n-+\nSucceeded: 1 \(changed=1\)\nFailed: +3\n-+\nTotal states run: +4\n`)

	output, code = m.CLI(t, "salt-run", "--no-color", "state.orchestrate", "orch")
	wantOutput(t, output, code, 1,
		`(?s)ID: dry.*No changes made to orch-1.*ID: real\s+Function: salt.state\s+Result: True.*Service ntp was killed`,
		`(?s)ID: bad\s+Function: salt.state\s+Result: False\s+Comment: Run failed on minions: orch-1.*from the runner.*ID: rescue.*Function service.start ran on orch-1`)
}
