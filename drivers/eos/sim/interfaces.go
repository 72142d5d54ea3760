package sim

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
)

// port names the Ethernet interface of a table's nth row.
func (m *machine) port(n int) string { return fmt.Sprint("Ethernet", n%m.Size.Interfaces+1) }

func (s *shell) showInterfaces([]string) reply {
	ports := object{}
	var text strings.Builder
	for name, node := range s.running.Under("interface") {
		n := len(ports) + 1
		status, protocol := "connected", "up"
		if node.Child("shutdown") != nil {
			status, protocol = "disabled", "down"
		}
		mtu, _ := strconv.Atoi(node.ValueOr("mtu", "9214"))
		ports[name] = object{
			"name": name, "interfaceStatus": status, "lineProtocolStatus": protocol, "description": node.ValueOr("description", ""),
			"hardware": "ethernet", "forwardingModel": "bridged", "duplex": "duplexFull", "autoNegotiate": "off", "loopbackMode": "loopbackNone",
			"mtu": mtu, "bandwidth": 25_000_000_000, "physicalAddress": sim.MAC(n).String(), "burnedInAddress": sim.MAC(n).String(),
			"lastStatusChangeTimestamp": 1700000000.25, "interfaceAddress": []object{},
			"interfaceStatistics": object{"updateInterval": 300.0, "inBitsRate": 1520.5, "inPktsRate": 1.5, "outBitsRate": 980.25, "outPktsRate": 0.75},
			"interfaceCounters": object{
				"inOctets": 9000 * n, "inUcastPkts": 50 * n, "inMulticastPkts": 7 * n, "inBroadcastPkts": 3 * n, "inDiscards": 1, "totalInErrors": 2,
				"outOctets": 8000 * n, "outUcastPkts": 40 * n, "outMulticastPkts": 6 * n, "outBroadcastPkts": 2 * n, "outDiscards": 3, "totalOutErrors": 4,
				"linkStatusChanges": 2, "counterRefreshTime": 1700000900.5,
				"inputErrorsDetail":  object{"runtFrames": 0, "giantFrames": 0, "fcsErrors": 2, "alignmentErrors": 0, "symbolErrors": 0, "rxPause": 0},
				"outputErrorsDetail": object{"collisions": 4, "lateCollisions": 0, "deferredTransmissions": 0, "txPause": 0},
			},
		}
		fmt.Fprintf(&text, "%s is %s, line protocol is %[2]s (%s)\n  Hardware is Ethernet, address is %s\n", name, protocol, status, sim.DottedMAC(n))
	}
	return reply{data: object{"interfaces": ports}, text: text.String()}
}

func (s *shell) showTransceivers([]string) reply {
	ports := object{}
	for n := range s.Size.Interfaces {
		ports[s.port(n)] = object{"mediaType": "25GBASE-SR", "rxPower": -2.5, "txPower": -1.25, "txBias": 7.5, "temperature": 33.5, "voltage": 3.3}
	}
	return reply{data: object{"interfaces": ports}}
}

// prefixes returns the addresses that follow the given words under an interface.
func prefixes(port *conftree.Node, words string) (found []netip.Prefix) {
	for rest := range port.Under(words) {
		if prefix, err := netip.ParsePrefix(strings.TrimSuffix(rest, " secondary")); err == nil {
			found = append(found, prefix)
		}
	}
	return found
}

func (s *shell) showIPInterfaces([]string) reply {
	ports := object{}
	for name, node := range s.running.Under("interface") {
		var addresses []object
		for _, p := range prefixes(node, "ip address") {
			addresses = append(addresses, object{"address": p.Addr(), "maskLen": p.Bits()})
		}
		if addresses != nil {
			ports[name] = object{"name": name, "interfaceAddress": object{"primaryIp": addresses[0], "secondaryIpsOrderedList": addresses[1:]}}
		}
	}
	return reply{data: object{"interfaces": ports}}
}

func (s *shell) showIPv6Interfaces([]string) reply {
	ports := object{}
	for name, node := range s.running.Under("interface") {
		var addresses []object
		for _, p := range prefixes(node, "ipv6 address") {
			addresses = append(addresses, object{"address": p.Addr(), "subnet": p.Masked()})
		}
		if addresses != nil {
			ports[name] = object{"name": name, "addresses": addresses, "linkLocal": object{"address": "fe80::1", "subnet": "fe80::/64"}}
		}
	}
	if len(ports) == 0 {
		return refuse("No IPv6 configured interfaces")
	}
	return reply{data: object{"interfaces": ports}}
}

func (s *shell) showLLDP(args []string) reply {
	only, detail := strings.CutSuffix(args[0], "detail")
	brief, full := []object{}, object{}
	for n := range min(s.Size.Peers, s.Size.Interfaces) {
		if only != "" && strings.TrimSpace(only) != s.port(n) {
			continue
		}
		name := fmt.Sprintf("spine%d.example.net", n+1)
		brief = append(brief, object{"port": s.port(n), "neighborDevice": name, "neighborPort": "Ethernet7", "ttl": 120})
		full[s.port(n)] = object{"lldpNeighborInfo": []object{{
			"systemName": name, "systemDescription": "A simulated spine", "chassisIdType": "macAddress", "chassisId": sim.DottedMAC(4096 + n),
			"systemCapabilities":    object{"bridge": true, "router": false},
			"neighborInterfaceInfo": object{"interfaceIdType": "interfaceName", "interfaceId": `"Ethernet7"`, "interfaceDescription": "downlink"},
		}}}
	}
	if detail {
		return reply{data: object{"lldpNeighbors": full}}
	}
	return reply{data: object{"lldpNeighbors": brief}}
}

func (s *shell) showMACs([]string) reply {
	rows := make([]object, s.Size.MACs)
	for n := range rows {
		rows[n] = object{"macAddress": sim.MAC(n).String(), "vlanId": 10, "interface": s.port(n), "entryType": "dynamic", "moves": 1, "lastMove": 1700000100.5}
	}
	return reply{data: object{"unicastTable": object{"tableEntries": rows}, "multicastTable": object{"tableEntries": []object{}}}}
}

func (s *shell) showARP([]string) reply {
	rows := make([]object, s.Size.ARPs)
	for n := range rows {
		rows[n] = object{"address": sim.IPv4(n), "hwAddress": sim.DottedMAC(n), "interface": "Vlan10, " + s.port(n), "age": n % 600}
	}
	return reply{data: object{"vrfs": object{"default": object{"ipV4Neighbors": rows, "totalEntries": len(rows)}}}}
}

// members lists the interfaces by the value of one of their settings.
func (s *shell) members(words, usual string) map[string][]string {
	groups := map[string][]string{}
	for name, node := range s.running.Under("interface") {
		group := node.ValueOr(words, usual)
		groups[group] = append(groups[group], name)
	}
	return groups
}

func (s *shell) showVLANs([]string) reply {
	members, vlans := s.members("switchport access vlan", "1"), object{}
	add := func(id, name string) {
		ports := object{}
		for _, port := range members[id] {
			ports[port] = object{"privatePromoted": false}
		}
		vlans[id] = object{"name": name, "status": "active", "interfaces": ports}
	}
	add("1", "default")
	for id, node := range s.running.Under("vlan") {
		add(id, node.ValueOr("name", fmt.Sprintf("VLAN%04s", id)))
	}
	return reply{data: object{"vlans": vlans}}
}

func (s *shell) showVRFs([]string) reply {
	members := s.members("vrf", "default")
	vrfs := object{"default": object{"routeDistinguisher": "", "interfaces": append([]string{}, members["default"]...)}}
	for name, node := range s.running.Under("vrf instance") {
		vrfs[name] = object{"routeDistinguisher": node.ValueOr("rd", ""), "interfaces": append([]string{}, members[name]...)}
	}
	return reply{data: object{"vrfs": vrfs}}
}
