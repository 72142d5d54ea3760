package iosxrnetconf_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"saltgate/devices"
	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/conftree"
	"saltgate/drivers/drivertest"
	"saltgate/drivers/iosxrnetconf"
	xrsim "saltgate/drivers/iosxrnetconf/sim"
	"saltgate/drivers/xmlreply"
)

const cisco = "http://cisco.com/ns/yang/Cisco-IOS-XR-"

func textSuite() drivertest.Suite {
	return drivertest.Suite{
		Platform: iosxrnetconf.Platform, Personality: xrsim.Personality,
		Merge: "interface GigabitEthernet0/0/0/1\n description café uplink\n mtu 9000\n", SecondMerge: "ntp\n server 192.0.2.124\n",
		BadLine: "bogus line", CommitCommand: "<commit",
		Lines: func(n int) string {
			var text strings.Builder
			text.WriteString("router static\n address-family ipv4 unicast\n")
			for i := range n {
				fmt.Fprintf(&text, "  %s/32 Null0\n", sim.IPv4(i))
			}
			return text.String()
		},
	}
}

func xmlSuite() drivertest.Suite {
	description := func(extra string) string {
		return `<config><interface-configurations xmlns="` + cisco + `ifmgr-cfg"><interface-configuration>
			<active>act</active><interface-name>GigabitEthernet0/0/0/1</interface-name>
			<description>R&amp;D uplink</description>` + extra + `</interface-configuration></interface-configurations></config>`
	}
	s := textSuite()
	s.OptionalArgs = map[string]any{"config_encoding": "xml"}
	s.Merge, s.BadMerge, s.BadLine = description(""), description("<bogus/>"), "bogus"
	s.SecondMerge = `<host-names xmlns="` + cisco + `shellutil-cfg"><host-name>other</host-name></host-names>`
	s.Lines = func(n int) string {
		config := new(conftree.Node)
		for i := range n / 5 {
			config.Add(fmt.Sprint("interface Loopback", i)).Add(fmt.Sprint("description ", i))
		}
		return xrsim.Models(config)
	}
	s.Replacement = func(running string) string {
		config, _ := conftree.Parse(running)
		return "<config>" + xrsim.Models(config) + "</config>"
	}
	return s
}

func TestAsText(t *testing.T) { drivertest.Run(t, textSuite()) }
func TestAsXML(t *testing.T)  { drivertest.Run(t, xmlSuite()) }

func TestAgreesWithNAPALM(t *testing.T) {
	for name, s := range map[string]drivertest.Suite{"text": textSuite(), "XML": xmlSuite()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			drivertest.CompareWithNAPALM(t, s, drivertest.Comparison{})
		})
	}
}

// replies is a router that answers from a function.
type replies sim.NETCONF

func (replies) Running() string                      { return "" }
func (replies) Locked() bool                         { return false }
func (r replies) Subsystem(string) func(*sim.Stream) { return sim.NETCONF(r).Serve }

func (r replies) open(t *testing.T) drivers.Driver {
	s := textSuite()
	r.Capabilities = append(r.Capabilities, sim.NETCONF11)
	s.Personality = &sim.Personality{Name: "replies", Protocol: sim.SSH, New: func(*sim.Device) sim.Machine { return r }}
	d, _ := s.Open(t)
	return d
}

func recordedName(operation *xmlreply.Node) string {
	tops := operation.All("filter/*")
	if tops == nil {
		tops = []*xmlreply.Node{operation}
	}
	var parts []string
	for _, top := range tops {
		_, model, _ := strings.Cut(top.Namespace(""), "Cisco-IOS-XR-")
		parts = append(parts, model+"_"+top.Name)
	}
	if source := operation.Find("source/*"); source != nil {
		parts = append(parts, source.Name)
	}
	return strings.Join(parts, "__") + ".xml"
}

func TestRecordings(t *testing.T) {
	drivertest.Recordings(t, drivertest.Replay{
		Folder:   "iosxr_netconf",
		SetAside: map[string]string{"get_config_sanitized/normal": "NAPALM answers that it is not implemented"},
		Open: func(t *testing.T, r drivertest.Recording) drivers.Driver {
			read := func(name string) (*xmlreply.Node, error) {
				text, _ := r.File(name)
				return xmlreply.Parse(text)
			}
			router := replies{Answer: func(operation *xmlreply.Node) string {
				reply, err := read(recordedName(operation))
				if err != nil {
					return sim.RPCError("unknown-element", "no recording", recordedName(operation))
				}
				return reply.Inner()
			}}
			hello, _ := read("server_capabilities.xml")
			for _, capability := range hello.All("//capability") {
				router.Capabilities = append(router.Capabilities, capability.Text(""))
			}
			return router.open(t)
		},
	})
}

func call(t *testing.T, d drivers.Driver, name string, args map[string]any) (any, error) {
	getter, _ := drivers.FindGetter(name)
	return getter.Call(t.Context(), d, args)
}

func answering(t *testing.T, path, row string) drivers.Driver {
	return replies{Answer: func(*xmlreply.Node) string { return xmlreply.Nest("", path, row) }}.open(t)
}

func TestABadRowIsQuoted(t *testing.T) {
	for name, c := range map[string]struct{ path, row string }{
		"get_arp_table":         {"data/arp/nodes/node/entries/entry", "<address>192.0.2.1</address><hardware-address>00:zz</hardware-address>"},
		"get_mac_address_table": {"data/l2vpn-forwarding/nodes/node/l2fibmac-details/l2fibmac-detail", "<name>vlan7</name>"},
		"get_interfaces":        {"data/interfaces/interface-xr/interface", "<interface-name>a</interface-name><mtu>large</mtu>"},
		"get_bgp_neighbors":     {"data/bgp/instances/instance/instance-active/default-vrf/neighbors/neighbor", "<remote-as>many</remote-as>"},
		"get_facts":             {"ok", "no data"},
	} {
		if _, err := call(t, answering(t, c.path, c.row), name, nil); err == nil || !strings.Contains(err.Error(), c.row) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestDescriptionsGoByName(t *testing.T) {
	row := func(name, rest string) string {
		return "<interface><interface-name>" + name + "</interface-name>" + rest + "</interface>"
	}
	d := answering(t, "data/interfaces", "<interfaces>"+row("b", "<description>B</description>")+"</interfaces><interface-xr>"+row("a", "")+row("b", "")+"</interface-xr>")
	got, err := d.(drivers.InterfacesGetter).Interfaces(t.Context())
	if err != nil || got.Len() != 2 || got.At("a").Description != "" || got.At("b").Description != "B" {
		t.Errorf("got %v, %v", got.Keys(), err)
	}
}

func TestFiltersAndFourByteAS(t *testing.T) {
	d, _ := textSuite().Open(t)
	lldp, err := d.(drivers.LLDPNeighborsDetailGetter).LLDPNeighborsDetail(t.Context(), "Gi0/0/0/1")
	if err != nil || fmt.Sprint(lldp.Keys()) != "[GigabitEthernet0/0/0/1]" {
		t.Errorf("got %v, %v", lldp.Keys(), err)
	}
	peers, err := d.(drivers.BGPNeighborsDetailGetter).BGPNeighborsDetail(t.Context(), sim.IPv4(1).String())
	if err != nil || fmt.Sprint(peers.At("global").Keys()) != "[64001]" {
		t.Errorf("got %v, %v", peers.At("global").Keys(), err)
	}
	d = answering(t, "data/bgp/instance/instance-as", "<as>1</as><four-byte-as><as>10</as></four-byte-as>")
	if groups, err := d.(drivers.BGPConfigGetter).BGPConfig(t.Context(), "", ""); err != nil || groups.At("_").LocalAS != 65546 {
		t.Errorf("got %+v, %v", groups.At("_"), err)
	}
}

func device(t *testing.T, s drivertest.Suite) (*devices.Device, *sim.Device) {
	router, target := s.Start(t)
	d := devices.New(devices.Options{ID: "xr1", Dir: t.TempDir(), Target: target})
	t.Cleanup(d.Close)
	return d, router
}

func merge(text string) devices.Change {
	return devices.Change{Candidates: []drivers.Candidate{{Text: text}}}
}

func TestTextStaysText(t *testing.T) {
	d, router := device(t, textSuite())
	const line = "snmp-server location R&D </cli></config></edit-config><commit/> ]]>]]> backend"
	result, err := d.Configure(t.Context(), merge(line), devices.Terms{})
	if err != nil || !strings.HasSuffix(result.Diff, line) || !strings.Contains(router.Running(), line+"\n") {
		t.Errorf("got %+v, %v", result, err)
	}
	for text, want := range map[string]string{"hostname caf\xe9": "not UTF-8", "!\nbanner motd \x03a\x03": "line 2 holds a control character"} {
		if _, err := d.DryRun(t.Context(), merge(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestXMLThatIsRefusedUnsent(t *testing.T) {
	d, router := device(t, xmlSuite())
	for text, want := range map[string]string{
		`<config><system xmlns="http://openconfig.net/yang/system"/></config>`: "Unexpected YANG model",
		"hostname a": "not XML", "<config><a></config>": "not well-formed", "<config><!-- nothing --></config>": "would erase",
	} {
		_, err := d.Configure(t.Context(), devices.Change{Candidates: []drivers.Candidate{{Text: text, Replace: true}}}, devices.Terms{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(strings.Join(router.Commands(), ""), "-config") {
			t.Errorf("%q: %v, after %q", text, err, router.Commands())
		}
	}
}

func TestConfirmingTellsTheTruth(t *testing.T) {
	s := textSuite()
	d, router := device(t, s)
	old := router.Running()
	result, err := d.Configure(t.Context(), merge(s.Merge), devices.Terms{RevertIn: time.Hour})
	if err != nil || result.Timer != devices.DeviceTimer {
		t.Fatalf("got %+v, %v", result, err)
	}
	for action, want := range map[sim.Action]devices.Outcome{sim.Refuse: devices.Unconfirmed, sim.Drop: devices.Unknown} {
		router.Inject(sim.Fault{Action: action, Match: "persist-id"})
		if got, err := d.Confirm(t.Context(), devices.Origin{}, result.ID); err == nil || got.Outcome != want {
			t.Errorf("%s: got %+v, %v", action, got, err)
		}
	}
	router.Reboot()
	if _, err := d.Confirm(t.Context(), devices.Origin{}, result.ID); !errors.Is(err, devices.ErrNoSuchCommit) || router.Running() != old {
		t.Errorf("confirming what a reboot undid gave %v", err)
	}
	if _, err := d.Configure(t.Context(), merge(s.Merge), devices.Terms{}); err != nil {
		t.Error(err)
	}
}

func BenchmarkChange(b *testing.B) {
	b.Run("text", func(b *testing.B) { drivertest.BenchmarkChange(b, textSuite()) })
	b.Run("XML", func(b *testing.B) { drivertest.BenchmarkChange(b, xmlSuite()) })
}
