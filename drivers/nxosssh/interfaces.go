package nxosssh

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netparse"
	"saltgate/drivers/nxos/nexus"
)

// Interfaces implements drivers.InterfacesGetter.
func (d *Driver) Interfaces(ctx context.Context) (drivers.Table[string, drivers.Interface], error) {
	return nexus.Parse(ctx, d.shell, "show interface", parseInterfaces)
}

func parseInterfaces(t *netparse.Table, output string) (ports drivers.Table[string, drivers.Interface]) {
	var port *drivers.Interface
	for line, words := range t.Rows(output) {
		switch {
		case line[0] != ' ' && len(words) > 2 && words[1] == "is":
			name := words[0]
			status, protocol, isSVI := strings.Cut(line, "line protocol is ")
			if !isSVI {
				name, protocol = netparse.Canonical(name), words[2]
			}
			port = ports.At(name)
			*port = drivers.Interface{
				IsUp: strings.HasPrefix(protocol, "up"), IsEnabled: !strings.Contains(strings.ToLower(status), "admin"),
				LastFlapped: -1, MTU: -1, Speed: -1,
			}
		case port == nil:
		case strings.HasPrefix(line, "admin state is "):
			port.IsEnabled = strings.HasPrefix(netparse.After(words, "is"), "up")
		case words[0] == "Hardware:" && strings.Contains(line, " address: "):
			port.MACAddress = t.MAC(netparse.After(words, "address:"))
		case words[0] == "Description:":
			// Some releases forget to end this line.
			_, text, _ := strings.Cut(line, "Description:")
			end := max(strings.LastIndex(text, "  MTU "), strings.LastIndex(text, "  Internet Address"))
			if end < 0 {
				end = len(text)
			}
			port.Description = strings.TrimLeft(text[:end], " ")
			readSizes(t, port, strings.Fields(text[end:]))
		case words[0] == "MTU" || words[0] == "," || words[0] == "BW" || words[0] == "Internet":
			readSizes(t, port, words)
		}
	}
	if port == nil && strings.TrimSpace(output) != "" {
		t.Fail()
	}
	return ports
}

func readSizes(t *netparse.Table, port *drivers.Interface, words []string) {
	if mtu := netparse.After(words, "MTU"); mtu != "" {
		port.MTU = t.Int(mtu)
	}
	if i := slices.Index(words, "BW"); i >= 0 {
		if len(words) < i+3 || !strings.HasPrefix(words[i+2], "Kbit") {
			t.Fail()
			return
		}
		port.Speed = t.Float(words[i+1]) / 1000
	}
}

// InterfacesCounters implements drivers.InterfacesCountersGetter. A counter that the switch leaves out is 0.
func (d *Driver) InterfacesCounters(ctx context.Context) (ports drivers.Table[string, drivers.InterfaceCounters], _ error) {
	// The detailed counters are the more exact, but leave out idle ports.
	for _, command := range []string{"show interface", "show interface counters detailed"} {
		err := nexus.EachRow(ctx, d.shell, command, "interface", func(row jsonreply.Object) {
			name := row.Text("interface")
			if strings.HasPrefix(name, "Ether") || strings.HasPrefix(name, "port-channel") {
				counters := ports.At(name)
				row.Ints(func(key string) *int { return ethernetCounter(counters, key) })
			} else if strings.HasPrefix(name, "mgm") {
				counters := ports.At(name)
				row.Ints(func(key string) *int { return managementCounter(counters, key) })
			}
		})
		if err != nil {
			return ports, err
		}
	}
	return ports, nil
}

func ethernetCounter(c *drivers.InterfaceCounters, key string) *int {
	switch key {
	case "eth_outbytes":
		return &c.TxOctets
	case "eth_inbytes":
		return &c.RxOctets
	case "eth_outucast":
		return &c.TxUnicastPackets
	case "eth_inucast":
		return &c.RxUnicastPackets
	case "eth_outmcast":
		return &c.TxMulticastPackets
	case "eth_inmcast":
		return &c.RxMulticastPackets
	case "eth_outbcast":
		return &c.TxBroadcastPackets
	case "eth_inbcast":
		return &c.RxBroadcastPackets
	case "eth_outdiscard":
		return &c.TxDiscards
	case "eth_indiscard":
		return &c.RxDiscards
	case "eth_outerr":
		return &c.TxErrors
	case "eth_inerr":
		return &c.RxErrors
	}
	return nil
}

func managementCounter(c *drivers.InterfaceCounters, key string) *int {
	switch key {
	case "mgmt_out_bytes":
		return &c.TxOctets
	case "mgmt_in_bytes":
		return &c.RxOctets
	case "mgmt_out_mcast":
		return &c.TxMulticastPackets
	case "mgmt_in_mcast":
		return &c.RxMulticastPackets
	}
	return nil
}

// InterfacesIP implements drivers.InterfacesIPGetter.
func (d *Driver) InterfacesIP(ctx context.Context) (drivers.Table[string, drivers.InterfaceIP], error) {
	var p addressParser
	if _, err := nexus.Parse(ctx, d.shell, "show ip interface vrf all", p.readIPv4); err != nil {
		return p.ports, err
	}
	_, err := nexus.Parse(ctx, d.shell, "show ipv6 interface vrf all", p.readIPv6)
	return p.ports, nexus.UnlessFeatureIsOff(err)
}

type addressParser struct {
	ports drivers.Table[string, drivers.InterfaceIP]
	name  string
}

type addresses = drivers.Table[string, drivers.IPPrefix]

func (p *addressParser) readIPv4(t *netparse.Table, output string) drivers.Table[string, drivers.InterfaceIP] {
	for line, words := range t.Rows(output) {
		if strings.Contains(line, "Interface status") {
			p.name, _, _ = strings.Cut(line, ",")
		} else if strings.Contains(line, "IP address:") {
			port := p.ports.At(p.name)
			port.IPv4 = cmp.Or(port.IPv4, new(addresses))
			if address := netparse.After(words, "address:"); address != "none" {
				_, length, _ := strings.Cut(netparse.After(words, "subnet:"), "/")
				port.AddIPv4(t.IP(address), t.Int(length))
			}
		}
	}
	return p.ports
}

// readIPv6 carries on from the last interface of readIPv4, which thus gets an empty "ipv6", as in NAPALM.
func (p *addressParser) readIPv6(t *netparse.Table, output string) drivers.Table[string, drivers.InterfaceIP] {
	for line, words := range t.Rows(output) {
		if strings.Contains(line, "Interface status") {
			p.name, _, _ = strings.Cut(line, ",")
			continue
		}
		if p.name == "" {
			continue
		}
		port := p.ports.At(p.name)
		port.IPv6 = cmp.Or(port.IPv6, new(addresses))
		if strings.Contains(line, "VALID") {
			address, length, _ := strings.Cut(cmp.Or(netparse.After(words, "address:"), words[0]), "/")
			port.AddIPv6(t.IP(address), t.Int(cmp.Or(length, "64")))
		}
	}
	return p.ports
}

// Optics implements drivers.OpticsGetter.
func (d *Driver) Optics(ctx context.Context) (drivers.Table[string, drivers.Optics], error) {
	ports, err := nexus.Parse(ctx, d.shell, "show interface transceiver details", parseOptics)
	return ports, nexus.UnlessFeatureIsOff(err)
}

// parseOptics gives only the first lane of a module that has several, as NAPALM does.
func parseOptics(t *netparse.Table, output string) (ports drivers.Table[string, drivers.Optics]) {
	const unknown = -100
	var name string
	var seen [3]bool
	for line, words := range t.Rows(output) {
		if strings.HasPrefix(line, "Ether") {
			name = words[0]
			clear(seen[:])
			continue
		}
		if label, text, ok := strings.Cut(strings.TrimSpace(line), " is "); ok && name != "" {
			if label == "transceiver" && text == "present" {
				ports.Set(name, drivers.Optics{State: &drivers.Transceiver{ConnectorType: "Unknown"}})
			} else if port := ports.Find(name); port != nil {
				identify(port.State, label, strings.TrimSpace(text))
			}
			continue
		}
		reading := slices.Index([]string{"Rx", "Tx", "Current"}, words[0])
		if reading < 0 {
			continue
		}
		port, figure := ports.Find(name), netparse.After(words, []string{"Power", "Power", "Current"}[reading])
		if port == nil || seen[reading] || figure == "Alarms" || figure == "Measurement" {
			continue
		}
		seen[reading] = true
		if port.PhysicalChannels.Channel == nil {
			power := drivers.OpticsLevel{Instant: unknown, Avg: unknown, Min: unknown, Max: unknown}
			port.PhysicalChannels.Channel = []drivers.OpticsChannel{{
				State: drivers.OpticsState{InputPower: power, OutputPower: power, LaserBiasCurrent: drivers.OpticsLevel{Instant: unknown}},
			}}
		}
		state := &port.PhysicalChannels.Channel[0].State
		if level, err := strconv.ParseFloat(figure, 64); err == nil && level > unknown { // It is N/A with no light.
			[]*drivers.OpticsLevel{&state.InputPower, &state.OutputPower, &state.LaserBiasCurrent}[reading].Instant = level
		}
	}
	return ports
}

func identify(module *drivers.Transceiver, label, text string) {
	switch label {
	case "name":
		module.Vendor = text
	case "part number":
		module.VendorPart = text
	case "revision":
		module.VendorRev = text
	case "serial number":
		module.SerialNo = text
	case "type":
		switch text {
		case "1000base-LH", "1000base-SX", "10Gbase-LR", "10Gbase-SR":
			module.ConnectorType = "LC_CONNECTOR"
		case "SFP-H10GB-CU1M", "SFP-H10GB-CU1.45M", "SFP-H10GB-CU3M", "SFP-H10GB-CU3.45M":
			module.ConnectorType = "DAC_CONNECTOR"
		}
	}
}
