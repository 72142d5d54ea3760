// Package sim is a simulated Junos switch, over NETCONF and at its command line.
package sim

import (
	"fmt"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/xmlreply"
)

// Personality is an EX switch with one routing engine.
var Personality = &sim.Personality{Name: "junos", Protocol: sim.SSH, New: newMachine}

const (
	model   = "ex4300-48t"
	release = "21.4R3.15"
	localAS = "64500"
)

type node = xmlreply.Node

type machine struct {
	*sim.Device
	// history holds the commits, the one in force first.
	history []commit
	// shared is the shared candidate, or nil while nobody has edited it.
	shared *statement
	holder *session
	// privates counts the open private candidates.
	privates int
	timer    *sim.Timer
	files    sim.Files
}

type session struct {
	*machine
	private *statement
}

const delivered = `version ` + release + `;
system {
	host-name %s; domain-name example.net;
	root-authentication { encrypted-password "$6$root$Zm9yIHRoZSBzaW11bGF0b3I"; }
	login { user %s { uid 2000; class super-user; authentication { encrypted-password "$6$user$bm90IGEgcmVhbCBoYXNo"; } } }
	services { ssh; netconf { ssh; } }
	ntp { peer 192.0.2.122; server 192.0.2.123; }
}
services { rpm { probe core { test gateway { probe-type icmp-ping; target address 192.0.2.1; probe-count 5; test-interval 60; } } } }
interfaces {
	ge-0/0/0 { description uplink; unit 0 { family inet { address 192.0.2.2/24; } family inet6 { address 2001:db8::2/64; } } }
	ge-0/0/1 { unit 0 { family ethernet-switching { vlan { members users; } } } }
	ge-0/0/2 { unit 0 { family inet { address 203.0.113.1/24; } } }
}
snmp { location lab; contact "noc@example.net"; community public { authorization read-only; } }
routing-options { router-id 192.0.2.2; autonomous-system ` + localAS + `; }
protocols { lldp { interface all; } bgp { group peers { type external; export self; multipath; %s } } }
policy-options { policy-statement self { then { next-hop self; } } }
routing-instances { blue { instance-type vrf; interface ge-0/0/2.0; route-distinguisher rd-type 64500:1; } }
vlans { users { vlan-id 10; } }`

func newMachine(d *sim.Device) sim.Machine {
	var peers strings.Builder
	for i := range d.Size.Peers {
		fmt.Fprintf(&peers, "neighbor %s { description peer%d; export self; family inet unicast prefix-limit maximum 100; peer-as %d; }\n", sim.IPv4(i), i, 65000+i)
	}
	l := loader{config: emptyConfig()}
	if err := l.text(fmt.Sprintf(delivered, word(d.Name), word(d.User), &peers)); err != nil {
		panic(fmt.Sprintf("the configuration on delivery has a %v at %#v", err, err))
	}
	return &machine{Device: d, files: sim.Files{}, history: []commit{{config: l.config, at: d.Now()}}}
}

func (m *machine) running() *statement { return m.history[0].config }

// Running implements sim.Machine.
func (m *machine) Running() string { return m.running().text() }

// Locked implements sim.Machine.
func (m *machine) Locked() bool { return m.holder != nil || m.privates > 0 || m.modified() }

// Reboot implements sim.Rebooter. Junos rolls an unconfirmed commit back as it starts.
func (m *machine) Reboot() {
	if m.shared, m.holder = nil, nil; m.timer != nil {
		m.expire()
	}
}

// Subsystem implements sim.Subsystems.
func (m *machine) Subsystem(name string) func(*sim.Stream) {
	if name != "netconf" {
		return nil
	}
	return func(stream *sim.Stream) {
		s := &session{machine: m}
		defer m.Device.Locked(s.end)
		sim.NETCONF{
			Capabilities: []string{sim.NETCONF10, "urn:ietf:params:netconf:capability:candidate:1.0", "http://xml.juniper.net/netconf/junos/1.0"},
			ReplyAttrs:   `xmlns:junos="http://xml.juniper.net/junos/` + release + `/junos"`,
			Answer:       s.answer,
		}.Serve(stream)
	}
}

func (s *session) answer(rpc *node) string {
	for _, answer := range []func(*node) (string, bool){s.configure, s.system, s.interfaces, s.routing} {
		if reply, ok := answer(rpc); ok {
			return reply
		}
	}
	return unknown(rpc.Name)
}

func unknown(word string) string { return sim.RPCError("operation-failed", "syntax error", word) }

func failure(message string) string { return sim.RPCError("operation-failed", message, "") }

func warning(message string) string {
	return el("rpc-error", leaves("error-severity", "warning", "error-message", message))
}

// el returns an element around XML. Its name may be followed by attributes.
func el(start string, inner ...string) string {
	name, _, _ := strings.Cut(start, " ")
	return "<" + start + ">" + strings.Join(inner, "") + "</" + name + ">"
}

var escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// leaves takes names and values in turn, and leaves out an empty value.
func leaves(pairs ...any) string {
	var out strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		if text := fmt.Sprint(pairs[i+1]); text != "" {
			out.WriteString(el(pairs[i].(string), escaper.Replace(text)))
		}
	}
	return out.String()
}

// each joins the XML of n rows.
func each(n int, row func(i int) string) string {
	var out strings.Builder
	for i := range n {
		out.WriteString(row(i))
	}
	return out.String()
}

func timed(name string, seconds int64) string {
	return fmt.Sprintf(`%s junos:seconds="%d"`, name, seconds)
}
