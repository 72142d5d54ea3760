package ios

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

// summaryRow is a neighbor in one address family of "show bgp all summary".
type summaryRow struct {
	family, routerID string
	// printed is the address as the device wrote it.
	address, printed        string
	localAS, remoteAS, outQ int
	age                     int
	// state is the count of prefixes if the session is established.
	state string
}

func parseSummary(t *netparse.Table, output string) (rows []summaryRow) {
	var row summaryRow
	var columns []string // A long address has a line to itself.
	for line, words := range t.Rows(output) {
		first := strings.TrimPrefix(words[0], "*") // The mark of a dynamic neighbor.
		if family, ok := strings.CutPrefix(line, "For address family: "); ok {
			row.family = strings.TrimSpace(family)
		} else if strings.Contains(line, " router identifier ") {
			row.routerID, row.localAS = t.IP(after(words, "identifier")), t.ASN(after(words, "number"))
		} else if len(columns) > 0 || startsRow(first) {
			if columns = append(columns, words...); len(columns) == 1 {
				continue
			}
			if len(columns) < 10 {
				break
			}
			row.printed = strings.TrimPrefix(columns[0], "*")
			row.address, row.remoteAS, row.outQ = t.IP(row.printed), t.ASN(columns[2]), t.Int(columns[7])
			row.age, row.state = t.Age(columns[8]), strings.Join(columns[9:], " ")
			rows, columns = append(rows, row), columns[:0]
		}
	}
	if len(columns) > 0 {
		t.Fail()
	}
	return rows
}

// startsRow reports whether a word looks like a neighbor's address, and is not a listen range of those listed after the table.
func startsRow(word string) bool {
	address, _, _ := strings.Cut(word, "%")
	return !strings.Contains(address, "/") && (strings.Count(address, ".") == 3 || strings.Count(address, ":") >= 2)
}

// BGPNeighbors implements drivers.BGPNeighborsGetter.
func (d *Driver) BGPNeighbors(ctx context.Context) (instances drivers.Table[string, drivers.BGPInstance], err error) {
	t := &netparse.Table{Command: "show bgp all summary"}
	summary, known, err := d.showIfKnown(ctx, t.Command)
	if !known || strings.Contains(summary, "BGP not active") {
		return instances, err
	}
	rows := parseSummary(t, summary)
	if t.Err() != nil {
		return instances, t.Err()
	}
	families := []string{"ipv4 unicast", "ipv4 multicast", "ipv6 unicast", "ipv6 multicast", "vpnv4 unicast", "vpnv6 unicast", "ipv4 mdt"}
	sessions := sessionIndex{}
	for i, family := range families {
		t := &netparse.Table{Command: "show bgp " + family + " neighbors"}
		if i >= 4 {
			t.Command = "show bgp " + family + " all neighbors"
		}
		output, _, err := d.showIfKnown(ctx, t.Command)
		sessions.add(parseSessions(t, output))
		if err = cmp.Or(err, t.Err()); err != nil {
			return instances, err
		}
	}
	for _, row := range rows {
		family := strings.ToLower(row.family)
		if !slices.Contains(families, family) {
			continue
		}
		if s := sessions.take(row); s != nil {
			instance := instances.At(s.vrf)
			instance.RouterID = row.routerID
			addPeer(instance.Peers.At(row.address), row, s, family)
		}
	}
	return instances, nil
}

func addPeer(peer *drivers.BGPPeer, row summaryRow, s *session, family string) {
	*peer = drivers.BGPPeer{
		LocalAS: row.localAS, RemoteAS: row.remoteAS, RemoteID: s.remoteID, IsUp: s.state == established,
		IsEnabled: !strings.Contains(row.state, "(Admin)"), Description: s.description, Uptime: -1, AddressFamily: peer.AddressFamily,
	}
	prefixes := drivers.BGPPrefixes{ReceivedPrefixes: -1, AcceptedPrefixes: -1, SentPrefixes: -1}
	if f := s.family(row.family); peer.IsUp {
		peer.Uptime = row.age
		prefixes = drivers.BGPPrefixes{ReceivedPrefixes: f.accepted, AcceptedPrefixes: f.accepted, SentPrefixes: f.sent}
	}
	peer.AddressFamily.Set(family, prefixes)
}

// sessionIndex finds the session of a row of the summary, which names no VRF.
type sessionIndex map[familyAddress][]*session

type familyAddress struct{ family, address string }

func (x sessionIndex) add(sessions []*session) {
	for _, s := range sessions {
		for _, f := range s.families {
			key := familyAddress{strings.ToLower(f.name), s.address}
			if !slices.ContainsFunc(x[key], func(other *session) bool { return other.vrf == s.vrf }) {
				x[key] = append(x[key], s)
			}
		}
	}
}

// take hands out the sessions that share an address, in different VRFs, one to a row.
func (x sessionIndex) take(row summaryRow) *session {
	key := familyAddress{strings.ToLower(row.family), row.address}
	candidates := x[key]
	if len(candidates) == 0 {
		return nil
	}
	i := max(0, slices.IndexFunc(candidates, func(s *session) bool { return s.remoteAS == row.remoteAS }))
	taken := candidates[i]
	x[key] = slices.Delete(candidates, i, i+1)
	return taken
}

// familyWords returns how "show ip bgp" names an address family, or "".
func familyWords(family string) string {
	return map[string]string{
		"IPv4 Unicast": "ipv4 unicast", "IPv6 Unicast": "ipv6 unicast", "IPv4 Multicast": "ipv4 multicast", "IPv6 Multicast": "ipv6 multicast",
		"VPNv4 Unicast": "vpnv4 all", "VPNv6 Unicast": "vpnv6 unicast all", "MVPNv4 Unicast": "ipv4 mvpn all", "MVPNv6 Unicast": "ipv6 mvpn all",
		"VPNv4 Flowspec": "ipv4 flowspec", "VPNv6 Flowspec": "ipv6 flowspec", "L2VPN E-VPN": "l2vpn evpn", "IPv4 MDT": "ipv4 mdt all",
	}[family]
}

// BGPNeighborsDetail implements drivers.BGPNeighborsDetailGetter. It sends a command for each neighbor and family.
func (d *Driver) BGPNeighborsDetail(ctx context.Context, address string) (details drivers.BGPDetails, err error) {
	rows, err := read(ctx, d, "show ip bgp all sum", parseSummary)
	if err != nil {
		return details, err
	}
	wanted, _ := netparse.IP(address)
	seen := map[familyAddress]int{}
	for _, row := range rows {
		if address != "" && row.address != wanted {
			continue
		}
		family := familyWords(row.family)
		if family == "" {
			return details, drivers.Errorf(drivers.ErrUnsupported, "the BGP address family %q is not supported", row.family)
		}
		command := "show ip bgp " + family + " neigh " + row.printed
		sessions, err := read(ctx, d, command, parseSessions)
		if err != nil {
			return details, err
		}
		key := familyAddress{row.family, row.address}
		if seen[key] >= len(sessions) {
			return details, fmt.Errorf("%q does not show the neighbor that the summary lists", command)
		}
		s := sessions[seen[key]]
		seen[key]++
		list := details.At(s.vrf).At(row.remoteAS)
		*list = append(*list, s.detail(row))
	}
	return details, nil
}

func (s *session) detail(row summaryRow) drivers.BGPPeerDetail {
	f := s.family(row.family)
	detail := s.BGPPeerDetail
	detail.Up, detail.ConnectionState, detail.RoutingTable = s.state == established, s.state, s.vrf
	detail.LocalAS, detail.RemoteAS, detail.MessagesQueuedOut = row.localAS, row.remoteAS, row.outQ
	detail.RouterID, detail.RemoteAddress = s.remoteID, s.address
	detail.ImportPolicy, detail.ExportPolicy, detail.Multipath = f.importPolicy, f.exportPolicy, f.multipaths > 0
	detail.ActivePrefixCount, detail.AdvertisedPrefixCount = f.bestPaths, f.sent
	detail.ReceivedPrefixCount, detail.AcceptedPrefixCount, detail.SuppressedPrefixCount = f.accepted+f.denied, f.accepted, f.denied
	return detail
}
