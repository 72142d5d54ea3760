//go:build full

package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"saltgate/devices/sim"
	"saltgate/docs"
	"saltgate/drivers/all/simulated"
	eos "saltgate/drivers/eos/sim"
	ios "saltgate/drivers/ios/sim"
	"saltgate/e2e/lab"
	"saltgate/internal/value"
	"saltgate/internal/wait"
	"saltgate/internal/yaml"
)

// manualSite is the site that the manual's examples speak of.
type manualSite struct {
	master  *lab.Master
	pool    *lab.Proxy
	members []string
	// proxies are the members' proxy mappings.
	proxies map[string]any
	sw1     *sim.Device
	// dir is the working folder, and bin holds the programs that examples may run.
	dir, bin string
	// places turns the usual paths and ports into this site's.
	places *strings.Replacer
}

func startManualSite(t *testing.T) *manualSite {
	// Its own master, since the examples choose their ids and targets.
	m := lab.StartMaster(t, lab.MasterOptions{Config: lab.Map{"timeout": 120}})
	s := &manualSite{master: m, dir: lab.TempDir(t), bin: lab.TempDir(t)}
	roster := s.startFleet(t)
	for id, proxy := range s.proxies {
		m.SetPillar(t, id, lab.Map{"proxy": proxy})
		s.members = append(s.members, id)
	}
	lab.Check(t, os.CopyFS(m.FilePath(""), os.DirFS("demo/states")))
	lab.Check(t, os.CopyFS(m.FilePath(""), os.DirFS("../testdata/manual")))
	metrics := freeAddress(t)
	s.pool = m.StartProxy(t, saltgateRelease(t), lab.ProxyOptions{
		ID: "pool1", Members: s.members, Config: lab.Map{"saltgate": lab.Map{"metrics_listen": metrics}},
		Files: map[string]string{"master": readText(t, filepath.Join(m.ConfigDir, "master")), "roster": value.Repr(roster)},
	})
	root, err := filepath.Abs("..")
	lab.Check(t, err)
	s.places = strings.NewReplacer(
		"/etc/salt", s.pool.ConfigDir, "/srv/salt", m.FilePath(""), "/srv/pillar", filepath.Join(m.Dir, "srv/pillar"), "/tmp/", s.dir+"/",
		" deploy/", " "+root+"/deploy/", "127.0.0.1:9459", metrics, "0.0.0.0:9459", metrics, "0.0.0.0:9460", freeAddress(t),
	)
	programs := map[string]string{"saltgate": saltgateRelease(t), "saltgate-sim": saltgateSim(t)}
	for _, name := range []string{"salt", "salt-key", "salt-run"} {
		programs[name] = m.Command(t, name).Path
	}
	for _, name := range []string{"curl", "grep", "promtool"} {
		programs[name], err = exec.LookPath(name)
		lab.Check(t, err)
	}
	for name, path := range programs {
		lab.Check(t, os.Symlink(path, filepath.Join(s.bin, name)))
	}
	return s
}

// startFleet starts a device of each kind, and returns the roster.
func (s *manualSite) startFleet(t *testing.T) *value.Dict {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, `{"mtu": 1500}`) }))
	t.Cleanup(api.Close)
	agent := freeUDPPort(t)
	startSNMPD(t, agent)
	s.proxies = map[string]any{
		"rest1":  lab.Map{"proxytype": "rest", "url": api.URL},
		"snmp1":  lab.Map{"proxytype": "snmp", "host": "127.0.0.1", "port": agent, "community": "wr1te", "timeout": 60},
		"linux1": sharedLinux(t).entry("proxytype", "linux"),
	}
	fleet := map[string]*sim.Personality{"sw1": eos.Personality, "sw2": ios.Personality, "edge-1": eos.Personality}
	for _, p := range simulated.Personalities() {
		fleet[p.DeviceName(1)] = p
	}
	for id, p := range fleet {
		device := s.master.AddDevice(t, p, sim.Options{Name: id}, nil)
		if s.proxies[id] = device.Pillar(); id == "sw1" {
			s.sw1 = device
		}
	}
	return value.DictOf(
		"web1", sharedLinux(t).entry("ssh_options", value.NewList("UserKnownHostsFile="+filepath.Join(s.dir, "known_hosts"))),
		"sw1", value.DictOf("proxy", value.Of(s.proxies["sw1"])),
	)
}

var (
	stateModule   = regexp.MustCompile(`(?m)^  (\w+)\.\w+:`)
	startsAProxy  = regexp.MustCompile(`^saltgate -.*proxyid\b`)
	startsAServer = regexp.MustCompile(`^saltgate(-sim| exporter)\b`)
)

// run fails unless a command succeeds, or, if it is one that stays up, comes to serve.
func (s *manualSite) run(t *testing.T, example docs.Example) {
	cmd := exec.Command("bash", "-o", "pipefail", "-c", s.places.Replace(example.Text))
	cmd.Dir, cmd.Env = s.dir, []string{"PATH=" + s.bin, "HOME=" + s.dir, "SALT_CONFIG_DIR=" + s.pool.ConfigDir}
	switch {
	case startsAProxy.MatchString(example.Text):
		s.pool.Stop(t)
		lab.Start(t, cmd)
		running := func() bool { _, code := command(t, s.pool.ConfigDir, "status"); return code == 0 }
		wait.Until(t, "it runs", running)
		defer func(pid int) { // It may have left its process group.
			lab.Check(t, syscall.Kill(pid, syscall.SIGKILL))
			wait.Until(t, "it has gone", func() bool { return !running() })
			s.pool.Restart(t)
		}(status(t, s.pool).PID)
		s.master.WaitAnswering(t, s.members...)
	case startsAServer.MatchString(example.Text):
		lab.Start(t, cmd).WaitLog(t, "127.0.0.1:")
	case strings.HasPrefix(example.Text, "saltgate hostkey accept sw1"):
		s.sw1.ChangeKey()
		s.sw1.DropConnections()
		s.master.Call(t, "sw1", "net.facts")
		fallthrough
	default:
		succeeds(t, cmd)
	}
}

func (s *manualSite) tryStates(t *testing.T, id, text string) {
	if answer := s.master.Call(t, id, "state.template_str", text, lab.Kwargs{"test": true}); answer.Retcode != 0 {
		t.Errorf("%s answers %s", id, answer)
	}
}

// tryServices makes a schedule, beacons or a mine a minion's pillar.
func (s *manualSite) tryServices(t *testing.T, id string, block *value.Dict) {
	block.Delete("proxy")
	logged := len(s.pool.Log())
	pillar := lab.Map{"proxy": s.proxies[id]}
	for key, v := range block.All() {
		pillar[value.Str(key)] = v
	}
	s.master.SetPillar(t, id, pillar)
	for _, fun := range []string{"saltutil.refresh_pillar", "mine.update"} {
		if answer := s.master.Call(t, id, fun); answer.Retcode != 0 || strings.Contains(s.pool.Log()[logged:], "ERROR") {
			t.Errorf("%s answers %s with %s, and logs %s", id, fun, answer, s.pool.Log()[logged:])
		}
	}
}

// subject returns the minion for a block: that of its state module or its page's platform, or else sw1.
func (s *manualSite) subject(page docs.Page, block docs.Example) string {
	for _, name := range append(stateModule.FindStringSubmatch(block.Text), strings.TrimSuffix(filepath.Base(page.Name), ".md")) {
		if id := (&sim.Personality{Name: name}).DeviceName(1); s.proxies[id] != nil {
			return id
		}
	}
	return "sw1"
}

func TestFullTheManualsExamplesRun(t *testing.T) {
	t.Parallel()
	pages, err := docs.Pages("..")
	lab.Check(t, err)
	s := startManualSite(t)
	for _, page := range pages {
		for _, example := range page.Commands {
			if !example.OnlyChecked() {
				t.Run(page.Name+" "+example.String(), func(t *testing.T) { s.run(t, example) })
			}
		}
		// Nothing may connect to the hosts that the other blocks name, so docs/examples_test.go only reads those.
		for _, example := range page.Settings {
			doc, err := yaml.Load(example.Text)
			lab.Check(t, err)
			block, _ := doc.(*value.Dict)
			if docs.KindOf(block) == docs.States {
				t.Run(page.Name+" "+example.String(), func(t *testing.T) { s.tryStates(t, s.subject(page, example), example.Text) })
			} else if block.Has("schedule") || block.Has("beacons") || block.Has("mine_functions") {
				t.Run(page.Name+" "+example.String(), func(t *testing.T) { s.tryServices(t, s.subject(page, example), block) })
			}
		}
	}
}
