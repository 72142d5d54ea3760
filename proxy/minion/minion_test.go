package minion_test

import (
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	"saltgate/internal/store"
	"saltgate/internal/value"
	"saltgate/internal/wait"
	"saltgate/proxy/master"
	"saltgate/proxy/minion"
	"saltgate/proxy/minion/miniontest"
)

const password = "planted-Pa55"

func startSwitch(t *testing.T, name string) (*sim.Device, *value.Dict) {
	t.Helper()
	d, err := sim.Start(eos.Personality, sim.Options{Name: name, Password: password})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	return d, value.DictOf("proxy", value.Of(d.Pillar()))
}

func expect(t *testing.T, got minion.Result, retcode int, text string) {
	t.Helper()
	if got.Retcode != retcode || !strings.Contains(value.Str(got.Value), text) {
		t.Errorf("got %d and %s, want %d and %s", got.Retcode, value.Str(got.Value), retcode, text)
	}
}

func tags(m *miniontest.Minion) string {
	var all []string
	for _, event := range m.Events() {
		all = append(all, event.Tag)
	}
	return strings.Join(all, " ")
}

func TestAFirstStartAsksForTwoPillarsAndARestartForOne(t *testing.T) {
	d, pillar := startSwitch(t, "leaf1")
	opts := miniontest.Options{Pillar: pillar, Dir: t.TempDir()}
	for _, want := range []int{2, 1} {
		m := miniontest.New(t, opts)
		if got := m.Requests("_pillar"); got != want || m.Grains().At("serial") != d.Serial {
			t.Errorf("%d pillars and serial %v, want %d and %s", got, m.Grains().At("serial"), want, d.Serial)
		}
		m.Stop()
	}
}

func TestADeviceThatIsDownKeepsItsLastFacts(t *testing.T) {
	d, pillar := startSwitch(t, "leaf1")
	opts := miniontest.Options{Pillar: pillar, Dir: t.TempDir()}
	miniontest.New(t, opts).Stop()
	d.SetDown(true)
	m := miniontest.New(t, opts)
	expect(t, m.Salt("test.ping"), 0, "False")
	expect(t, m.Salt("saltutil.refresh_grains"), 0, "True")
	expect(t, m.Salt("grains.get", "serial"), 0, d.Serial)
}

func TestNothingIsReadyUntilTheFactsAreReadAndThePillarHasThem(t *testing.T) {
	d, pillar := startSwitch(t, "leaf1")
	d.SetDown(true)
	m := miniontest.New(t, miniontest.Options{Pillar: pillar})
	m.CompilePillarWith(func(req master.PillarRequest) *value.Dict {
		return pillar.Merged(value.DictOf("seen", req.Grains.At("serial")), false)
	})
	if err := m.Ready(t.Context()); err == nil || !strings.Contains(err.Error(), "facts of sw1") {
		t.Errorf("Ready gave %v", err)
	}
	d.SetDown(false)
	expect(t, m.Salt("test.ping"), 0, "True")
	expect(t, m.Salt("pillar.get", "seen"), 0, d.Serial)
	wait.Until(t, "both events have come", func() bool { return tags(m) == "saltgate/sw1/down saltgate/sw1/up" })
}

func TestANewPillarMovesTheMinionAndABrokenOneDoesNot(t *testing.T) {
	first, pillar := startSwitch(t, "leaf1")
	second, moved := startSwitch(t, "leaf2")
	m := miniontest.New(t, miniontest.Options{Pillar: pillar})
	for want, broken := range map[string]string{
		"did not render": "_errors: [Rendering SLS 'x' failed]",
		"unknown driver": "proxy: {driver: nope}",
	} {
		m.SetPillar(moved.Merged(miniontest.YAML(t, broken), false))
		expect(t, m.Salt("saltutil.refresh_pillar"), 1, want)
		expect(t, m.Salt("grains.get", "serial"), 0, first.Serial)
	}
	m.SetPillar(moved)
	expect(t, m.Salt("saltutil.refresh_pillar"), 0, "True")
	if m.Grains().At("serial") == first.Serial {
		t.Error("the minion still has the facts of the device that it left")
	}
	expect(t, m.Salt("test.ping"), 0, "True")
	expect(t, m.Salt("grains.get", "serial"), 0, second.Serial)
}

func TestAMinionWithNoDeviceSaysWhyAndRecovers(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{Pillar: miniontest.YAML(t, "proxy: {proxytype: vanished}")})
	expect(t, m.Salt("test.ping"), 0, "False")
	if fault := m.Status().Fault; fault == nil || !strings.Contains(fault.Error(), `sw1 has no device: proxy: proxytype "vanished"`) {
		t.Errorf("the fault is %v", fault)
	}
	m.SetPillar(nil)
	expect(t, m.Salt("saltutil.refresh_pillar"), 0, "True")
	expect(t, m.Salt("test.ping"), 0, "True")
}

func TestThePasswordIsInNoGrainLogOrFile(t *testing.T) {
	d, pillar := startSwitch(t, "leaf1")
	dir := t.TempDir()
	log := slog.New(slog.NewTextHandler(store.Log(filepath.Join(dir, "log")), &slog.HandlerOptions{Level: slog.LevelDebug}))
	m := miniontest.New(t, miniontest.Options{Pillar: pillar, Dir: dir, Log: log, Config: miniontest.YAML(t, "saltgate: {transcripts: ['*']}")})
	d.SetPassword("another")
	seen := fmt.Sprint(m.Salt("saltutil.refresh_grains"), m.Salt("grains.items"), m.Status(), m.Events())
	m.Stop()
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = os.ReadFile(path)
			seen += string(text)
		}
		return err
	})
	if err != nil || strings.Contains(seen, password) || !strings.Contains(seen, d.Serial) {
		t.Errorf("%v in\n%s", err, seen)
	}
}

func TestStoredFilesOfFormatOneOpen(t *testing.T) {
	d, pillar := startSwitch(t, "leaf1")
	d.SetDown(true)
	dir, where := t.TempDir(), fmt.Sprint("napalm eos 127.0.0.1:", d.Port)
	for path, text := range map[string]string{
		"proxy.d/sw1/grains":                      "# saltgate grains 1\nrack: '010'\n",
		"proxy.d/sw1/_schedule.conf":              "# saltgate schedule 1\nschedule: {poll: {function: test.ping, cron: '0 0 1 1 *'}}\n",
		"proxy.d/sw1/beacons.conf":                "# saltgate beacons 1\nbeacons: {reachable: [interval: 600]}\n",
		"var/cache/salt/proxy/sw1/saltgate/facts": fmt.Sprintf("saltgate facts 1\n\x82\xa6device\xd9%c%s\xa6grains\x81\xa6serial\xa2S1", len(where), where),
	} {
		if err := store.WriteFile(filepath.Join(dir, path), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	m := miniontest.New(t, miniontest.Options{Dir: dir, Pillar: pillar})
	expect(t, m.Salt("grains.item", "rack", "serial"), 0, "{'rack': '010', 'serial': 'S1'}")
	expect(t, m.Salt("schedule.list"), 0, "cron: 0 0 1 1 *")
	expect(t, m.Salt("beacons.list"), 0, "interval: 600")
}
