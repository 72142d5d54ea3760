package filters

import (
	"strings"
	"testing"

	"saltgate/internal/jinja/py"
	"saltgate/internal/judge/oracle"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

// apply runs a filter, and makes its result comparable: a generator becomes a
// list, and a set a sorted one.
func apply(all table, name string, args ...value.Value) (result value.Value, err error) {
	defer value.Recover(&err)
	f := all[name]
	result, err = f.Run(nil, f.Sig.Bind(name, py.Args{Pos: args}))
	switch result.(type) {
	case *py.Iterator:
		return value.ListOf(py.Items(result)), err
	case *py.Set:
		return value.Tuple(py.Sorted(py.Items(result), func(v value.Value) value.Value { return value.Repr(v) }, false)), err
	}
	return value.Plain(result), err
}

const salt = `
import copy, types, jinja2, collections.abc as abc
import salt.utils.jinja, salt.utils.data, salt.utils.dateutils, salt.utils.dictupdate, salt.utils.files, salt.utils.hashutils
import salt.utils.network, salt.utils.path, salt.utils.stringutils, salt.utils.yamlencoding, salt.utils.user, salt.utils.http
from salt.utils.decorators.jinja import JinjaFilter
filters = {**JinjaFilter.salt_jinja_filters, **{k: f for k, f in jinja2.Environment(extensions=[salt.utils.jinja.SerializerExtension]).filters.items()
    if k not in jinja2.filters.FILTERS}}
def answer(name, *args):
    if not args: return [k for k in filters if k not in name.split() and k != "indent"]
    v = filters[name](*args)
    if isinstance(v, set): return tuple(sorted(v, key=repr))
    return list(v) if isinstance(v, abc.Iterator) else str(v) if isinstance(v, str) else v
`

func TestAgainstSalt(t *testing.T) {
	s, all := oracle.NewSource(), All().Filters
	type generator = func() value.Value
	oneOf := func(choices ...value.Value) generator {
		return func() value.Value { return oracle.Pick(s, choices...) }
	}
	words := func(most int, parts ...string) generator { return func() value.Value { return s.Text(most, parts...) } }
	listOf := func(item generator) generator {
		return func() value.Value {
			list := value.NewList()
			for range s.IntN(5) {
				list.Append(item())
			}
			return list
		}
	}
	either := func(choices ...generator) generator {
		return func() value.Value { return oracle.Pick(s, choices...)() }
	}
	doc := func(text string) generator {
		v, err := yaml.Load(text)
		if err != nil {
			t.Fatal(err)
		}
		return oneOf(v)
	}
	anything, text := func() value.Value { return s.Value(2) }, func() value.Value { return s.Awkward() }
	address := oneOf("10.0.0.1", "8.8.8.8/31", "192.0.2.5/255.255.255.252", "10.1.1.9/0.0.0.7", "127.0.0.1", "224.0.0.5", "0.0.0.0", "100.64.0.1", "169.254.1.1",
		"2001:DB8::0001", "fe80::5/126", "::1", "::1/127", "::ffff:10.0.0.1", "fec0::1", "4000::", "010.0.0.1", "10.0.0.1/33", "host", "")
	addresses, options := either(address, listOf(address)), oneOf(nil, nil, "private", "public", "lo", "ll, private", "multicast", "reserved", "sl", "unspecified")
	items := listOf(oneOf(1, 1.0, 2, "a", "B", "null", nil, value.NewList(1, value.NewList(2)), value.DictOf("a", 1)))
	operand, numbers := either(items, items, oneOf(value.Tuple{1, 2}, value.Tuple{2, 3, 3}, "ab")), listOf(oneOf(0, 1, 7, 2.5))
	tree := doc(`{z: {v: 20, n: b}, a: {v: 10, n: a}, l: [{v: 1.0, n: [x, y]}, {v: 3, n: [z]}], 10: ten}`)
	path := oneOf("z:v", "a:new:deep", "l", "l:1:v", "l:n", "10", "q", "z:n:x")
	var names []string
	for name := range all {
		names = append(names, name)
	}
	cases := []value.Tuple{{strings.Join(names, " ")}}
	for _, row := range []struct {
		names string
		args  []generator
	}{
		{"is_ip is_ipv4 is_ipv6 ipaddr ipv4 ipv6 ip_host network_size network_hosts", []generator{addresses, options}},
		{"ipwrap", []generator{addresses}},
		{"filter_by_networks", []generator{listOf(oneOf("10.0.0.1", "::1", "192.0.2.1")), listOf(oneOf("10.0.0.0/8", "10.0.0.0/24", "::/64"))}},
		{"mac_str_to_bytes", []generator{oneOf("00:1c:73:aa:BB:01", "001c73aabb01", "001c.73aa.bb01")}},
		{"union intersect difference symmetric_difference compare_lists zip zip_longest compress product", []generator{operand, operand}},
		{"unique flatten sequence is_list is_iter exactly_one_true to_entries to_bool", []generator{operand}},
		{"flatten exactly_n_true combinations combinations_with_replacement permutations", []generator{items, oneOf(0, 1, 2)}},
		{"min max avg", []generator{numbers}},
		{"random_sample", []generator{oneOf(value.ListOf(strings.Split("abcdefghijklmnopqrstuvwxyz", ""))), oneOf(2, 9), oneOf("", "edge-1", "core-22")}},
		{"json tojson yaml python yaml_encode", []generator{anything}},
		{"yaml_dquote yaml_squote quote regex_escape base64_encode md5 sha1 sha256 sha512 uuid to_bytes contains_whitespace to_bool skip", []generator{text}},
		{"base64_decode", []generator{oneOf("aGk=", "aGk", "aG\nk=\n", "/w==", "")}},
		{"hmac_compute", []generator{text, text}},
		{"to_num is_hex human_to_bytes", []generator{words(3, "1", "0", ".5", " ", "k", "GiB", "MB", "f", "0x", "_")}},
		{"to_snake_case to_camelcase", []generator{oneOf("ipMTUSize", "bgp_peer_AS", "A", "x__y")}},
		{"path_join", []generator{oneOf("/etc", "a/", ""), oneOf("../b", "/c/d", "e/../../f", "")}},
		{"sorted_ignorecase", []generator{listOf(oneOf("b", "A", "a", "C"))}},
		{"regex_search regex_match", []generator{oneOf("Gi0/1", "xe-0/0/1"), oneOf(`\d/\d`, `(gi|xe)(-)?(\d)`, `(`), oneOf(true, false)}},
		{"check_whitelist_blacklist", []generator{oneOf("eth0", "lo"), oneOf(nil, "eth*", value.NewList("l.")), oneOf(nil, `eth\d`)}},
		{"traverse", []generator{tree, path, oneOf("none")}},
		{"set_dict_key_value update_dict_key_value append_dict_key_value extend_dict_key_value", []generator{tree, path, oneOf(1, value.NewList(1), value.DictOf("k", 1))}},
		{"compare_dicts", []generator{doc(`{a: 1, b: 2}`), either(doc(`{a: 1}`), doc(`{a: 1, b: 3}`), doc(`{a: 1, b: 2, c: 3}`))}},
		{"json_encode_dict dict_to_sls_yaml_params", []generator{tree}},
		{"from_entries", []generator{doc(`[{Key: a, VALUE: 1}, {name: b}, {key: 0, value: 2}]`)}},
		{"mysql_to_dict", []generator{doc(`["+--+", "| id | n |", "+--+", "| 1 | a |"]`), oneOf("id", "x")}},
		{"xml", []generator{either(doc(`{r: {a: "1<", c: [{d: x}, y], e: {}}}`), doc(`{r: text}`))}},
		{"strftime", []generator{oneOf(1040814000, "1040814000.5", "2024-02-29 13:05:09", "25 Dec 2024", "12/25/2024", "2024-12-25T10:00:00+02:00"), oneOf("%c %j %U", "%-d %b %y %I%p %f%z %%")}},
		{"json_query", []generator{tree, oneOf("*.v", "l[?v > `1`].n[]", "l[*].{y: v, x: n[0]}", "keys(z)", "sort_by(l, &v)[-1].v", "l[::-1].v | [0]", "z.[n, v]", "sum(l[].v)",
			"join(', ', l[].n[])", "max_by(l, &v).n", "q || a.n", "!q && length(l) == `2`", "l[?contains(n, 'z')].v", "merge(z, a)", "to_string(z)", "l[", "abs(z)", "map(&v, l)", "avg(l[].v)")}},
	} {
		for name := range strings.FieldsSeq(row.names) {
			for range 60 {
				args := value.Tuple{name}
				for _, next := range row.args {
					args = append(args, value.Unshared(next()))
				}
				cases = append(cases, args)
			}
		}
	}
	oracle.Compare(t, salt, cases, func(args value.Tuple) (value.Value, error) {
		if len(args) == 1 {
			return value.NewList(), nil // the names of Salt's filters that we lack
		}
		return apply(all, args[0].(string), args[1:]...)
	})
}

func TestRefusalsAndLimits(t *testing.T) {
	all, cycle := All().Filters, value.NewList()
	cycle.Append(cycle)
	hundred := value.ListOf(make([]int, 100))
	cases := map[string]value.Tuple{
		"limit of 1048576": {"network_hosts", "2001:db8::/64"},
		"limit of 500":     {"flatten", cycle},
		"limit of 2":       {"permutations", hundred},
		"Circular":         {"json", cycle},
		"Unable to parse":  {"strftime", "third friday"},
	}
	for name := range Refused() {
		cases["'"+name+"' is not supported"] = value.Tuple{name, "x"}
	}
	for want, args := range cases {
		if _, err := apply(all, args[0].(string), args[1:]...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want %q", args[0], err, want)
		}
	}
}
