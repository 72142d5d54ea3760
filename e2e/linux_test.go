//go:build full

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"saltgate/e2e/lab"
	"saltgate/internal/value"
	"saltgate/internal/wait"
)

// outcomes lists a state run's results as "id result", with a star for each that has changes.
func outcomes(run *value.Dict) string {
	var all []string
	for _, key := range run.Keys() {
		state := run.Sub(value.Str(key))
		module, _, _ := strings.Cut(value.Str(key), "_|-")
		all = append(all, module+" "+value.Str(state.At("result"))+map[bool]string{true: "*"}[value.Truthy(state.At("changes"))])
	}
	return strings.Join(all, ", ")
}

func TestFullTheTutorialTreeServesAPage(t *testing.T) {
	t.Parallel()
	h := startLinux(t)
	h.sh(t, "rm /usr/bin/python3*")
	site := newSSHSite(t, saltgate(t), value.DictOf("web1", h.entry("user", "admin", "priv", "", "passwd", linuxPassword, "sudo", true)))
	apply := func(want string, args ...string) {
		t.Helper()
		got, status := site.returns(t, append([]string{"-i", "web1", "state.apply"}, args...)...)
		if outcomes(got.Sub("web1")) != want || status != 0 {
			t.Fatalf("want %s; got status %d and %v", want, status, got)
		}
	}
	serves := func(port int) {
		t.Helper()
		client := http.Client{Transport: &http.Transport{DialContext: h.dial, DisableKeepAlives: true}}
		reply, err := client.Get(fmt.Sprintf("http://127.0.0.1:%d/", port))
		lab.Check(t, err)
		defer reply.Body.Close()
		if page, _ := io.ReadAll(reply.Body); string(page) != "<h1>web1.example.test runs Debian</h1>\n" {
			t.Errorf("nginx serves %q", page)
		}
	}

	const listing = "find /etc /srv /usr /var/lib/dpkg -type f -newer /root/.ssh/authorized_keys"
	apply("pkg None*, file None*, service None, file None*", "test=True")
	if changed := h.sh(t, listing); changed != "" {
		t.Errorf("the dry run changed %s", changed)
	}
	apply("pkg True*, file True*, service True*, file True*")
	serves(8080)
	apply("pkg True, file True, service True, file True")
	apply("pkg True, file True*, service True*, file True", "pillar={port: 8081}")
	serves(8081)
	for _, step := range [][2]string{{"service.dead", "service True*"}, {"service.dead", "service True"}, {"pkg.removed", "pkg True*"}} {
		if got, _ := site.returns(t, "web1", "state.single", step[0], "name=nginx"); outcomes(got.Sub("web1")) != step[1] {
			t.Errorf("%s returned %v", step[0], got)
		}
	}
}

func TestFullEachHostsFaultIsItsOwn(t *testing.T) {
	t.Parallel()
	h := sharedLinux(t)
	byPassword := func(user, password string) *value.Dict {
		return h.entry("user", user, "priv", "", "passwd", password, "sudo", true)
	}
	jump := fmt.Sprintf("ProxyJump=root@127.0.0.1:%d", h.port)
	site := newSSHSite(t, saltgate(t), value.DictOf(
		"plain", h.entry("thin_dir", "/tmp/thin", "set_path", "$PATH", "timeout", 300),
		"jumped", h.entry("host", "192.0.2.10", "port", 22, "ssh_options", value.NewList(jump, "ConnectTimeout=60")),
		"sudo", byPassword("admin", linuxPassword), "no-sudo", byPassword("guest", linuxPassword), "locked-out", byPassword("guest", "not this"),
		"down", h.entry("port", lab.FreePort(t)), "option", h.entry("ssh_options", value.NewList("ProxyCommand=nc")), "typo", h.entry("pasword", "x"),
	))
	expect := func(want map[string]string, wantStatus int, args ...string) {
		t.Helper()
		got, status := site.returns(t, append(args, "cmd.run", "id -un")...)
		for id, text := range want {
			if !strings.Contains(value.Str(got.At(id)), text) || strings.Contains(value.Str(got.At(id)), "ERROR") == (text == "root") {
				t.Errorf("%s returned %v, want %q", id, got.At(id), text)
			}
		}
		if status != wantStatus || got.Len() != len(want) || strings.Contains(got.String(), linuxPassword) {
			t.Errorf("status %d, with %v", status, got)
		}
	}

	expect(map[string]string{"plain": "with -i"}, 1, "plain")
	expect(map[string]string{
		"plain": "root", "jumped": "root", "sudo": "root", "no-sudo": "not in the sudoers", "locked-out": "refused the login",
		"down": "Cannot connect", "option": "ProxyCommand is not supported", "typo": "no key pasword",
	}, 1, "-i", "*")
	expect(map[string]string{"plain": "root", "jumped": "root"}, 0, "-L", "plain,jumped")
	if printed, status := site.run(t, "-E", "pl.*", "-r", "echo out; exit 4"); !strings.Contains(printed, "retcode:\n        4") || status == 0 {
		t.Errorf("status %d, with\n%s", status, printed)
	}

	other, err := os.ReadFile(h.key + ".pub")
	lab.Check(t, err)
	lab.WriteFile(t, site.knownHosts(), fmt.Sprintf("[127.0.0.1]:%d %s", h.port, other))
	expect(map[string]string{"plain": "not the one at " + site.knownHosts()}, 1, "-i", "plain")
}

func TestFullALinuxHostUnderAMaster(t *testing.T) {
	t.Parallel()
	m, h := master3008(t), startLinux(t)
	often := lab.Map{"interval": 1}
	m.SetPillar(t, "linux-1", lab.Map{"proxy": h.entry("proxytype", "linux"), "beacons": lab.Map{
		"service":   []any{lab.Map{"services": lab.Map{"ssh": lab.Map{"onchangeonly": true}}}, often},
		"load":      []any{lab.Map{"averages": lab.Map{"1m": []int{-2, -1}}}, lab.Map{"onchangeonly": true}, often},
		"diskusage": []any{lab.Map{"/": "0%"}, often},
		"inotify":   []any{lab.Map{"files": lab.Map{"/etc/hosts": nil}}, often},
	}})
	watchers := map[string]*lab.Watcher{}
	for _, name := range []string{"service", "load", "diskusage", "inotify"} {
		watchers[name] = m.Watch(t, "salt/beacon/linux-1/"+name+"/")
	}
	m.StartProxy(t, saltgate(t), lab.ProxyOptions{ID: "linux-1"})
	m.WaitMatched(t, "G@fqdn:web1.example.test and G@os:Debian", 1)
	for name, key := range map[string]string{"service": "ssh", "load": "15m", "diskusage": "mount"} {
		if event := watchers[name].Next(t); !event.Data.Has(key) {
			t.Errorf("the %s beacon sent %v", name, event)
		}
	}
	var event lab.Event
	wait.Until(t, "a change to the file is reported", func() (seen bool) {
		m.Call(t, "linux-1", "file.append", "/etc/hosts", "# more")
		event, seen = watchers["inotify"].NextWithin(2 * time.Second)
		return seen
	})
	if event.Data.At("path") != "/etc/hosts" || event.Data.At("change") != "IN_MODIFY" {
		t.Errorf("the inotify beacon sent %v", event)
	}
	if got := m.Call(t, "linux-1", "cmd.run", "hostname; tail -n 1 /etc/hosts"); got.Value != "web1\n# more" {
		t.Errorf("cmd.run returned %v", got)
	}
	if got := m.Call(t, "linux-1", "status.uptime").Dict(); !value.Truthy(got.At("seconds")) {
		t.Errorf("status.uptime returned %v", got)
	}
	if logins := strings.Count(h.Log(), "Accepted publickey"); logins != 1 {
		t.Errorf("it logged in %d times", logins)
	}
}
