package e2e

import (
	"testing"

	"saltgate/devices/sim"
	ios "saltgate/drivers/ios/sim"
	"saltgate/e2e/lab"
)

func TestIOSMatchesStock(t *testing.T) {
	tw := startTwins(t, ios.Personality, twinOptions{Device: sim.Options{Enable: "En4ble-secret", Size: sim.Size{Interfaces: 4}}})
	t.Run("reading", func(t *testing.T) {
		tw.compare(t,
			both("grains.item", "os", "hostname", "model", "serial", "vendor", "version", "interfaces"),
			both("net.facts").ignoring("out:uptime"), both("net.interfaces"), both("net.ipaddrs"), both("net.arp"), both("net.mac"),
			both("net.lldp"), both("net.environment"), both("net.optics"), both("net.config", "source=running"),
			both("net.ping", "192.0.2.9"), both("net.traceroute", "192.0.2.9"), both("net.cli", "show hosts", "show bogus"),
			both("bgp.neighbors"), both("bgp.config"), both("route.show", "198.51.100.0/24", "bgp"),
			both("ntp.servers"), both("ntp.stats"), both("snmp.config"), both("users.config"), both("probes.config"),
		)
	})
	// NAPALM configures this line for itself and leaves it, so both switches get it from the start.
	load := func(text string) twinCall { return twinCall{Fun: "net.load_config", Kwargs: lab.Kwargs{"text": text}} }
	change := load("file prompt quiet\nvlan 20\n name voice\n")
	t.Run("changing", func(t *testing.T) {
		tw.compare(t,
			change, change,
			both("net.load_config", "text=ntp server 192.0.2.5", "test=True"),
			both("net.load_config", "text=ntp server 192.0.2.5"), both("net.rollback"),
			load("vlan 30\nbogus\n").failing(),
		)
	})
}
