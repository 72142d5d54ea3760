package nxosssh

import (
	"testing"

	"saltgate/drivers/netparse"
)

// FuzzText gives each parser the same input. None may panic, and the MAC table may hold only good addresses.
func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"-----\n* 10 0000.0000.0001 dynamic 0 F F Po1 Po2\n   Eth1/1\nG - 0000.0000.0002 static - F F sup-eth1(R)\n",
		"Address Age\n192.0.2.1 00:00:04 0000.0000.0001 Vlan1 *\n1 CPU 90 80 44 Ok\n CPU0 states : 1% user, 2% kernel, 97.00% idle\n",
		"BGP summary information for VRF a, address family IPv6 Unicast\nNeighbor Up/Down\n2001:db8::1\n 4 1 2 3 4 5 6 never Shut (Admin)\n",
		"Ethernet1/1 is up\nadmin state is up\n  Description: a  MTU 1500 bytes, BW 1 Kbit\n transceiver is present\n Rx Power N/A\n",
		"192.0.2.0/24, ubest\n *via 192.0.2.1%a, Eth1/1, [1/0], 1d02h, static\n Path type: local\n Extcommunity:\n          RT:1:1\n",
		"lo0, Interface status\n IP address: 192.0.2.1, IP subnet: 192.0.2.0/24\n 2001:db8::1/64 [VALID]\n cisco A Chassis\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		table := new(netparse.Table)
		for _, entry := range parseMACs(table, text) {
			if table.Err() == nil && len(entry.MAC) != len("00:00:00:00:00:00") {
				t.Errorf("%q gave %+v", text, entry)
			}
		}
		parseARP(new(netparse.Table), text)
		parseBGPSummary(new(netparse.Table), text)
		parseBGPPaths(new(netparse.Table), text)
		parseRoutes(new(netparse.Table), text, "")
		parseInterfaces(new(netparse.Table), text)
		parseOptics(new(netparse.Table), text)
		parseVersion(new(netparse.Table), text)
		parsePortNames(new(netparse.Table), text)
		parseResources(new(netparse.Table), text)
		parseTemperatures(new(netparse.Table), text)
		new(addressParser).readIPv4(new(netparse.Table), text)
		new(addressParser).readIPv6(new(netparse.Table), text)
	})
}

func TestAVeryNewRoute(t *testing.T) {
	table := new(netparse.Table)
	routes := parseRoutes(table, "192.0.2.0/24, ubest/mbest: 1/0\n  *via 192.0.2.1, Vlan1, [0/0], 0.250000, direct\n", "")
	if paths := *routes.At("192.0.2.0/24"); table.Err() != nil || len(paths) != 1 || paths[0].Age != 0 || paths[0].Protocol != "direct" {
		t.Errorf("got %+v, %v", paths, table.Err())
	}
}
