package sim

import (
	"cmp"
	"fmt"
	"strings"

	"saltgate/devices/sim"
)

func portName(i int) string { return fmt.Sprintf("ge-%d/0/%d", i/48, i%48) }

func (m *machine) unitName(i int) string { return portName(i%m.Size.Interfaces) + ".0" }

func (m *machine) interfaces(rpc *node) (string, bool) {
	switch rpc.Name {
	case "get-interface-information":
		if rpc.Has("routing-instance") {
			return el("interface-information", el("physical-interface", leaves("name", "em0"), el("logical-interface", leaves("name", "em0.0"),
				addressFamily("inet", "128.0.0.1/2", "128.0.0.4/2")))), true
		}
		return el("interface-information", m.ports(rpc.Has("extensive"))), true
	case "get-interface-optics-diagnostics-information":
		return el("interface-information", el("physical-interface", leaves("name", portName(0)), el("optics-diagnostics",
			leaves("laser-bias-current", "6.120", "laser-output-power-dbm", "-2.31", "rx-signal-avg-optical-power-dbm", "- Inf")))), true
	case "get-arp-table-information":
		return el("arp-table-information", each(m.Size.ARPs, func(i int) string {
			return el("arp-table-entry", leaves("mac-address", sim.MAC(i), "ip-address", sim.IPv4(i), "interface-name", m.unitName(i), "time-to-expire", 1200))
		})), true
	case "get-ipv6-nd-information":
		return el("ipv6-nd-information", el("ipv6-nd-entry", leaves("ipv6-nd-neighbor-address", "2001:db8::1", "ipv6-nd-neighbor-l2-address", sim.MAC(1),
			"ipv6-nd-state", "reachable", "ipv6-nd-expire", 21, "ipv6-nd-interface-name", m.unitName(0)))), true
	case "get-ethernet-switching-table-information":
		if rpc.Has("summary") {
			return el("l2ng-l2ald-rtb-macdb"), true
		}
		return el("l2ng-l2ald-rtb-macdb", each(m.Size.MACs, func(i int) string {
			return el("l2ng-l2ald-mac-entry-vlan", leaves("l2ng-l2-mac-address", sim.MAC(i), "l2ng-l2-vlan-id", 10, "l2ng-l2-mac-logical-interface", m.unitName(i)))
		})), true
	case "get-vlan-information":
		return el("l2ng-l2ald-vlan-instance-information", m.vlans()), true
	case "get-lldp-neighbors-information", "get-lldp-interface-neighbors":
		if only := rpc.Text("interface-device"); only != "" && only != portName(0) {
			return el("lldp-neighbors-information"), true
		}
		return el("lldp-neighbors-information", el("lldp-neighbor-information", leaves(
			"lldp-local-port-id", portName(0), "lldp-local-parent-interface-name", "-", "lldp-remote-chassis-id", sim.MAC(1),
			"lldp-remote-port-id", "xe-0/0/7", "lldp-remote-port-description", "to the lab", "lldp-remote-system-name", "core1",
			"lldp-remote-system-capabilities-supported", "Bridge Router", "lldp-remote-system-capabilities-enabled", "Router"),
			el("lldp-system-description", leaves("lldp-remote-system-description", "A simulated router")))), true
	}
	return "", false
}

func addressFamily(name string, addresses ...string) string {
	return el("address-family", leaves("address-family-name", name), each(len(addresses), func(i int) string {
		return el("interface-address", leaves("ifa-local", addresses[i]))
	}))
}

func (m *machine) ports(extensive bool) string {
	configured := map[string]*statement{}
	for _, port := range m.running().all("interfaces interface") {
		configured[port.key] = port
	}
	return each(m.Size.Interfaces, func(i int) string {
		name := portName(i)
		port, status, counters := configured[name], "up", ""
		if port.all("disable") != nil {
			status = "down"
		}
		traffic := el("traffic-statistics", leaves("input-bytes", 1000*i, "output-bytes", 2000*i))
		if extensive {
			counters = traffic + el("input-error-list", leaves("input-errors", 0, "input-discards", 1)) +
				el("output-error-list", leaves("output-errors", 0, "output-drops", 2)) +
				el("ethernet-mac-statistics", leaves("input-unicasts", 10*i, "output-unicasts", 20*i, "input-broadcasts", 3, "output-broadcasts", 4,
					"input-multicasts", 5, "output-multicasts", 6))
		}
		var units strings.Builder
		for _, unit := range port.all("unit") {
			units.WriteString(el("logical-interface", leaves("name", name+"."+unit.key, "description", unit.value("description")), traffic, families(unit)))
		}
		return el("physical-interface", leaves(
			"name", name, "admin-status", status, "oper-status", status, "description", port.value("description"), "mtu", cmp.Or(port.value("mtu"), "1514"),
			"speed", "1000mbps", "current-physical-address", sim.MAC(1<<23+i), timed("interface-flapped", 3600), "1 hour ago"), counters, units.String())
	})
}

func families(unit *statement) (xml string) {
	for _, family := range []string{"inet", "inet6"} {
		var addresses []string
		for _, address := range unit.all("family " + family + " address") {
			addresses = append(addresses, address.key)
		}
		if addresses != nil {
			xml += addressFamily(family, addresses...)
		}
	}
	return xml
}

func (m *machine) vlans() string {
	members := map[string]string{}
	for _, port := range m.running().all("interfaces interface") {
		for _, unit := range port.all("unit") {
			for vlan := range strings.FieldsSeq(unit.value("family ethernet-switching vlan members")) {
				members[vlan] += el("l2ng-l2rtb-vlan-member", leaves("l2ng-l2rtb-vlan-member-interface", port.key+"."+unit.key+"*"))
			}
		}
	}
	vlans := m.running().all("vlans vlan")
	return each(len(vlans), func(i int) string {
		v := vlans[i]
		return el("l2ng-l2ald-vlan-instance-group", leaves("l2ng-l2rtb-vlan-name", v.key, "l2ng-l2rtb-vlan-tag", v.value("vlan-id")), members[v.key])
	})
}
