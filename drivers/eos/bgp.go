package eos

import (
	"context"
	"iter"
	"maps"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netparse"
)

const (
	showBGPSummary4 = "show ip bgp summary vrf all"
	showBGPSummary6 = "show ipv6 bgp summary vrf all"
)

// showBGPPeers returns the commands for IPv4 and for IPv6, about one address or ("") all.
func showBGPPeers(address string) []string {
	rest := strings.TrimLeft(address+" vrf all", " ")
	return []string{"show ip bgp neighbors " + rest, "show ipv6 bgp peers " + rest}
}

type peerKey struct{ vrf, address string }

func acceptedPrefixes(summary jsonreply.Object) iter.Seq2[peerKey, int] {
	return func(yield func(peerKey, int) bool) {
		for vrf, instance := range summary.Members("vrfs") {
			for address, peer := range instance.Maybe().Members("peers") {
				if !yield(peerKey{vrf, address}, peer.IntOr("prefixAccepted", 0)) {
					return
				}
			}
		}
	}
}

// BGPNeighbors implements drivers.BGPNeighborsGetter.
func (d *Driver) BGPNeighbors(ctx context.Context) (vrfs drivers.Table[string, drivers.BGPInstance], _ error) {
	replies, err := d.showAll(ctx, append([]string{showBGPSummary4, showBGPSummary6}, showBGPPeers("")...)...)
	if err != nil {
		return vrfs, err
	}
	for _, reply := range replies[2:] {
		for vrf, instance := range reply.Members("vrfs") {
			peers := &vrfs.At(vrf).Peers
			peers.Grow(instance.Len("peerList"))
			for row := range instance.List("peerList") {
				peer := drivers.BGPPeer{
					LocalAS: row.ASN("localAsn"), RemoteAS: row.ASN("asn"), RemoteID: row.IP("routerId"),
					IsUp:        row.Is("state", "Established"),
					IsEnabled:   !row.Is("state", "Idle") || !row.Maybe().Is("idleReason", "Administratively shut down"),
					Description: row.Maybe().Text("description"),
					Uptime:      row.IntOr("establishedTime", -1),
				}
				peer.AddressFamily.Grow(2)
				peer.AddressFamily.Set("ipv4", drivers.BGPPrefixes{ReceivedPrefixes: row.Int("prefixesReceived"), SentPrefixes: row.Int("prefixesSent")})
				peer.AddressFamily.Set("ipv6", drivers.BGPPrefixes{ReceivedPrefixes: row.Int("v6PrefixesReceived"), SentPrefixes: row.Int("v6PrefixesSent")})
				peers.Set(row.IP("peerAddress"), peer)
			}
		}
	}
	for i, family := range []string{"ipv4", "ipv6"} {
		for vrf, instance := range replies[i].Members("vrfs") {
			vrfs.At(vrf).RouterID = instance.IP("routerId")
		}
		for key, accepted := range acceptedPrefixes(replies[i]) {
			if peer := vrfs.At(key.vrf).Peers.Find(key.address); peer != nil {
				peer.AddressFamily.At(family).AcceptedPrefixes = accepted
			}
		}
	}
	if global := vrfs.Find("default"); global != nil {
		vrfs = vrfs.Filter(func(vrf string, _ drivers.BGPInstance) bool { return vrf != "default" })
		vrfs.Set("global", *global)
	}
	return vrfs, firstError(replies)
}

// BGPNeighborsDetail implements drivers.BGPNeighborsDetailGetter.
func (d *Driver) BGPNeighborsDetail(ctx context.Context, address string) (details drivers.BGPDetails, _ error) {
	lines, summaries := showBGPPeers(address), []string{showBGPSummary4, showBGPSummary6}
	if address != "" {
		if _, err := netparse.IP(address); err != nil {
			return details, err
		}
		family := 0
		if strings.Contains(address, ":") {
			family = 1
		}
		lines, summaries = lines[family:family+1], summaries[family:family+1]
	}
	results, err := d.run(ctx, batch{commands: plain(lines...), text: true})
	if err != nil {
		return details, err
	}
	replies, err := d.showAll(ctx, summaries...)
	if err != nil {
		return details, err
	}
	for i, result := range results {
		peers, err := parsePeerDetails(lines[i], result.output)
		if err != nil {
			return details, err
		}
		accepted := maps.Collect(acceptedPrefixes(replies[i]))
		for _, peer := range peers {
			peer.AcceptedPrefixCount = accepted[peerKey{peer.RoutingTable, peer.RemoteAddress}]
			sameAS := details.At(peer.RoutingTable).At(peer.RemoteAS)
			*sameAS = append(*sameAS, *peer)
		}
	}
	return details, firstError(replies)
}

// parsePeerDetails reads the text of both of EOS's routing agents, ribd and multi-agent.
func parsePeerDetails(line, output string) (peers []*drivers.BGPPeerDetail, _ error) {
	t := netparse.Table{Command: line}
	var p peerParser
	for line, words := range t.Rows(output) {
		if strings.HasPrefix(line, "BGP neighbor is ") {
			p = peerParser{Table: &t, peer: new(drivers.BGPPeerDetail)}
			peers = append(peers, p.peer)
		}
		if p.peer != nil {
			p.words = words
			p.read(strings.TrimLeft(line, " "))
		}
	}
	return peers, t.Err()
}

type peerParser struct {
	*netparse.Table
	peer  *drivers.BGPPeerDetail
	words []string
	// sent and received count the unicast prefixes of IPv4 and of IPv6.
	sent, received [2]int
}

// word returns the line's nth word, less its comma.
func (p *peerParser) word(n int) string {
	if n >= len(p.words) {
		p.Fail()
		return ""
	}
	return strings.TrimSuffix(p.words[n], ",")
}

func (p *peerParser) number(n int) int { return p.Int(p.word(n)) }

func (p *peerParser) read(line string) {
	peer := p.peer
	starts := func(prefix string) bool { return strings.HasPrefix(line, prefix) }
	switch {
	case starts("BGP neighbor is "):
		peer.RemoteAddress, peer.RemoteAS = p.IP(p.word(3)), p.ASN(p.word(6))
	case starts("BGP version "):
		peer.RouterID, peer.RoutingTable = p.IP(p.word(6)), p.word(8)
	case starts("Hold time is "):
		peer.Holdtime, peer.Keepalive = p.number(3), p.number(7)
	case starts("Configured hold time is "):
		peer.ConfiguredHoldtime, peer.ConfiguredKeepalive = p.number(4), p.number(8)
	case starts("BGP state is "):
		peer.ConnectionState, peer.Up = p.word(3), strings.Contains(line, ", up ")
	case starts("Last state was ") && len(p.words) > 3:
		peer.PreviousConnectionState = p.word(3)
	case starts("Last event was ") && len(p.words) > 3:
		peer.LastEvent = p.word(3)
	case starts("OutQ depth is "):
		peer.MessagesQueuedOut = p.number(3)
	case starts("Send-Q:"):
		queued, _, _ := strings.Cut(p.word(1), "/")
		peer.MessagesQueuedOut = p.Int(queued)
	case starts("Updates:"):
		peer.OutputUpdates, peer.InputUpdates = p.number(1), p.number(2)
	case starts("Total messages:"):
		peer.OutputMessages, peer.InputMessages = p.number(2), p.number(3)
	case starts("IPv4 Unicast:"):
		p.prefixes(0)
	case starts("IPv6 Unicast:"):
		p.prefixes(1)
	case starts("Inbound route map is "):
		peer.ImportPolicy = p.word(4)
	case starts("Outbound route map is "):
		peer.ExportPolicy = p.word(4)
	case starts("Nexthop matches local IP address:"):
		peer.Multihop = p.number(5) != 0 // So NAPALM has it, though this counts dropped updates.
	case starts("Local AS is "):
		peer.LocalAS = p.ASN(p.word(3))
	case starts("Local TCP address is ") && len(p.words) > 4:
		peer.LocalAddress, _ = netparse.IP(p.word(4)) // There is none before the first connection.
		peer.LocalAddressConfigured = peer.LocalAddress != ""
		if strings.Contains(line, "local port is") {
			peer.LocalPort = p.number(8)
		}
	case starts("Remote TCP address is ") && strings.Contains(line, "remote port is"):
		peer.RemotePort = p.number(8)
	}
}

// prefixes reads a row of the prefix statistics. The list of capabilities has rows that begin alike.
func (p *peerParser) prefixes(family int) {
	if len(p.words) < 4 || !strings.ContainsAny(p.words[2][:1], "0123456789") {
		return
	}
	p.sent[family], p.received[family] = p.number(2), p.number(3)
	p.peer.AdvertisedPrefixCount, p.peer.ReceivedPrefixCount = p.sent[0]+p.sent[1], p.received[0]+p.received[1]
}
