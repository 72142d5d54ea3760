package main

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	"saltgate/e2e/lab"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

func TestThePageHasAPlaceForEverySection(t *testing.T) {
	for name := range new(bench).sections() {
		if _, _, err := page("../../docs/performance.md").around(name); err != nil {
			t.Error(err)
		}
	}
}

func TestAPeersFailureShowsInItsColumnAndTheRestOfThePageStays(t *testing.T) {
	results := []*result{
		{trial: trial{who: stock, size: 40}, memory: 4_476e6, asked: 100, jobs: map[string]cost{"test.ping": {wall: 600 * time.Millisecond}}},
		{trial: trial{who: deltaproxy, size: 40}, asked: 60, wrong: 39, failure: errors.New("no answer | at all\nits log")},
		{trial: trial{who: saltgate, size: 40}, memory: 30e6, asked: 100, jobs: map[string]cost{"test.ping": {wall: 125 * time.Millisecond}}},
	}
	path := filepath.Join(t.TempDir(), "page.md")
	lab.WriteFile(t, path, "before\n<!-- bench:peers -->\nstale\n<!-- /bench:peers -->\nafter\n")
	lab.Check(t, page(path).write("peers", peersTable(results)))
	text, err := os.ReadFile(path)
	lab.Check(t, err)
	for _, want := range []string{
		"before\n<!-- bench:peers -->\n| 40 switches |", "\n<!-- /bench:peers -->\nafter\n",
		"| Memory after the jobs | 4,476 MB | – | 30 MB | 149 |", "| `test.ping` | 600 ms | – | 125 ms | 4.8 |", "| `net.cli` | – | – | – | – |",
		"| 0 of 100 | 39 of 60; failed: no answer / at all | 0 of 100 |",
	} {
		if !strings.Contains(string(text), want) {
			t.Errorf("%q is missing from\n%s", want, text)
		}
	}
	lab.Check(t, xml.Unmarshal([]byte(picture(results)), new(struct{})))
}

// portsRig is one EOS switch with the benchmark's state.
func portsRig(t testing.TB) *nettest.Rig {
	files := map[string]string{}
	for _, name := range []string{"ports.sls", "ports.jinja"} {
		text, err := states.ReadFile("states/" + name)
		lab.Check(t, err)
		files[name] = string(text)
	}
	return nettest.New(t, eos.Personality, miniontest.Options{Files: files, Pillar: value.DictOf("owner", "eos1")})
}

func TestChecksTellADevicesOwnAnswerFromAnothers(t *testing.T) {
	rig := portsRig(t)
	untouched, err := sim.Start(eos.Personality, sim.Options{})
	lab.Check(t, err)
	defer untouched.Close()
	own := device{minion: "eos1", Serial: rig.Sim.Serial, Port: rig.Sim.Port}
	cli, state := jobs[1], jobs[2]
	shown, applied := lab.Return{Value: rig.OK(cli.fun, "show version")}, lab.Return{Value: rig.OK(state.fun, "ports", "pillar={turn: 1}")}
	lab.Check(t, errors.Join(cli.check(&own, 1, shown), state.check(&own, 1, applied)))

	other, unchanged := own, own
	other.Serial, unchanged.Port = untouched.Serial, untouched.Port
	for name, err := range map[string]error{
		"a ping of False":         jobs[0].check(&own, 1, lab.Return{Value: false}),
		"another switch's output": cli.check(&other, 1, shown),
		"another switch's change": state.check(&other, 1, applied),
		"an earlier turn":         state.check(&own, 2, applied),
		"a change only claimed":   state.check(&unchanged, 1, applied),
	} {
		if err == nil {
			t.Errorf("%s passes", name)
		}
	}
}

func TestGoBenchmarksBecomeRows(t *testing.T) {
	output := fmt.Sprintf("goos: linux\nBenchmarkBeside/40%s \t 1\t 2500000000 ns/op\t 0 wrong\t 1234.5 MB\nBenchmarkBroken\n--- FAIL\n", coresSuffix())
	if diff := cmp.Diff([][]string{{"`Beside/40`", "2.5 s, 0 wrong, 1,234 MB"}}, benchmarkRows(output)); diff != "" {
		t.Error(diff)
	}
}

// BenchmarkPorts is the timed state with no master, to profile.
func BenchmarkPorts(b *testing.B) {
	rig := portsRig(b)
	for turn := 0; b.Loop(); turn++ {
		rig.Sim.ClearCommands()
		rig.OK("state.apply", "ports", fmt.Sprintf("pillar={turn: %d, owner: eos1234-45678}", turn))
	}
}
