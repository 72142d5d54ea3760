package modules_test

import (
	"errors"
	"strings"
	"testing"

	"saltgate/internal/judge/oracle"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
)

// dataCalls are model-written: a function, its arguments and its keywords. They run in order.
const dataCalls = `
calls:
- [grains.get, ["site:rack"]]
- [grains.item, [role, absent], {default: 0}]
- [grains.equals, ["site:rack", "12"]]
- [grains.has_value, ["tags:5"]]
- [grains.filter_by, [{"ed*": {a: {x: 1}}, base: {a: {y: 2}, b: 3}}, role], {base: base, merge: {b: 4}}]
- [grains.filter_by, [{bgp: null, mpls: 2, default: 3}, tags]]
- [grains.filter_by, [{edge: 1, base: {a: 1}}, role], {base: base}]
- [grains.set, ["plan:a:b", 1]]
- [grains.set, ["plan:a:b", 1]]
- [grains.set, ["plan:a:b:c", 2]]
- [grains.set, ["plan:a:b", [1]]]
- [grains.set, ["plan:a:b:c", 2], {force: true}]
- [grains.append, ["plan:l", x]]
- [grains.append, ["plan:l", [y, z]]]
- [grains.append, ["plan:l", x]]
- [grains.append, ["plan:a", x]]
- [grains.set, ["plan:l:y", 5]]
- [grains.remove, ["plan:l", z]]
- [grains.remove, ["plan:l", z]]
- [grains.delkey, ["plan:a"]]
- [grains.delkey, ["plan:a"], {force: true}]
- [grains.setval, [one, 1]]
- [grains.append, [one, 2], {convert: true}]
- [grains.item, [plan, one]]
- [pillar.get, [ntp, {servers: [c], key: 1}], {merge: true}]
- [pillar.get, [ntp, {servers: [c, a]}], {merge: true, merge_nested_lists: true}]
- [pillar.get, ["ntp:servers", [c, a]], {merge: true}]
- [pillar.get, ["ntp:servers", {a: 1}], {merge: true}]
- [pillar.get, [absent, null]]
- [pillar.get, ["vlans/10"], {delimiter: /}]
- [pillar.item, [tier, absent]]
- [pillar.keys, [vlans]]
- [pillar.raw, [absent]]
- [pillar.filter_by, [{"g*": 1}, tier]]
- [config.get, [site]]
- [config.get, [site], {omit_grains: true}]
- [config.get, [site], {merge: recurse}]
- [config.get, [site], {merge: overwrite}]
- [config.option, ["ti*"], {wildcard: true, omit_opts: true}]
- [config.option, [tier], {omit_all: true}]
- [config.merge, [ntp]]
- [config.manage_mode, ["0o644"]]
- [config.valid_fileproto, ["salt://a"]]
- [defaults.merge, [{a: [1]}, {a: [2]}], {merge_lists: true}]
- [defaults.merge, [null, {a: 1}]]
- [defaults.merge, [null, null], {in_place: false}]
- [defaults.update, [{x: {a: [2]}, y: null}, {a: [1], b: 2}]]
- [slsutil.merge, [{a: 1, b: 2}, {a: 3, c: 4}], {strategy: list}]
- [slsutil.merge, [{a: {x: 1}}, {a: {y: [1]}, b: 1}], {strategy: overwrite, merge_lists: true}]
- [slsutil.banner, []]
- [slsutil.banner, [], {width: 31, commentchar: " *", borderchar: "=-", blockstart: "/*", title: "A\tlong-winded title that wraps", text: "", newline: true}]
- [slsutil.serialize, [yaml, {é: [1, {b: x}]}], {default_flow_style: false}]
- [slsutil.serialize, [json, {b: 1, a: [2]}], {indent: 1, sort_keys: true}]
- [slsutil.deserialize, [yaml, "{a: 1, a: 0644}"]]
- [hashutil.base64_encodestring, ["0123456789012345678901234567890123456789012345678901234567890123456789"]]
- [hashutil.github_signature, [a, b], {challenge_hmac: "sha1=00"}]
- [hashutil.digest, [é, sha256]]
- [random.seed, [60]]
- [random.seed, [100000000000, 7]]
- [random.rand_int, [1, 4094, edge]]
- [random.shuffle, [[1, 2, 3, 4, 5], edge]]
- [random.hash, [a, sha3_256]]
- [network.calc_net, [10.1.2.3, 255.255.240.0]]
- [network.convert_cidr, ["2001:db8::5/61"]]
- [network.reverse_ip, ["2001:db8::5"]]
- [network.ip_in_subnet, [10.0.0.1, 10.0.0.1/8]]
- [network.iphexval, [10.0.0.1]]
- [netaddress.list_cidr_ips, [10.0.0.5/30]]
- [netaddress.cidr_broadcast, [10.0.0.5/31]]
- [test.arg_clean, [1], {a: 2}]
`

func TestDataFunctionsAgainstSalt(t *testing.T) {
	grains := miniontest.YAML(t, "{id: edge-1, role: edge, site: {rack: 12}, tags: [bgp, mpls]}")
	pillar := miniontest.YAML(t, "{tier: gold, site: {row: B}, ntp: {servers: [a, b]}, vlans: {10: users}}")
	script := "grains, pillar, folder = " + value.Repr(value.Tuple{grains, pillar, t.TempDir()}) + `
import importlib, os, salt.config, salt.serializers.json, salt.serializers.yaml, salt.utils.network as net
salt.config.master_config = lambda path: {}
opts = {"id": "edge-1", "conf_file": folder, "cachedir": folder, "local": True}
def load(name):
    m = importlib.import_module("salt.modules." + name.replace("random", "mod_random"))
    m.__grains__, m.__pillar__, m.__opts__ = grains, pillar, opts
    m.__utils__ = {"network.calc_net": net.calc_net, "network.in_subnet": net.in_subnet}
    m.__salt__ = {f"hashutil.{k}": f for k, f in vars(m).items()}
    m._get_serialize_fn = lambda kind, fn: getattr(getattr(salt.serializers, kind), fn)
    return m
def answer(fun, args, kwargs={}):
    module, name = fun.split(".")
    return getattr(load(module), name)(*args, **kwargs)
`
	var cases []value.Tuple
	for _, c := range miniontest.YAML(t, dataCalls).At("calls").(*value.List).Items {
		cases = append(cases, c.(*value.List).Items)
	}
	m := miniontest.New(t, miniontest.Options{ID: "edge-1", Grains: grains, Pillar: pillar})
	oracle.Compare(t, script, cases, func(c value.Tuple) (value.Value, error) {
		keywords, _ := append(c, nil)[2].(*value.Dict)
		got := m.Call(c[0].(string), c[1].(*value.List).Items, keywords)
		if text := value.Str(got.Value); strings.HasPrefix(text, "ERROR") {
			return nil, errors.New(text)
		}
		return got.Value, nil
	})
}
