package e2e

import (
	"strings"
	"testing"

	eos "saltgate/drivers/eos/sim"
	"saltgate/e2e/lab"
)

// switchGetters are the calls that every platform with NAPALM's usual getters answers.
func switchGetters() []twinCall {
	return []twinCall{
		both("grains.item", "os", "hostname", "model", "serial", "vendor", "version", "interfaces"),
		both("net.facts"), both("net.interfaces").ignoring("*last_flapped"), both("net.ipaddrs"), both("net.arp"), both("net.mac"),
		both("net.lldp"), both("net.environment"), both("net.config"), both("net.config", "source=startup"),
		both("net.ping", "192.0.2.1", "count=2"), both("net.traceroute", "192.0.2.1"), both("net.cli", "show hostname"),
		both("ntp.servers"), both("snmp.config"), both("users.config"),
		both("napalm.call", "get_bgp_neighbors"), both("napalm.call", "get_vlans"), both("napalm.call", "get_network_instances"),
		// NAPALM leaves some hashes in EOS's startup configuration.
		both("napalm.call", "get_config", "retrieve=running", "sanitized=True"),
	}
}

// switchChanges dry-runs, applies, reapplies and rolls back the state of that name, and then sends a bad line.
func switchChanges(state string) []twinCall {
	return []twinCall{
		both("state.apply", state, "test=True"), both("state.apply", state), both("state.apply", state), both("net.rollback"),
		both("net.load_config", "text=vlan 30\nbogus line").failing(),
	}
}

// replacing replaces the running configuration with itself and the extra lines.
func (tw *twins) replacing(extra string) twinCall {
	return twinCall{Fun: "net.load_config", Kwargs: lab.Kwargs{"text": strings.TrimSuffix(tw.ours.device.Running(), "end\n") + extra, "replace": true}}
}

func switchState(name, config string) map[string]string {
	return map[string]string{
		name + ".sls":  "config:\n  netconfig.managed:\n    - template_name: salt://" + name + ".conf\n",
		name + ".conf": config,
	}
}

func TestEOSMatchesStock(t *testing.T) {
	const config = "vlan 20\n   name servers\nbanner motd\nKeep out\nof {{ grains.model }}\nEOF\ninterface Ethernet2\n   !! patched\n   ipv6 address 2001:db8::1/64\n"
	tw := startTwins(t, eos.Personality, twinOptions{Files: switchState("arista", config)})
	tw.compare(t, switchGetters()...)
	tw.compare(t, both("net.optics"), both("ntp.stats"), both("bgp.config"), both("bgp.neighbors"), both("route.show", "198.51.100.0/24", "bgp"))
	tw.compare(t, switchChanges("arista")...)
	tw.compare(t, twinCall{
		Fun: "napalm.pyeapi_run_commands", Kwargs: lab.Kwargs{"autoComplete": true, "expandAliases": true},
		Args: []any{lab.Map{"cmd": "sh hostname", "revision": 1}, "configure", lab.Map{"cmd": "banner login", "input": "Hello"}},
	})
	tw.compare(t, tw.replacing("vlan 40\n"))
}
