package roster

import (
	"log/slog"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	"saltgate/internal/judge"
	"saltgate/internal/pyjson"
	"saltgate/internal/store"
	"saltgate/internal/value"
	"saltgate/proxy/master"
	"saltgate/proxy/minion"
)

func open(t *testing.T, files map[string]string) *Site {
	t.Helper()
	dir := t.TempDir()
	files["master.d/roots.conf"] = "root_dir: DIR\nfile_roots: {base: [DIR/salt]}\npillar_roots: {base: [DIR/pillar], dev: [DIR/dev]}"
	for name, text := range files {
		if err := store.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, "DIR", dir))); err != nil {
			t.Fatal(err)
		}
	}
	site, err := Open(dir, nil, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return site
}

func run(t *testing.T, site *Site, target, fun string, words ...string) map[string]minion.Result {
	t.Helper()
	hosts, err := site.Select(t.Context(), Query{Target: target, Type: "glob"})
	if err != nil {
		t.Fatal(err)
	}
	results := map[string]minion.Result{}
	site.Run(t.Context(), hosts, Job{Call: minion.ParseWords(fun, words), AtOnce: 4}, func(id string, r minion.Result) { results[id] = r })
	return results
}

const saltsPillars = `
import json, sys, salt.config, salt.pillar
print(json.dumps([salt.pillar.Pillar(salt.config.master_config(d + "/master"), {"id": "web1", "os": "Debian"}, "web1", None).compile_pillar() for d in sys.argv[1:]]))`

func TestThePillarIsSalts(t *testing.T) {
	var ours value.Tuple
	args := []string{"-c", saltsPillars}
	for _, options := range []string{
		"", "pillar_merge_lists: true\nenv_order: [dev, base]", "pillar_source_merging_strategy: overwrite", "pillar_includes_override_sls: true",
	} {
		site := open(t, map[string]string{
			"master": options,
			"pillar/top.sls": `include: [more]
base:
  'web*': [order: 2, late, 'glob.*']
  'os:Debian': [match: grain, app, app]
  'db*': [never]
  '*': [ignore_missing: true, absent]`,
			"pillar/more.sls":     "base: {'G@os:Deb* and web1': [order: 1, extra]}\ndev: {'*': [app]}",
			"pillar/late.sls":     "who: late\nlist: [3]",
			"pillar/extra.sls":    "who: extra\nnested: {extra: {{ salt['grains.get']('os') }}}",
			"pillar/glob/a.sls":   "{% import_yaml 'data.yaml' as d %}\r\nglob: {{ d | json }}\r\n",
			"pillar/glob/b.sls":   "",
			"pillar/data.yaml":    "é: 010",
			"pillar/app/init.sls": "include:\n- .part\n- user: {defaults: {n: 7}, key: 'deep:er'}\nwho: {{ sls }}\nlist: [1]\nnested: {app: {{ grains.id }}}",
			"pillar/app/part.sls": "who: part\nonly: part\nlist: [2]\nnested: {part: 1}",
			"pillar/user.sls":     "n: {{ n }}",
			"dev/app.sls":         "env: {{ saltenv }}\nwho: dev",
		})
		pillar, err := site.Pillar(t.Context(), "web1", master.PillarRequest{Grains: value.DictOf("id", "web1", "os", "Debian")})
		if err != nil {
			t.Fatal(err)
		}
		ours, args = append(ours, pillar), append(args, site.Config.Dir)
	}
	cmd := exec.Command(judge.Salt3008.Python(t), args...)
	cmd.Stderr = t.Output()
	answer, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	theirs, err := pyjson.Loads(string(answer))
	if err != nil || !value.Equal(theirs, value.NewList(ours...)) {
		t.Errorf("%v\nSalt: %v\nours: %v", err, theirs, value.Repr(ours))
	}
}

func TestAPillarWithGapsIsAnError(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"ext_pillar":    {"master": "ext_pillar: [vault: x]"},
		"gpg":           {"pillar/a.sls": "#!yaml|gpg\nsecret: x"},
		"not available": {},
		"line 2":        {"pillar/a.sls": "a: 1\nb: {{ nope }}"},
	} {
		files["roster"], files["pillar/top.sls"] = "sw1: {proxy: {proxytype: dummy}}", "base: {'*': [a]}"
		site := open(t, files)
		if got := run(t, site, "*", "pillar.get", "secret")["sw1"]; got.Retcode == 0 || !strings.Contains(value.Str(got.Value), want) {
			t.Errorf("got %v, want an error with %q", got, want)
		}
		if got := run(t, site, "*", "test.ping")["sw1"]; got.Value != true {
			t.Errorf("%s: the ping gave %v", want, got)
		}
	}
}

func TestDevicesAreManagedWithNoMasterAndFailAlone(t *testing.T) {
	d, err := sim.Start(eos.Personality, sim.Options{Name: "leaf1"})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	site := open(t, map[string]string{
		"roster": "\ufeff{% set role = 'leaf' %}\r\nleaf1: {grains: {role: {{ role }}}, proxy: " + value.Repr(value.Of(d.Pillar())) + "}\r\n" +
			"broken: [1]\r\nodd: {proxy: {proxytype: nope}}\r\n",
		"pillar/top.sls": "base: {'os:eos': [match: grain, ntp]}",
		"pillar/ntp.sls": "ntp: 192.0.2.1\nschedule: {never: {function: net.load_config, kwargs: {text: hostname scheduled}, seconds: 1}}",
		"salt/top.sls":   "base: {'G@role:leaf': [ntp]}",
		"salt/ntp.sls":   "ntp: {netconfig.managed: [template_source: 'ntp server {{ pillar.ntp }}']}",
	})
	results := run(t, site, "*", "state.apply")
	if config := d.Running(); results["leaf1"].Retcode != 0 || !strings.Contains(config, "ntp server 192.0.2.1") || strings.Contains(config, "scheduled") {
		t.Errorf("got %v, and the device has\n%s", results["leaf1"], config)
	}
	for id, want := range map[string]string{"broken": "an address or a mapping", "odd": `proxytype "nope"`} {
		if got := results[id]; got.Retcode == 0 || !strings.Contains(value.Str(got.Value), want) {
			t.Errorf("%s: got %v, want %q", id, got, want)
		}
	}
}

func TestAnEntryBecomesALinuxHost(t *testing.T) {
	site := open(t, map[string]string{"master": "ssh_user: ops\nssh_port: 2200\nroster_defaults: {sudo: true}"})
	cfg, err := site.config(Host{"web1", value.DictOf("port", 22, "grains", value.DictOf("a", 1), "ssh_options", value.NewList("userknownhostsfile=/k"))},
		Login{Defaults: value.DictOf("user", "me"), AcceptNew: true})
	want := "{'proxytype': 'linux', 'host': 'web1', 'port': 22, 'user': 'me', 'sudo': True, 'ssh_options': ['userknownhostsfile=/k', 'StrictHostKeyChecking=accept-new']}"
	if err != nil || value.Repr(cfg.Opt("proxy")) != want || value.Repr(cfg.Opt("grains")) != "{'a': 1}" {
		t.Errorf("got %v, %v", cfg.Opt("proxy"), err)
	}
}
