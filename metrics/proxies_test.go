package metrics

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"

	"saltgate/internal/store"
)

func TestEachProxyIsCountedWithItsChildren(t *testing.T) {
	dir := t.TempDir()
	files := map[string]string{"stat": "btime 1000\n"}
	for pid, p := range map[int]struct {
		parent  int
		command string
	}{
		10: {1, "/opt/salt/bin/python3.11\x00/usr/bin/salt-proxy\x00--proxyid=sw1\x00"},
		11: {10, "/usr/bin/salt-proxy --proxyid=sw1 ProxyMinion._thread_return"},
		12: {11, "ssh\x00sw1\x00"},
		20: {1, "saltgate\x00-c\x00/etc/salt\x00--proxyid\x00pool\x00"},
		30: {1, "saltgate\x00status\x00--proxyid\x00pool\x00"},
		31: {1, "grep\x00salt-proxy\x00--proxyid=sw9\x00"},
	} {
		// One second each of user, system and children's time, and two pages.
		files[fmt.Sprint(pid, "/stat")] = fmt.Sprintf("%d (x) S %d 0 0 0 0 0 0 0 0 0 100 100 100 0 0 0 1 0 %d 0 2", pid, p.parent, pid*100) + strings.Repeat(" 0", 28)
		files[fmt.Sprint(pid, "/cmdline")], files[fmt.Sprint(pid, "/fd/0")] = p.command, ""
	}
	for name, text := range files {
		if err := store.WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	gatherer, err := Proxies(dir)
	if err != nil {
		t.Fatal(err)
	}
	families, err := gatherer.Gather()
	got := map[string]float64{}
	for _, family := range families {
		for _, m := range family.Metric {
			got[strings.TrimPrefix(family.GetName(), "saltgate_proxy_")+" "+m.Label[len(m.Label)-1].GetValue()] = m.GetGauge().GetValue() + m.GetCounter().GetValue()
		}
	}
	page := float64(os.Getpagesize())
	want := map[string]float64{
		"info sw1": 1, "processes sw1": 3, "cpu_seconds_total sw1": 9, "resident_memory_bytes sw1": 6 * page, "open_fds sw1": 3, "start_time_seconds sw1": 1010,
		"info pool": 1, "processes pool": 1, "cpu_seconds_total pool": 3, "resident_memory_bytes pool": 2 * page, "open_fds pool": 1, "start_time_seconds pool": 1020,
	}
	if fmt.Sprint(got) != fmt.Sprint(want) || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
	if problems, err := testutil.GatherAndLint(gatherer); len(problems) > 0 || err != nil {
		t.Errorf("%v, %v", problems, err)
	}
}

func TestTheLinkNamedSaltProxyIsSaltgate(t *testing.T) {
	for line, want := range map[string]string{
		"/usr/lib/saltgate/salt-proxy|--proxyid=a":       "saltgate",
		"python3|/usr/bin/salt-proxy|--proxyid|a":        "salt-proxy",
		"/usr/bin/salt-proxy --proxyid=a MainProcess":    "salt-proxy",
		"/usr/bin/salt-proxy --proxyid=a MainProcess|x=": "salt-proxy",
	} {
		if id, program := proxyOf(strings.Split(line, "|")); id != "a" || program != want {
			t.Errorf("%s is %s of %s", line, id, program)
		}
	}
}
