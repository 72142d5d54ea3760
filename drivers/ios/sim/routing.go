package sim

import (
	"fmt"
	"strings"

	"saltgate/devices/sim"
)

// The addresses all have one length, since NAPALM looks for a neighbor's lines by substring.
func peerAddress(i int) string { return fmt.Sprintf("10.200.%d.%d", 100+i/100, 100+i%100) }

func peerAS(i int) int { return 64512 + i%400 }

func (s *shell) vrfs([]string) string {
	table := "  Name                             Default RD            Protocols   Interfaces\n"
	for name, node := range s.config().Under("vrf definition") {
		table += fmt.Sprintf("  %-32s %-21s ipv4\n", name, node.ValueOr("rd", "<not set>"))
	}
	return table
}

func (s *shell) vrfDetail([]string) string {
	var blocks []string
	for name, node := range s.config().Under("vrf definition") {
		blocks = append(blocks, fmt.Sprintf("VRF %s (VRF Id = %d); default RD %s; default VPNID <not set>\n  No interfaces\nAddress family ipv4 unicast:\n",
			name, len(blocks)+1, node.ValueOr("rd", "<not set>")))
	}
	return strings.Join(blocks, "\n")
}

// route finds any /24 in the global table, learnt from the first peer.
func (s *shell) route(args []string) string {
	address, _, _ := strings.Cut(args[0], " ")
	if strings.Count(address, ".") != 3 {
		return "% Network not in table\n"
	}
	return fmt.Sprintf(`Routing entry for %s.0/24
  Known via "bgp %d", distance 20, metric 0
  Routing Descriptor Blocks:
  * %s, from %[3]s, 1d02h ago
      Route metric is 0, traffic share count is 1
      AS Hops 2
`, address[:strings.LastIndexByte(address, '.')], localAS, peerAddress(0))
}

func (s *shell) bgpPaths(args []string) string {
	return fmt.Sprintf(`BGP routing table entry for %s, version 7
Paths: (1 available, best #1, table default)
  Refresh Epoch 1
  %d 64496
    %s from %[3]s (%s)
      Origin IGP, localpref 100, valid, external, best
      Community: 64496:100
`, args[0], peerAS(0), peerAddress(0), sim.IPv4(0))
}

// peers calls f for each neighbor in the configuration.
func (m *machine) peers(f func(i int, address, as string)) {
	i := 0
	for _, router := range m.config().Under("router bgp") {
		for node := range router.Children() {
			if w := strings.Fields(node.Text()); len(w) == 4 && w[0] == "neighbor" && w[2] == "remote-as" {
				f(i, w[1], w[3])
				i++
			}
		}
	}
}

func (s *shell) bgpSummary([]string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "For address family: IPv4 Unicast\nBGP router identifier 192.0.2.1, local AS number %d\nBGP table version is 7, main routing table version 7\n\n"+
		"Neighbor        V           AS MsgRcvd MsgSent   TblVer  InQ OutQ Up/Down  State/PfxRcd\n", localAS)
	s.peers(func(_ int, address, as string) {
		fmt.Fprintf(&out, "%-15s 4 %12s    1600    1500        7    0    0 1d02h          12\n", address, as)
	})
	return out.String()
}

func (s *shell) bgpNeighbors(args []string) string {
	s.edit() // Each neighbor is asked about in turn, so keep the tree.
	var out strings.Builder
	s.peers(func(i int, address, as string) {
		if len(args) > 0 && args[0] != address {
			return
		}
		fmt.Fprintf(&out, `BGP neighbor is %s,  remote AS %s, external link
  BGP version 4, remote router ID %s
  BGP state = Established, up for 1d02h
  Last read 00:00:10, last write 00:00:20, hold time is 180, keepalive interval is 60 seconds
  Neighbor capabilities:
    Four-octets ASN Capability: advertised and received
  Message statistics:
                         Sent       Rcvd
    Opens:                  1          1
    Updates:                4         14
    Keepalives:          1495       1585
    Total:               1500       1600

 For address family: IPv4 Unicast
  Session: %[1]s
                                 Sent       Rcvd
  Prefix activity:               ----       ----
    Prefixes Current:               3         12 (Consumes 960 bytes)
    Used as bestpath:             n/a         10
    Used as multipath:            n/a          0

                                   Outbound    Inbound
  Local Policy Denied Prefixes:    --------    -------
    Total:                                0          2

  Connections established 1; dropped 0
  Last reset never
Connection state is ESTAB, I/O status: 1, unread input bytes: 0
Local host: 192.0.2.1, Local port: 179
Foreign host: %[1]s, Foreign port: 30000

`, address, as, sim.IPv4(i))
	})
	return out.String()
}
