package sim

import (
	"fmt"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/netparse"
)

// bgp is the configured process. Every IPv4 neighbor that has a remote-as is established.
type bgp struct {
	as, routerID string
	peers        []peer
}

type peer struct{ address, as string }

func (m *machine) bgp() (b bgp) {
	for as, router := range m.running.Under("router bgp") {
		b.as, b.routerID = as, router.ValueOr("router-id", "0.0.0.0")
		for rest := range router.Under("neighbor") {
			if address, as, ok := strings.Cut(rest, " remote-as "); ok && netparse.IsIP(address) && !strings.Contains(address, ":") {
				b.peers = append(b.peers, peer{address, as})
			}
		}
	}
	return b
}

// inDefaultVRF wraps the process's data as every BGP command does.
func (b bgp) inDefaultVRF(data object) object {
	if b.as == "" {
		return object{"vrfs": object{}}
	}
	data["vrf"], data["asn"], data["routerId"] = "default", b.as, b.routerID
	return object{"vrfs": object{"default": data}}
}

func (s *shell) showBGPSummary([]string) reply {
	b, peers := s.bgp(), object{}
	for _, p := range b.peers {
		peers[p.address] = object{"asn": p.as, "peerState": "Established", "prefixReceived": 12, "prefixAccepted": 11, "msgSent": 230, "msgReceived": 180, "version": 4}
	}
	return reply{data: b.inDefaultVRF(object{"peers": peers})}
}

func (s *shell) showBGP6([]string) reply {
	return reply{data: s.bgp().inDefaultVRF(object{"peers": object{}, "peerList": []object{}})}
}

func (s *shell) showBGPPeers(args []string) reply {
	only := strings.TrimSpace(strings.TrimSuffix(args[0], "vrf all"))
	b, rows := s.bgp(), []object{}
	var text strings.Builder
	for _, p := range b.peers {
		if only != "" && only != p.address {
			continue
		}
		rows = append(rows, object{
			"peerAddress": p.address, "asn": p.as, "localAsn": b.as, "routerId": p.address, "state": "Established", "establishedTime": 3700,
			"prefixesReceived": 12, "prefixesSent": 7, "v6PrefixesReceived": 0, "v6PrefixesSent": 0, "holdTime": 180, "keepaliveTime": 60,
		})
		fmt.Fprintf(&text, `BGP neighbor is %[1]s, remote AS %[2]s, external link
  BGP version 4, remote router ID %[1]s, VRF default
  Hold time is 90, keepalive interval is 30 seconds
  Configured hold time is 180, keepalive interval is 60 seconds
  BGP state is Established, up for 01:01:40
  Last state was OpenConfirm
  Last event was RecvKeepAlive
  Message statistics:
    OutQ depth is 0
                         Sent      Rcvd
    Updates:               60        30
    Total messages:       230       180
  Prefix statistics:
                         Sent      Rcvd
    IPv4 Unicast:           7        12
    IPv6 Unicast:           0         0
  Inbound route map is IMPORT
Local AS is %[3]s, local router ID %[4]s
Local TCP address is %[4]s, local port is 179
Remote TCP address is %[1]s, remote port is 40001
Auto-Local-Addr is disabled

`, p.address, p.as, b.as, b.routerID)
	}
	return reply{data: b.inDefaultVRF(object{"peerList": rows}), text: text.String()}
}

// showRoute knows whatever is asked for, from the first peer, in the default VRF.
func (s *shell) showRoute(args []string) reply {
	routes := object{}
	if args[0] == "default" && len(s.bgp().peers) > 0 && !strings.Contains(args[2], "static") && !strings.Contains(args[2], "connected") {
		routes[args[1]] = object{
			"routeType": "eBGP", "routeAction": "forward", "preference": 200, "metric": 0,
			"vias": []object{{"nexthopAddr": sim.IPv4(0), "interface": s.port(0)}},
		}
	}
	return reply{data: object{"vrfs": object{args[0]: object{"routes": routes}}}}
}

func (s *shell) showBGPRoute(args []string) reply {
	b, paths := s.bgp(), []object{}
	for i, p := range b.peers {
		paths = append(paths, object{
			"nextHop": p.address, "localPreference": 100, "weight": 0, "routeType": object{"active": i == 0, "valid": true},
			"asPathEntry": object{"asPath": p.as + " 64999 i", "asPathType": "External"},
			"routeDetail": object{"peerEntry": object{"peerAddr": p.address}, "communityList": []string{"65000:1"}},
		})
	}
	return reply{data: b.inDefaultVRF(object{"bgpRouteEntries": object{args[0]: object{"bgpRoutePaths": paths}}})}
}
