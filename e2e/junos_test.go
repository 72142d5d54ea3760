//go:build full

package e2e

import (
	"testing"

	"saltgate/devices/sim"
	junos "saltgate/drivers/junos/sim"
	"saltgate/e2e/lab"
)

func TestFullJunosMatchesStock(t *testing.T) {
	t.Parallel()
	const config = "vlans { servers { vlan-id 20; } }\nsystem { login { message \"Keep out of {{ grains.model }} & <friends>\"; } }\n"
	tw := startTwins(t, junos.Personality, twinOptions{Files: switchState("juniper", config)})
	text := func(config string) twinCall {
		return twinCall{Fun: "net.load_config", Kwargs: lab.Kwargs{"text": config}}
	}
	tw.compare(t,
		both("grains.item", "os", "hostname", "model", "serial", "vendor", "version", "interfaces"),
		both("net.facts"), both("net.interfaces"), both("net.ipaddrs"), both("net.arp"), both("net.mac"), both("net.lldp"), both("net.environment"),
		both("net.optics"), both("net.config"), both("net.ping", "192.0.2.1", "count=2"), both("net.traceroute", "192.0.2.1").ignoring("*:2:rtt"),
		both("net.cli", "show version | match model", "show configuration | display set"),
		both("ntp.servers"), both("ntp.stats"), both("snmp.config"), both("users.config"), both("probes.config"), both("probes.results"),
		both("bgp.config"), both("bgp.neighbors"), both("route.show", "198.51.100.0/24", "bgp"),
		both("napalm.junos_facts"), both("napalm.junos_cli", "show version"), both("napalm.junos_cli", "show version", "format=xml"),
		both("napalm.junos_rpc", "get-arp-table-information", "no_resolve=True"), both("napalm.rpc", "get-chassis-inventory"),

		both("state.apply", "juniper", "test=True"), both("state.apply", "juniper"), both("state.apply", "juniper"), both("net.rollback"),
		text("set snmp location attic\ndelete system ntp peer 192.0.2.122\n"),
		text("<configuration><snmp><contact>ops</contact></snmp></configuration>"),
		text("vlans { lab { vlan-id 30; } }\nbogus line;").failing(), text("delete snmp community absent").failing(),
		tw.replacing("vlans { guests { vlan-id 40; } }\n"),
	)
}

func TestFullJunosProxyTypeMatchesStock(t *testing.T) {
	t.Parallel()
	tw := startTwins(t, junos.Personality, twinOptions{
		Master: master3006(t),
		Proxy: func(d *sim.Device) lab.Map {
			return lab.Map{"proxytype": "junos", "host": sim.Host, "port": d.Port, "username": d.User, "password": d.Password}
		},
		Files: map[string]string{
			"pyez/vlan.set":  "set vlans servers vlan-id 20\n",
			"pyez/vars.set":  "set vlans {{ template_vars.name }} vlan-id 30\n",
			"pyez/snmp.conf": "snmp {\n    replace:\n    community public { authorization read-write; }\n}\n",
			"pyez/ntp.xml":   "<system><ntp><server><name>192.0.2.9</name></server></ntp></system>\n",
			"pyez/init.sls":  "salt://pyez/ntp.xml:\n  junos.install_config:\n    - comment: time\n",
		},
	})
	// Salt's junos module sees keywords only in the form that the salt command sends.
	with := func(fun string, keywords lab.Kwargs, args ...any) twinCall {
		// Our replies say more about these.
		return twinCall{Fun: fun, Args: args, Kwargs: keywords}.ignoring("already_configured", "diff", "commit_id", "revert_timer")
	}
	const install, vlan = "junos.install_config", "salt://pyez/vlan.set"
	tw.compare(t,
		both("grains.item", "os", "os_family", "kernel", "osrelease", "junos_facts"), both("junos.facts"),
		both("junos.cli", "show version"), both("junos.ping", "192.0.2.1"),
		with("junos.rpc", lab.Kwargs{"format": "text"}, "get_software_information"),
		with("junos.rpc", lab.Kwargs{"filter": "<configuration><snmp/></configuration>"}, "get-config"),

		with(install, lab.Kwargs{"test": true}, vlan), with(install, lab.Kwargs{"confirm": 5}, vlan), both("junos.commit"), with(install, nil, vlan),
		with(install, lab.Kwargs{"template_vars": lab.Map{"name": "lab"}}, "salt://pyez/vars.set"),
		both("junos.lock"), both("junos.load", "salt://pyez/snmp.conf"), both("junos.diff"), both("junos.commit_check"),
		with("junos.commit", lab.Kwargs{"comment": "done"}), both("junos.unlock"), both("junos.diff"), with("junos.diff", lab.Kwargs{"id": 2}),
		with("junos.rollback", lab.Kwargs{"id": 1}), both("junos.set_hostname", "renamed"), both("state.apply", "pyez"),
	)
}
