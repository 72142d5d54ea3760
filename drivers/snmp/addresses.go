package snmp

import (
	"context"
	"net"
	"net/netip"

	"saltgate/drivers"
	"saltgate/drivers/transport/snmp"
)

// address reads size arcs of an index.
func (r *reader) address(name string, index snmp.OID, from, size int) netip.Addr {
	if len(index) >= from+size {
		if octets, ok := octetsOf(index[from : from+size]); ok {
			address, _ := netip.AddrFromSlice(octets)
			return address
		}
	}
	r.badRow(name, index)
	return netip.Addr{}
}

// rowAddress takes an IPv4 address from a row's index, or from its own column where an agent just numbers its rows.
func (r *reader) rowAddress(name string, index snmp.OID, from int, addresses column) netip.Addr {
	if address, err := netip.ParseAddr(addresses[index.String()].Octets()); err == nil && len(index) < from+4 {
		return address
	}
	return r.address(name, index, from, 4)
}

// typedAddress reads an InetAddressType and an InetAddress. It is not valid if the type is neither IPv4 nor IPv6.
func (r *reader) typedAddress(name string, index snmp.OID, from int) netip.Addr {
	if len(index) <= from {
		r.badRow(name, index)
		return netip.Addr{}
	}
	// Types 3 and 4 have a zone after the address.
	size := map[uint32]int{1: 4, 2: 16, 3: 4, 4: 16}[index[from]]
	if size == 0 {
		return netip.Addr{}
	}
	// Some agents leave out the length.
	if from++; len(index)-from != size {
		from++
	}
	return r.address(name, index, from, size)
}

// InterfacesIP joins the three address tables, since agents fill different ones. An unknown prefix length is -1.
func (d *Driver) InterfacesIP(ctx context.Context) (drivers.Table[string, drivers.InterfaceIP], error) {
	return read(ctx, d.Agent, func(r *reader) (table drivers.Table[string, drivers.InterfaceIP]) {
		ports := r.ports()
		seen := map[[2]string]bool{}
		add := func(index string, address netip.Addr, length int) {
			key := [2]string{index, address.String()}
			if !address.IsValid() || address.IsUnspecified() || seen[key] {
				return
			}
			if seen[key] = true; address.Is4() {
				table.At(ports.name(index)).AddIPv4(address.String(), length)
			} else {
				table.At(ports.name(index)).AddIPv6(address.String(), length)
			}
		}
		masks, addresses := r.column("ipAdEntNetMask"), r.column("ipAdEntAddr")
		for _, cell := range r.cells("ipAdEntIfIndex") {
			length, bits := net.IPMask(net.ParseIP(masks[cell.OID.String()].Octets()).To4()).Size()
			if bits == 0 {
				length = -1
			}
			add(indexIn(cell), r.rowAddress("ipAdEntIfIndex", cell.OID, 0, addresses), length)
		}
		for _, cell := range r.cells("ipv6AddrPfxLength") {
			if address := r.address("ipv6AddrPfxLength", cell.OID, max(len(cell.OID)-16, 1), 16); address.IsValid() {
				add(cell.OID[:1].String(), address, cell.Int(-1))
			}
		}
		const broadcast = 3
		kinds, prefixes, prefixTable := r.column("ipAddressType"), r.column("ipAddressPrefix"), snmp.MustOID("ipAddressPrefixEntry")
		for _, cell := range r.cells("ipAddressIfIndex") {
			address, length := r.typedAddress("ipAddressIfIndex", cell.OID, 0), -1
			// The prefix is a pointer to a row whose index ends in its length.
			if row, _ := snmp.ParseOID(prefixes[cell.OID.String()].Octets()); row.Under(prefixTable) && int(row[len(row)-1]) <= address.BitLen() {
				length = int(row[len(row)-1])
			}
			if kinds[cell.OID.String()].Int(0) != broadcast {
				add(indexIn(cell), address, length)
			}
		}
		if table.Len() == 0 {
			r.explainEmpty("IP-MIB", "ip")
		}
		return table
	})
}

// ARPTable joins ipNetToMediaTable and ipNetToPhysicalTable. Neither has an age.
func (d *Driver) ARPTable(ctx context.Context, vrf string) ([]drivers.ARPEntry, error) {
	if vrf != "" {
		return nil, drivers.Errorf(drivers.ErrUnsupported, "SNMP cannot select a VRF by name; give the minion that VRF's context or community")
	}
	return read(ctx, d.Agent, func(r *reader) (entries []drivers.ARPEntry) {
		const invalid = 2
		ports := r.ports()
		seen := map[[2]string]bool{}
		add := func(cell snmp.Var, address netip.Addr, kinds, indexes column) {
			if !address.Is4() || kinds[cell.OID.String()].Int(0) == invalid {
				return
			}
			index := cell.OID[:min(len(cell.OID), 1)].String()
			if stated := indexes[cell.OID.String()]; stated.Int(0) > 0 {
				index = indexIn(stated)
			}
			e := drivers.ARPEntry{Interface: ports.name(index), MAC: mac(cell), IP: address.String(), Age: -1}
			if key := [2]string{e.Interface, e.IP}; !seen[key] {
				seen[key], entries = true, append(entries, e)
			}
		}
		kinds, addresses, indexes := r.column("ipNetToMediaType"), r.column("ipNetToMediaNetAddress"), r.column("ipNetToMediaIfIndex")
		for _, cell := range r.cells("ipNetToMediaPhysAddress") {
			add(cell, r.rowAddress("ipNetToMediaPhysAddress", cell.OID, 1, addresses), kinds, indexes)
		}
		kinds = r.column("ipNetToPhysicalType")
		for _, cell := range r.cells("ipNetToPhysicalPhysAddress") {
			// Some agents fill a table that they do not keep with zeros, which name neither address.
			if cell.Type == snmp.String || len(cell.OID) > 1 {
				add(cell, r.typedAddress("ipNetToPhysicalPhysAddress", cell.OID, 1), kinds, nil)
			}
		}
		if entries == nil {
			r.explainEmpty("IP-MIB", "ip")
		}
		return entries
	})
}
