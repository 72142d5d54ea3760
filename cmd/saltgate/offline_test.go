package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	"saltgate/internal/store"
	"saltgate/internal/value"
)

// site writes files to a folder that becomes the working one.
func site(t *testing.T, files map[string]string) {
	t.Helper()
	dir := t.TempDir()
	files["etc/master"] = "root_dir: DIR\nfile_roots: {base: [salt]}\npillar_roots: {base: [pillar]}"
	files["etc/proxy"] += "\nroot_dir: DIR"
	for name, text := range files {
		if err := store.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "DIR", dir))); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
}

func saltgate(t *testing.T, args ...string) (string, error) {
	t.Helper()
	var out strings.Builder
	root := newRoot()
	root.SetOut(&out)
	root.SetArgs(append(args, "-c", "etc"))
	err := root.ExecuteContext(t.Context())
	return out.String(), err
}

func TestCheckListsEachThingAtItsLine(t *testing.T) {
	site(t, map[string]string{
		"etc/proxy":            "multiprocessing: False\r\ntransport: tcp\r\ninclude: more\r\n",
		"etc/more":             "schedule:\n  a:\n    function: status.all\n    returner: redis\n  __napalm_commit_7: {function: net.load_config}",
		"salt/_grains/site.py": "",
		"salt/_runners/r.py":   "",
		"salt/top.sls":         "base:\n  '*': [a]\n  '%c': [match: range, a]\n  'edge* or R@c': [a]",
		"formula/acl.sls":      "a: {test.nop: [name: '__slot__:salt:disk.nope()']}",
		"salt/orch.sls":        "x: {salt.state: [tgt: {{ salt['saltutil.runner']('x') }}]}",
		"salt/py.sls":          "#!py\ndef run(): pass",
		"salt/broken.sls":      "a: test.nop\nb: [",
		"salt/a.sls": "\ufeff" + `{% from "map" import m %}
{% for v in salt['site.vlans']() %}
acl {{ v }}:
  netacl.managed
{% endfor %}
ntp:
  netconfig.managed:
    - template_name: salt://ntp.cfg
    - onlyif: ping -c1 x
{% if m %}
    - provider: apt
{% endif %}
backup:
  netconfig:
    - saved
    - name: /var/backups/{{ grains.id }}
call: {module.run: [nope.x: []]}
cmd: {cmd.run: [name: ls]}
fine: {module.run: [name: net.cli]}`,
		"salt/map":     "{% set m = 'x' | dns_check(1) %}",
		"salt/ntp.cfg": "ntp\n{{ 1 | nofilter }}",
		"pillar/a.sls": "x: {{ salt['cmd.run']('ls') }}\nproxy:\n  proxytype: napalm\n  driver: eos\n  host: {{ grains.id }}\n" +
			"  optional_args:\n    port: {{ 443 }}\n    warp: 9\nbeacons: {inotify: []}\nmine_functions: {net.arp: [], disk.nope: []}",
		"pillar/b.sls": "proxy:\n  proxytype: esxi",
		"pillar/d.sls": "schedule:\n  splay: {start: 1, end: 2}\n  bad: {cron: '61 * * * *'}\n  named: {when: tea}\nbeacons:\n  reachable: [warp: 9]",
		"pillar/e.sls": "proxy: {proxytype: snmp, host: h, username: u, context: c, auth_password: password1, priv_password: password2}",
		"pillar/f.sls": "proxy: {proxytype: napalm, driver: eos, snmp: {community: c}}",
		"pillar/c.sls": "proxy:\n  proxytype: napalm\n  driver: iosxr",
	})
	if err := errors.Join(os.Symlink("../formula", "salt/linked"), os.Symlink(".", "salt/loop")); err != nil {
		t.Fatal(err)
	}
	out, err := saltgate(t, "check")
	want := [][2]string{
		{"etc/more:3", "status.all"}, {"etc/more:4", "returner redis"}, {"etc/more:5", "cancel 7"}, {"etc/proxy:2", "transport: tcp"},
		{"pillar/a.sls:8", "warp"}, {"pillar/a.sls:9", "inotify"}, {"pillar/a.sls:10", "disk.nope"}, {"pillar/b.sls:2", "esxi"}, {"pillar/c.sls:3", "iosxr_netconf"},
		{"pillar/d.sls:3", "cron"}, {"pillar/d.sls:6", "warp"},
		{"salt/_grains/site.py:1", "custom Python"},
		{"salt/a.sls:2", "site.vlans"}, {"salt/a.sls:4", "netconfig.managed"}, {"salt/a.sls:9", "local_commands"}, {"salt/a.sls:11", "provider"},
		{"salt/a.sls:16", "local_paths"}, {"salt/a.sls:17", "nope.x"}, {"salt/a.sls:18", "local_commands"},
		{"salt/broken.sls:3", "line"}, {"salt/linked/acl.sls:1", "disk.nope"}, {"salt/map:1", "dns_check"}, {"salt/ntp.cfg:2", "nofilter"}, {"salt/py.sls:1", "py"},
		{"salt/top.sls:3", "range"}, {"salt/top.sls:4", "range"},
	}
	var got [][2]string
	for line := range strings.Lines(out) {
		place, message, _ := strings.Cut(line, ": ")
		if len(got) < len(want) && strings.Contains(message, want[len(got)][1]) {
			message = want[len(got)][1]
		}
		got = append(got, [2]string{place, message})
	}
	if diff := cmp.Diff(want, got); diff != "" || err == nil {
		t.Errorf("%v\n%s\n%s", err, diff, out)
	}
}

func TestCheckAllowsALinuxHostItsCommandsAndPaths(t *testing.T) {
	const always = "salt/ntp.j2:1 salt/sw.sls:2 salt/web.sls:3 salt/web.sls:4 salt/web.sls:5"
	for _, c := range []struct{ file, text, flag, want string }{
		{"etc/roster", "web1: 192.0.2.1", "--linux=false", always},
		{"pillar/a.sls", "proxy: {proxytype: linux}", "--linux=false", always},
		{"etc/roster", "", "--linux", always},
		{"etc/roster", "sw1: {proxy: {proxytype: dummy}}", "--linux=false", strings.Replace(always, "salt/web", "salt/web.sls:1 salt/web.sls:2 salt/web", 1)},
	} {
		site(t, map[string]string{
			c.file: c.text,
			"salt/web.sls": "ls: cmd.run\nmotd: {file.managed: [encoding: utf-8, names: [/etc/motd: [mode: 644]]]}\na: {file.managed: [backup: minion]}\n" +
				"b: {file.recurse: [include_empty: True]}\nc: {file.managed: [mode: keep]}",
			"salt/sw.sls": "ntp: {netconfig.managed: [template_name: 'salt://ntp.j2']}\nls: cmd.run",
			"salt/ntp.j2": "{{ salt['cmd.run']('date') }}",
		})
		out, _ := saltgate(t, "check", c.flag)
		var places []string
		for line := range strings.Lines(out) {
			place, _, _ := strings.Cut(line, ": ")
			places = append(places, place)
		}
		if strings.Join(places, " ") != c.want {
			t.Errorf("%s %s:\n%s", c.text, c.flag, out)
		}
	}
}

func TestCheckConnectListsTheDevicesThatWouldFail(t *testing.T) {
	files := map[string]string{
		"pillar/top.sls":  "base: {'*': ['{{ grains.id }}']}",
		"pillar/pool.sls": "proxy: {proxytype: deltaproxy, ids: [good, locked, locked]}",
	}
	for _, name := range []string{"good", "locked"} {
		d, err := sim.Start(eos.Personality, sim.Options{Name: name})
		if err != nil {
			t.Fatal(err)
		}
		defer d.Close()
		if files["pillar/"+name+".sls"] = "proxy: " + value.Repr(value.Of(d.Pillar())); name == "locked" {
			d.SetPassword("another")
		}
	}
	site(t, files)
	if out, err := saltgate(t, "check"); out != "" || err != nil {
		t.Errorf("a clean site gives %q, %v", out, err)
	}
	out, err := saltgate(t, "check", "--connect", "--proxyid", "pool")
	if stored, _ := filepath.Glob("var/*"); !strings.HasPrefix(out, "locked: ") || strings.Count(out, "\n") != 1 || err == nil || stored != nil {
		t.Errorf("got %q and %v, and it stored %q", out, err, stored)
	}
}

func TestRender(t *testing.T) {
	site(t, map[string]string{
		"etc/proxy.d/sw1/a.conf": "grains: {site: fra}",
		"grains.json":            `{"site": "ams"}`,
		"pillar.yaml":            "ntp: given",
		"pillar/top.sls":         "base: {'*': [device], 'G@os:eos': [ntp]}",
		"pillar/device.sls":      "proxy: {proxytype: napalm, driver: eos, host: h, username: u, passwd: p}",
		"pillar/ntp.sls":         "ntp: {{ grains.site }}.example",
		"salt/ntp/macros":        "{% macro server(s) %}ntp server {{ s }}{% endmacro %}",
		"salt/ntp/eos.j2":        "{% import './macros' as m %}{{ m.server(pillar.ntp) }} {{ grains.site }} {{ n | default(0) }}\n",
		"salt/ntp/init.sls":      "{{ sls }}: {test.nop: [name: {{ pillar.ntp }}]}",
	})
	for args, want := range map[string]string{
		"salt://ntp/eos.j2 n=010":                                   "ntp server fra.example fra 10\n",
		"salt/ntp/eos.j2 --grains grains.json --pillar pillar.yaml": "ntp server given ams 0\n",
		"salt/ntp/init.sls":                                         "ntp:\n  test.nop:\n  - name: fra.example\n",
		"ntp --out txt":                                             "ntp: {'test': [{'name': 'fra.example'}, 'nop', {'order': 10000}], '__sls__': 'ntp', '__env__': 'base'}\n",
	} {
		if out, err := saltgate(t, append([]string{"render", "--id", "sw1"}, strings.Fields(args)...)...); out != want || err != nil {
			t.Errorf("%s: got %q, %v", args, out, err)
		}
	}
	if _, err := saltgate(t, "render", "--id", "sw1", "nope"); err == nil || !strings.Contains(err.Error(), "No matching sls") {
		t.Errorf("a missing SLS gives %v", err)
	}
}
