package e2e

import (
	"testing"

	iosxr "saltgate/drivers/iosxrnetconf/sim"
)

func TestIOSXRMatchesStock(t *testing.T) {
	const config = "ntp\n server 192.0.2.124\ninterface GigabitEthernet0/0/0/1\n description {{ grains.model }} uplink\n"
	tw := startTwins(t, iosxr.Personality, twinOptions{Files: switchState("iosxr", config)})
	tw.compare(t,
		both("grains.item", "os", "hostname", "model", "serial", "vendor", "version", "interfaces"),
		both("net.facts"), both("net.interfaces"), both("net.ipaddrs"), both("net.arp"), both("net.mac"), both("net.lldp"),
		both("net.environment"), both("net.config"), both("net.traceroute", "192.0.2.1"), both("net.ping", "192.0.2.1").failing(),
		both("ntp.peers"), both("ntp.servers"), both("ntp.stats"), both("snmp.config"), both("users.config"),
		both("probes.config"), both("probes.results"), both("bgp.config"), both("bgp.neighbors"), both("route.show", "2001:db8:1::/48"),
	)
	tw.compare(t, switchChanges("iosxr")...)
	tw.compare(t, tw.replacing("logging console disable\n"))
}
