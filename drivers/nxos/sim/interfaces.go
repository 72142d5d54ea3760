package sim

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
)

// port numbers the Ethernet interface of a table's nth row.
func (m *machine) port(n int) string { return fmt.Sprint("1/", n%m.Size.Interfaces+1) }

func state(port *conftree.Node) string {
	if port.Child("shutdown") != nil {
		return "down"
	}
	return "up"
}

func (s *shell) showInterfaces([]string) reply {
	var rows []object
	var text strings.Builder
	for name, port := range s.running.Under("interface") {
		n, mtu := len(rows)+1, port.ValueOr("mtu", "1500")
		row := object{
			"interface": name, "state": state(port), "admin_state": state(port), "eth_hw_desc": "100/1000/10000/25000 Ethernet",
			"eth_hw_addr": sim.DottedMAC(n), "eth_bia_addr": sim.DottedMAC(n), "eth_mtu": mtu, "eth_bw": 25000000, "eth_dly": 10,
			"eth_mode": "access", "eth_duplex": "full", "eth_speed": "25 Gb/s", "eth_link_flapped": "1d02h", "eth_clear_counters": "never",
			"eth_inbytes": 9000 * n, "eth_inucast": 50 * n, "eth_inmcast": 7 * n, "eth_inbcast": 3 * n, "eth_inerr": "2", "eth_indiscard": "1",
			"eth_outbytes": 8000 * n, "eth_outucast": 40 * n, "eth_outmcast": 6 * n, "eth_outbcast": 2 * n, "eth_outerr": "4", "eth_outdiscard": "3",
		}
		fmt.Fprintf(&text, "%s is %s\nadmin state is %[2]s, Dedicated Interface\n  Hardware: 100/1000/10000/25000 Ethernet, address: %[3]s (bia %[3]s)\n", name, state(port), sim.DottedMAC(n))
		if description, ok := port.Value("description"); ok {
			row["desc"] = description
			text.WriteString("  Description: " + description + "\n")
		}
		fmt.Fprintf(&text, "  MTU %s bytes, BW 25000000 Kbit, DLY 10 usec\n  Last link flapped 1d02h\n  RX\n    %d unicast packets\n  TX\n    %d unicast packets\n\n", mtu, 50*n, 40*n)
		rows = append(rows, row)
	}
	return reply{data: table("interface", rows), text: text.String()}
}

func (s *shell) showStatus([]string) reply {
	var text strings.Builder
	rule := strings.Repeat("-", 80) + "\n"
	text.WriteString(rule + "Port          Name               Status    Vlan      Duplex  Speed   Type\n" + rule)
	for name, port := range s.running.Under("interface") {
		fmt.Fprintf(&text, "%-13s %-18.18s %-9s 1         full    25G     SFP-25G-SR\n", strings.Replace(name, "Ethernet", "Eth", 1), port.ValueOr("description", "--"), state(port))
	}
	return reply{text: text.String()}
}

func (s *shell) showTransceivers([]string) reply {
	var text strings.Builder
	for n := range s.Size.Interfaces {
		fmt.Fprintf(&text, `Ethernet%s
    transceiver is present
    type is 10Gbase-SR
    name is SIMULATED
    part number is SFP-10G-SR
    revision is A1
    serial number is OPT%05d

                Current              Alarms                  Warnings
                Measurement     High        Low         High          Low
  Current        7.50 mA       11.80 mA     4.00 mA    10.80 mA       5.00 mA
  Tx Power      -1.25 dBm       1.69 dBm  -11.30 dBm   -1.30 dBm     -7.30 dBm
  Rx Power          N/A         1.99 dBm  -13.97 dBm   -1.00 dBm     -9.91 dBm

`, s.port(n), n)
	}
	return reply{text: text.String()}
}

func (s *shell) showIPInterfaces([]string) reply {
	var rows []object
	var text strings.Builder
	for name, port := range s.running.Under("interface") {
		for address := range port.Under("ip address") {
			if p, err := netip.ParsePrefix(address); err == nil {
				rows = append(rows, object{"intf-name": name, "prefix": p.Addr(), "masklen": p.Bits()})
				fmt.Fprintf(&text, "%s, Interface status: protocol-up/link-up/admin-up, iod: 2,\n  IP address: %s, IP subnet: %s route-preference: 0, tag: 0\n", name, p.Addr(), p.Masked())
			}
		}
	}
	return reply{data: table("intf", rows), text: text.String()}
}

func (s *shell) showLLDP(args []string) reply {
	var text strings.Builder
	for n := range min(s.Size.Peers, s.Size.Interfaces) {
		if args[0] == "detail" || strings.HasSuffix(args[0], s.port(n)+" detail") {
			fmt.Fprintf(&text, "Chassis id: %s\nPort id: Ethernet1/7\nLocal Port id: Eth%s\nPort Description: not advertised\nSystem Name: spine%d.example.net\n"+
				"System Description: A simulated spine\nTime remaining: 100 seconds\nSystem Capabilities: B, R\nEnabled Capabilities: R\n\n", sim.DottedMAC(4096+n), s.port(n), n+1)
		}
	}
	return reply{text: "Capability codes:\n  (R) Router, (B) Bridge\n\n" + text.String()}
}

func (s *shell) showMACs([]string) reply {
	rows := make([]object, s.Size.MACs)
	var text strings.Builder
	text.WriteString("Legend:\n        * - primary entry, G - Gateway MAC\n   VLAN     MAC Address      Type      age     Secure NTFY Ports\n---------+-----------------+--------+---------+------+----+------\n")
	for n := range rows {
		rows[n] = object{"disp_mac_addr": sim.DottedMAC(n), "disp_type": "*", "disp_vlan": "10", "disp_is_static": "0", "disp_age": "0", "disp_port": "Ethernet" + s.port(n)}
		fmt.Fprintf(&text, "*   10     %s   dynamic  0         F      F    Eth%s\n", sim.DottedMAC(n), s.port(n))
	}
	return reply{data: table("mac_address", rows), text: text.String()}
}

func (s *shell) showARP([]string) reply {
	rows := make([]object, s.Size.ARPs)
	var text strings.Builder
	fmt.Fprintf(&text, "IP ARP Table for context default\nTotal number of entries: %d\nAddress         Age       MAC Address     Interface       Flags\n", len(rows))
	for n := range rows {
		rows[n] = object{"intf-out": "Vlan10", "ip-addr-out": sim.IPv4(n), "time-stamp": "00:02:20", "mac": sim.DottedMAC(n)}
		fmt.Fprintf(&text, "%-15s 00:02:20  %s  Vlan10\n", sim.IPv4(n), sim.DottedMAC(n))
	}
	return reply{data: table("vrf", []object{table("adj", rows)}), text: text.String()}
}

func (s *shell) showVLANs([]string) reply {
	members := map[string][]string{}
	for name, port := range s.running.Under("interface") {
		if id := port.ValueOr("switchport access vlan", "1"); strings.HasPrefix(name, "Ethernet") {
			members[id] = append(members[id], name)
		}
	}
	var rows []object
	for id, vlan := range s.running.Under("vlan") {
		number, _ := strconv.Atoi(id)
		row := object{"vlanshowbr-vlanid": id, "vlanshowbr-vlanid-utf": id, "vlanshowbr-vlanname": vlan.ValueOr("name", fmt.Sprintf("VLAN%04d", number))}
		if members[id] != nil {
			row["vlanshowplist-ifidx"] = strings.Join(members[id], ",")
		}
		rows = append(rows, row)
	}
	return reply{data: table("vlanbriefxbrief", rows)}
}
