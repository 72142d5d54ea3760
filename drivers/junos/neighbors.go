package junos

import (
	"cmp"
	"context"
	"strings"

	"saltgate/drivers"
)

// ARPTable implements drivers.ARPTableGetter.
func (d *Driver) ARPTable(ctx context.Context, vrf string) ([]drivers.ARPEntry, error) {
	if vrf != "" {
		return nil, drivers.Errorf(drivers.ErrUnsupported, "on Junos, get_arp_table cannot be limited to a VRF")
	}
	return read(ctx, d, "<get-arp-table-information><expiration-time/><no-resolve/></get-arp-table-information>", parseARP)
}

func parseARP(body *node) (table []drivers.ARPEntry) {
	for _, row := range rows(body, "arp-table-entry") {
		row.Need("ip-address")
		table = append(table, drivers.ARPEntry{
			Interface: row.Text("interface-name"), MAC: row.MAC("mac-address"), IP: row.IP("ip-address"), Age: row.Float("time-to-expire", -1),
		})
	}
	return table
}

// IPv6Neighbors implements drivers.IPv6NeighborsGetter.
func (d *Driver) IPv6Neighbors(ctx context.Context) ([]drivers.IPv6Neighbor, error) {
	return read(ctx, d, "<get-ipv6-nd-information/>", parseIPv6Neighbors)
}

func parseIPv6Neighbors(body *node) (table []drivers.IPv6Neighbor) {
	for _, row := range rows(body, "ipv6-nd-entry") {
		row.Need("ipv6-nd-neighbor-address")
		neighbor := drivers.IPv6Neighbor{
			Interface: row.Text("ipv6-nd-interface-name"), IP: row.IP("ipv6-nd-neighbor-address"),
			Age: row.Float("ipv6-nd-expire", -1), State: row.Text("ipv6-nd-state"),
		}
		if row.Text("ipv6-nd-neighbor-l2-address") != "none" {
			neighbor.MAC = row.MAC("ipv6-nd-neighbor-l2-address")
		}
		table = append(table, neighbor)
	}
	return table
}

const getLLDP = "<get-lldp-neighbors-information/>"

// LLDPNeighbors implements drivers.LLDPNeighborsGetter. A device without LLDP has none.
func (d *Driver) LLDPNeighbors(ctx context.Context) (drivers.Table[string, []drivers.LLDPNeighbor], error) {
	neighbors, err := read(ctx, d, getLLDP, parseLLDP)
	if lacking(err) {
		err = nil
	}
	return neighbors, err
}

func parseLLDP(body *node) (all drivers.Table[string, []drivers.LLDPNeighbor]) {
	for _, row := range rows(body, "lldp-neighbor-information") {
		local := firstOf(row, "lldp-local-port-id", "lldp-local-interface")
		if local == "" {
			row.Fail("the local interface")
		}
		list := all.At(local)
		*list = append(*list, drivers.LLDPNeighbor{
			Hostname: row.TextOr("lldp-remote-system-name", none), Port: cmp.Or(firstOf(row, "lldp-remote-port-id", "lldp-remote-port-description"), none),
		})
	}
	return all
}

// firstOf returns the text of whichever of two children comes first.
func firstOf(n *node, one, other string) string {
	for _, child := range n.Children {
		if child.Name == one || child.Name == other {
			return child.Text("")
		}
	}
	return ""
}

// LLDPNeighborsDetail implements drivers.LLDPNeighborsDetailGetter.
func (d *Driver) LLDPNeighborsDetail(ctx context.Context, only string) (all drivers.Table[string, []drivers.LLDPNeighborDetail], _ error) {
	ports := []string{only}
	if only == "" {
		brief, err := d.LLDPNeighbors(ctx)
		if ports = brief.Keys(); err != nil || len(ports) == 0 {
			return all, err
		}
	}
	style, err := d.switchStyle(ctx)
	if err != nil {
		return all, err
	}
	// Which of the two a device knows goes mostly, not always, with its style of switching.
	form, other := [2]string{"get-lldp-interface-neighbors", "interface-device"}, [2]string{"get-lldp-interface-neighbors-information", "interface-name"}
	if style == styleVLAN {
		form, other = other, form
	}
	for _, port := range ports {
		neighbors, err := read(ctx, d, wrap(form[0], "", element(form[1], port)), parseLLDPDetail)
		if refused(err) && strings.Contains(err.Error(), "syntax error") {
			form, other = other, form
			neighbors, err = read(ctx, d, wrap(form[0], "", element(form[1], port)), parseLLDPDetail)
		}
		if err != nil {
			return all, err
		}
		if len(neighbors) > 0 {
			all.Set(port, neighbors)
		}
	}
	return all, nil
}

func parseLLDPDetail(body *node) (neighbors []drivers.LLDPNeighborDetail) {
	for _, row := range rows(body, "lldp-neighbor-information") {
		neighbors = append(neighbors, drivers.LLDPNeighborDetail{
			ParentInterface: row.Text("lldp-local-parent-interface-name"), RemoteChassisID: macOr(row.Text("lldp-remote-chassis-id")),
			RemotePort: row.Text("lldp-remote-port-id"), RemotePortDescription: row.Text("lldp-remote-port-description"),
			RemoteSystemName:        row.Text("lldp-remote-system-name"),
			RemoteSystemDescription: row.Text("lldp-system-description/lldp-remote-system-description"),
			RemoteSystemCapab:       capabilities(row.Text("lldp-remote-system-capabilities-supported")),
			RemoteSystemEnableCapab: capabilities(row.Text("lldp-remote-system-capabilities-enabled")),
		})
	}
	return neighbors
}

func capabilities(text string) (names []string) {
	text = strings.ReplaceAll(strings.ToLower(text), " ", "-")
	for _, name := range []string{"bridge", "docsis-cable-device", "other", "repeater", "router", "station", "telephone", "wlan-access-point"} {
		if strings.Contains(text, name) {
			names = append(names, name)
		}
	}
	return names
}
