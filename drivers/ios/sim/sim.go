// Package sim simulates a Catalyst switch that runs IOS 15. Its output is
// model-written, in the forms that NAPALM's parsers read.
package sim

import (
	"fmt"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
)

// Personality is the simulated side of the ios driver.
var Personality = &sim.Personality{Name: "ios", Protocol: sim.SSH, New: newMachine}

const localAS = 65000

type machine struct {
	*sim.Device
	// text is the running configuration. A tree is built only to change it,
	// which keeps thousands of devices small.
	text    string
	tree    *conftree.Node
	name    string
	startup string
	files   sim.Files
	pending *pendingChange
}

// pendingChange is undone unless it is confirmed.
type pendingChange struct {
	before  string
	minutes int
	timer   *sim.Timer
}

func newMachine(d *sim.Device) sim.Machine {
	m := &machine{Device: d, files: sim.Files{}}
	m.startup = deliveredConfig(d)
	m.load(m.startup)
	return m
}

func portName(i int) string { return fmt.Sprintf("GigabitEthernet%d/0/%d", i/48+1, i%48+1) }

func deliveredConfig(d *sim.Device) string {
	var c strings.Builder
	fmt.Fprintf(&c, "version 15.2\nhostname %s\nusername %s privilege 15 secret 5 $1$salt$NotTheHashOfAnything00\n", d.Name, d.User)
	c.WriteString("ip domain-name example.net\narchive\n path flash:archive\nvrf definition MGMT\n rd 65000:1\nvlan 10\n name users\n")
	for i := range d.Size.Interfaces {
		fmt.Fprintf(&c, "interface %s\n switchport access vlan 10\n", portName(i))
	}
	c.WriteString("interface Vlan10\n ip address 192.0.2.1 255.255.255.0\n ipv6 address 2001:DB8::1/64\n")
	fmt.Fprintf(&c, "router bgp %d\n bgp router-id 192.0.2.1\n", localAS)
	for i := range d.Size.Peers {
		fmt.Fprintf(&c, " neighbor %s remote-as %d\n", peerAddress(i), peerAS(i))
	}
	c.WriteString("ip scp server enable\nip sla 1\n icmp-echo 192.0.2.9 source-interface Vlan10\n tag uplink\n frequency 30\n history buckets-kept 20\n")
	c.WriteString("snmp-server community monitor RO\nsnmp-server location lab\nntp server 192.0.2.123\nline vty 0 4\n transport input all\n")
	return c.String()
}

// load makes text, which config().Format wrote or could have, the running configuration.
func (m *machine) load(text string) {
	m.text, m.tree = text, nil
	_, rest, _ := strings.Cut("\n"+text, "\nhostname ")
	m.name, _, _ = strings.Cut(rest, "\n")
}

// config returns the running configuration to read. See edit.
func (m *machine) config() *conftree.Node {
	if m.tree != nil {
		return m.tree
	}
	tree, _ := conftree.Parse(m.text) // It was written from a tree.
	return tree
}

// edit returns the running configuration to change.
func (m *machine) edit() *conftree.Node {
	m.tree = m.config()
	return m.tree
}

func (m *machine) hostname() string {
	name := m.name
	if m.tree != nil {
		name, _ = m.tree.Value("hostname")
	}
	if name == "" {
		return "Switch"
	}
	return name
}

func (m *machine) Running() string {
	if m.tree != nil {
		return m.tree.Format(" ")
	}
	return m.text
}

// has reports whether the running configuration holds a global line.
func (m *machine) has(line string) bool { return strings.Contains("\n"+m.Running(), "\n"+line+"\n") }

// Locked is false: IOS has no candidate to leave behind.
func (m *machine) Locked() bool { return false }

func (m *machine) Reboot() {
	m.pending = nil
	m.load(m.startup)
}

func (m *machine) Exec(s *sim.Stream, command string) int {
	enabled := false
	m.Device.Locked(func() { enabled = m.has("ip scp server enable") })
	if !enabled {
		fmt.Fprint(s, "\x01Administratively disabled.\n")
		return 1
	}
	return s.SCP(command, m.files)
}
