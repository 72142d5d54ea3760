package junos

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// eachInstanceWithPeers gives visit the BGP peers of each routing instance that has any.
// arguments are added to the request for them.
func (d *Driver) eachInstanceWithPeers(ctx context.Context, arguments string, visit func(instance string, peers []*node) error) error {
	list, err := d.RPC(ctx, "<get-instance-information/>")
	if err != nil {
		return err
	}
	for _, row := range rows(list, "instance-core") {
		instance := row.Need("instance-name")
		if instance == "" || strings.HasPrefix(instance, "__") {
			continue
		}
		body, err := d.RPC(ctx, wrap("get-bgp-neighbor-information", "", element("instance", instance)+arguments))
		if peers := rows(body, "bgp-peer"); len(peers) > 0 {
			err = visit(instance, peers)
		}
		if err = cmp.Or(err, body.Err()); err != nil {
			return err
		}
	}
	return list.Err()
}

func vrfName(instance string) string {
	if instance == "master" {
		return "global"
	}
	return instance
}

// endpoint reads an address that may have "+port" after it.
func endpoint(peer *node, path string) (address string, port int) {
	address, number, _ := strings.Cut(peer.Text(path), "+")
	return ipOr(address), intOr(number, 179)
}

func peerAddress(peer *node) (address string, port int) {
	if address, port = endpoint(peer, "peer-address"); !netparse.IsIP(address) {
		peer.Fail("the peer's address")
	}
	return address, port
}

// BGPNeighbors implements drivers.BGPNeighborsGetter.
func (d *Driver) BGPNeighbors(ctx context.Context) (all drivers.Table[string, drivers.BGPInstance], err error) {
	err = d.eachInstanceWithPeers(ctx, "", func(instance string, peers []*node) error {
		summary, err := d.RPC(ctx, wrap("get-bgp-summary-information", "", element("instance", instance)))
		all.Set(vrfName(instance), parsePeers(instance, peers, summary))
		return err
	})
	return all, err
}

func parsePeers(name string, peers []*node, summary *node) (instance drivers.BGPInstance) {
	for _, peer := range peers {
		address, _ := peerAddress(peer)
		instance.RouterID = cmp.Or(instance.RouterID, peer.Text("local-id"))
		extended := strings.Fields(strings.ToLower(peer.Text("bgp-option-information/bgp-options-extended")))
		instance.Peers.Set(address, drivers.BGPPeer{
			LocalAS: peer.ASN("local-as"), RemoteAS: peer.ASN("peer-as"), RemoteID: peer.Text("peer-id"), Description: peer.Text("description"),
			IsUp: established(peer), IsEnabled: !slices.Contains(extended, "shutdown"), AddressFamily: prefixCounts(name, peer),
		})
	}
	for _, row := range rows(summary, "bgp-peer") {
		address, _ := endpoint(row, "peer-address")
		if peer := instance.Peers.Find(address); peer != nil {
			peer.Uptime = seconds(row.Find("elapsed-time"), -1)
		}
	}
	return instance
}

func established(peer *node) bool { return peer.Text("peer-state") == "Established" }

var ribFamilies = map[string]string{"inet": "ipv4", "inet6": "ipv6", "inetflow": "flow"}

func prefixCounts(instance string, peer *node) (families drivers.Table[string, drivers.BGPPrefixes]) {
	unknown := drivers.BGPPrefixes{ReceivedPrefixes: -1, AcceptedPrefixes: -1, SentPrefixes: -1}
	families.Set("ipv4", unknown)
	families.Set("ipv6", unknown)
	if !established(peer) {
		return families
	}
	for _, rib := range peer.All("bgp-rib") {
		// A table is named [INSTANCE.]FAMILY.NUMBER. A VPN peer of the master also lists those of the instances that it feeds.
		parts := strings.Split("."+rib.Text("name"), ".")
		if family, ok := ribFamilies[parts[len(parts)-2]]; ok && (instance != "master" || len(parts) == 3) {
			families.Set(family, drivers.BGPPrefixes{
				ReceivedPrefixes: rib.Int("received-prefix-count", -1), AcceptedPrefixes: rib.Int("accepted-prefix-count", -1),
				SentPrefixes: rib.Int("advertised-prefix-count", 0),
			})
		}
	}
	return families
}

// BGPNeighborsDetail implements drivers.BGPNeighborsDetailGetter.
func (d *Driver) BGPNeighborsDetail(ctx context.Context, address string) (all drivers.BGPDetails, err error) {
	err = d.eachInstanceWithPeers(ctx, element("neighbor-address", address), func(instance string, peers []*node) error {
		for _, peer := range peers {
			detail := parsePeerDetail(peer)
			detail.RoutingTable = vrfName(instance)
			list := all.At(detail.RoutingTable).At(detail.RemoteAS)
			*list = append(*list, detail)
		}
		return nil
	})
	return all, err
}

func parsePeerDetail(peer *node) drivers.BGPPeerDetail {
	configured := peer.Find("bgp-option-information")
	flags := strings.Fields(configured.Text("bgp-options"))
	ribs := peer.All("bgp-rib")
	prefixes := func(path string) int {
		if len(ribs) == 0 {
			return -1
		}
		return sum(ribs, path)
	}
	p := drivers.BGPPeerDetail{
		Up: established(peer), LocalAS: peer.ASN("local-as"), RemoteAS: peer.ASN("peer-as"), RouterID: peer.Text("peer-id"),
		Multihop: slices.Contains(flags, "Multihop"), Multipath: slices.Contains(flags, "Multipath"),
		RemovePrivateAS: slices.Contains(flags, "RemovePrivateAS"),
		// These two are what NAPALM reads for them, odd as it is.
		LocalAddressConfigured: slices.Contains(flags, "AddressFamily"), LocalASPrepend: peer.Has("peer-addpath-not-supported"),
		ImportPolicy: configured.Text("import-policy"), ExportPolicy: configured.Text("export-policy"),
		InputMessages: peer.Int("input-messages", -1), OutputMessages: peer.Int("output-messages", -1),
		InputUpdates: peer.Int("input-updates", -1), OutputUpdates: peer.Int("output-updates", -1),
		MessagesQueuedOut: sum(peer.All("bgp-output-queue"), "count"), FlapCount: peer.Int("flap-count", 0),
		ConnectionState: peer.Text("peer-state"), PreviousConnectionState: peer.Text("last-state"), LastEvent: peer.Text("last-event"),
		Holdtime: peer.Int("active-holdtime", 0), ConfiguredHoldtime: configured.Int("holdtime", 0),
		Keepalive: peer.Int("keepalive-interval", 0), ConfiguredKeepalive: peer.Int("keepalive-interval", 0),
		ActivePrefixCount: prefixes("active-prefix-count"), ReceivedPrefixCount: prefixes("received-prefix-count"),
		AcceptedPrefixCount: prefixes("accepted-prefix-count"), SuppressedPrefixCount: prefixes("suppressed-prefix-count"),
		AdvertisedPrefixCount: prefixes("advertised-prefix-count"),
	}
	p.Suppress4ByteAS = p.RemoteAS != peer.ASN("peer-4byte-as-capability-advertised")
	p.LocalAddress, p.LocalPort = endpoint(peer, "local-address")
	p.RemoteAddress, p.RemotePort = peerAddress(peer)
	return p
}

func sum(nodes []*node, path string) (total int) {
	for _, n := range nodes {
		total += n.Int(path, 0)
	}
	return total
}
