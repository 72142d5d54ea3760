package modules_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
)

func TestSetGrainsSurviveRacesAndARestart(t *testing.T) {
	opts := miniontest.Options{Dir: t.TempDir()}
	m := miniontest.New(t, opts)
	var jobs sync.WaitGroup
	for i := range 8 {
		jobs.Go(func() { m.Salt("grains.append", "roles", fmt.Sprint(i)) })
	}
	jobs.Wait()
	m.Stop()
	if roles, _ := value.Items(miniontest.New(t, opts).Salt("grains.get", "roles").Value); len(roles) != 8 {
		t.Errorf("roles = %v", roles)
	}
}

func TestDataFunctions(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{
		ID: "edge-1", Grains: value.DictOf("role", "edge"), Pillar: value.DictOf("vault", "sdb://vault/key", "ntp", value.NewList("a", 1)),
		Files: map[string]string{"a/b/init.sls": "", "a/map.jinja": "{{ grains.role }} {{ x }}", "a/edge.txt": "text", "a/defaults.yaml": "k: {v: 1}"},
	})
	outside := filepath.Join(t.TempDir(), "x")
	for _, c := range [][]string{
		{"{'ntp': ['<str>', '<int>']}", "pillar.obfuscate", "ntp"},
		{"True", "match.compound", "G@role:edge and core-*", "minion_id=core-1"},
		{"{'a': 1, 'b': 2}", "match.filter_by", "{'core*': {}, 'edge*': {a: 1}}", "merge={b: 2}"},
		{"['x']", "match.search_by", "{x: ['G@role:edge'], y: [core]}"},
		{"second", "match.ifelse", "False", "first", "edge*", "second", "last"},
		{"{'v': 1}", "defaults.get", "a:k"},
		{"a/map.jinja", "slsutil.findup", "a/b", "map.jinja"},
		{"True", "slsutil.dir_exists", "a/b"},
		{"['a', 'a/b']", "cp.list_master_dirs"},
		{"['a.b']", "cp.list_states"},
		{"False", "cp.get_file", "salt://a/edge.txt", "new/copy"},
		{"/new/copy", "cp.get_file", "salt://a/{{grains.role}}.txt", "new/copy", "makedirs=True", "template=jinja"},
		{"text", "cp.get_file_str", "new/copy"},
		{"/out", "cp.get_template", "salt://a/map.jinja", "out", "x=1"},
		{"edge 1", "cp.get_url", "out", "None"},
		{"/d/b/init.sls']", "cp.get_dir", "salt://a/b", "d"},
		{"/files/base/a/edge.txt']", "cp.cache_dir", "salt://a", "include_pat=E@t$"},
		{"/files/base/a/edge.txt", "cp.is_cached", "salt://a/edge.txt"},
		{"True", "hashutil.base64_decodefile", "instr=aGk=", "outfile=hi"},
		{"49f68a5c8493ec2c0bf489821c21fc3b", "hashutil.digest_file", "hi"},
		{"['127.0.0.1']", "network.ipaddrs", "include_loopback=True", "cidr=127.0.0.1/32"},
		{"'kwargs': None, 'defaults': None, 'posonlyargs': None, 'kwonlyargs': None, 'kwonlydefaults': None}}", "sys.argspec", "test.echo"},
		{"[]", "saltutil.sync_outputters"},
		{"aaa", "random.get_str", "3", "chars=a"},
		{"under saltgate:local_paths", "cp.get_file", "salt://a/edge.txt", outside},
		{"under saltgate:local_paths", "hashutil.digest_file", outside},
		{"on the master", "config.get", "vault"},
		{"may hold secrets", "event.send", "tag", "with_env=True"},
		{"preload cannot set id", "event.send", "tag", "preload={id: other}"},
		{"unsupported operation", "match.compound", "not R@%cluster"},
	} {
		if got := value.Str(m.Salt(c[1], c[2:]...).Value); !strings.HasSuffix(got, c[0]) {
			t.Errorf("%q: got %s, want it to end in %s", c[1:], got, c[0])
		}
	}
}

func TestEventCarriesWhatWasAskedFor(t *testing.T) {
	m := miniontest.New(t, miniontest.Options{Grains: value.DictOf("role", "edge")})
	m.Salt("event.send", "net/audit", "{port: 1}", "with_grains=[role]", "why=drill")
	events := m.Events()
	event := events[len(events)-1]
	data := event.Data.(*value.Dict)
	if event.Tag != "net/audit" || data.At("port") != 1 || data.At("why") != "drill" || data.At("__pub_fun") != "event.send" ||
		data.Sub("grains").String() != "{'role': 'edge'}" || data.Has("pillar") {
		t.Errorf("got %v", event)
	}
}
