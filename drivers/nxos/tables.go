package nxos

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netparse"
	"saltgate/drivers/nxos/nexus"
)

// Interfaces implements drivers.InterfacesGetter. A VLAN's interface has fields of its own.
func (d *Driver) Interfaces(ctx context.Context) (ports drivers.Table[string, drivers.Interface], _ error) {
	now := float64(d.now().UnixMicro()) / 1e6
	err := nexus.EachRow(ctx, d.api, "show interface", "interface", func(row jsonreply.Object) {
		name := row.Text("interface")
		row = row.Maybe()
		port := drivers.Interface{
			IsUp:        row.Is("state", "up") || row.Is("svi_admin_state", "up"),
			IsEnabled:   cmp.Or(row.Text("admin_state"), row.Text("svi_admin_state"), row.Text("state")) == "up",
			Description: strings.Trim(cmp.Or(row.Text("desc"), row.Text("svi_desc")), `"`),
			LastFlapped: -1,
			MTU:         cmp.Or(firstNumber(row, "eth_mtu"), firstNumber(row, "svi_mtu")),
			Speed:       float64(cmp.Or(firstNumber(row, "eth_bw"), firstNumber(row, "svi_bw"))) / 1000,
		}
		port.MACAddress, _ = netparse.MAC(strings.TrimSpace(cmp.Or(row.Text("eth_hw_addr"), row.Text("svi_mac")))) // Not every interface has one.
		if flapped := row.Text("eth_link_flapped"); flapped != "" && flapped != "never" {
			// Some releases write a duration as ISO 8601 does, P2DT3H.
			age, err := netparse.Age(strings.ToLower(strings.TrimLeft(flapped, "PT")))
			if port.LastFlapped = now - float64(age); err != nil {
				row.Fail(`"eth_link_flapped"`)
			}
		}
		ports.Set(name, port)
	})
	return ports, err
}

// firstNumber reads a field that some releases repeat in a list. It is 0 if missing or empty.
func firstNumber(row jsonreply.Object, key string) int {
	texts := row.Texts(key)
	if len(texts) == 0 || texts[0] == "" {
		return 0
	}
	n, err := strconv.Atoi(strings.TrimSpace(texts[0]))
	if err != nil {
		row.Fail(strconv.Quote(key))
	}
	return n
}

// InterfacesIP implements drivers.InterfacesIPGetter.
func (d *Driver) InterfacesIP(ctx context.Context) (ports drivers.Table[string, drivers.InterfaceIP], _ error) {
	type address struct {
		ip     string
		length int
	}
	primaries := map[string]address{}
	var lenders drivers.Table[string, string]
	err := nexus.EachRow(ctx, d.api, "show ip interface", "intf", func(row jsonreply.Object) {
		name := row.Text("intf-name")
		if ip := row.Maybe().IP("prefix"); ip != "" {
			primaries[name] = address{ip, row.Int("masklen")}
			ports.At(name).AddIPv4(ip, row.Int("masklen"))
		} else if row.Has("unnum-intf") {
			lenders.Set(name, row.Text("unnum-intf"))
		}
		for secondary := range nexus.Rows(row, "secondary_address") {
			ports.At(name).AddIPv4(secondary.IP("prefix1"), secondary.Int("masklen1"))
		}
	})
	if err != nil {
		return ports, err
	}
	for name, lender := range lenders.All() {
		if lent, ok := primaries[lender]; ok {
			ports.At(name).AddIPv4(lent.ip, lent.length)
		}
	}
	err = nexus.EachRow(ctx, d.api, "show ipv6 interface", "intf", func(row jsonreply.Object) { addIPv6(ports.At(row.Text("intf-name")), row) })
	return ports, nexus.UnlessFeatureIsOff(err)
}

func addIPv6(port *drivers.InterfaceIP, row jsonreply.Object) {
	port.IPv6 = cmp.Or(port.IPv6, new(drivers.Table[string, drivers.IPPrefix]))
	addresses := row.Maybe().Texts("addr")
	for nested := range nexus.Rows(row, "addr") {
		addresses = append(addresses, nested.Texts("addr")...)
	}
	_, usual, _ := strings.Cut(row.Maybe().Text("prefix"), "/")
	for _, text := range addresses {
		text, bits, _ := strings.Cut(text, "/")
		ip, errIP := netparse.IP(text)
		length, errLength := strconv.Atoi(cmp.Or(bits, usual, "128"))
		if errIP != nil || errLength != nil {
			row.Fail("an address")
		}
		port.AddIPv6(ip, length)
	}
}

// ARPTable implements drivers.ARPTableGetter, for the default VRF.
func (d *Driver) ARPTable(ctx context.Context, vrf string) (table []drivers.ARPEntry, _ error) {
	if vrf != "" {
		return nil, drivers.Errorf(drivers.ErrUnsupported, "VRF support has not been added for this getter on this platform.")
	}
	err := nexus.EachRow(ctx, d.api, "show ip arp", "vrf", func(instance jsonreply.Object) {
		table = slices.Grow(table, instance.MostRows())
		for row := range nexus.Rows(instance, "adj") {
			entry := drivers.ARPEntry{Interface: row.Maybe().Text("intf-out"), IP: row.IP("ip-addr-out"), Age: nexus.ARPAge(row.Maybe().Text("time-stamp"))}
			entry.MAC, _ = netparse.MAC(row.Maybe().Text("mac")) // An incomplete entry has none.
			table = append(table, entry)
		}
	})
	return table, err
}

// MACTable implements drivers.MACTableGetter.
func (d *Driver) MACTable(ctx context.Context) ([]drivers.MACEntry, error) {
	reply, err := d.api.JSON(ctx, "show mac address-table")
	if err != nil {
		return nil, err
	}
	table := make([]drivers.MACEntry, 0, reply.MostRows())
	for row := range nexus.Rows(reply, "mac_address") {
		entry := drivers.MACEntry{MAC: row.MAC("disp_mac_addr"), Interface: row.Maybe().Text("disp_port"), Active: true}
		entry.VLAN, _ = strconv.Atoi(row.Text("disp_vlan")) // The switch's own addresses have a dash.
		entry.Static = !row.Maybe().Is("disp_is_static", "0") && !row.Maybe().Is("disp_is_static", "disabled")
		table = append(table, entry)
	}
	return table, reply.Err()
}

// BGPNeighbors implements drivers.BGPNeighborsGetter.
func (d *Driver) BGPNeighbors(ctx context.Context) (vrfs drivers.Table[string, drivers.BGPInstance], _ error) {
	err := nexus.EachRow(ctx, d.api, "show bgp all summary vrf all", "vrf", func(vrf jsonreply.Object) {
		instance := vrfs.At(nexus.BGPInstanceName(vrf.Text("vrf-name-out")))
		instance.RouterID = vrf.Text("vrf-router-id")
		for af := range nexus.Rows(vrf, "af") {
			for saf := range nexus.Rows(af, "saf") {
				for row := range nexus.Rows(saf, "neighbor") {
					address, state := row.IP("neighborid"), row.Text("state")
					peer := instance.Peers.At(address)
					peer.LocalAS, peer.RemoteAS, peer.RemoteID, peer.Uptime = vrf.ASN("vrf-local-as"), row.ASN("neighboras"), address, -1
					peer.IsUp, peer.IsEnabled = state == "Established" || state == "Closing", !strings.Contains(state, "Shut")
					peer.AddressFamily.Set(familyName(af.Int("af-id"), saf.Int("safi")), drivers.BGPPrefixes{
						ReceivedPrefixes: row.Int("prefixreceived"), AcceptedPrefixes: -1, SentPrefixes: -1,
					})
				}
			}
		}
	})
	return vrfs, nexus.UnlessFeatureIsOff(err)
}

// familyName goes by IANA's numbers.
func familyName(afi, safi int) string {
	switch [2]int{afi, safi} {
	case [2]int{1, 1}:
		return "ipv4"
	case [2]int{2, 1}:
		return "ipv6"
	case [2]int{1, 128}:
		return "vpnv4"
	case [2]int{2, 128}:
		return "vpnv6"
	case [2]int{25, 70}:
		return "l2vpn"
	}
	return fmt.Sprintf("afi%d-safi%d", afi, safi)
}
