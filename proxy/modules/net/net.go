// Package net is the module that reads and configures a network device.
package net

import (
	"context"
	"slices"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return netjob.AlsoAs("napalm_net", slices.Concat(readings(), []call.Func{connected(), cli()}, loads(), candidates(), edits())...)
}

func connected() call.Func {
	return call.Func{
		Name:     "net.connected",
		Doc:      "Report whether the device answers.",
		Supports: drivers.Supports[drivers.Driver],
		Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
			return value.DictOf("out", j.Minion.Ping(ctx)), nil
		},
	}
}

func readings() (funcs []call.Func) {
	for _, r := range []netjob.Reading{
		{Name: "net.facts", Getter: "get_facts", Doc: "Return the device's vendor, model, version, serial number, names, uptime and interfaces."},
		{Name: "net.environment", Getter: "get_environment", Doc: "Return the state of the fans, sensors, power supplies, processors and memory."},
		{Name: "net.interfaces", Getter: "get_interfaces", Doc: "Return each interface's state, description, speed, MTU and hardware address."},
		{Name: "net.ipaddrs", Getter: "get_interfaces_ip", Doc: "Return each interface's IPv4 and IPv6 addresses."},
		{Name: "net.optics", Getter: "get_optics", Doc: "Return the light levels of each transceiver."},
		{Name: "net.vlans", Getter: "get_vlans", Doc: "Return each VLAN's name and interfaces."},
		{
			Name: "net.arp", Getter: "get_arp_table", Doc: "Return the ARP table, or its rows for an interface or an address.",
			Params: call.Params{call.Text("interface").Or(""), call.Text("ipaddr").Or(""), call.Text("macaddr").Or(""), call.Text("vrf").Or(nil)},
			Pass:   same("vrf"),
			Shape:  netjob.Where(map[string]string{"interface": "interface", "ipaddr": "ip", "macaddr": "mac"}),
		},
		{
			Name: "net.mac", Getter: "get_mac_address_table", Doc: "Return the MAC address table, or its rows for an address, an interface or a VLAN.",
			Params: call.Params{call.Text("address").Or(""), call.Text("interface").Or(""), call.Int("vlan").Or(0)},
			Shape:  netjob.Where(map[string]string{"address": "mac", "interface": "interface", "vlan": "vlan"}),
		},
		{
			Name: "net.lldp", Getter: "get_lldp_neighbors_detail", Doc: "Return the LLDP neighbors of each interface, or of one.",
			Params: call.Params{call.Text("interface").Or("")},
			Shape: func(out value.Value, a call.Args) value.Value {
				if name := a.Text("interface"); name != "" {
					return value.DictOf(name, value.Plain(out).(*value.Dict).At(name))
				}
				return out
			},
		},
		{
			Name: "net.config", Getter: "get_config",
			Doc:    "Return the running, startup and candidate configurations, or the one that source names. sanitized hides secrets, and full shows defaults.",
			Params: call.Params{call.Text("source").Or(nil), call.Flag("full", false), call.Flag("sanitized", false), call.Text("format").Or(nil)},
			Pass:   map[string]string{"source": "retrieve", "full": "full", "sanitized": "sanitized", "format": "format"},
		},
		{
			Name: "net.ping", Getter: "ping", Doc: "Ping an address from the device.",
			Params: probeParams(call.Int("size").Or(nil), call.Int("count").Or(nil), call.Text("vrf").Or(nil), call.Text("source_interface").Or(nil)),
			Pass:   same("destination", "source", "ttl", "timeout", "size", "count", "vrf", "source_interface"),
		},
		{
			Name: "net.traceroute", Getter: "traceroute", Doc: "Trace the route from the device to an address.",
			Params: probeParams(call.Text("vrf").Or(nil)),
			Pass:   same("destination", "source", "ttl", "timeout", "vrf"),
		},
	} {
		funcs = append(funcs, r.Func())
	}
	return funcs
}

func probeParams(more ...call.Param) call.Params {
	return append(call.Params{call.Text("destination"), call.Text("source").Or(nil), call.Int("ttl").Or(nil), call.Int("timeout").Or(nil)}, more...)
}

// same passes parameters to a getter under their own names.
func same(params ...string) map[string]string {
	pass := make(map[string]string, len(params))
	for _, name := range params {
		pass[name] = name
	}
	return pass
}
