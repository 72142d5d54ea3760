package sim

import (
	"fmt"
	"strings"

	"saltgate/devices/sim"
)

func (s *shell) showVRFs([]string) reply {
	rows := []object{{"vrf_name": "default", "rd": "0:0"}}
	for name, vrf := range s.running.Under("vrf context") {
		rows = append(rows, object{"vrf_name": name, "rd": vrf.ValueOr("rd", "0:0")})
	}
	return reply{data: table("vrf", rows)}
}

func (s *shell) showVRFInterfaces([]string) reply {
	var rows []object
	for name, port := range s.running.Under("interface") {
		rows = append(rows, object{"if_name": name, "vrf_name": port.ValueOr("vrf member", "default")})
	}
	return reply{data: table("if", rows)}
}

// showBGPSummary has every configured neighbor established.
func (s *shell) showBGPSummary([]string) reply {
	for as, router := range s.running.Under("router bgp") {
		id := router.ValueOr("router-id", "0.0.0.0")
		var rows []object
		var text strings.Builder
		fmt.Fprintf(&text, "BGP summary information for VRF default, address family IPv4 Unicast\nBGP router identifier %s, local AS number %s\n\n", id, as)
		text.WriteString("Neighbor        V    AS MsgRcvd MsgSent   TblVer  InQ OutQ Up/Down  State/PfxRcd\n")
		for address, peer := range router.Under("neighbor") {
			remote := peer.ValueOr("remote-as", as)
			rows = append(rows, object{"neighborid": address, "neighboras": remote, "state": "Established", "prefixreceived": "12"})
			fmt.Fprintf(&text, "%-15s 4 %5s     180     230       40    0    0     3w1d 12\n", address, remote)
		}
		unicast := table("neighbor", rows)
		unicast["safi"] = 1
		ipv4 := table("saf", []object{unicast})
		ipv4["af-id"] = 1
		vrf := table("af", []object{ipv4})
		vrf["vrf-name-out"], vrf["vrf-router-id"], vrf["vrf-local-as"] = "default", id, as
		return reply{data: table("vrf", []object{vrf}), text: text.String()}
	}
	return invalid()
}

func (s *shell) showBGPProcess([]string) reply {
	return reply{text: "BGP Protocol Tag               : " + s.running.ValueOr("router bgp", "0") + "\n"}
}

func (*shell) showBGPPeers([]string) reply {
	return reply{text: fmt.Sprintf("BGP neighbor is %s, remote AS 65001, ebgp link, Peer index 1\n", sim.IPv4(0))}
}

// showRoute knows whatever is asked for, from the first peer.
func (*shell) showRoute(args []string) reply {
	return reply{text: fmt.Sprintf("IP Route Table for VRF \"default\"\n'*' denotes best ucast next-hop\n\n%s, ubest/mbest: 1/0\n"+
		"    *via %s, [20/0], 3w1d, bgp-65000, external, tag 65001\n", args[0], sim.IPv4(0))}
}

func (*shell) showBGPRoute(args []string) reply {
	return reply{text: fmt.Sprintf(`BGP routing table entry for %s, version 40
Paths: (1 available, best #1)

  Path type: external, path is valid, is best path
  AS-Path: 65001 64999 , path sourced external to AS
    %[2]s (metric 0) from %[2]s (%[2]s)
      Origin IGP, MED not set, localpref 100, weight 0
      Community: 65000:1
`, args[1], sim.IPv4(0))}
}
