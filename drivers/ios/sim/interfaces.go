package sim

import (
	"fmt"
	"net"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
	"saltgate/drivers/netparse"
)

const ipv6Neighbors = `IPv6 Address                              Age Link-layer Addr State Interface
2001:DB8::2                                 3 021c.7300.0002  STALE Vl10
`

// port is an interface of the running configuration.
type port struct {
	*conftree.Node
	name, status, protocol string
	index                  int
}

// eachPort prints something of each interface.
func (s *shell) eachPort(heading string, row func(p port) string) string {
	var out strings.Builder
	out.WriteString(heading)
	index := 0
	for name, node := range s.config().Under("interface") {
		p := port{node, name, "up", "up", index}
		if node.Child("shutdown") != nil {
			p.status, p.protocol = "administratively down", "down"
		}
		out.WriteString(row(p))
		index++
	}
	return out.String()
}

func (p port) heading() string {
	return fmt.Sprintf("%s is %s, line protocol is %s\n", p.name, p.status, p.protocol)
}

// ipv4 returns the primary address and its prefix length, or "".
func (p port) ipv4() (string, int) {
	address, mask, _ := strings.Cut(p.ValueOr("ip address", ""), " ")
	length, _ := net.IPMask(net.ParseIP(mask).To4()).Size()
	return address, length
}

func (s *shell) interfaces([]string) string {
	return s.eachPort("", func(p port) string {
		text := p.heading() + fmt.Sprintf("  Hardware is Gigabit Ethernet, address is %s (bia %[1]s)\n", sim.DottedMAC(p.index))
		if description, ok := p.Value("description"); ok {
			text += "  Description: " + description + "\n"
		}
		return text + fmt.Sprintf(`  MTU %s bytes, BW 1000000 Kbit/sec, DLY 10 usec,
     reliability 255/255, txload 1/255, rxload 1/255
  Encapsulation ARPA, loopback not set
  Full-duplex, 1000Mb/s, media type is 10/100/1000BaseTX
  Last input 00:00:01, output 00:00:00, output hang never
  Input queue: 0/75/0/0 (size/max/drops/flushes); Total output drops: 0
  5 minute input rate 2000 bits/sec, 2 packets/sec
  5 minute output rate 4000 bits/sec, 4 packets/sec
     %d packets input, %d bytes, 0 no buffer
     Received 120 broadcasts (7 multicasts)
     0 runts, 0 giants, 0 throttles
     1 input errors, 1 CRC, 0 frame, 0 overrun, 0 ignored
     %d packets output, %d bytes, 0 underruns
     0 output errors, 0 collisions, 1 interface resets
`, p.ValueOr("mtu", "1500"), 1000+p.index, 64000+p.index, 2000+p.index, 128000+p.index)
	})
}

func (s *shell) interfaceSummary([]string) string {
	const heading = " *: interface is up\n\n  Interface                   IHQ       IQD       OHQ       OQD      RXBS      RXPS      TXBS      TXPS      TRTL\n"
	return s.eachPort(heading+strings.Repeat("-", 113)+"\n", func(p port) string {
		return fmt.Sprintf("* %-26s    0         2         0         3      2000         2      4000         4         0\n", p.name)
	})
}

func (s *shell) transceivers([]string) string {
	const heading = `                                 Optical   Optical
           Temperature  Voltage  Tx Power  Rx Power
Port       (Celsius)    (Volts)  (dBm)     (dBm)
---------  -----------  -------  --------  --------
`
	return s.eachPort(heading, func(p port) string {
		if !strings.HasPrefix(p.name, "GigabitEthernet") {
			return ""
		}
		return fmt.Sprintf("%-12s 31.5       3.30      -5.5      -7.25\n", netparse.Abbreviated(p.name))
	})
}

func (s *shell) briefInterfaces([]string) string {
	const format = "%-22s %-15s %s %-21s %s\n"
	return s.eachPort(fmt.Sprintf(format, "Interface", "IP-Address", "OK? Method", "Status", "Protocol"), func(p port) string {
		address, _ := p.ipv4()
		if address == "" {
			address = "unassigned"
		}
		return fmt.Sprintf(format, p.name, address, "YES NVRAM ", p.status, p.protocol)
	})
}

func (s *shell) ipInterfaces([]string) string {
	return s.eachPort("", func(p port) string {
		if address, length := p.ipv4(); address != "" {
			return p.heading() + fmt.Sprintf("  Internet address is %s/%d\n  Broadcast address is 255.255.255.255\n", address, length)
		}
		return p.heading() + "  Internet protocol processing disabled\n"
	})
}

func (s *shell) ipv6Interfaces([]string) string {
	return s.eachPort("", func(p port) string {
		address, subnet, err := net.ParseCIDR(p.ValueOr("ipv6 address", ""))
		if err != nil {
			return ""
		}
		return p.heading() + fmt.Sprintf("  IPv6 is enabled, link-local address is FE80::%X\n  Global unicast address(es):\n    %s, subnet is %s\n",
			p.index+1, strings.ToUpper(address.String()), strings.ToUpper(subnet.String()))
	})
}

// lldp shows a neighbor on every twelfth port.
func (s *shell) lldp(args []string) string {
	only, detailed := strings.CutSuffix(args[0], "detail")
	if !detailed {
		return invalidInput
	}
	only = netparse.Canonical(strings.TrimSpace(only))
	return s.eachPort("", func(p port) string {
		if p.index%12 != 0 || p.index >= s.Size.Interfaces || only != "" && only != p.name {
			return ""
		}
		return fmt.Sprintf(`------------------------------------------------
Local Intf: %s
Chassis id: %s
Port id: Gi0/1
Port Description: GigabitEthernet0/1
System Name: neighbor%d.example.net

System Description: 
Cisco IOS Software, C2960X Software

Time remaining: 100 seconds
System Capabilities: B,R
Enabled Capabilities: B

`, netparse.Abbreviated(p.name), sim.DottedMAC(1<<20+p.index), p.index)
	})
}

func (s *shell) arp([]string) string {
	var out strings.Builder
	out.WriteString("Protocol  Address          Age (min)  Hardware Addr   Type   Interface\n")
	for i := range s.Size.ARPs {
		fmt.Fprintf(&out, "Internet  %-16s %8d   %s  ARPA   Vlan10\n", sim.IPv4(i), i%240, sim.DottedMAC(i))
	}
	return out.String()
}

func (s *shell) macTable([]string) string {
	var out strings.Builder
	out.WriteString("          Mac Address Table\n-------------------------------------------\n\n" +
		"Vlan    Mac Address       Type        Ports\n----    -----------       --------    -----\n All    0100.0ccc.cccc    STATIC      CPU\n")
	for i := range s.Size.MACs {
		fmt.Fprintf(&out, "  10    %s    DYNAMIC     %s\n", sim.DottedMAC(i), netparse.Abbreviated(portName(i%s.Size.Interfaces)))
	}
	fmt.Fprintf(&out, "Total Mac Addresses for this criterion: %d\n", s.Size.MACs+1)
	return out.String()
}

func (s *shell) vlans([]string) string {
	members := map[string][]string{}
	for name, node := range s.config().Under("interface") {
		if id, ok := node.Value("switchport access vlan"); ok {
			members[id] = append(members[id], netparse.Abbreviated(name))
		}
	}
	table := "\nVLAN Name                             Status    Ports\n---- -------------------------------- --------- -------------------------------\n"
	for id, node := range s.config().Under("vlan") {
		table += strings.TrimRight(fmt.Sprintf("%-4s %-32s active    %s", id, node.ValueOr("name", "VLAN"+id), strings.Join(members[id], ", ")), " ") + "\n"
	}
	return table
}
