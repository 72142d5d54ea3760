package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"saltgate/internal/value"
)

func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func load(t *testing.T, files map[string]string) *Config {
	t.Helper()
	c, _, err := Load(tree(t, files), "ctl")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func expect(t *testing.T, c *Config, want map[string]string) {
	t.Helper()
	for name, text := range want {
		if got := value.Repr(c.Opt(name)); got != text {
			t.Errorf("%s is %s, want %s", name, got, text)
		}
	}
}

func TestFilesAreLaidAsSaltLaysThem(t *testing.T) {
	c := load(t, map[string]string{
		"proxy":                  "\ufeffmaster: one\r\ngrains: {site: é, rack: 1}\r\ninclude: extra/*\r\nmultiprocessing: False\r\nenvironment: dev",
		"proxy.d/a.conf":         "grains: {roles: [a], site: fra}\nmaster_port: 1",
		"proxy.d/b.conf":         "grains: {roles: [b]}",
		"proxy.d/.#b.conf":       "{broken",
		"proxy.d/c.txt":          "master: ignored",
		"extra/x":                "master_port: 2",
		"proxy.d/ctl/own.conf":   "master: two",
		"proxy.d/other/own.conf": "master: three",
	})
	expect(t, c, map[string]string{
		"master": "'two'", "master_port": "2", "grains": "{'roles': ['a', 'b'], 'site': 'fra'}", "saltenv": "'dev'", "acceptance_wait_time": "10",
	})
}

func TestMembersInheritFilesButNotTheControlProxysDeviceOrJobs(t *testing.T) {
	c := load(t, map[string]string{
		"proxy":                      "proxy: {proxytype: deltaproxy, ids: [a, b]}\nschedule: {shared: {function: test.ping}}",
		"proxy.d/ctl/own.conf":       "mine_interval: 5",
		"proxy.d/ctl/_schedule.conf": "schedule: {added: {function: test.ping}}",
		"proxy.d/b/own.conf":         "proxy: {proxytype: dummy}",
		"proxy.d/b/_schedule.conf":   "# saltgate schedule 1\nschedule: {mine: {function: test.echo}}\n",
		"proxy.d/c/own.conf":         "master: elsewhere",
		"proxy.d/d/_schedule.conf":   "# saltgate schedule 2\n",
	})
	for id, want := range map[string]map[string]string{
		"a": {"proxy": "None", "mine_interval": "5", "schedule": "{'shared': {'function': 'test.ping'}}"},
		"b": {"proxy": "{'proxytype': 'dummy'}", "schedule": "{'mine': {'function': 'test.echo'}}"},
	} {
		member, err := c.Member(id)
		if err != nil {
			t.Fatal(err)
		}
		expect(t, member, want)
	}
	for id, want := range map[string]string{"c": "master differs", "d": "format 2", "../x": "cannot be a minion id"} {
		if _, err := c.Member(id); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("member %s: got %v, want %q", id, err, want)
		}
	}
}

func TestBadConfigurationIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"transport: tcp":                  "transport: tcp is not supported",
		"engines: [napalm_syslog]":        "engines is not supported",
		"master_port: many":               "master_port must be a number",
		"grains: [a]":                     "grains must be a mapping",
		"a: 1\nb: [":                      "line",
		"- a":                             "`key: value` lines",
		"include: proxy":                  "limit of 10 levels",
		"saltgate: {metrics_port: 1}":     "saltgate:metrics_port is not a setting",
		"saltgate: {local_commands: 'n'}": "must be True or False",
		"saltgate: {local_paths: [srv]}":  "must be absolute",
	} {
		if _, _, err := Load(tree(t, map[string]string{"proxy": text}), "ctl"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestPathsGoUnderRootDirOnce(t *testing.T) {
	c := load(t, map[string]string{"proxy": "root_dir: /opt/salt\npki_dir: /opt/salt/keys"})
	if got := c.Path("pki_dir") + " " + c.StateDir("a"); got != "/opt/salt/keys /opt/salt/var/cache/salt/proxy/a/saltgate" {
		t.Error(got)
	}
}

func TestSavedValuesKeepTheirTypes(t *testing.T) {
	c := load(t, nil)
	want := value.DictOf("vlan", "010", "on", "yes", "mac", "10:20:30:40:50:59", "n", 10, 7, value.NewList(nil, 1.0, "é\n"))
	if err := c.Save("ctl", Grains, want); err != nil {
		t.Fatal(err)
	}
	if got, err := c.ReadSaved("ctl", Grains); err != nil || value.Repr(got) != value.Repr(want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestModulesCanBeTurnedOff(t *testing.T) {
	c := load(t, map[string]string{"proxy": "disable_modules: [cmdmod, test.echo]\nwhitelist_modules: [test, cmd]"})
	for fun, want := range map[string]bool{"cmd.run": false, "test.echo": false, "test.ping": true, "net.cli": false} {
		if c.Allows(fun) != want {
			t.Errorf("Allows(%s) is not %v", fun, want)
		}
	}
}
