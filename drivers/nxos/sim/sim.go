// Package sim is a simulated Cisco Nexus switch, over NX-API, SSH and SCP. Its
// replies are model-written, in the shapes that NAPALM's NX-OS drivers read.
package sim

import (
	"fmt"
	"strings"
	"sync"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
)

// Personality is a switch that is reached over NX-API.
var Personality = &sim.Personality{Name: "nxos", Protocol: sim.HTTPS, SSHPortArg: "ssh_port", New: New}

const (
	release = "9.3(10)"
	model   = "Nexus9000 C93180YC-EX chassis"
)

// machine is one switch. Each line that is typed changes running at once.
type machine struct {
	*sim.Device
	running *conftree.Node
	startup string
	files   sim.Files
}

// New returns a switch as it is delivered.
func New(d *sim.Device) sim.Machine {
	m := &machine{Device: d, startup: delivered(d), files: sim.Files{}}
	m.Reboot()
	m.startup = m.Running()
	return m
}

func (m *machine) Running() string { return format(m.running) }
func (*machine) Locked() bool      { return false }
func (m *machine) Reboot()         { m.running, _ = load(m.startup) }

// Exec implements sim.Executor.
func (m *machine) Exec(s *sim.Stream, command string) int { return s.SCP(command, m.files) }

func (m *machine) hostname() string { return m.running.ValueOr("hostname", "switch") }

// load types a file into an empty configuration, and returns the first line that is refused, if any.
func load(text string) (config *conftree.Node, refused string) {
	config = new(conftree.Node)
	statements, err := conftree.Statements(text)
	if err != nil {
		return config, err.Error()
	}
	editor := sim.NewEditor(grammar(), config)
	for _, s := range statements {
		if !s.IsComment() && !editor.Type(s.Text) && refused == "" {
			refused = s.Text
		}
	}
	return config, refused
}

// format prints a configuration as NX-OS does, with a blank line before each interface.
func format(config *conftree.Node) string {
	return strings.ReplaceAll(config.Format("  "), "\ninterface ", "\n\ninterface ")
}

// withDefaults returns the configuration that "show running-config all" prints.
func withDefaults(config *conftree.Node) *conftree.Node {
	full := config.Clone()
	for _, port := range full.Under("interface") {
		for _, line := range portDefaults() {
			if !port.Has(conftree.Setting(line)) && port.Child(conftree.Negate(line)) == nil {
				port.Add(line)
			}
		}
	}
	return full
}

func portDefaults() []string { return []string{"switchport", "mtu 1500", "cdp enable", "no shutdown"} }

// grammar says which commands each mode takes. Only their first words are checked.
var grammar = sync.OnceValue(func() *sim.Mode {
	mode := func(prompt, commands string) *sim.Mode {
		return &sim.Mode{Prompt: prompt, Commands: strings.Split(commands, ","), Except: []string{"vrf context"}}
	}
	port := mode("-if", "description,shutdown,mtu,speed,switchport,cdp enable,vrf member,channel-group,vpc,encapsulation,"+
		"ip address,ip access-group,ip router,ip ospf,ipv6 address,spanning-tree port")
	port.Shown, port.Hidden = []string{"no switchport", "no cdp enable"}, portDefaults()
	family := mode("-router-af", "network,redistribute,maximum-paths,route-map,send-community,route-target")
	neighbor := mode("-router-neighbor", "remote-as,description,update-source,password,ebgp-multihop,inherit,shutdown")
	neighbor.Modes = map[string]*sim.Mode{"address-family": family}
	router := mode("-router", "router-id,log-neighbor-changes,log-adjacency-changes,timers")
	router.Modes = map[string]*sim.Mode{"address-family": family, "neighbor": neighbor}
	list := mode("-acl", "permit,deny,remark,statistics,#")

	global := mode("", "aaa,banner,boot,cli alias,clock,copp,feature,hostname,ip,ipv6,logging,mac,ntp,nxapi,radius-server,service,"+
		"snmp-server,spanning-tree,system,tacacs-server,username,version")
	global.Except = nil
	global.Modes = map[string]*sim.Mode{
		"interface": port, "router": router, "ip access-list": list, "ipv6 access-list": list,
		"vlan":        mode("-vlan", "name,state,vn-segment"),
		"vrf context": mode("-vrf", "description,rd,vni"),
		"route-map":   mode("-route-map", "match,set,description"),
		"line":        mode("-line", "exec-timeout,access-class"),
	}
	return global
})

func delivered(d *sim.Device) string {
	var text strings.Builder
	fmt.Fprintf(&text, `version %s Bios:version 07.69
hostname %s
feature nxapi
feature scp-server
feature bgp
feature lldp
username %s password 5 $5$simulated$hash  role network-admin
ip domain-name example.net
snmp-server contact noc@example.net
snmp-server location lab
snmp-server community sim-community group network-operator
ntp server 192.0.2.123 use-vrf management
vlan 1
vlan 10
  name users
vrf context management
`, release, d.Name, d.User)
	for n := range d.Size.Interfaces {
		fmt.Fprintf(&text, "interface Ethernet1/%d\n", n+1)
	}
	text.WriteString("interface mgmt0\n  vrf member management\n  ip address 192.0.2.10/24\nrouter bgp 65000\n  router-id 192.0.2.10\n")
	for n := range d.Size.Peers {
		fmt.Fprintf(&text, "  neighbor %s\n    remote-as %d\n", sim.IPv4(n), 65001+n)
	}
	return text.String()
}
