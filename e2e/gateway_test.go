package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	"saltgate/e2e/lab"
	"saltgate/internal/wait"
	"saltgate/proxy/admin"
)

// command runs one of saltgate's commands with a proxy's configuration.
func command(t *testing.T, configDir string, args ...string) (output string, code int) {
	t.Helper()
	cmd := exec.Command(saltgate(t), append(args, "-c", configDir)...)
	text, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(text), cmd.ProcessState.ExitCode()
}

func status(t *testing.T, p *lab.Proxy) admin.Report {
	t.Helper()
	text, _ := command(t, p.ConfigDir, "status", "--json")
	var reports []admin.Report
	if err := json.Unmarshal([]byte(text), &reports); err != nil || len(reports) != 1 {
		t.Fatalf("%v: %s", err, text)
	}
	return reports[0]
}

func scrape(t *testing.T, address, path string) string {
	t.Helper()
	response, err := http.Get("http://" + address + path)
	lab.Check(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	lab.Check(t, err)
	return string(text)
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from\n%s", part, text)
		}
	}
}

func TestOperatingAPool(t *testing.T) {
	m := master3008(t)
	good := m.AddDevice(t, eos.Personality, sim.Options{Name: "op-good"}, nil)
	m.AddDevice(t, eos.Personality, sim.Options{Name: "op-dead"}, nil).SetDown(true)
	m.AddDevice(t, eos.Personality, sim.Options{Name: "op-locked", Password: "planted-Pa55"}, nil).SetPassword("another")
	m.SetPillar(t, "op-bare", lab.Map{})
	members := []string{"op-dead", "op-bare", "op-locked", "op-good"}
	p := m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "op-control", Members: members, Args: []string{"-l", "debug"}})

	t.Run("a bad device holds up only its minion", func(t *testing.T) {
		for id, answer := range m.Run(t, lab.Job{Target: members, Fun: "test.ping"}) {
			if answer.Value != (id == "op-good") {
				t.Errorf("%s answers %s", id, answer)
			}
		}
		holds(t, m.Call(t, "op-bare", "net.facts").String(), "op-bare", "no proxy key")
	})
	t.Run("status and metrics say who is down, and why", func(t *testing.T) {
		table, _ := command(t, p.ConfigDir, "status")
		holds(t, table, "2 down, 1 failed, 1 ready, 1 up", "no proxy key", "next try in")
		address := status(t, p).Metrics
		metrics := scrape(t, address, "/metrics")
		holds(t, metrics, "process_resident_memory_bytes", "process_cpu_seconds_total", `saltgate_devices{state="down"} 2`,
			`saltgate_minion_unready{minion="op-bare",state="failed"} 1`, `saltgate_device_last_error{kind="login_refused",minion="op-locked"} 1`,
			`saltgate_jobs_total{fun="test.ping",result="success"}`, `saltgate_master_requests_total{cmd="_pillar",result="success"}`)
		holds(t, scrape(t, address, "/readyz"), "ok")
		if seen := table + metrics + p.Log(); strings.Contains(seen, "planted-Pa55") {
			t.Errorf("the password shows in\n%s", seen)
		}
	})
	t.Run("a changed key is refused until it is accepted", func(t *testing.T) {
		good.ChangeKey()
		good.DropConnections()
		refused, code := command(t, p.ConfigDir, "call", "op-good", "net.facts")
		holds(t, fmt.Sprint(refused, code), "saltgate hostkey accept op-good", "\n1")
		accepted, _ := command(t, p.ConfigDir, "hostkey", "accept", "op-g*")
		holds(t, accepted, "op-good", "is now trusted")
		holds(t, m.Call(t, "op-good", "net.facts").String(), good.Serial)
	})
	t.Run("ids join and leave, and the others keep their sessions", func(t *testing.T) {
		reconnects := func() int { return status(t, p).Minions[1].Reconnects }
		m.AddDummies(t, "op-new", "op-newer")
		m.SetMembers(t, "op-control", []string{"op-good", "op-new"})
		m.Call(t, "op-control", "saltutil.refresh_pillar")
		before := reconnects()
		m.SetMembers(t, "op-control", []string{"op-good", "op-new", "op-newer"})
		lab.WriteFile(t, filepath.Join(p.ConfigDir, "proxy.d/op-good/role.conf"), "grains: {role: spine}")
		p.Signal(syscall.SIGHUP)
		m.WaitAnswering(t, "op-new", "op-newer")
		if role := m.Call(t, "op-good", "grains.get", "role"); role.Value != "spine" || reconnects() != before || len(status(t, p).Minions) != 4 {
			t.Errorf("the role is %s, and the status %+v", role, status(t, p))
		}
		m.SetPillar(t, "op-control", "proxy: {{ broken")
		holds(t, m.Call(t, "op-control", "saltutil.refresh_pillar").String(), "the old pillar stays")
		m.WaitAnswering(t, "op-good", "op-new", "op-newer")
	})
	t.Run("a reload starts a transcript", func(t *testing.T) {
		lab.WriteFile(t, filepath.Join(p.ConfigDir, "proxy.d/transcripts.conf"), "saltgate: {transcripts: [op-g*]}")
		p.Signal(syscall.SIGHUP)
		wait.Until(t, "the device's answer is written down", func() bool {
			m.Call(t, "op-good", "net.facts")
			text, _ := os.ReadFile(filepath.Join(p.Dir, "var/cache/salt/proxy/op-good/saltgate/transcript.log"))
			return strings.Contains(string(text), good.Serial)
		})
	})
	t.Run("a start in the background that fails says so", func(t *testing.T) {
		output, code := command(t, p.ConfigDir, "--proxyid", "op-other", "-d", "--metrics-listen", status(t, p).Metrics)
		holds(t, fmt.Sprint(output, code), "run it without -d", "\n1")
	})
	t.Run("a second process for the id is refused", func(t *testing.T) {
		output, code := command(t, p.ConfigDir, "--proxyid", "op-control")
		holds(t, fmt.Sprint(output, code), "already serves op-control", "\n1")
	})
	t.Run("SIGTERM lets a job finish and return", func(t *testing.T) {
		slow := m.Publish(t, lab.Job{Target: "op-new", Fun: "test.sleep", Args: []any{2}})
		m.Call(t, "op-new", "test.true")
		if code := p.Stop(t); code != 0 || slow.Wait(t)["op-new"].Value != true {
			t.Errorf("it exits with %d, and the job returns %v", code, slow.Wait(t))
		}
	})
}

func TestProcessesDoNotFightOverTheMetricsPort(t *testing.T) {
	m := master3008(t)
	addresses := map[string]bool{}
	for _, id := range []string{"port-1", "port-2"} {
		m.AddDummies(t, id)
		address := status(t, m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: id})).Metrics
		addresses[address] = true
		holds(t, address+scrape(t, address, "/metrics"), "127.0.0.1:", `saltgate_minions{state="ready"} 1`)
	}
	if len(addresses) != 2 {
		t.Errorf("the addresses are %v", addresses)
	}
}

func TestAnOptionThatCannotBeHonouredStopsTheStart(t *testing.T) {
	dir := t.TempDir()
	lab.WriteFile(t, filepath.Join(dir, "proxy"), "multiprocessing: False\ntransport: tcp")
	output, code := command(t, dir, "--proxyid", "x")
	holds(t, fmt.Sprint(output, code), "transport: tcp is not supported", "\n1")
}
