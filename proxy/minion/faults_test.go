package minion_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"saltgate/devices/sim"
	ios "saltgate/drivers/ios/sim"
	"saltgate/internal/store"
	"saltgate/internal/value"
	"saltgate/internal/wait"
	"saltgate/proxy/call"
	"saltgate/proxy/minion"
	"saltgate/proxy/minion/miniontest"
)

const enableSecret = "planted-En4ble"

// startIOS starts a switch that is reached over SSH, and has an enable secret.
func startIOS(t *testing.T) (*sim.Device, *value.Dict) {
	t.Helper()
	d, err := sim.Start(ios.Personality, sim.Options{Password: password, Enable: enableSecret, Size: sim.Size{Interfaces: 12}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	return d, value.DictOf("proxy", value.Of(d.Pillar()))
}

// debugLog returns a logger of everything, and what reads it back.
func debugLog(t *testing.T) (*slog.Logger, func() string) {
	path := filepath.Join(t.TempDir(), "log")
	return slog.New(slog.NewTextHandler(store.Log(path), &slog.HandlerOptions{Level: slog.LevelDebug})), func() string {
		text, _ := os.ReadFile(path)
		return string(text)
	}
}

func TestEveryLoginUsesTheEnableSecretAndNoLogShowsIt(t *testing.T) {
	d, pillar := startIOS(t)
	log, logged := debugLog(t)
	m := miniontest.New(t, miniontest.Options{Pillar: pillar, Log: log, Config: miniontest.YAML(t, "saltgate: {transcripts: ['*']}")})
	for _, fault := range []func(){d.DropConnections, d.Reboot} {
		fault()
		expect(t, m.Salt("net.config", "running"), 0, "hostname "+d.Name)
	}
	m.Stop()
	transcript, err := os.ReadFile(filepath.Join(m.Config().StateDir("sw1"), "transcript.log"))
	if seen := string(transcript) + logged(); err != nil || !strings.Contains(seen, ">enable") || strings.Contains(seen, "planted") {
		t.Errorf("%v in\n%s", err, seen)
	}
}

func TestPagingIsTurnedOffAfterEnableOrElseAnswered(t *testing.T) {
	d, pillar := startIOS(t)
	m := miniontest.New(t, miniontest.Options{Pillar: pillar})
	if sent := d.Commands(); slices.Index(sent, "terminal length 0") < slices.Index(sent, "enable") {
		t.Errorf("the login sent %q", sent)
	}
	unpaged := value.Str(m.Salt("net.config", "running").Value)
	d.Inject(sim.Fault{Action: sim.Refuse, Match: "terminal length", Repeat: true})
	d.DropConnections()
	expect(t, m.Salt("net.config", "running"), 0, unpaged)
}

func TestWithAlwaysAliveOffEveryFunctionConnects(t *testing.T) {
	d, pillar := startIOS(t)
	m := miniontest.New(t, miniontest.Options{Pillar: pillar.Merged(miniontest.YAML(t, "proxy: {always_alive: False}"), false)})
	for _, words := range [][]string{
		{"net.facts"}, {"net.cli", "show version"}, {"napalm.call", "get_vlans"}, {"napalm.netmiko_config", "vlan 30"},
		{"net.load_config", "text=vlan 20"}, {"net.rollback"}, {"ntp.servers"}, {"saltutil.refresh_grains"},
	} {
		wait.Until(t, "the session is closed", func() bool { return d.Connections() == 0 })
		before, _ := d.Logins()
		expect(t, m.Salt(words[0], words[1:]...), 0, "")
		if after, _ := d.Logins(); after == before {
			t.Errorf("%s did not log in", words[0])
		}
	}
}

func TestJobsOnOneDeviceDoNotMix(t *testing.T) {
	d, pillar := startIOS(t)
	m := miniontest.New(t, miniontest.Options{Pillar: pillar})
	var jobs sync.WaitGroup
	for n := range 4 {
		line := fmt.Sprint("vlan 2", n)
		jobs.Go(func() { expect(t, m.Salt("net.cli", "show snmp chassis"), 0, "{'show snmp chassis': '"+d.Serial+"'}") })
		jobs.Go(func() { expect(t, m.Salt("saltutil.refresh_grains"), 0, "True") })
		jobs.Go(func() { expect(t, m.Salt("net.load_config", "text="+line), 0, "'diff': '+"+line+"'") })
	}
	if jobs.Wait(); strings.Count(d.Running(), "\nvlan 2") != 4 || m.Status().Device.Reconnects != 0 {
		t.Errorf("after %+v, the switch holds\n%s", m.Status().Device, d.Running())
	}
}

func TestAJobIsFoundWhileItsDeviceHangs(t *testing.T) {
	d, pillar := startIOS(t)
	m := miniontest.New(t, miniontest.Options{Pillar: pillar})
	d.Inject(sim.Fault{Action: sim.Hang, Match: "show clock"})
	jid, result := background(t, m, "net.cli", "show clock")
	wait.Until(t, "the device hangs", func() bool { return slices.Contains(d.Commands(), "show clock") })
	expect(t, m.Salt("test.ping"), 0, "True")
	expect(t, m.Salt("saltutil.find_job", jid), 0, "'fun': 'net.cli'")
	expect(t, m.Salt("saltutil.kill_job", jid), 0, "Signal 9 sent")
	expect(t, <-result, 1, "stopped by job")
}

func TestNewCredentialsReconnectAndOtherNewsDoesNot(t *testing.T) {
	d, pillar := startIOS(t)
	m := miniontest.New(t, miniontest.Options{Pillar: pillar})
	for reconnects, news := range []string{"site: ams", "{site: fra, proxy: {passwd: another}}"} {
		fresh := pillar.Merged(miniontest.YAML(t, news), false)
		m.SetPillar(fresh)
		d.SetPassword(value.Str(fresh.Sub("proxy").At("passwd")))
		expect(t, m.Salt("saltutil.refresh_pillar"), 0, "True")
		expect(t, m.Salt("pillar.get", "site"), 0, value.Str(fresh.At("site")))
		expect(t, m.Salt("net.facts"), 0, d.Serial)
		if got := m.Status().Device.Reconnects; got != reconnects {
			t.Errorf("%d reconnects after %s", got, news)
		}
	}
}

func TestAStateFromAnotherDevicesPillarIsNotCommitted(t *testing.T) {
	first, pillar := startSwitch(t, "leaf1")
	second, moved := startSwitch(t, "leaf2")
	m := miniontest.New(t, miniontest.Options{Pillar: pillar, Files: map[string]string{
		"site.sls": "site: {netconfig.managed: [template_source: 'snmp-server location {{ pillar.site }}']}",
	}})
	m.SetPillar(moved.Merged(value.DictOf("site", "new-rack"), false))
	expect(t, m.Salt("state.apply", "site"), 2, "run saltutil.refresh_pillar")
	m.Salt("saltutil.refresh_pillar")
	expect(t, m.Salt("state.apply", "site"), 0, "Configuration changed")
	if strings.Contains(first.Running(), "new-rack") || !strings.Contains(second.Running(), "new-rack") {
		t.Error("the change is on the wrong device")
	}
}

func TestFactsThatCouldNotBeReadAtFirstAreReadWithNoJob(t *testing.T) {
	t.Parallel()
	d, pillar := startIOS(t)
	d.Inject(sim.Fault{Action: sim.Drop, Match: "show version"})
	m := miniontest.New(t, miniontest.Options{Pillar: pillar})
	if m.Knows() {
		t.Fatal("the fault did not strike")
	}
	wait.Until(t, "the master has the device's grains", m.Knows)
}

func TestEventsWaitForAMasterThatIsAway(t *testing.T) {
	t.Parallel()
	d, pillar := startSwitch(t, "leaf1")
	m := miniontest.New(t, miniontest.Options{Pillar: pillar})
	m.SetAway(true)
	expect(t, m.Salt("net.load_config", "text=vlan 20"), 0, "")
	d.SetDown(true)
	expect(t, m.Salt("net.facts"), 1, "")
	wait.Until(t, "an event has been turned away", func() bool { return m.Requests("_minion_event") > 0 })
	m.SetAway(false)
	wait.Until(t, "both have come, in order", func() bool { return tags(m) == "saltgate/sw1/config/commit saltgate/sw1/down" })
}

func TestAProxyTypeThatIsGoneIsLogged(t *testing.T) {
	log, logged := debugLog(t)
	miniontest.New(t, miniontest.Options{Log: log, Pillar: miniontest.YAML(t, "proxy: {proxytype: vanished}")})
	if text := logged(); !strings.Contains(text, `level=ERROR msg="the minion is not ready" minion=sw1`) || !strings.Contains(text, "vanished") {
		t.Errorf("the log has\n%s", text)
	}
}

func TestAPanicFailsOneJob(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{Log: slog.New(slog.DiscardHandler)})
	task := m.Take(t.Context(), minion.NewOrder("1", "tester", minion.ParseWords("test.echo", []string{"hi"})))
	m.Running()[0].Minion = struct{ call.Minion }{}
	expect(t, task.Run()[0], 1, "saltgate has a bug")
	task.Done()
	expect(t, m.Salt("test.echo", "hi"), 0, "hi")
}
