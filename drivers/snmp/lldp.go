package snmp

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/transport/snmp"
)

// LLDPNeighbors names a neighbor that gives no name by its chassis.
func (d *Driver) LLDPNeighbors(ctx context.Context) (table drivers.Table[string, []drivers.LLDPNeighbor], err error) {
	details, err := d.LLDPNeighborsDetail(ctx, "")
	for local, neighbors := range details.All() {
		for _, n := range neighbors {
			*table.At(local) = append(*table.At(local), drivers.LLDPNeighbor{Hostname: cmp.Or(n.RemoteSystemName, n.RemoteChassisID), Port: n.RemotePort})
		}
	}
	return table, err
}

// LLDPNeighborsDetail reads lldpRemTable.
func (d *Driver) LLDPNeighborsDetail(ctx context.Context, iface string) (drivers.Table[string, []drivers.LLDPNeighborDetail], error) {
	return read(ctx, d.Agent, func(r *reader) (table drivers.Table[string, []drivers.LLDPNeighborDetail]) {
		chassis := r.cells("lldpRemChassisId")
		if len(chassis) == 0 {
			r.explainEmpty("LLDP-MIB", "lldpMIB")
			return table
		}
		const chassisIsMAC, portIsMAC = 4, 3
		ports := r.ports()
		localName, wanted := r.lldpPorts(ports), cmp.Or(ports.byLabel[iface], iface)
		chassisKinds, portKinds, portIDs := r.column("lldpRemChassisIdSubtype"), r.column("lldpRemPortIdSubtype"), r.column("lldpRemPortId")
		portTexts, names, descriptions := r.column("lldpRemPortDesc"), r.column("lldpRemSysName"), r.column("lldpRemSysDesc")
		supported, enabled := r.column("lldpRemSysCapSupported"), r.column("lldpRemSysCapEnabled")
		seen := map[string]bool{}
		for _, cell := range chassis {
			if len(cell.OID) < 2 {
				r.badRow("lldpRemChassisId", cell.OID)
				break
			}
			// The index is a time mark, under several of which one neighbor may show, then the port, then a number.
			row, neighbor := cell.OID.String(), cell.OID[len(cell.OID)-2:]
			local := localName(neighbor[:1].String())
			if seen[neighbor.String()] || iface != "" && local != wanted {
				continue
			}
			seen[neighbor.String()] = true
			*table.At(local) = append(*table.At(local), drivers.LLDPNeighborDetail{
				RemoteChassisID: lldpID(cell, chassisKinds[row], chassisIsMAC), RemotePort: lldpID(portIDs[row], portKinds[row], portIsMAC),
				RemotePortDescription: text(portTexts[row]), RemoteSystemName: text(names[row]), RemoteSystemDescription: text(descriptions[row]),
				RemoteSystemCapab: capabilities(supported[row]), RemoteSystemEnableCapab: capabilities(enabled[row]),
			})
		}
		return table
	})
}

// lldpPorts returns what names one of LLDP's own port numbers. The standard makes
// that the bridge's port number, or else the ifIndex, but agents differ, so a name that they give comes first.
func (r *reader) lldpPorts(ports ports) func(number string) string {
	ids, descriptions, bridged := r.column("lldpLocPortId"), r.column("lldpLocPortDesc"), r.column("dot1dBasePortIfIndex")
	kinds := r.column("lldpLocPortIdSubtype")
	return func(number string) string {
		const interfaceName = 5
		byID, byDescription := ports.byLabel[text(ids[number])], ports.byLabel[text(descriptions[number])]
		if kinds[number].Int(0) == interfaceName {
			byID = cmp.Or(byID, text(ids[number]))
		}
		return cmp.Or(byID, byDescription, ports.byIndex[indexIn(bridged[number])], ports.name(number))
	}
}

// lldpID writes a chassis's or a port's id. In both, the subtype after that for a MAC address is for a network address.
func lldpID(id, subtype snmp.Var, isMAC int) string {
	octets := id.Octets()
	switch kind := subtype.Int(0); {
	case kind == isMAC && mac(id) != "":
		return mac(id)
	case kind == isMAC+1 && octets != "" && octets[0] <= 2:
		if address, ok := netip.AddrFromSlice([]byte(octets[1:])); ok {
			return address.String()
		}
	}
	trimmed := snmp.Var{Value: strings.TrimRight(octets, "\x00")}
	if trimmed.Syntax() == snmp.Binary {
		return id.Hex()
	}
	return text(id)
}

func capabilities(bits snmp.Var) (names []string) {
	for i, name := range []string{"other", "repeater", "bridge", "wlan-access-point", "router", "telephone", "docsis-cable-device", "station"} {
		if octets := bits.Octets(); octets != "" && octets[0]&(0x80>>i) != 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
