// Package sim is a simulated Arista switch, over eAPI and SSH. Its replies are
// model-written, in the shapes that NAPALM's eos driver reads.
package sim

import (
	"fmt"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
)

// Personality is a switch that runs EOS 4.32.
var Personality = &sim.Personality{Name: "eos", Protocol: sim.HTTPS, New: Release("4.32.2F")}

// Release makes switches that run the given version of EOS.
func Release(version string) func(*sim.Device) sim.Machine {
	return func(d *sim.Device) sim.Machine {
		running, err := conftree.Parse(delivered(d))
		if err != nil {
			panic(err) // The text is ours, and has no banner.
		}
		return &machine{
			Device: d, copied: sim.Files{}, version: version, running: running, startup: running, files: map[string]*conftree.Node{}, sessions: map[string]*session{},
		}
	}
}

// machine is one switch. Its trees are shared and never changed: an edit starts from a clone.
type machine struct {
	*sim.Device
	version          string
	running, startup *conftree.Node
	files            map[string]*conftree.Node
	sessions         map[string]*session
	// copied holds the files that came by SCP.
	copied sim.Files
}

func (m *machine) Running() string { return format(m.running) }

// Exec implements sim.Executor.
func (m *machine) Exec(s *sim.Stream, command string) int { return s.SCP(command, m.copied) }

func (m *machine) Locked() bool {
	for _, s := range m.sessions {
		if s.state == pending {
			return true
		}
	}
	return false
}

func (m *machine) Reboot() {
	m.running = m.startup
	clear(m.sessions)
}

func (m *machine) hostname() string {
	if name, ok := m.running.Value("hostname"); ok {
		return name
	}
	return "localhost"
}

const indent = "   "

// format prints a configuration as EOS does, with a "!" after each section.
func format(config *conftree.Node) string {
	var out strings.Builder
	inSection := false
	for depth, node := range config.Walk() {
		if depth == 0 {
			section := node.Len() > 0 || strings.HasPrefix(node.Text(), "interface ")
			if out.Len() > 0 && (section || inSection) {
				out.WriteString("!\n")
			}
			inSection = section
		}
		out.WriteString(strings.Repeat(indent, depth) + node.Text() + "\n")
	}
	return out.String() + "!\nend\n"
}

func delivered(d *sim.Device) string {
	var text strings.Builder
	fmt.Fprintf(&text, `hostname %s
dns domain example.net
ntp server 192.0.2.123 prefer iburst
snmp-server contact noc@example.net
snmp-server location lab
snmp-server community sim-community ro
spanning-tree mode mstp
username %s privilege 15 role network-admin secret sha512 $6$simulated$hash
vlan 10
 name users
management api http-commands
 no shutdown
`, d.Name, d.User)
	for n := range d.Size.Interfaces {
		fmt.Fprintf(&text, "interface Ethernet%d\n", n+1)
	}
	text.WriteString("interface Management1\n ip address 192.0.2.10/24\nip routing\nrouter bgp 65000\n router-id 192.0.2.10\n")
	text.WriteString(" neighbor SPINES peer group\n neighbor SPINES route-map IMPORT in\n")
	for n := range d.Size.Peers {
		fmt.Fprintf(&text, " neighbor %[1]s peer group SPINES\n neighbor %[1]s remote-as %d\n", sim.IPv4(n), 65001+n)
	}
	return text.String()
}
