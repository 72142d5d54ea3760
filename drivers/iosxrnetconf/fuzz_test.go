package iosxrnetconf

import (
	"strings"
	"testing"

	"saltgate/drivers/xmlreply"
)

// FuzzReplies puts the same XML wherever a parser looks for rows. None may panic.
func FuzzReplies(f *testing.F) {
	for _, seed := range []string{
		"<interface-name>Loopback</interface-name><mtu>1e400</mtu><address>::1</address><name>vlan</name>",
		"<neighbor-address>192.0.2.1</neighbor-address><connection-state>bgp-st--é</connection-state><remote-as>1.2</remote-as>",
		"<operation-id>1</operation-id><history><target><lifes><life/></lifes></target></history><operation-type/>",
		"<location>0</location><node-name>RP0</node-name><sensor_attributes><sensor_id>Inlet</sensor_id></sensor_attributes>",
		"Building config\n!! IOS\nend",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, row string) {
		if diff := withoutFrame(row); !strings.Contains(row, diff) {
			t.Errorf("%q came out of %q", diff, row)
		}
		var rows []string
		for _, path := range []string{
			"interfaces/interface-xr/interface", ipv4Details, ipv6Details, arpEntries, macDetails + "/l2fibmac-detail", lldpNeighbors,
			"bgp/instances/instance/instance-active/vrfs/vrf/neighbors/neighbor", "bgp/instance/instance-as/four-byte-as/default-vrf/bgp-entity/neighbors/neighbor",
			"ipsla/operation/definitions/definition", "ipsla/operation-data/operations/operation", "environment/oper/temperatures/location",
			"memory-summary/nodes/node", ntpAssociations, "hops/hop",
		} {
			rows = append(rows, in(path, row))
		}
		data, err := xmlreply.Parse(in("data", rows...))
		if err != nil {
			return
		}
		_ = []any{
			parseFacts(data), parseInterfaces(data), parseCounters(data), parseAddresses(data), parseARP(data), parseMACs(data), parseLLDP(data),
			parseLLDPDetail(data), parseBGPNeighbors(data), parseBGPDetails(data, ""), parseBGPConfig(data, "", ""), parseSensors(data), parseMemory(data),
			parseProbesResults(data, parseProbesConfig(data)), parseNTPStats(data), parseTrace(data, 0),
		}
	})
}
