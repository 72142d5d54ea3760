package netconf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	protocol "saltgate/drivers/transport/netconf"
	"saltgate/drivers/xmlreply"
)

const ietf = "urn:ietf:params:xml:ns:yang:ietf-"

// read returns the top of an IETF model, or nil if the device does not have it.
// It should then answer with nothing, but many refuse the request.
func (d *Driver) read(ctx context.Context, model, path string, selected ...string) (*xmlreply.Node, error) {
	var inner strings.Builder
	for _, name := range selected {
		inner.WriteString(xmlreply.Nest("", name))
	}
	data, err := d.Get(ctx, protocol.Subtree(xmlreply.Nest(ietf+model, path, inner.String())))
	if protocol.Tagged(err, "unknown-namespace", "unknown-element") {
		return nil, nil
	}
	if errors.Is(err, drivers.ErrRejected) && !protocol.Tagged(err, "access-denied") {
		if has, unknown := d.has(ctx, model); !has {
			return nil, unknown
		}
	}
	top, _, _ := strings.Cut(path, "/")
	return data.Find(top), err
}

// has reports whether the device has an IETF model. One in YANG 1.1 is listed only in the library.
func (d *Driver) has(ctx context.Context, model string) (bool, error) {
	if named := d.Names(ietf + model); named || !d.Offers("yang-library") {
		return named, nil
	}
	path := "modules-state/module/namespace"
	if d.Offers("yang-library:1.1") {
		path = "yang-library/module-set/module/namespace"
	}
	library, err := d.Get(ctx, protocol.Subtree(xmlreply.Nest(ietf+"yang-library", path)))
	if err != nil {
		return false, fmt.Errorf("the device gave nothing of ietf-%s, nor the list of its models: %w", model, err)
	}
	return slices.ContainsFunc(library.All(path), func(n *xmlreply.Node) bool { return n.Text("") == ietf+model }), nil
}

// Facts come from ietf-system, ietf-hardware and ietf-interfaces. What the device does not give is empty.
func (d *Driver) Facts(ctx context.Context) (facts drivers.Facts, err error) {
	read := func(model, path string, selected ...string) (top *xmlreply.Node) {
		if err == nil {
			top, err = d.read(ctx, model, path, selected...)
		}
		return top
	}
	facts.FQDN = read("system", "system", "hostname").Text("hostname")
	state := read("system", "system-state", "platform", "clock")
	components := read("hardware", "hardware/component", "name", "class", "mfg-name", "model-name", "serial-num", "software-rev")
	if err != nil {
		return facts, err
	}
	var chassis *xmlreply.Node
	for _, component := range components.All("component") {
		if class := component.Text("class"); chassis == nil && class[strings.IndexByte(class, ':')+1:] == "chassis" {
			chassis = component
		}
	}
	facts.Hostname, _, _ = strings.Cut(facts.FQDN, ".")
	facts.Vendor, facts.SerialNumber = chassis.Text("mfg-name"), chassis.Text("serial-num")
	facts.Model = cmp.Or(chassis.Text("model-name"), state.Text("platform/machine"))
	facts.OSVersion = cmp.Or(state.Text("platform/os-release"), state.Text("platform/os-version"), chassis.Text("software-rev"))
	facts.Uptime = secondsSince(state, "clock/boot-datetime", xmlreply.Read(state, "clock/current-datetime", time.Now(), parseTime))
	ports, err := d.ports(ctx, "name")
	facts.InterfaceList = ports.Keys()
	return facts, errors.Join(err, state.Err())
}

func parseTime(text string) (time.Time, error) { return time.Parse(time.RFC3339, text) }

// secondsSince is -1 if the time is not given.
func secondsSince(n *xmlreply.Node, path string, now time.Time) float64 {
	then := xmlreply.Read(n, path, time.Time{}, parseTime)
	if then.IsZero() {
		return -1
	}
	return max(now.Sub(then).Truncate(time.Second).Seconds(), 0)
}

// port is an interface in the model's two trees. Since RFC 8343, the first holds the state too.
type port struct{ config, state *xmlreply.Node }

func (d *Driver) ports(ctx context.Context, selected ...string) (ports drivers.Table[string, port], err error) {
	config, err := d.read(ctx, "interfaces", "interfaces/interface", selected...)
	if err != nil {
		return ports, err
	}
	for _, row := range config.All("interface") {
		ports.Set(row.Need("name"), port{row, row})
	}
	state, err := d.read(ctx, "interfaces", "interfaces-state/interface", selected...)
	for _, row := range state.All("interface") {
		ports.At(row.Need("name")).state = row
	}
	return ports, errors.Join(err, config.Err(), state.Err())
}

// eachPort makes a table of what parse gives for each interface, unless that is nil.
func eachPort[V any](ctx context.Context, d *Driver, parse func(port) *V) (table drivers.Table[string, V], err error) {
	ports, err := d.ports(ctx)
	if err != nil {
		return table, err
	}
	if ports.Len() == 0 {
		if has, err := d.has(ctx, "interfaces"); !has {
			return table, cmp.Or(err, drivers.Errorf(drivers.ErrUnsupported, "the device does not have the model ietf-interfaces"))
		}
	}
	for name, p := range ports.All() {
		if v := parse(p); v != nil {
			table.Set(name, *v)
		}
		if err := cmp.Or(p.config.Err(), p.state.Err()); err != nil {
			return table, err
		}
	}
	return table, nil
}

// Interfaces is get_interfaces.
func (d *Driver) Interfaces(ctx context.Context) (drivers.Table[string, drivers.Interface], error) {
	return eachPort(ctx, d, func(p port) *drivers.Interface {
		const megabit = 1e6
		address := p.state.Text("phys-address")
		if mac, err := netparse.MAC(address); err == nil {
			address = mac
		}
		return &drivers.Interface{
			IsUp: p.state.Text("oper-status") == "up", IsEnabled: p.config.Text("enabled") != "false" && p.state.Text("admin-status") != "down",
			Description: p.config.Text("description"), LastFlapped: secondsSince(p.state, "last-change", time.Now()),
			MTU: p.state.Int("ipv4/mtu", p.config.Int("ipv4/mtu", -1)), Speed: p.state.Float("speed", -megabit) / megabit, MACAddress: address,
		}
	})
}

// InterfacesCounters is get_interfaces_counters.
func (d *Driver) InterfacesCounters(ctx context.Context) (drivers.Table[string, drivers.InterfaceCounters], error) {
	return eachPort(ctx, d, func(p port) *drivers.InterfaceCounters {
		statistics := p.state.Find("statistics")
		count := func(name string) int { return statistics.Int(name, -1) }
		return &drivers.InterfaceCounters{
			TxOctets: count("out-octets"), RxOctets: count("in-octets"), TxUnicastPackets: count("out-unicast-pkts"), RxUnicastPackets: count("in-unicast-pkts"),
			TxMulticastPackets: count("out-multicast-pkts"), RxMulticastPackets: count("in-multicast-pkts"),
			TxBroadcastPackets: count("out-broadcast-pkts"), RxBroadcastPackets: count("in-broadcast-pkts"),
			TxDiscards: count("out-discards"), RxDiscards: count("in-discards"), TxErrors: count("out-errors"), RxErrors: count("in-errors"),
		}
	})
}

// InterfacesIP is get_interfaces_ip, from ietf-ip.
func (d *Driver) InterfacesIP(ctx context.Context) (drivers.Table[string, drivers.InterfaceIP], error) {
	return eachPort(ctx, d, func(p port) *drivers.InterfaceIP {
		var found drivers.InterfaceIP
		for _, entry := range []*xmlreply.Node{p.config, p.state} {
			for _, row := range entry.All("ipv4/address") {
				row.Need("ip")
				found.AddIPv4(row.IP("ip"), row.Int("prefix-length", xmlreply.Read(row, "netmask", -1, maskLength)))
			}
			for _, row := range entry.All("ipv6/address") {
				row.Need("ip")
				found.AddIPv6(row.IP("ip"), row.Int("prefix-length", -1))
			}
		}
		if found.IPv4 == nil && found.IPv6 == nil {
			return nil
		}
		return &found
	})
}

func maskLength(mask string) (int, error) {
	ones, bits := net.IPMask(net.ParseIP(mask).To4()).Size()
	if bits == 0 {
		return 0, errors.New("not a mask")
	}
	return ones, nil
}
