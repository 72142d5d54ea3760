package napalmformula_test

import (
	"testing"

	"saltgate/proxy/minion/miniontest"
	"saltgate/proxy/netjob/nettest"
)

func TestHelpers(t *testing.T) {
	const model = "{ports: {e1: {config: {mtu: 9000}}, lo: {config: {}}}}"
	m := miniontest.New(t, miniontest.Options{Grains: miniontest.YAML(t, "os: junos")})
	for want, call := range map[string][]string{
		"['ports:e1:config', 'ports:lo:config']": {"container_path", model},
		"{'a': {'b': 1}}":                        {"setval", "a:b", "1"},
		"9000":                                   {"traverse", model, "ports:e1:config:mtu"},
		`'peer-as 1;\n  name x;'`:                {"render_fields", "{peer_as: 1, name: x}", "peer_as", "absent", "name", "indent=2"},
		"{'ports': {'e1': {'config': {'mtu': 9000, 'up': True}}, 'lo': {'config': {}}}}": {
			"defaults", model, "{ports: {'e*': {config: {mtu: 1500, up: True}}}}",
		},
	} {
		nettest.Equal(t, m.Salt("napalm_formula."+call[0], call[1:]...).Value, want)
	}
}
