package snmp_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/gosnmp/gosnmp"

	"saltgate/drivers"
	"saltgate/drivers/snmp"
	"saltgate/drivers/transport/snmp/snmptest"
)

type values = snmptest.Values

func gauge(n uint32) any     { return snmptest.Typed(gosnmp.Gauge32, n) }
func ticks(n uint32) any     { return snmptest.Typed(gosnmp.TimeTicks, n) }
func address(ip string) any  { return snmptest.Typed(gosnmp.IPAddress, ip) }
func pointer(oid string) any { return snmptest.Typed(gosnmp.ObjectIdentifier, oid) }

const (
	someMAC = "\x00\x1a\x2b\x3c\x4d\x5e"
	// v6 is 2001:db8::1 in an index.
	v6 = "32.1.13.184.0.0.0.0.0.0.0.0.0.0.0.1"
)

func start(t *testing.T, more values) *snmptest.Agent {
	all := values{
		"sysUpTime.0": ticks(100_000), "ifDescr.2": "GigabitEthernet0/1", "ifName.2": "Gi0/1", "ifDescr.10": "Intel I350\x00", "ifName.10": "eth0",
		"dot1dBasePortIfIndex.1": 2, "dot1dBasePortIfIndex.2": 10,
	}
	maps.Copy(all, more)
	return snmptest.Start(t, all)
}

func call(t *testing.T, agent *snmptest.Agent, name string) string {
	getter, _ := drivers.FindGetter(name)
	var remarks drivers.Remarks
	result, err := getter.Call(remarks.Listen(t.Context()), &snmp.Driver{Agent: agent.Settings}, nil)
	if err != nil {
		return "error: " + err.Error()
	}
	text, err := json.Marshal(result)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), `"`, "") + remarks.String()
}

func lacks(mib string) string {
	return "There is nothing to report: the agent does not have " + mib + ", or hides it from this community or user."
}

// The values are invented, after the MIBs and the ways in which recorded agents depart from them.
var cases = []struct {
	getter string
	values values
	want   string
}{
	{"get_facts", values{
		"sysName.0": "sw1.example.net", "sysDescr.0": "Cisco IOS Software, Version 15.2(7)E4, RELEASE", "sysObjectID.0": pointer("1.3.6.1.4.1.9.1.516"),
		"entPhysicalClass.1": 11, "entPhysicalSerialNum.1": "stack", "entPhysicalClass.1001": 3, "entPhysicalSerialNum.1001": "FOC1 ", "entPhysicalModelName.1001": "WS-C2960",
	}, "{uptime:1000,vendor:Cisco,os_version:15.2(7)E4,serial_number:FOC1,model:WS-C2960,hostname:sw1,fqdn:sw1.example.net,interface_list:[GigabitEthernet0/1,eth0]}"},
	{"get_facts", values{"sysName.0": "192.0.2.1", "sysDescr.0": "Linux 2F-SRV01 6.1.0-9 #1 SMP", "ifName.11": "eth0", "ifIndex.12": 12, "ifName.13": "Vl7", "ifDescr.13": "Vlan7"},
		"{uptime:1000,vendor:,os_version:6.1.0-9,serial_number:,model:,hostname:192.0.2.1,fqdn:192.0.2.1,interface_list:[GigabitEthernet0/1,eth0,eth0#11,12,Vlan7]}"},
	{"get_interfaces", values{
		"ifAdminStatus.2": 1, "ifOperStatus.2": 1, "ifAlias.2": "caf\xe9", "ifLastChange.2": ticks(40_000), "ifMtu.2": 1500, "ifPhysAddress.2": someMAC,
		"ifSpeed.2": gauge(1<<32 - 1), "ifHighSpeed.2": gauge(10_000),
		"ifAdminStatus.10": 1, "ifOperStatus.10": 7, "ifLastChange.10": ticks(200_000), "ifSpeed.10": gauge(1_544_000), "ifHighSpeed.10": gauge(2),
	}, "{GigabitEthernet0/1:{is_up:true,is_enabled:true,description:caf\uFFFD,last_flapped:600,mtu:1500,speed:10000,mac_address:00:1A:2B:3C:4D:5E}," +
		"eth0:{is_up:false,is_enabled:true,description:,last_flapped:-1,mtu:0,speed:1.544,mac_address:}}"},
	{"get_interfaces_counters", values{
		"ifInOctets.2": gauge(1), "ifHCInOctets.2": snmptest.Typed(gosnmp.Counter64, uint64(1<<40)), "ifOutOctets.2": gauge(2), "ifInUcastPkts.2": gauge(3),
		"ifOutUcastPkts.2": gauge(4), "ifInMulticastPkts.2": gauge(5), "ifOutMulticastPkts.2": gauge(6), "ifInBroadcastPkts.2": gauge(7), "ifOutBroadcastPkts.2": gauge(8),
		"ifInDiscards.2": gauge(9), "ifOutDiscards.2": gauge(10), "ifInErrors.2": gauge(11), "ifOutErrors.2": gauge(12), "ifInOctets.10": gauge(13),
	}, "{GigabitEthernet0/1:{tx_octets:2,rx_octets:1099511627776,tx_unicast_packets:4,rx_unicast_packets:3,tx_multicast_packets:6,rx_multicast_packets:5," +
		"tx_broadcast_packets:8,rx_broadcast_packets:7,tx_discards:10,rx_discards:9,tx_errors:12,rx_errors:11},eth0:{tx_octets:-1,rx_octets:13,tx_unicast_packets:-1," +
		"rx_unicast_packets:-1,tx_multicast_packets:-1,rx_multicast_packets:-1,tx_broadcast_packets:-1,rx_broadcast_packets:-1,tx_discards:-1,rx_discards:-1,tx_errors:-1,rx_errors:-1}}"},
	{"get_interfaces_ip", values{
		"ipAdEntIfIndex.192.0.2.1": 2, "ipAdEntNetMask.192.0.2.1": address("255.255.255.128"), "ipAddressIfIndex.1.4.192.0.2.1": 2,
		"ipAdEntIfIndex.7": 10, "ipAdEntAddr.7": address("198.51.100.1"), "ipAdEntNetMask.7": address("255.255.255.0"),
		"ipAddressIfIndex.1.4.192.0.2.127": 2, "ipAddressType.1.4.192.0.2.127": 3, "ipAddressIfIndex.1.203.0.113.1": 10,
		"ipAddressIfIndex.2.16." + v6: 2, "ipAddressPrefix.2.16." + v6: pointer("1.3.6.1.2.1.4.32.1.5.2.2.16." + v6 + ".64"), "ipv6AddrPfxLength.10." + v6: 127,
	}, "{eth0:{ipv4:{198.51.100.1:{prefix_length:24},203.0.113.1:{prefix_length:-1}},ipv6:{2001:db8::1:{prefix_length:127}}}," +
		"GigabitEthernet0/1:{ipv4:{192.0.2.1:{prefix_length:25}},ipv6:{2001:db8::1:{prefix_length:64}}}}"},
	{"get_interfaces_ip", values{"ipAdEntIfIndex.192.0.2.256": 2}, "error: the agent's row ipAdEntIfIndex.192.0.2.256 does not have the form that its MIB gives"},
	{"get_arp_table", values{
		"ipNetToMediaPhysAddress.2.192.0.2.2": someMAC, "ipNetToPhysicalPhysAddress.2.1.4.192.0.2.2": someMAC, "ipNetToPhysicalPhysAddress.2.2.16." + v6: someMAC,
		"ipNetToMediaPhysAddress.2.192.0.2.3": someMAC, "ipNetToMediaType.2.192.0.2.3": 2, "ipNetToPhysicalPhysAddress.10.1.4.192.0.2.4": "",
		"ipNetToMediaPhysAddress.9": someMAC, "ipNetToMediaNetAddress.9": address("192.0.2.9"), "ipNetToMediaIfIndex.9": 10,
	}, "[{interface:GigabitEthernet0/1,mac:00:1A:2B:3C:4D:5E,ip:192.0.2.2,age:-1},{interface:eth0,mac:00:1A:2B:3C:4D:5E,ip:192.0.2.9,age:-1},{interface:eth0,mac:,ip:192.0.2.4,age:-1}]"},
	{"get_arp_table", values{"ipForwarding.0": 1}, "null"},
	{"get_arp_table", nil, "null" + lacks("IP-MIB")},
	{"get_arp_table", values{"ipNetToMediaPhysAddress.2.192.0.2.2": someMAC, "ipNetToPhysicalPhysAddress.1": 0},
		"[{interface:GigabitEthernet0/1,mac:00:1A:2B:3C:4D:5E,ip:192.0.2.2,age:-1}]"},
	{"get_interfaces_ip", nil, "{}" + lacks("IP-MIB")},
	{"get_mac_address_table", values{
		"dot1qVlanFdbId.0.30": gauge(3), "dot1qVlanFdbId.0.40": gauge(4), "dot1qVlanFdbId.0.41": gauge(4), "dot1dTpFdbPort.0.26.43.60.77.94": 1,
		"dot1qTpFdbPort.3.0.26.43.60.77.94": 2, "dot1qTpFdbPort.4.0.26.43.60.77.95": 0, "dot1qTpFdbStatus.4.0.26.43.60.77.95": 4,
	}, "[{mac:00:1A:2B:3C:4D:5E,interface:eth0,vlan:30,static:false,active:true,moves:-1,last_move:-1}," +
		"{mac:00:1A:2B:3C:4D:5F,interface:,vlan:0,static:true,active:true,moves:-1,last_move:-1}]"},
	{"get_mac_address_table", values{"dot1dTpFdbPort.0.26.43.60.77.94": 1},
		"[{mac:00:1A:2B:3C:4D:5E,interface:GigabitEthernet0/1,vlan:0,static:false,active:true,moves:-1,last_move:-1}]"},
	{"get_lldp_neighbors_detail", values{
		"lldpLocPortId.7": "Gi0/1", "lldpRemChassisId.0.7.1": someMAC, "lldpRemChassisId.55.7.1": someMAC, "lldpRemChassisIdSubtype.0.7.1": 4, "lldpRemPortId.0.7.1": "Eth1/1",
		"lldpRemPortIdSubtype.0.7.1": 5, "lldpRemSysName.0.7.1": "peer", "lldpRemSysDesc.0.7.1": "NOS", "lldpRemPortDesc.0.7.1": "up",
		"lldpRemSysCapSupported.0.7.1": "\x28\x00", "lldpRemSysCapEnabled.0.7.1": "\x08",
	}, "{GigabitEthernet0/1:[{parent_interface:,remote_port:Eth1/1,remote_port_description:up,remote_system_name:peer,remote_system_description:NOS," +
		"remote_chassis_id:00:1A:2B:3C:4D:5E,remote_system_capab:[bridge,router],remote_system_enable_capab:[router]}]}"},
	{"get_lldp_neighbors", values{
		"lldpRemChassisId.0.2.1": "\x01\xc0\x00\x02\x07", "lldpRemChassisIdSubtype.0.2.1": 5, "lldpRemPortId.0.2.1": "ABCDEF", "lldpRemPortIdSubtype.0.2.1": 3,
	}, "{eth0:[{hostname:192.0.2.7,port:41:42:43:44:45:46}]}"},
	{"get_lldp_neighbors", values{"lldpLocSysName.0": "sw1"}, "{}"},
	{"get_lldp_neighbors", nil, "{}" + lacks("LLDP-MIB")},
}

func TestGetters(t *testing.T) {
	for _, c := range cases {
		if got := call(t, start(t, c.values), c.getter); got != c.want {
			t.Errorf("%s\ngot  %s\nwant %s", c.getter, got, c.want)
		}
	}
}

func TestAnErrorInAnyRequestFailsTheGetter(t *testing.T) {
	for _, c := range cases {
		agent := start(t, c.values)
		for failing := 1; !strings.HasPrefix(c.want, "error"); failing++ {
			requests := 0
			agent.Meddle(func(_, reply *gosnmp.SnmpPacket) bool {
				if requests++; requests == failing {
					reply.Error = gosnmp.NoAccess
				}
				return true
			})
			got := call(t, agent, c.getter)
			if agent.Meddle(nil); requests < failing {
				break
			}
			if !strings.Contains(got, "noAccess") {
				t.Errorf("%s with request %d refused: %s", c.getter, failing, got)
			}
		}
	}
}

func TestCiscoHasATableForEachVLAN(t *testing.T) {
	const state = "1.3.6.1.4.1.9.9.46.1.3.1.1.2.1."
	agent := start(t, values{state + "1": 1, state + "20": 1, state + "30": 2, state + "1002": 1, "dot1dTpFdbPort.0.0.0.0.0.1": 1})
	for vlan, index := range map[int]int{1: 2, 20: 10} {
		agent.Serve(fmt.Sprint(snmptest.Community, "@", vlan), values{fmt.Sprint("dot1dTpFdbPort.0.0.0.0.0.", vlan): 1, "dot1dBasePortIfIndex.1": index})
	}
	const rest = "static:false,active:true,moves:-1,last_move:-1}"
	want := "[{mac:00:00:00:00:00:01,interface:GigabitEthernet0/1,vlan:1," + rest + ",{mac:00:00:00:00:00:14,interface:eth0,vlan:20," + rest + "]"
	if got := call(t, agent, "get_mac_address_table"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	agent.Meddle(func(request, reply *gosnmp.SnmpPacket) bool {
		if strings.HasSuffix(request.Community, "@20") {
			reply.Error = gosnmp.AuthorizationError
		}
		return true
	})
	if got := call(t, agent, "get_mac_address_table"); !strings.Contains(got, "error: this switch has a table for each VLAN, under the community with @20") {
		t.Error(got)
	}
}

func TestCiscoAgentWithNoContextsIsNotOneThatLacksSome(t *testing.T) {
	t.Parallel()
	const state = "1.3.6.1.4.1.9.9.46.1.3.1.1.2.1."
	for served, want := range map[string]string{
		"":    "interface:GigabitEthernet0/1,vlan:0,static:false,active:true,moves:-1,last_move:-1}]The agent answers in no VLAN's own context",
		"@1":  "error: this switch has a table for each VLAN, under the community with @20 ",
		"@20": "error: this switch has a table for each VLAN, under the community with @1 ",
	} {
		t.Run(served, func(t *testing.T) {
			t.Parallel()
			agent := start(t, values{state + "1": 1, state + "20": 1, "dot1dTpFdbPort.0.0.0.0.0.1": 1})
			if agent.Settings.Timeout = 3 * time.Second; served != "" {
				agent.Serve(snmptest.Community+served, values{})
			}
			if got := call(t, agent, "get_mac_address_table"); !strings.Contains(got, want) {
				t.Error(got)
			}
		})
	}
}
