package netconf_test

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/drivertest"
	"saltgate/drivers/netconf"
	"saltgate/drivers/xmlreply"
)

const (
	ietf = "urn:ietf:params:xml:ns:yang:ietf-"
	ok   = "<ok/>"
)

// box has top-level leaves for its configuration, and a startup datastore. It
// stops in the middle of an edit that it refuses, as RFC 6241 allows.
type box struct {
	*sim.Device
	writable string
	stores   map[string]map[string]string
	holder   *sim.Stream
	// state is the content of each top-level element that <get> reads, or the error that it gets.
	state map[string]string
}

func boxSuite(writable string, state map[string]string) drivertest.Suite {
	leaf := func(name, text string) string { return xmlreply.Nest("urn:box", name, text) + "\n" }
	s := drivertest.Suite{
		Platform: netconf.Platform, Merge: leaf("contact", "café") + leaf("location", "lab"), SecondMerge: leaf("motd", "hello"),
		BadLine: "bogus", CommitCommand: "<commit/>",
		Personality: &sim.Personality{Name: "box", Protocol: sim.SSH, New: func(d *sim.Device) sim.Machine {
			b := &box{Device: d, writable: writable, stores: map[string]map[string]string{"startup": {"name": "box"}}, state: state}
			if state == nil {
				b.state = map[string]string{"hardware": "<component><class>hw:chassis</class><serial-num>" + d.Serial + "</serial-num></component>"}
			}
			b.Reboot()
			return b
		}},
	}
	s.BadMerge = s.Merge + leaf("bogus", "1")
	return s
}

func (b *box) Locked() bool    { return b.holder != nil }
func (b *box) Running() string { return b.format("running") }

func (b *box) Reboot() {
	b.stores["running"], b.stores["candidate"], b.holder = maps.Clone(b.stores["startup"]), maps.Clone(b.stores["startup"]), nil
}

func (b *box) format(store string) (text string) {
	for _, name := range slices.Sorted(maps.Keys(b.stores[store])) {
		text += xmlreply.Nest("urn:box", name, b.stores[store][name]) + "\n"
	}
	return text
}

func (b *box) Subsystem(string) func(*sim.Stream) {
	const standard = "urn:ietf:params:netconf:capability:"
	return func(s *sim.Stream) {
		sim.NETCONF{
			Capabilities: []string{sim.NETCONF11, standard + b.writable + ":1.0", standard + "startup:1.0"},
			Answer:       func(operation *xmlreply.Node) string { return b.answer(s, operation) },
		}.Serve(s)
		b.Device.Locked(func() {
			if b.holder == s {
				b.holder, b.stores["candidate"] = nil, maps.Clone(b.stores["running"])
			}
		})
	}
}

func (b *box) answer(s *sim.Stream, operation *xmlreply.Node) string {
	switch operation.Name {
	case "get":
		top := operation.Find("filter/*")
		if b.state[top.Name] == "" {
			return sim.RPCError("unknown-element", "", top.Name)
		}
		if strings.HasPrefix(b.state[top.Name], "<rpc-error") {
			return b.state[top.Name]
		}
		return xmlreply.Nest("", "data", xmlreply.Nest(top.Namespace(""), top.Name, b.state[top.Name]))
	case "get-config":
		return xmlreply.Nest("", "data", b.format(operation.Find("source/*").Name))
	case "lock":
		if b.holder != nil {
			return sim.RPCError("lock-denied", "", "")
		}
		b.holder = s
	case "unlock":
		b.holder = nil
	case "commit":
		b.stores["running"] = maps.Clone(b.stores["candidate"])
	case "discard-changes":
		b.stores["candidate"] = maps.Clone(b.stores["running"])
	case "copy-config":
		b.stores[operation.Find("target/*").Name] = maps.Clone(b.stores[operation.Find("source/*").Name])
		fallthrough
	default:
		return b.edit(operation.Find("target/*").Name, operation.All("//config/*"))
	}
	return ok
}

func (b *box) edit(store string, leaves []*xmlreply.Node) string {
	if b.stores[store] == nil {
		b.stores[store] = map[string]string{}
	}
	for _, leaf := range leaves {
		if leaf.Name == "bogus" {
			return sim.RPCError("unknown-element", "", leaf.Name)
		}
		if b.stores[store][leaf.Name] = leaf.Inner(); leaf.Attr("operation") == "delete" {
			delete(b.stores[store], leaf.Name)
		}
	}
	return ok
}

func TestWithOnlyARunningConfiguration(t *testing.T) {
	t.Parallel()
	s := boxSuite("writable-running", nil)
	s.CommitCommand = "</target><config>"
	drivertest.Run(t, s)
}

func TestWithACandidate(t *testing.T) {
	t.Parallel()
	s := boxSuite("candidate", nil)
	// Restoring the checkpoint is a commit too, so it is the edit that must not be sent twice.
	s.CommitCommand = "café"
	drivertest.Run(t, s)
}

func TestTheIETFModels(t *testing.T) {
	d, _ := boxSuite("candidate", map[string]string{
		"system": "<hostname>r1.example.net</hostname>",
		"system-state": `<platform><os-release>4.2</os-release></platform>
			<clock><current-datetime>2026-01-01T02:00:00+01:00</current-datetime><boot-datetime>2026-01-01T00:00:00.5Z</boot-datetime></clock>`,
		"hardware": `<component><class>hw:fan</class><serial-num>F</serial-num></component>
			<component><class>hw:chassis</class><mfg-name>Acme</mfg-name><model-name>A1</model-name><serial-num>C</serial-num></component>`,
		"interfaces": `<interface><name>e0</name><description>up</description><ipv4><mtu>1500</mtu><address><ip>192.0.2.1</ip><netmask>255.255.255.0</netmask></address></ipv4></interface>
			<interface><name>e1</name><enabled>false</enabled></interface>`,
		"interfaces-state": `<interface><name>e0</name><oper-status>up</oper-status><speed>1000000000</speed><phys-address>00:1a:00:00:00:01</phys-address>
			<statistics><in-octets>7</in-octets></statistics><ipv6><address><ip>2001:DB8::1</ip><prefix-length>64</prefix-length></address></ipv6></interface>`,
	}).Open(t)
	for name, want := range map[string]string{
		"get_facts": `{"uptime":3599,"vendor":"Acme","os_version":"4.2","serial_number":"C","model":"A1","hostname":"r1","fqdn":"r1.example.net","interface_list":["e0","e1"]}`,
		"get_interfaces": `{"e0":{"is_up":true,"is_enabled":true,"description":"up","last_flapped":-1,"mtu":1500,"speed":1000,"mac_address":"00:1A:00:00:00:01"},` +
			`"e1":{"is_up":false,"is_enabled":false,"description":"","last_flapped":-1,"mtu":-1,"speed":-1,"mac_address":""}}`,
		"get_interfaces_ip":       `{"e0":{"ipv4":{"192.0.2.1":{"prefix_length":24}},"ipv6":{"2001:db8::1":{"prefix_length":64}}}}`,
		"get_interfaces_counters": `{"e0":{"tx_octets":-1,"rx_octets":7,`,
	} {
		getter, _ := drivers.FindGetter(name)
		result, err := getter.Call(t.Context(), d, nil)
		if got, _ := json.Marshal(result); err != nil || !strings.HasPrefix(string(got), want) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestInterfacesThatCannotBeRead(t *testing.T) {
	d, _ := boxSuite("candidate", nil).Open(t)
	if _, err := d.(drivers.InterfacesGetter).Interfaces(t.Context()); !errors.Is(err, drivers.ErrUnsupported) {
		t.Errorf("without the model: %v", err)
	}
	d, device := boxSuite("candidate", map[string]string{"interfaces": "<interface><name>e0</name><speed>fast</speed></interface>"}).Open(t)
	if _, err := d.(drivers.InterfacesGetter).Interfaces(t.Context()); err == nil || !strings.Contains(err.Error(), "fast") {
		t.Errorf("with a bad row: %v", err)
	}
	device.Inject(sim.Fault{Action: sim.Refuse, Match: ietf + "interfaces"})
	if _, err := d.(drivers.InterfacesGetter).Interfaces(t.Context()); !errors.Is(err, drivers.ErrRejected) {
		t.Errorf("without permission: %v", err)
	}
}

func TestARefusalIsNotAMissingModel(t *testing.T) {
	const listed, port = "<module><namespace>" + ietf + "interfaces</namespace></module>", "<interface><name>e0</name></interface>"
	busy := sim.RPCError("operation-failed", "busy", "")
	for _, c := range []struct{ library, config, want string }{
		{listed, busy, "busy"}, {listed, port, "busy"}, {busy, busy, "nor the list of its models"}, {"<module/>", busy, "does not have the model"},
	} {
		d, _ := boxSuite("yang-library", map[string]string{"modules-state": c.library, "interfaces": c.config, "interfaces-state": busy}).Open(t)
		if _, err := d.(drivers.InterfacesGetter).Interfaces(t.Context()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
