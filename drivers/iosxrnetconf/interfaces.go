package iosxrnetconf

import (
	"context"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/xmlreply"
)

const interfacesModel = "pfi-im-cmd-oper"

// Interfaces is get_interfaces.
func (d *Driver) Interfaces(ctx context.Context) (drivers.Table[string, drivers.Interface], error) {
	return parsed(parseInterfaces)(d.get(ctx, model(interfacesModel, "interfaces",
		in("interfaces/interface", each("interface-name description")),
		in("interface-xr/interface", each("interface-name line-state state mac-address/address bandwidth mtu")))))
}

func parseInterfaces(data *xmlreply.Node) (interfaces drivers.Table[string, drivers.Interface]) {
	descriptions := map[string]string{}
	for _, row := range data.All("interfaces/interfaces/interface") {
		descriptions[row.Text("interface-name")] = row.Text("description")
	}
	for _, row := range data.All("interfaces/interface-xr/interface") {
		name := row.Need("interface-name")
		interfaces.Set(name, drivers.Interface{
			IsUp: row.Text("line-state") == "im-state-up", IsEnabled: row.Text("state") != "im-state-admin-down",
			Description: descriptions[name], LastFlapped: -1, MTU: row.Int("mtu", 0), Speed: row.Float("bandwidth", 0) * 0.001,
			MACAddress: orAsItIs(netparse.MAC, row.Text("mac-address/address")),
		})
	}
	return interfaces
}

// orAsItIs tidies text that need not be of the kind that tidy reads.
func orAsItIs(tidy func(string) (string, error), text string) string {
	if tidied, err := tidy(text); err == nil {
		return tidied
	}
	return text
}

// InterfacesCounters is get_interfaces_counters.
func (d *Driver) InterfacesCounters(ctx context.Context) (drivers.Table[string, drivers.InterfaceCounters], error) {
	counters := each(`multicast-packets-sent output-drops bytes-sent output-errors bytes-received packets-sent input-errors
		broadcast-packets-sent multicast-packets-received broadcast-packets-received input-drops packets-received`)
	return parsed(parseCounters)(d.get(ctx, model(interfacesModel, "interfaces/interface-xr/interface",
		in("interface-name"), in("interface-statistics", in("stats-type"), in("full-interface-stats", counters)))))
}

func parseCounters(data *xmlreply.Node) (counters drivers.Table[string, drivers.InterfaceCounters]) {
	for _, row := range data.All("interfaces/interface-xr/interface") {
		name := row.Need("interface-name")
		if number, ok := strings.CutPrefix(name, "Loopback"); ok && number != "" && strings.Trim(number, "0123456789") == "" {
			continue
		}
		stats, missing := row.Find("interface-statistics/full-interface-stats"), 0
		if row.Text("interface-statistics/stats-type") == "basic" {
			stats, missing = nil, -1
		}
		count := func(name string) int { return stats.Int(name, missing) }
		counters.Set(name, drivers.InterfaceCounters{
			TxOctets: count("bytes-sent"), RxOctets: count("bytes-received"),
			TxUnicastPackets: count("packets-sent"), RxUnicastPackets: count("packets-received"),
			TxMulticastPackets: count("multicast-packets-sent"), RxMulticastPackets: count("multicast-packets-received"),
			TxBroadcastPackets: count("broadcast-packets-sent"), RxBroadcastPackets: count("broadcast-packets-received"),
			TxDiscards: count("output-drops"), RxDiscards: count("input-drops"),
			TxErrors: count("output-errors"), RxErrors: count("input-errors"),
		})
	}
	return counters
}

const (
	ipv4Details = "ipv4-network/nodes/node/interface-data/vrfs/vrf/details/detail"
	ipv6Details = "ipv6-network/nodes/node/interface-data/vrfs/vrf/global-details/global-detail"
)

// InterfacesIP is get_interfaces_ip.
func (d *Driver) InterfacesIP(ctx context.Context) (drivers.Table[string, drivers.InterfaceIP], error) {
	return parsed(parseAddresses)(d.getSeveral(ctx, model("ipv4-io-oper", ipv4Details), model("ipv6-ma-oper", ipv6Details)))
}

func parseAddresses(data *xmlreply.Node) (addresses drivers.Table[string, drivers.InterfaceIP]) {
	for _, row := range data.All(ipv4Details) {
		entry := addresses.At(row.Need("interface-name"))
		entry.AddIPv4(address(row, "primary-address"), row.Int("prefix-length", 0))
		for _, secondary := range row.All("secondary-address") {
			entry.AddIPv4(address(secondary, "address"), secondary.Int("prefix-length", 0))
		}
	}
	for _, row := range data.All(ipv6Details) {
		entry := addresses.At(row.Need("interface-name"))
		if entry.IPv6 == nil {
			entry.IPv6 = new(drivers.Table[string, drivers.IPPrefix])
		}
		for _, global := range row.All("address") {
			entry.AddIPv6(address(global, "address"), global.Int("prefix-length", 0))
		}
	}
	return addresses
}

const arpEntries = "arp/nodes/node/entries/entry"

// ARPTable is get_arp_table.
func (d *Driver) ARPTable(ctx context.Context, vrf string) ([]drivers.ARPEntry, error) {
	if vrf != "" {
		return nil, drivers.Errorf(drivers.ErrUnsupported, "the ARP table cannot be read by VRF on this platform")
	}
	return parsed(parseARP)(d.get(ctx, model("ipv4-arp-oper", arpEntries)))
}

func parseARP(data *xmlreply.Node) []drivers.ARPEntry {
	rows := data.All(arpEntries)
	table := make([]drivers.ARPEntry, len(rows))
	for i, row := range rows {
		table[i] = drivers.ARPEntry{Interface: row.Text("interface-name"), MAC: row.MAC("hardware-address"), IP: address(row, "address"), Age: row.Float("age", 0)}
	}
	return table
}

const macDetails = "l2vpn-forwarding/nodes/node/l2fibmac-details"

// MACTable is get_mac_address_table.
func (d *Driver) MACTable(ctx context.Context) ([]drivers.MACEntry, error) {
	return parsed(parseMACs)(d.get(ctx, model("l2vpn-oper", macDetails)))
}

func parseMACs(data *xmlreply.Node) []drivers.MACEntry {
	rows := data.All(macDetails + "/l2fibmac-detail")
	table := make([]drivers.MACEntry, len(rows))
	for i, row := range rows {
		row.Need("address")
		// A bridge domain that is not named after a VLAN has none.
		vlan, _ := strconv.Atoi(strings.ReplaceAll(row.Text("name"), "vlan", ""))
		table[i] = drivers.MACEntry{MAC: row.MAC("address"), Interface: row.Text("segment/ac/interface-handle"), VLAN: vlan, Active: true}
	}
	return table
}

const lldpNeighbors = "lldp/nodes/node/neighbors/details/detail/lldp-neighbor"

func (d *Driver) getLLDP(ctx context.Context) (*xmlreply.Node, error) {
	return d.get(ctx, model("ethernet-lldp-oper", lldpNeighbors))
}

// LLDPNeighbors is get_lldp_neighbors.
func (d *Driver) LLDPNeighbors(ctx context.Context) (drivers.Table[string, []drivers.LLDPNeighbor], error) {
	return parsed(parseLLDP)(d.getLLDP(ctx))
}

func parseLLDP(data *xmlreply.Node) (neighbors drivers.Table[string, []drivers.LLDPNeighbor]) {
	for _, row := range data.All(lldpNeighbors) {
		list := neighbors.At(row.Need("receiving-interface-name"))
		*list = append(*list, drivers.LLDPNeighbor{Hostname: row.Text("detail/system-name"), Port: row.Text("port-id-detail")})
	}
	return neighbors
}

// LLDPNeighborsDetail is get_lldp_neighbors_detail.
func (d *Driver) LLDPNeighborsDetail(ctx context.Context, iface string) (drivers.Table[string, []drivers.LLDPNeighborDetail], error) {
	neighbors, err := parsed(parseLLDPDetail)(d.getLLDP(ctx))
	return neighbors.Filter(func(name string, _ []drivers.LLDPNeighborDetail) bool {
		return iface == "" || netparse.Canonical(name) == netparse.Canonical(iface)
	}), err
}

func parseLLDPDetail(data *xmlreply.Node) (neighbors drivers.Table[string, []drivers.LLDPNeighborDetail]) {
	for _, row := range data.All(lldpNeighbors) {
		parent, detail := "None", row.Find("detail")
		if named := row.Find("receiving-parent-interface-name"); named != nil {
			parent = named.Text("")
		}
		list := neighbors.At(row.Need("receiving-interface-name"))
		*list = append(*list, drivers.LLDPNeighborDetail{
			ParentInterface: parent, RemoteChassisID: orAsItIs(netparse.MAC, row.Text("chassis-id")),
			RemotePort: row.Text("port-id-detail"), RemotePortDescription: detail.Text("port-description"),
			RemoteSystemName: detail.Text("system-name"), RemoteSystemDescription: detail.Text("system-description"),
			RemoteSystemCapab:       xmlreply.Read(detail, "system-capabilities", nil, netparse.LLDPCapabilities),
			RemoteSystemEnableCapab: xmlreply.Read(detail, "enabled-capabilities", nil, netparse.LLDPCapabilities),
		})
	}
	return neighbors
}
