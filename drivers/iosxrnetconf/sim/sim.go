// Package sim is a simulated IOS XR router, over NETCONF. Its replies are
// model-written, in the shapes that NAPALM's iosxr_netconf driver reads.
package sim

import (
	"fmt"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
	"saltgate/drivers/xmlreply"
)

// Personality is a router that runs IOS XR 7.11.
var Personality = &sim.Personality{Name: "iosxr_netconf", Protocol: sim.SSH, New: func(d *sim.Device) sim.Machine {
	running, err := conftree.Parse(delivered(d))
	if err != nil {
		panic(err) // The text is ours, and has no banner.
	}
	return &machine{Device: d, running: running}
}}

const (
	version     = "7.11.2"
	cisco       = "http://cisco.com/ns/yang/Cisco-IOS-XR-"
	sensorModel = "http://www.cisco.com/ns/yang/Cisco-IOS-XR-sysadmin-asr9k-envmon-ui"
	yangLibrary = "urn:ietf:params:xml:ns:yang:ietf-yang-library"
)

// machine is one router. Its trees are shared and never changed: an edit starts from a clone.
type machine struct {
	*sim.Device
	running *conftree.Node
	// history holds the configuration before each commit.
	history []*conftree.Node
	// holder has the lock.
	holder *session
	// trial is a commit that awaits confirmation, under the name persist.
	trial   *sim.Timer
	persist string
}

// session has a candidate of its own, as on the real router. It is nil until something is loaded.
type session struct {
	*machine
	candidate *conftree.Node
}

func (m *machine) Running() string { return format(m.running) }
func (m *machine) Locked() bool    { return m.holder != nil }

func (m *machine) Reboot() {
	if m.holder = nil; m.trial != nil {
		m.undo()
	}
}

func (m *machine) Subsystem(name string) func(*sim.Stream) {
	if name != "netconf" {
		return nil
	}
	capabilities := []string{sim.NETCONF11, sensorModel + "?module=Cisco-IOS-XR-sysadmin-asr9k-envmon-ui", yangLibrary + "?module=ietf-yang-library"}
	for _, standard := range []string{"candidate:1.0", "rollback-on-error:1.0", "confirmed-commit:1.1"} {
		capabilities = append(capabilities, "urn:ietf:params:netconf:capability:"+standard)
	}
	return func(stream *sim.Stream) {
		s := &session{machine: m}
		sim.NETCONF{Capabilities: capabilities, Answer: s.answer, Command: command}.Serve(stream)
		m.Device.Locked(func() { s.unlock(nil) })
	}
}

// command writes an operation the same way, whatever a client's prefixes and indents.
func command(n *xmlreply.Node) string {
	namespace := n.Namespace(n.Prefix())
	if namespace == n.Parent.Namespace(n.Parent.Prefix()) {
		namespace = ""
	}
	inner := []string{xmlreply.EscapeLines(n.Text(""))}
	for _, child := range n.Children {
		inner = append(inner, command(child))
	}
	return xmlreply.Nest(namespace, n.Name, inner...)
}

func (s *session) answer(operation *xmlreply.Node) string {
	answer, ok := operations[operation.Name]
	if !ok {
		return sim.RPCError("operation-not-supported", "the operation is not supported", operation.Name)
	}
	return answer(s, operation)
}

var operations = map[string]func(*session, *xmlreply.Node) string{
	"get": (*session).get, "get-config": (*session).getConfig, "traceroute": (*session).traceroute,
	"lock": (*session).lock, "unlock": (*session).unlock, "edit-config": (*session).edit, "copy-config": (*session).edit,
	"get-cli-config-diff": (*session).diff, "discard-changes": (*session).discard, "commit": (*session).commit,
	"cancel-commit": (*session).cancel, "roll-back-configuration-last": (*session).rollBack,
}

func format(config *conftree.Node) string {
	return "!! IOS XR Configuration " + version + "\n" + config.Format(" ") + "end\n"
}

func port(n int) string { return fmt.Sprintf("GigabitEthernet0/0/0/%d", n) }

func delivered(d *sim.Device) string {
	var text strings.Builder
	fmt.Fprintf(&text, `hostname %s
username %s
 group root-lr
snmp-server community sim-community RO
snmp-server contact noc@example.net
snmp-server location lab
ntp
 server 192.0.2.123
 peer 2001:db8::123
netconf-yang agent
 ssh
interface MgmtEth0/RSP0/CPU0/0
 ipv4 address 192.0.2.10 255.255.255.0
 ipv6 address 2001:db8::10/64
`, d.Name, d.User)
	for n := range d.Size.Interfaces {
		fmt.Fprintf(&text, "interface %s\n", port(n))
	}
	text.WriteString("router bgp 65000\n neighbor-group SPINES\n")
	for n := range d.Size.Peers {
		fmt.Fprintf(&text, " neighbor %s\n  remote-as %d\n  use neighbor-group SPINES\n", sim.IPv4(n), 64000+n)
	}
	return text.String()
}

func in(path string, inner ...string) string { return xmlreply.Nest("", path, inner...) }

// leaves takes names and values in turn.
func leaves(pairs ...any) string {
	var text strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		text.WriteString(in(pairs[i].(string), xmlreply.EscapeLines(fmt.Sprint(pairs[i+1]))))
	}
	return text.String()
}

func rows(count int, row func(n int) string) string {
	var text strings.Builder
	for n := range count {
		text.WriteString(row(n))
	}
	return text.String()
}

// under makes a row of each statement that begins with the words.
func under(config *conftree.Node, words string, row func(rest string, node *conftree.Node) string) string {
	var text strings.Builder
	if config != nil {
		for rest, node := range config.Under(words) {
			text.WriteString(row(rest, node))
		}
	}
	return text.String()
}
