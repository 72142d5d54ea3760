package metrics

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/prometheus/procfs"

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

func TestAProxyIsFoundHoweverItWasStarted(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		t.Helper()
		if err := store.WriteFile(filepath.Join(dir, name), []byte(strings.NewReplacer("|", "\x00", "HERE", dir).Replace(text))); err != nil {
			t.Fatal(err)
		}
	}
	write("named/proxy", "proxyid: a")
	write("1/environ", "A=b|SALT_CONFIG_DIR=HERE/named|")
	host, err := procfs.NewFS(dir)
	if err != nil {
		t.Fatal(err)
	}
	proc, err := host.Proc(1)
	if err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"/usr/lib/saltgate/salt-proxy|--proxyid=a":                                             "a saltgate",
		"python3|/usr/bin/salt-proxy|--proxyid|a":                                              "a salt-proxy",
		"/usr/bin/salt-proxy --proxyid=a MainProcess":                                          "a salt-proxy",
		"/opt/saltstack/salt/bin/python3.10|-sE|-X|utf8|/usr/bin/salt-proxy|-l|info|--proxy|a": "a salt-proxy",
		"/usr/libexec/platform-python -s /usr/bin/salt-proxy -dc /x --pr=a MainProcess":        "a salt-proxy",
		"/opt/saltstack/salt/run/run|proxy|--proxyid=a":                                        "a salt-proxy",
		"saltgate|--pprof|--log-level|info|--proxyid|a|--daemon=false":                         "a saltgate",
		"saltgate":                  "a saltgate",
		"salt-proxy|-ltrace|-uhost": "a saltgate",
		"python3|/usr/bin/salt-proxy|-d|-c|HERE/named": "a salt-proxy",
		"saltgate|--config-dir=HERE/unseen/":           "HERE/unseen saltgate",
		"saltgate|--proxyid|a|status":                  " ",
		"saltgate|exporter":                            " ",
		"saltgate|--help":                              " ",
		"python3|-m|pip|show|salt-proxy":               " ",
		"python3|-X|utf8":                              " ",
		"less|/usr/bin/salt-proxy":                     " ",
		"":                                             " ",
	} {
		write("1/cmdline", line)
		if id, program := proxyOf(proc); id+" "+program != strings.ReplaceAll(want, "HERE", dir) {
			t.Errorf("%s is %q of %q", line, id, program)
		}
	}
}
