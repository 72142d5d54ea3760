package junos_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/drivertest"
	"saltgate/drivers/junos"
	junossim "saltgate/drivers/junos/sim"
	"saltgate/drivers/xmlreply"
)

func suite(args map[string]any) drivertest.Suite {
	const merge = "vlans {\n    servers {\n        vlan-id 20;\n    }\n}\ninterfaces ge-0/0/1 description \"café <&> uplink\";\n"
	return drivertest.Suite{
		Platform: junos.Platform, Personality: junossim.Personality, OptionalArgs: args,
		Merge: merge, SecondMerge: "set system ntp server 192.0.2.124\n",
		BadLine: "bogus line;", BadMerge: merge + "bogus line;\n", CommitCommand: "<commit-configuration",
		Lines: func(n int) string {
			var text strings.Builder
			for i := range n {
				fmt.Fprintf(&text, "set routing-options static route %s/32 discard\n", sim.IPv4(i))
			}
			return text.String()
		},
	}
}

func TestSuite(t *testing.T) { drivertest.Run(t, suite(nil)) }

// scripted is a device that answers from a function. It knows no RPC for which that returns "".
type scripted func(rpc *xmlreply.Node) string

func (scripted) Running() string { return "" }
func (scripted) Locked() bool    { return false }

func (s scripted) Subsystem(string) func(*sim.Stream) {
	return sim.NETCONF{Capabilities: []string{sim.NETCONF10}, Answer: func(rpc *xmlreply.Node) string {
		return cmp.Or(s(rpc), sim.RPCError("operation-failed", "syntax error", rpc.Name))
	}}.Serve
}

func (s scripted) open(t *testing.T) *junos.Driver {
	scripted := suite(nil)
	scripted.Personality = &sim.Personality{Name: "junos", Protocol: sim.SSH, New: func(*sim.Device) sim.Machine { return s }}
	d, _ := scripted.Open(t)
	return d.(*junos.Driver)
}

// answering opens a driver on a device that gives each RPC, or command, the reply under its name.
func answering(t *testing.T, replies map[string]string) *junos.Driver {
	return scripted(func(rpc *xmlreply.Node) string {
		return cmp.Or(replies[rpc.Name], replies[rpc.Text("")], replies[rpc.Text("filename")])
	}).open(t)
}

// recordedFacts answers what the recordings give only as values.
func recordedFacts(r drivertest.Recording, rpc *xmlreply.Node) string {
	facts, _ := r.File("facts.yml")
	switch {
	case strings.HasPrefix(rpc.Text(""), "show version"):
		return "<software-information><host-name>vsrx</host-name><product-model>firefly-perimeter</product-model>" +
			"<package-information><name>junos</name><comment>JUNOS Software Release [12.1X47-D20.7]</comment></package-information></software-information>"
	case rpc.Name == "get-chassis-inventory":
		return "<chassis-inventory><chassis><serial-number>beb914a9cca3</serial-number></chassis></chassis-inventory>"
	case rpc.Name == "get-system-uptime-information":
		return `<system-uptime-information><system-booted-time><time-length seconds="4380"/></system-booted-time></system-uptime-information>`
	case rpc.Name == "get-chassis-cluster-status" && strings.Contains(facts, "srx_cluster: true"):
		return "<chassis-cluster-status/>"
	case rpc.Has("summary") && strings.Contains(facts, "switch_style: VLAN"):
		return "<ethernet-switching-table-information/>"
	case strings.HasPrefix(rpc.Text(""), "show bridge") && strings.Contains(facts, "BRIDGE_DOMAIN"):
		return "<l2ald-rtb-mac-count/>"
	}
	return ""
}

func recorded(r drivertest.Recording, rpc *xmlreply.Node) string {
	name := rpc.Name + rpc.Text("instance")
	switch {
	case rpc.Name == "command" && rpc.Attr("format") == "text":
		text, _ := r.File(drivertest.FileName(rpc.Text("")) + ".txt")
		return xmlreply.Element("output", text)
	case rpc.Name == "command":
		name = drivertest.FileName(rpc.Outer())
	case rpc.Has("configuration"):
		name = drivertest.FileName(rpc.Inner())
	case rpc.Name == "get-configuration":
		name = "get_config__database_" + rpc.Attr("database") + "__format_text"
	}
	text, _ := r.File(name + ".xml")
	reply, err := xmlreply.Parse(text)
	switch {
	case err != nil:
		return text
	case reply.Name == "rpc-reply":
		return reply.Inner()
	}
	return reply.Outer()
}

func TestRecordings(t *testing.T) {
	drivertest.Recordings(t, drivertest.Replay{
		Folder: "junos",
		Open: func(t *testing.T, r drivertest.Recording) drivers.Driver {
			return scripted(func(rpc *xmlreply.Node) string { return cmp.Or(recordedFacts(r, rpc), recorded(r, rpc)) }).open(t)
		},
		SetAside: map[string]string{
			"get_bgp_neighbors_detail/normal": "its result lacks what is under a namespace, which NAPALM reads from a real device",
		},
	})
}

func BenchmarkChange(b *testing.B) { drivertest.BenchmarkChange(b, suite(nil)) }
