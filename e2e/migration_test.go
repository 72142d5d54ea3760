//go:build full

package e2e

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	"saltgate/e2e/lab"
	"saltgate/metrics"
)

// A master denies a known id that shows another key, so a minion that answers has kept its key.

// filesIn returns the text of each file below a folder.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	lab.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var text []byte
			text, err = os.ReadFile(path)
			files[path] = string(text)
		}
		return err
	}))
	return files
}

// leaveMarks has a minion save a grain and a scheduled job under a name.
func leaveMarks(t *testing.T, m *lab.Master, id, name string) {
	t.Helper()
	m.Call(t, id, "grains.setval", name, id)
	m.Call(t, id, "schedule.add", name, lab.Kwargs{"function": "test.echo", "job_args": []any{id}, "hours": 9, "persist": true})
	wantMarks(t, m, id, name)
}

func wantMarks(t *testing.T, m *lab.Master, id string, names ...string) {
	t.Helper()
	schedule := m.Call(t, id, "schedule.list", lab.Kwargs{"return_yaml": false})
	for _, name := range names {
		if grain := m.Call(t, id, "grains.get", name); grain.Value != id {
			t.Errorf("the grain %s of %s is %s", name, id, grain)
		}
		if job := schedule.Dict().Sub(name); job.At("hours") != 9 || !strings.Contains(job.String(), id) {
			t.Errorf("%s has lost the job %s: %s", id, name, schedule)
		}
	}
}

// exported returns the program and the memory that the exporter gives for a proxy.
func exported(t *testing.T, id string) (program string, memory float64) {
	t.Helper()
	proxies, err := metrics.Proxies("/proc")
	lab.Check(t, err)
	families, err := proxies.Gather()
	lab.Check(t, err)
	for _, family := range families {
		for _, series := range family.Metric {
			switch name := family.GetName(); {
			case series.Label[len(series.Label)-1].GetValue() != id:
			case name == "saltgate_proxy_info":
				program = series.Label[0].GetValue()
			case name == "saltgate_proxy_resident_memory_bytes":
				memory = series.GetGauge().GetValue()
			}
		}
	}
	return program, memory
}

func TestFullMigrationThereAndBack(t *testing.T) {
	t.Parallel()
	m := master3008(t)
	for name, opts := range map[string]lab.ProxyOptions{
		"salt-proxy": {ID: "move-single"},
		"deltaproxy": {ID: "move-control", Members: []string{"move-a", "move-b"}},
	} {
		t.Run(name, func(t *testing.T) {
			ids := opts.Members
			if ids == nil {
				ids = []string{opts.ID}
			}
			switches := map[string]*sim.Device{}
			for _, id := range ids {
				switches[id] = m.AddDevice(t, eos.Personality, sim.Options{Name: id}, nil)
			}
			// With a supervisor, Stop could return while the process in Salt's pid file is still there.
			opts.Args = []string{"--disable-keepalive"}
			p := m.StartProxy(t, m.StockProxy(t), opts)
			serves := func(want string, marks ...string) {
				t.Helper()
				if program, _ := exported(t, opts.ID); program != want {
					t.Errorf("the exporter sees %q, not %s", program, want)
				}
				for id, device := range switches {
					holds(t, m.Call(t, id, "net.cli", "show version").String(), device.Serial)
					wantMarks(t, m, id, marks...)
				}
			}
			mark := func(name string) {
				for _, id := range ids {
					leaveMarks(t, m, id, name)
				}
			}
			serves("salt-proxy")
			mark("by_salt")
			p.Stop(t)

			before := filesIn(t, p.ConfigDir)
			if found, code := command(t, p.ConfigDir, "check", "--connect", "--proxyid", opts.ID); code != 0 {
				t.Errorf("check finds\n%s", found)
			}
			p.Program = saltgateRelease(t)
			p.Restart(t)
			serves("saltgate", "by_salt")
			if diff := cmp.Diff(before, filesIn(t, p.ConfigDir)); diff != "" {
				t.Errorf("saltgate changed the configuration or the keys:\n%s", diff)
			}
			mark("by_saltgate")
			p.Stop(t)

			p.Program = m.StockProxy(t)
			p.Restart(t)
			serves("salt-proxy", "by_salt", "by_saltgate")
		})
	}
}

func TestFullSingleProxiesGatherIntoAPool(t *testing.T) {
	t.Parallel()
	m := master3008(t)
	here, away := []string{"gather-1", "gather-2"}, "gather-away"
	ids := append([]string{away}, here...)
	m.AddDummies(t, ids...)
	racks := func(ids ...string) map[string]string {
		files := map[string]string{}
		for _, id := range ids {
			files["proxy.d/"+id+"/rack.conf"] = "grains: {rack: " + id + "}"
		}
		return files
	}
	// The proxies of one host share a key pair, and another host has its own.
	host := m.StartProxy(t, m.StockProxy(t), lab.ProxyOptions{ID: here[0], Files: racks(here...)})
	second := lab.Start(t, exec.Command(host.Program, "-c", host.ConfigDir, "--proxyid", here[1]))
	other := m.StartProxy(t, m.StockProxy(t), lab.ProxyOptions{ID: away, Files: racks(away)})
	m.WaitAnswering(t, ids...)
	var stock float64
	for _, id := range ids {
		leaveMarks(t, m, id, "by_salt")
		_, memory := exported(t, id)
		stock += memory
	}
	for _, p := range []*lab.Process{host.Process, second, other.Process} {
		p.Stop(t)
	}

	// These are the steps of docs/migration.md.
	for from, to := range map[string]string{"pki/proxy": "pki/proxy/" + away, "proxy.d/" + away: "proxy.d/" + away} {
		lab.Check(t, os.CopyFS(filepath.Join(host.ConfigDir, to), os.DirFS(filepath.Join(other.ConfigDir, from))))
	}
	m.SetMembers(t, "gather-pool", ids)
	lab.Start(t, exec.Command(saltgateRelease(t), "-c", host.ConfigDir, "--proxyid", "gather-pool"))
	m.WaitAnswering(t, ids...)
	for _, id := range ids {
		wantMarks(t, m, id, "by_salt")
		if rack := m.Call(t, id, "grains.get", "rack"); rack.Value != id {
			t.Errorf("the static grain of %s is %s", id, rack)
		}
	}
	_, pool := exported(t, "gather-pool")
	if t.Logf("%d proxies took %.0f MB, and the pool takes %.0f MB", len(ids), stock/1e6, pool/1e6); pool == 0 || pool > stock/4 {
		t.Error("the exporter shows no saving")
	}
}
