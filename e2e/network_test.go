package e2e

import (
	"testing"

	eos "saltgate/drivers/eos/sim"
	"saltgate/e2e/lab"
)

// TestNetworkFunctionsMatchStock is about Salt's layer. Each platform's test compares its own getters and diffs.
func TestNetworkFunctionsMatchStock(t *testing.T) {
	const location = "snmp-server location ams"
	tw := startTwins(t, eos.Personality, twinOptions{Files: map[string]string{
		"network/site.jinja": "snmp-server contact {{ who }}-{{ site }}-{{ grains.os }}\n",
		"network/site.sls": "site:\n  netconfig.managed:\n    - template_name: salt://network/site.jinja\n" +
			"    - defaults: {who: noc, site: none}\n    - site: lon\n    - debug: True\n",
		"network/ntp.sls":      "time:\n  netntp.managed:\n    - servers: [192.0.2.5]\n",
		"network/name.textfsm": "Value NAME (\\S+)\nValue List VLAN (\\d+)\n\nStart\n  ^hostname ${NAME}\n  ^vlan ${VLAN}\n",
		"network/checks.yml": "- get_facts: {hostname: twin, vendor: Cisco, interface_list: {list: [Ethernet1, Ethernet99]}}\n" +
			"- get_interfaces: {_name: ports, Ethernet1: {mtu: '>100', is_up: False}, Ethernet99: {}}\n- get_probes_config: {}\n",
	}})
	t.Run("reading", func(t *testing.T) {
		tw.compare(t,
			both("grains.item", "os", "host", "hostname", "username", "model", "serial", "vendor", "version", "interfaces", "optional_args"),
			both("net.connected"), both("net.facts"), both("napalm.alive"), both("napalm.reconnect"),
			both("net.arp", "ipaddr=10.0.0.1"), both("net.mac", "interface=Ethernet1"), both("net.lldp", "Ethernet99"),
			both("net.config", "source=running"), both("ntp.servers"), both("ntp.stats", "192.0.2.123"),
			both("net.cli", "show running-config", "textfsm_parse=True", "textfsm_template=salt://network/name.textfsm"),
			both("napalm.call", "get_vlans"), both("napalm.compliance_report", "salt://network/checks.yml"),
			both("napalm.call", "has_pending_commit"), both("napalm.call", "load_merge_candidate", "config=vlan 20"), both("napalm.call", "discard_config"),
			both("napalm.config_tree"), both("napalm.config_merge_diff", "merge_config=vlan 20"),
			both("probes.config").failing(), both("net.cli", "show bogus").failing(),
		)
	})
	t.Run("changing", func(t *testing.T) {
		tw.compare(t,
			both("net.load_config", "text="+location, "test=True", "debug=True"),
			both("net.load_config", "text="+location, "commit=False"), both("net.compare_config"), both("net.config_changed"),
			both("net.discard_config"), both("net.config_changed"),
			both("net.load_config", "text="+location, "commit=False"), both("net.commit"),
			both("net.load_config", "text="+location), both("net.load_config", "text="+location, "test=True"),
			both("net.load_config", "text=bogus").failing(), both("net.load_config", "salt://network/missing").failing(),
			both("net.load_template", "salt://network/site.jinja", "context={who: ops}", "site=ams"), both("net.rollback"),
			both("state.apply", "network.site", "test=True"), both("state.apply", "network.site"), both("state.apply", "network.site"),
			both("net.replace_pattern", `location (\w+)`, `location \1-two`),
			both("state.apply", "network.ntp", "test=True"), both("state.apply", "network.ntp").ignoring("*:comment"), both("state.apply", "network.ntp"),
			both("ntp.set_servers", "192.0.2.6"), both("ntp.delete_servers", "192.0.2.6", "test=True"),
		)
	})
	t.Run("helpers", func(t *testing.T) {
		const running = "!\ninterface e1\n  mtu 9000\n   odd indent\n  shutdown\n\nrouter bgp 1\n neighbor a\n  remote-as 2\ninterface e1\n description x\n"
		const candidate = "interface e1\n mtu 1500\nrouter bgp 1\n neighbor a\n  remote-as 2\n  shutdown\nip routing\n"
		merge, diff := lab.Kwargs{"initial_config": running, "merge_config": candidate}, lab.Kwargs{"running_config": running, "candidate_config": candidate}
		model := lab.Map{"ports": lab.Map{"e1": lab.Map{"config": lab.Map{"mtu": 9000}}, "lo": lab.Map{"config": lab.Map{}}}}
		defaults := lab.Map{"ports": lab.Map{"e*": lab.Map{"config": lab.Map{"mtu": 1500, "enabled": true}}}}
		tw.compare(t,
			both("iosconfig.tree", running), both("iosconfig.tree", running, "with_tags=True"), both("iosconfig.clean", running),
			twinCall{Fun: "iosconfig.merge_tree", Kwargs: merge}, twinCall{Fun: "iosconfig.merge_text", Kwargs: merge},
			twinCall{Fun: "iosconfig.merge_diff", Kwargs: merge},
			twinCall{Fun: "iosconfig.diff_tree", Kwargs: diff}, twinCall{Fun: "iosconfig.diff_text", Kwargs: diff},
			both("napalm_formula.container_path", model), both("napalm_formula.defaults", model, defaults),
			both("napalm_formula.defaults", model, defaults, "flipped_merge=True"), both("napalm_formula.setval", "a:b", 1),
			both("napalm_formula.traverse", model, "ports:e1"), both("napalm_formula.dictupdate", model, defaults),
			both("napalm_formula.render_fields", lab.Map{"peer_as": 1, "name": "x"}, "peer_as", "absent", "name", "quotes=True", "indent=2"),
		)
	})
}
