package eos

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netparse"
)

// Interfaces implements drivers.InterfacesGetter.
func (d *Driver) Interfaces(ctx context.Context) (drivers.Table[string, drivers.Interface], error) {
	return read(ctx, d, "show interfaces", func(reply jsonreply.Object, ports *drivers.Table[string, drivers.Interface]) {
		ports.Grow(reply.Len("interfaces"))
		for name, row := range reply.Members("interfaces") {
			port := drivers.Interface{
				IsUp:        row.Is("lineProtocolStatus", "up"),
				Description: row.Text("description"),
				LastFlapped: row.FloatOr("lastStatusChangeTimestamp", -1),
				MTU:         row.Int("mtu"),
				Speed:       row.Float("bandwidth") / 1e6,
			}
			port.IsEnabled = port.IsUp || !row.Is("interfaceStatus", "disabled")
			port.MACAddress, _ = netparse.MAC(row.Maybe().Text("physicalAddress")) // A tunnel's may be of another kind.
			ports.Set(name, port)
		}
	})
}

// InterfacesCounters implements drivers.InterfacesCountersGetter.
func (d *Driver) InterfacesCounters(ctx context.Context) (drivers.Table[string, drivers.InterfaceCounters], error) {
	return read(ctx, d, "show interfaces", func(reply jsonreply.Object, ports *drivers.Table[string, drivers.InterfaceCounters]) {
		ports.Grow(reply.Len("interfaces"))
		for name, row := range reply.Members("interfaces") {
			if row.Is("hardware", "subinterface") {
				continue
			}
			counters := row.Maybe().Object("interfaceCounters")
			n := func(key string) int { return counters.IntOr(key, -1) }
			ports.Set(name, drivers.InterfaceCounters{
				TxOctets: n("outOctets"), RxOctets: n("inOctets"),
				TxUnicastPackets: n("outUcastPkts"), RxUnicastPackets: n("inUcastPkts"),
				TxMulticastPackets: n("outMulticastPkts"), RxMulticastPackets: n("inMulticastPkts"),
				TxBroadcastPackets: n("outBroadcastPkts"), RxBroadcastPackets: n("inBroadcastPkts"),
				TxDiscards: n("outDiscards"), RxDiscards: n("inDiscards"),
				TxErrors: n("totalOutErrors"), RxErrors: n("totalInErrors"),
			})
		}
	})
}

// InterfacesIP implements drivers.InterfacesIPGetter. Each interface has both families, even if empty.
func (d *Driver) InterfacesIP(ctx context.Context) (ports drivers.Table[string, drivers.InterfaceIP], _ error) {
	port := func(name string) *drivers.InterfaceIP {
		p := ports.At(name)
		if p.IPv4 == nil {
			p.IPv4, p.IPv6 = new(drivers.Table[string, drivers.IPPrefix]), new(drivers.Table[string, drivers.IPPrefix])
		}
		return p
	}
	v4, err := d.show(ctx, "show ip interface")
	if err != nil {
		return ports, err
	}
	for name, row := range v4.Members("interfaces") {
		p, addresses := port(name), row.Maybe().Object("interfaceAddress").Maybe()
		if primary := addresses.Object("primaryIp"); primary.Has("address") && !primary.Is("address", "0.0.0.0") {
			p.AddIPv4(primary.IP("address"), primary.Int("maskLen"))
		}
		for secondary := range addresses.List("secondaryIpsOrderedList") {
			p.AddIPv4(secondary.IP("address"), secondary.Int("maskLen"))
		}
	}
	v6, err := d.show(ctx, "show ipv6 interface")
	if err != nil && strings.Contains(err.Error(), "No IPv6 configured interfaces") {
		return ports, v4.Err()
	} else if err != nil {
		return ports, err
	}
	for name, row := range v6.Members("interfaces") {
		p := port(name)
		if local := row.Maybe().Object("linkLocal"); local.Maybe().Text("address") != "" {
			addIPv6(p, local, "::/0")
		}
		for address := range row.List("addresses") {
			addIPv6(p, address, "")
		}
	}
	return ports, firstError([]jsonreply.Object{v4, v6})
}

// addIPv6 takes missing for a subnet that is not given. If that is "", the subnet is required.
func addIPv6(port *drivers.InterfaceIP, row jsonreply.Object, missing string) {
	_, bits, _ := strings.Cut(cmp.Or(row.Maybe().Text("subnet"), missing), "/")
	length, err := strconv.Atoi(bits)
	if err != nil {
		row.Fail("the prefix length")
	}
	port.AddIPv6(row.IP("address"), length)
}

// Optics implements drivers.OpticsGetter.
func (d *Driver) Optics(ctx context.Context) (drivers.Table[string, drivers.Optics], error) {
	return read(ctx, d, "show interfaces transceiver", func(reply jsonreply.Object, ports *drivers.Table[string, drivers.Optics]) {
		ports.Grow(reply.Len("interfaces"))
		for name, row := range reply.Members("interfaces") {
			level := func(key string) drivers.OpticsLevel { return drivers.OpticsLevel{Instant: row.FloatOr(key, 0)} }
			ports.At(name).PhysicalChannels.Channel = []drivers.OpticsChannel{{
				State: drivers.OpticsState{InputPower: level("rxPower"), OutputPower: level("txPower"), LaserBiasCurrent: level("txBias")},
			}}
		}
	})
}

// VLANs implements drivers.VLANsGetter.
func (d *Driver) VLANs(ctx context.Context) (drivers.Table[drivers.Label, drivers.VLAN], error) {
	return read(ctx, d, "show vlan", func(reply jsonreply.Object, vlans *drivers.Table[drivers.Label, drivers.VLAN]) {
		for id, row := range reply.Members("vlans") {
			vlans.Set(drivers.Named(id), drivers.VLAN{Name: row.Text("name"), Interfaces: row.Object("interfaces").Keys()})
		}
	})
}

// MACTable implements drivers.MACTableGetter.
func (d *Driver) MACTable(ctx context.Context) ([]drivers.MACEntry, error) {
	return read(ctx, d, "show mac address-table", func(reply jsonreply.Object, table *[]drivers.MACEntry) {
		*table = make([]drivers.MACEntry, 0, reply.MostRows())
		for row := range reply.Maybe().Object("unicastTable").Maybe().List("tableEntries") {
			*table = append(*table, drivers.MACEntry{
				MAC: row.MAC("macAddress"), Interface: row.Maybe().Text("interface"), VLAN: row.Int("vlanId"),
				Static: row.Maybe().Is("entryType", "static"), Active: true, Moves: row.IntOr("moves", 0), LastMove: row.FloatOr("lastMove", 0),
			})
		}
	})
}

// ARPTable implements drivers.ARPTableGetter.
func (d *Driver) ARPTable(ctx context.Context, vrf string) ([]drivers.ARPEntry, error) {
	return read(ctx, d, "show arp vrf all", func(reply jsonreply.Object, table *[]drivers.ARPEntry) {
		for name, instance := range reply.Members("vrfs") {
			if vrf != "" && name != vrf {
				continue
			}
			*table = slices.Grow(*table, instance.MostRows())
			for row := range instance.Maybe().List("ipV4Neighbors") {
				*table = append(*table, drivers.ARPEntry{
					Interface: row.Text("interface"), MAC: row.MAC("hwAddress"), IP: row.IP("address"), Age: row.FloatOr("age", -1),
				})
			}
		}
	})
}

// LLDPNeighbors implements drivers.LLDPNeighborsGetter.
func (d *Driver) LLDPNeighbors(ctx context.Context) (drivers.Table[string, []drivers.LLDPNeighbor], error) {
	return read(ctx, d, "show lldp neighbors", func(reply jsonreply.Object, ports *drivers.Table[string, []drivers.LLDPNeighbor]) {
		ports.Grow(reply.Len("lldpNeighbors"))
		for row := range reply.List("lldpNeighbors") {
			port := ports.At(row.Text("port"))
			*port = append(*port, drivers.LLDPNeighbor{Hostname: row.Text("neighborDevice"), Port: row.Text("neighborPort")})
		}
	})
}

// LLDPNeighborsDetail implements drivers.LLDPNeighborsDetailGetter.
func (d *Driver) LLDPNeighborsDetail(ctx context.Context, iface string) (drivers.Table[string, []drivers.LLDPNeighborDetail], error) {
	line := "show lldp neighbors " + iface + " detail"
	return read(ctx, d, line, func(reply jsonreply.Object, ports *drivers.Table[string, []drivers.LLDPNeighborDetail]) {
		ports.Grow(reply.Len("lldpNeighbors"))
		for name, port := range reply.Maybe().Members("lldpNeighbors") {
			for row := range port.Maybe().List("lldpNeighborInfo") {
				neighbors := ports.At(name)
				*neighbors = append(*neighbors, lldpDetail(name, row.Maybe()))
			}
		}
	})
}

func lldpDetail(port string, row jsonreply.Object) drivers.LLDPNeighborDetail {
	far := row.Object("neighborInterfaceInfo").Maybe()
	neighbor := drivers.LLDPNeighborDetail{
		ParentInterface:         port,
		RemotePort:              strings.ReplaceAll(far.Text("interfaceId"), `"`, ""),
		RemotePortDescription:   far.Text("interfaceDescription"),
		RemoteSystemName:        row.Text("systemName"),
		RemoteSystemDescription: row.Text("systemDescription"),
		RemoteChassisID:         row.Text("chassisId"),
	}
	if row.Is("chassisIdType", "macAddress") {
		neighbor.RemoteChassisID = row.MAC("chassisId")
	}
	capabilities := row.Object("systemCapabilities")
	for _, key := range capabilities.Keys() {
		name := strings.ToLower(key)
		switch name {
		case "wlanaccesspoint":
			name = "wlan-access-point"
		case "docsis", "docsiscabledevice":
			name = "docsis-cable-device"
		case "stationonly":
			name = "station"
		}
		neighbor.RemoteSystemCapab = append(neighbor.RemoteSystemCapab, name)
		if capabilities.Bool(key) {
			neighbor.RemoteSystemEnableCapab = append(neighbor.RemoteSystemEnableCapab, name)
		}
	}
	slices.Sort(neighbor.RemoteSystemCapab)
	slices.Sort(neighbor.RemoteSystemEnableCapab)
	return neighbor
}
