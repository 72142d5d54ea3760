package iosxrnetconf

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/xmlreply"
)

const established = "bgp-st-estab"

func (d *Driver) getBGP(ctx context.Context) (*xmlreply.Node, error) {
	return d.get(ctx, model("ipv4-bgp-oper", "bgp/instances/instance", xmlreply.Element("instance-name", "default"), in("instance-active",
		in("default-vrf", each("global-process-info neighbors")), in("vrfs/vrf", each("vrf-name global-process-info neighbors")))))
}

// bgpVRFs yields each VRF under NAPALM's name for it. The global one is there even without BGP.
func bgpVRFs(data *xmlreply.Node) iter.Seq2[string, *xmlreply.Node] {
	return func(yield func(string, *xmlreply.Node) bool) {
		active := data.Find("bgp/instances/instance/instance-active")
		more := yield("global", active.Find("default-vrf"))
		for _, vrf := range active.All("vrfs/vrf") {
			more = more && yield(vrf.Need("vrf-name"), vrf)
		}
	}
}

// BGPNeighbors is get_bgp_neighbors.
func (d *Driver) BGPNeighbors(ctx context.Context) (drivers.Table[string, drivers.BGPInstance], error) {
	return parsed(parseBGPNeighbors)(d.getBGP(ctx))
}

func parseBGPNeighbors(data *xmlreply.Node) (instances drivers.Table[string, drivers.BGPInstance]) {
	for name, vrf := range bgpVRFs(data) {
		instance := instances.At(name)
		instance.RouterID = vrf.Text("global-process-info/vrf/router-id")
		for _, row := range vrf.All("neighbors/neighbor") {
			peer := drivers.BGPPeer{
				LocalAS: row.ASN("local-as"), RemoteAS: row.ASN("remote-as"), RemoteID: row.Text("router-id"), Description: row.Text("description"),
				IsEnabled: !isTrue(row, "is-administratively-shut-down"), IsUp: row.Text("connection-state") == established, Uptime: -1,
			}
			if peer.IsUp {
				peer.Uptime = row.Int("connection-established-time", 0)
			}
			peer.AddressFamily.Set(row.Text("connection-remote-address/afi"), prefixCounts(row))
			instance.Peers.Set(address(row, "neighbor-address"), peer)
		}
	}
	return instances
}

func prefixCounts(row *xmlreply.Node) drivers.BGPPrefixes {
	accepted := row.Int("af-data/prefixes-accepted", 0)
	return drivers.BGPPrefixes{
		AcceptedPrefixes: accepted, ReceivedPrefixes: accepted + row.Int("af-data/prefixes-denied", 0), SentPrefixes: row.Int("af-data/prefixes-advertised", 0),
	}
}

// BGPNeighborsDetail is get_bgp_neighbors_detail.
func (d *Driver) BGPNeighborsDetail(ctx context.Context, neighbor string) (drivers.BGPDetails, error) {
	return parsed(func(data *xmlreply.Node) drivers.BGPDetails {
		return parseBGPDetails(data, orAsItIs(netparse.IP, neighbor))
	})(d.getBGP(ctx))
}

func parseBGPDetails(data *xmlreply.Node, only string) (details drivers.BGPDetails) {
	for name, vrf := range bgpVRFs(data) {
		byAS, table, timers := details.At(name), vrf.TextOr("vrf-name", "default"), vrf.Find("global-process-info/vrf")
		for _, row := range vrf.All("neighbors/neighbor") {
			if only == "" || row.IP("neighbor-address") == only {
				peer := parsePeerDetail(row, timers)
				peer.RoutingTable = table
				list := byAS.At(peer.RemoteAS)
				*list = append(*list, peer)
			}
		}
	}
	return details
}

var previousStates = map[string]string{"0": "Unknown", "1": "Idle", "2": "Connect", "3": "OpenSent", "4": "OpenConfirm", "5": "Active", "6": "Established"}

func parsePeerDetail(row, timers *xmlreply.Node) drivers.BGPPeerDetail {
	end := func(name string) string { return cmp.Or(row.IP(name+"/ipv4-address"), row.IP(name+"/ipv6-address")) }
	counts, state := prefixCounts(row), row.Text("connection-state")
	return drivers.BGPPeerDetail{
		Up: state == established, ConnectionState: stateName(state), PreviousConnectionState: previousStates[row.TextOr("previous-connection-state", "0")],
		LocalAS: row.ASN("local-as"), RemoteAS: row.ASN("remote-as"), RouterID: row.IP("router-id"),
		LocalAddress: end("connection-local-address"), LocalPort: row.Int("connection-local-port", 0),
		LocalAddressConfigured: isTrue(row, "is-local-address-configured"),
		RemoteAddress:          end("connection-remote-address"), RemotePort: row.Int("connection-remote-port", 0),
		Multihop: isTrue(row, "is-external-neighbor-not-directly-connected"), Multipath: isTrue(row, "af-data/selective-multipath-eligible"),
		RemovePrivateAS: isTrue(row, "af-data/remove-private-as-from-updates"),
		ImportPolicy:    row.Text("af-data/route-policy-in"), ExportPolicy: row.Text("af-data/route-policy-out"),
		// InputMessages stays 0, as in NAPALM's recorded results.
		OutputMessages: row.Int("messages-sent", 0), MessagesQueuedOut: row.Int("messages-queued-out", 0),
		Suppress4ByteAS: isTrue(row, "suppress4-byte-as"), LocalASPrepend: !isTrue(row, "local-as-no-prepend"),
		Holdtime: cmp.Or(row.Int("hold-time", 0), timers.Int("hold-time", 0)), ConfiguredHoldtime: row.Int("configured-hold-time", 0),
		Keepalive: cmp.Or(row.Int("keep-alive-time", 0), timers.Int("keep-alive-time", 0)), ConfiguredKeepalive: row.Int("configured-keepalive", 0),
		ActivePrefixCount: row.Int("af-data/number-of-bestpaths", 0), ReceivedPrefixCount: counts.ReceivedPrefixes,
		AcceptedPrefixCount: counts.AcceptedPrefixes, SuppressedPrefixCount: counts.ReceivedPrefixes - counts.AcceptedPrefixes,
		AdvertisedPrefixCount: counts.SentPrefixes, FlapCount: row.Int("connection-down-count", 0),
	}
}

// stateName makes Open-Sent of bgp-st-open-sent.
func stateName(state string) string {
	if state == established {
		return "Established"
	}
	words := strings.Split(strings.TrimPrefix(state, "bgp-st-"), "-")
	for i, word := range words {
		if word != "" {
			words[i] = strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return strings.Join(words, "-")
}

// BGPConfig is get_bgp_config. As in NAPALM, neighbor counts only together with group.
func (d *Driver) BGPConfig(ctx context.Context, group, neighbor string) (drivers.Table[string, drivers.BGPGroup], error) {
	if group == "" {
		neighbor = ""
	}
	return parsed(func(data *xmlreply.Node) drivers.Table[string, drivers.BGPGroup] {
		return parseBGPConfig(data, group, orAsItIs(netparse.IP, neighbor))
	})(d.getRunning(ctx, model("ipv4-bgp-cfg", "bgp/instance", xmlreply.Element("instance-name", "default"))))
}

func parseBGPConfig(data *xmlreply.Node, onlyGroup, onlyNeighbor string) (groups drivers.Table[string, drivers.BGPGroup]) {
	if !data.Has("*") {
		return groups
	}
	process := data.Find("bgp/instance/instance-as/four-byte-as")
	asn, entity := process.Int("as", 0), process.Find("default-vrf/bgp-entity")
	if process != nil {
		asn += process.Parent.Int("as", 0) << 16
	}
	var members drivers.Table[string, drivers.Table[string, drivers.BGPNeighborConfig]]
	for _, row := range entity.All("neighbors/neighbor") {
		if peer := address(row, "neighbor-address"); onlyNeighbor == "" || peer == onlyNeighbor {
			members.At(row.Text("neighbor-group-add-member")).Set(peer, peerConfig(row, "neighbor-afs/neighbor-af/", asn))
		}
	}
	for _, row := range entity.All("neighbor-groups/neighbor-group") {
		const family = "neighbor-group-afs/neighbor-group-af/"
		if name := row.Need("neighbor-group-name"); onlyGroup == "" || name == onlyGroup {
			c := peerConfig(row, family, asn)
			// The type, remove_private_as and the empty prefix limit are the same for every group, as in NAPALM.
			groups.Set(name, drivers.BGPGroup{
				Type: "external", RemovePrivateAS: true, Description: c.Description, LocalAS: c.LocalAS, RemoteAS: c.RemoteAS, LocalAddress: c.LocalAddress,
				ImportPolicy: c.ImportPolicy, ExportPolicy: c.ExportPolicy, Multipath: isTrue(row, family+"multipath"),
				MultihopTTL: row.Int("ebgp-multihop/max-hop-count", 0), Neighbors: *members.At(name),
			})
		}
	}
	groups.Set("_", drivers.BGPGroup{LocalAS: asn, Neighbors: *members.At("")})
	return groups
}

// peerConfig reads a neighbor or a group. family is the path to its address families.
func peerConfig(row *xmlreply.Node, family string, asn int) drivers.BGPNeighborConfig {
	as := func(name string) int { return row.Int(name+"/as-xx", 0)<<16 + row.Int(name+"/as-yy", 0) }
	c := drivers.BGPNeighborConfig{
		Description: row.Text("description"), RemoteAS: as("remote-as"), LocalAS: cmp.Or(as("local-as"), asn),
		LocalAddress: orAsItIs(netparse.IP, row.Text("local-address/local-ip-address")), AuthenticationKey: row.Text("password/password"),
		ImportPolicy: row.Text(family + "route-policy-in"), ExportPolicy: row.Text(family + "route-policy-out"),
	}
	version, kind, _ := strings.Cut(strings.ToLower(row.Text(family+"af-name")), "-")
	if inet, ok := map[string]string{"ipv4": "inet", "ipv6": "inet6"}[version]; ok {
		most := row.Find(family + "maximum-prefixes")
		c.PrefixLimit.At(inet).Set(kind, drivers.PrefixLimit{
			Limit: most.Int("prefix-limit", 0), Teardown: &drivers.PrefixTeardown{Threshold: most.Int("warning-percentage", 0), Timeout: most.Int("restart-time", 0)},
		})
	}
	return c
}
