package junos

import (
	"context"
	"strings"

	"saltgate/drivers"
)

// The styles of Ethernet switching, each with RPCs of its own.
const (
	styleVLAN   = "VLAN"
	styleL2NG   = "VLAN_L2NG"
	styleBridge = "BRIDGE_DOMAIN"
	styleNone   = "NONE"
)

// macLayout names the parts of a forwarding table.
type macLayout struct{ rpc, row, mac, port, vlan string }

func macLayoutOf(style string) macLayout {
	const switching = "get-ethernet-switching-table-information"
	switch style {
	case styleBridge:
		return macLayout{"get-bridge-mac-table", "l2ald-mac-entry", "l2-mac-address", "l2-mac-logical-interface", "l2-bridge-vlan"}
	case styleL2NG:
		return macLayout{switching, "l2ng-l2ald-mac-entry-vlan", "l2ng-l2-mac-address", "l2ng-l2-mac-logical-interface", "l2ng-l2-vlan-id"}
	}
	return macLayout{switching, "ethernet-switching-table/mac-table-entry", "mac-address", "mac-interface", "mac-vlan-tag"}
}

// MACTable implements drivers.MACTableGetter.
func (d *Driver) MACTable(ctx context.Context) ([]drivers.MACEntry, error) {
	style, err := d.switchStyle(ctx)
	if err != nil {
		return nil, err
	}
	layout := macLayoutOf(style)
	table, err := read(ctx, d, wrap(layout.rpc, "", "<extensive/>"), layout.parse)
	if refused(err) && strings.Contains(err.Error(), "l2-learning subsystem") {
		return nil, nil
	}
	return table, err
}

func (l macLayout) parse(body *node) (table []drivers.MACEntry) {
	for _, group := range rows(body, l.row) {
		// Some releases list a VLAN's addresses inside it.
		entries := group.All("l2ng-mac-entry")
		if entries == nil {
			entries = []*node{group}
		}
		vlan := intOr(group.Text(l.vlan), 0)
		for _, row := range entries {
			// A star is where a VLAN floods.
			if mac := row.Text(l.mac); mac != "*" && (mac != "" || row.Has(l.port)) {
				row.Need(l.mac)
				table = append(table, drivers.MACEntry{
					MAC: row.MAC(l.mac), Interface: row.Text(l.port), VLAN: vlan, Static: row.Text("mac-type") == "Static", Active: true,
				})
			}
		}
	}
	return table
}

// vlanLayout names the parts of a list of VLANs.
type vlanLayout struct{ rpc, row, tag, name, members string }

var vlanLayouts = map[string]vlanLayout{
	styleBridge: {"get-bridge-instance-information", "l2ald-bridge-instance-group", "l2rtb-bridge-vlan", "l2rtb-bridging-domain", "l2rtb-interface-name"},
	styleVLAN:   {"get-vlan-information", "vlan", "vlan-tag", "vlan-name", "vlan-detail/vlan-member-list/vlan-member/vlan-member-interface"},
	styleL2NG: {
		"get-vlan-information", "l2ng-l2ald-vlan-instance-group", "l2ng-l2rtb-vlan-tag", "l2ng-l2rtb-vlan-name",
		"l2ng-l2rtb-vlan-member/l2ng-l2rtb-vlan-member-interface",
	},
}

// VLANs implements drivers.VLANsGetter.
func (d *Driver) VLANs(ctx context.Context) (all drivers.Table[drivers.Label, drivers.VLAN], _ error) {
	style, err := d.switchStyle(ctx)
	layout, switches := vlanLayouts[style]
	if err != nil || !switches {
		return all, err
	}
	return read(ctx, d, wrap(layout.rpc, "", ""), layout.parse)
}

func (l vlanLayout) parse(body *node) (all drivers.Table[drivers.Label, drivers.VLAN]) {
	for _, row := range rows(body, l.row) {
		vlan := drivers.VLAN{Name: row.Text(l.name)}
		for _, member := range texts(row, l.members) {
			if member != none {
				vlan.Interfaces = append(vlan.Interfaces, strings.ReplaceAll(member, "*", ""))
			}
		}
		all.Set(drivers.Named(row.TextOr(l.tag, none)), vlan)
	}
	return all
}
