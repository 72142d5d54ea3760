package ios

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

type parser func(*netparse.Table, string) any

func erased[T any](parse func(*netparse.Table, string) T) parser {
	return func(t *netparse.Table, output string) any { return parse(t, output) }
}

// samples are model-written forms that the recordings lack. Each result, as
// JSON, holds want. The sample with bad added is an error that quotes it.
var samples = []struct {
	parse           parser
	text, want, bad string
}{
	{erased(parseVersion), "IOS (tm) C2950 Software (C2950-I6Q4L2-M), Version 12.1\nsw uptime is 1 year, 1 minute", `"uptime":31536060,"vendor":"Cisco","os_version":"C2950 Software`, "sw uptime is long"},
	{erased(parseVersion), "Cisco IOS Software [Fuji], Catalyst L3\ncisco C9300-48U (X86) processor with 1K/6K bytes of memory.", `"os_version":"Catalyst L3","serial_number":"Unknown","model":"C9300-48U"`, ""},
	{erased(parseARP), "Protocol Address Age Hardware Type\nInternet 192.0.2.1 - 0000.0c07.ac01 ARPA", `{"interface":"","mac":"00:00:0C:07:AC:01","ip":"192.0.2.1","age":-1}`, "Internet 192.0.2.2 3 0000.0c07.zz01 ARPA Vlan1"},
	{erased(parseMACTable), "----\n*  ---  0000.0000.aaaa  static  No  -  Router\nR  N/A  0000.0000.aaab  static  No  -  Router", `AA:AB","interface":"","vlan":0,"static":true`, "10 0000.0000 DYNAMIC Gi0/1"},
	{erased(parseMACTable), "* 10 0100.5e00.0001 static Yes - Gi1/1,Gi1/2\n" + strings.Repeat(" ", 51) + "Gi1/3", `"interface":"Gi1/3","vlan":10`, "ten 0000.0000.aaaa DYNAMIC Gi0/1"},
	{erased(parseIPv6Neighbors), "2001:DB8::1 - 0000.0000.aaaa REACH Vl1", `"ip":"2001:db8::1","age":-1`, "2001:DB8::2 0 REACH"},
	{erased(parseVLANs), "VLAN Name Status Ports\n5    a very long name\n     suspended Gi0/1,\n     Gi0/2", `{"5":{"name":"a very long name","interfaces":["GigabitEthernet0/1","GigabitEthernet0/2"]}}`, "6 nothing follows"},
	{erased(parseAssociations), "*~2001:DB8::1\n  .GPS. 1 5 64 377 1.0 -2.0 3.0\nx~192.0.2.1 .INIT. 16 - 64 0 0.0 0.0 15937.", `"remote":"2001:DB8::1","synchronized":true`, "~192.0.2.2 .INIT. 16 - 64"},
	{erased(parseAssociations), "No associations are in use\n ~192.0.2.1 .INIT. 16 - 64 0 0.0 0.0 15937.", `[{"remote":"192.0.2.1"`, ""},
	{erased(parseMACTable), "10 0100.5e00.0001 static Gi1/1, Gi1/2,\n" + strings.Repeat(" ", 33) + "Gi1/3, Gi1/4", `"interface":"Gi1/3","vlan":10`, ""},
	{erased(parseMACTable), "10 0100.5e00.0001 static Gi1/1, Gi1/2", `"interface":"Gi1/1","vlan":10`, ""},
	{erased(parseInterfaces), "pseudowire1 is up\n  MTU 1500 bytes, BW not configured\nVlan1 is up, line protocol is up\n  MTU 1500 bytes, BW 10 Kbit", `{"Vlan1":`, ""},
	{erased(parseMemory), "Processor 1A 900 300 600 1 1\nI/O 2B 100 20 80 1 1\n    Processor memory", `{"available_ram":1000,"used_ram":320}`, "I/O 2B 100"},
	{func(t *netparse.Table, text string) any { return len(parseSummary(t, text)) },
		"*192.0.2.9 4 65001 5 5 1 0 0 00:01:00 3\nFE80::1%Gi0/1 4 65001 5 5 1 0 0 1d02h 3\nBGP peergroup spokes listen range group members:\n  192.0.2.0/24\n  2001:DB8::/64\n" +
			"Total dynamically created neighbors: 1/(100 max), Subnet ranges: 2", "2", "192.0.2.999 4 65001 5 5 1 0 0 00:01:00 3"},
	{func(t *netparse.Table, text string) any {
		return addVRFs(t, text, new(drivers.Table[string, drivers.NetworkInstance]))
	}, "VRF red; default RD 1:1; default VPNID <not set>\nVRF Table ID = 1\n  Interfaces:\n    Vl7", `{"Vlan7":true}`, "VRF blue"},
	{erased(parseSNMP), "snmp-server community a view v RW ipv6 six 10", `"a":{"acl":"10","mode":"rw"}`, ""},
	{erased(parseUsers), "username a privilege 7 view v password plain", `"a":{"level":7,"password":"plain"`, ""},
	{erased(parseInterfaces), "Control Plane Interface is up, line protocol is up\n  MTU 0 bytes, sub MTU 0, BW 10 Gbit/sec", `"Control Plane Interface":{"is_up":true,"is_enabled":true,"description":"","last_flapped":-1,"mtu":0,"speed":10000`, "  MTU 1500 bytes, BW 10 Kbit"},
	{erased(parseCounters), "Gi1 is up, line protocol is up\n  Description: 5 packets input\n  7 packets input, 9 bytes", `"rx_octets":9`, "  many packets output, 9 bytes"},
	{erased(parseIPv4), "Vlan1 is up\n  Secondary address 192.0.2.1/25\n  Internet address will be negotiated", `{"192.0.2.1":{"prefix_length":25}}`, "  Internet address is 192.0.2/24"},
	{erased(parseOptics), "-----\nTe1/1 30.0 + 3.3 6.5 -- -2.0 N/A", `"laser_bias_current":{"instant":6.5`, "Te1/2 30.0 3.3"},
	{erased(parseMemory), "System memory  : 2000K total, 500K used, 1500K free", `{"available_ram":2000,"used_ram":500}`, ""},
	{erased(parseTraceroute), "  1 192.0.2.1 [MPLS: Label 16 Exp 0] 4 msec !H * ", `"1":{"host_name":"192.0.2.1","ip_address":"192.0.2.1","rtt":4}`, "  2 192.0.2.2 soon msec"},
	{erased(parseLLDPDetail), "Local Intf: Gi1\nChassis id: 192.0.2.1\nSystem Name - not advertised", `"remote_system_name":"","remote_system_description":"","remote_chassis_id":"192.0.2.1"`, "System Capabilities: B,Z"},
	{func(t *netparse.Table, text string) any { return fmt.Sprint(parseSummary(t, text)) },
		"BGP router identifier 192.0.2.1, local AS number 1.10\n*2001:DB8::1\n 4 2.0 0 0 1 0 0 never Idle (Admin)", "2001:db8::1 2001:DB8::1 65546 131072 0 -1 Idle (Admin)", "192.0.2.2 4 65000 0 0"},
	{func(t *netparse.Table, text string) any { return parseRouteEntry(t, text).paths },
		"Known via \"connected\"\nRouting Descriptor Blocks:\n  * directly connected, via Vlan1\n Route metric is 0", `"age":-1,"next_hop":"","protocol":"connected","outgoing_interface":"Vlan1"`, "  192.0.2.1, from 192.0.2.1, long ago"},
	{func(t *netparse.Table, text string) any { return parseRouterBGP(t, text).peers },
		"router bgp 1\n neighbor 10.0.0.1 remote-as 2\n neighbor 10.0.0.10 remote-as 3\n neighbor 10.0.0.1 update-source Gi0/1", `"10.0.0.1":{"description":"","remote_as":2,"local_address":"Gi0/1"`, " neighbor 10.0.0.2 remote-as two"},
}

func TestVariantsAndBadRows(t *testing.T) {
	for _, s := range samples {
		table := new(netparse.Table)
		if got, err := json.Marshal(s.parse(table, s.text)); err != nil || table.Err() != nil || !strings.Contains(string(got), s.want) {
			t.Errorf("%q gave %s, %v, %v", s.text, got, err, table.Err())
		}
		if s.bad != "" {
			if s.parse(table, s.text+"\n"+s.bad+"\n\n"); table.Err() == nil || !strings.Contains(table.Err().Error(), strings.TrimSpace(s.bad)) {
				t.Errorf("the line %q gave %v", s.bad, table.Err())
			}
		}
	}
}

// FuzzParsers checks that no output makes a parser panic, or gives a result that cannot be sent.
func FuzzParsers(f *testing.F) {
	parsers := []parser{
		erased(parseInterfaceNames), erased(parseCPU), erased(parseTemperatures), erased(parseNTPServers), erased(parseLLDPPorts),
		erased(parseProbes), erased(parseSessions), erased(parseVRFNames), erased(parseBestPath),
		func(t *netparse.Table, text string) any { return parsePing(t, text, drivers.PingQuery{}) },
		func(t *netparse.Table, text string) any {
			addIPv6(t, text, new(drivers.Table[string, drivers.InterfaceIP]))
			addDiscards(t, text, parseCounters(t, text))
			return addVRFs(t, text, new(drivers.Table[string, drivers.NetworkInstance]))
		},
	}
	for _, s := range samples {
		parsers = append(parsers, s.parse)
		f.Add(s.text + "\n" + s.bad)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range parsers {
			if _, err := json.Marshal(parse(new(netparse.Table), text)); err != nil {
				t.Error(err)
			}
		}
	})
}
