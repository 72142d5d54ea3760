package sim

import (
	"fmt"
	"net"
	"strings"

	"saltgate/devices/sim"
	"saltgate/drivers/conftree"
	"saltgate/drivers/xmlreply"
)

// contents gives what is in the top-level element of each model.
var contents = map[string]func(*machine) string{
	cisco + "shellutil-oper": (*machine).systemTime, cisco + "invmgr-oper": (*machine).inventory,
	cisco + "ipv4-io-oper": (*machine).ipv4, cisco + "ipv6-ma-oper": (*machine).ipv6, cisco + "ipv4-arp-oper": (*machine).arp,
	cisco + "l2vpn-oper": (*machine).macs, cisco + "ethernet-lldp-oper": (*machine).lldp, cisco + "ipv4-bgp-oper": (*machine).bgp,
	cisco + "ip-ntp-oper": (*machine).ntp, cisco + "man-ipsla-oper": (*machine).probes,
	cisco + "wdsysmon-fd-oper": (*machine).cpu, cisco + "nto-misc-oper": (*machine).memory, sensorModel: (*machine).sensors, //nolint:misspell // The model's name.
	cisco + "ip-ntp-cfg": (*machine).ntpConfig, cisco + "snmp-agent-cfg": (*machine).snmpConfig, cisco + "aaa-lib-cfg": (*machine).usersConfig,
	cisco + "ipv4-bgp-cfg": (*machine).bgpConfig, cisco + "man-ipsla-cfg": (*machine).probesConfig, yangLibrary: (*machine).library,
}

// get answers with the whole of each model that the filter names, apart from the interfaces and the routes.
func (s *session) get(operation *xmlreply.Node) string {
	var data []string
	for _, top := range operation.All("filter/*") {
		namespace, inner := top.Namespace(top.Prefix()), ""
		if content := contents[namespace]; content != nil {
			inner = content(s.machine)
		} else if top.Name == "interfaces" {
			inner = s.interfaces(top)
		} else if route := top.Find("//route"); route != nil {
			inner = rib(route, top.Name == "rib")
		}
		if inner != "" {
			data = append(data, xmlreply.Nest(namespace, top.Name, inner))
		}
	}
	return in("data", data...)
}

func (*machine) library() string {
	return in("module-set", leaves("name", "XR-only", "module/namespace", cisco+"shellutil-cfg", "module/namespace", cisco+"ifmgr-cfg"))
}

func (m *machine) systemTime() string {
	return in("uptime", leaves("host-name", hostname(m.running), "uptime", int(m.Now().Sub(m.Booted()).Seconds())))
}

func (m *machine) inventory() string {
	return in("entities/entity", leaves("name", "Rack 0"),
		in("attributes/inv-basic-bag", leaves("software-revision", version, "model-name", "ASR-9901", "serial-number", m.Serial)))
}

func (m *machine) interfaces(filter *xmlreply.Node) (lists string) {
	if filter.Has("interfaces") {
		lists = in("interfaces", under(m.running, "interface", func(name string, node *conftree.Node) string {
			if !filter.Has("//description") {
				return in("interface", leaves("interface-name", name))
			}
			return in("interface", leaves("interface-name", name, "description", node.ValueOr("description", "")))
		}))
	}
	if !filter.Has("interface-xr") {
		return lists
	}
	n := 0
	return lists + in("interface-xr", under(m.running, "interface", func(name string, node *conftree.Node) string {
		state := "im-state-up"
		if n++; node.Child("shutdown") != nil {
			state = "im-state-admin-down"
		}
		if !filter.Has("//interface-statistics") {
			return in("interface", leaves("interface-name", name, "state", state, "line-state", state, "mtu", node.ValueOr("mtu", "1514"),
				"bandwidth", 1000000, "mac-address/address", sim.MAC(n)))
		}
		return in("interface", leaves("interface-name", name),
			in("interface-statistics", leaves("stats-type", "full"), in("full-interface-stats",
				leaves("packets-received", 10*n, "bytes-received", 1000*n, "packets-sent", 20*n, "bytes-sent", 2000*n, "input-drops", n, "output-errors", 2*n))))
	}))
}

func (m *machine) ipv4() string {
	return in("nodes/node/interface-data/vrfs/vrf/details", under(m.running, "interface", func(name string, node *conftree.Node) string {
		words := strings.Fields(node.ValueOr("ipv4 address", ""))
		if len(words) < 2 {
			return ""
		}
		length, _ := net.IPMask(net.ParseIP(words[1]).To4()).Size()
		return in("detail", leaves("interface-name", name, "primary-address", words[0], "prefix-length", length))
	}))
}

func (m *machine) ipv6() string {
	return in("nodes/node/interface-data/vrfs/vrf/global-details", under(m.running, "interface", func(name string, node *conftree.Node) string {
		return under(node, "ipv6 address", func(prefix string, _ *conftree.Node) string {
			address, length, _ := strings.Cut(prefix, "/")
			return in("global-detail", leaves("interface-name", name), in("address", leaves("address", address, "prefix-length", length)))
		})
	}))
}

func (m *machine) arp() string {
	return in("nodes/node/entries", rows(m.Size.ARPs, func(n int) string {
		return in("entry", leaves("address", sim.IPv4(n), "interface-name", port(n%m.Size.Interfaces), "media-type", "media-arpa",
			"state", "state-dynamic", "age", n%3600, "hardware-address", sim.MAC(n)))
	}))
}

func (m *machine) macs() string {
	return in("nodes/node/l2fibmac-details", rows(m.Size.MACs, func(n int) string {
		return in("l2fibmac-detail", leaves("address", sim.MAC(n), "name", fmt.Sprint("vlan", 10+n%3), "segment/ac/interface-handle", port(n%m.Size.Interfaces)))
	}))
}

func (m *machine) lldp() string {
	return in("nodes/node/neighbors/details", rows(m.Size.Interfaces, func(n int) string {
		return in("detail/lldp-neighbor", leaves("receiving-interface-name", port(n), "chassis-id", sim.DottedMAC(n), "port-id-detail", "Ethernet1"),
			in("detail", leaves("system-name", fmt.Sprint("peer", n), "port-description", "uplink", "system-description", "A switch",
				"system-capabilities", "B,R", "enabled-capabilities", "R")))
	}))
}

func (m *machine) bgp() string {
	return under(m.running, "router bgp", func(asn string, router *conftree.Node) string {
		neighbors := under(router, "neighbor", func(address string, peer *conftree.Node) string {
			state, shut := "bgp-st-estab", peer.Child("shutdown") != nil
			if shut {
				state = "bgp-st-idle"
			}
			return in("neighbor", leaves("neighbor-address", address, "description", peer.ValueOr("description", ""), "router-id", address,
				"local-as", asn, "remote-as", peer.ValueOr("remote-as", "0"), "connection-state", state, "previous-connection-state", 4,
				"is-administratively-shut-down", shut, "connection-established-time", 3600, "messages-received", 70, "messages-sent", 80,
				"connection-local-port", 179, "connection-remote-port", 40000, "connection-local-address/ipv4-address", "192.0.2.10"),
				in("connection-remote-address", leaves("afi", "ipv4", "ipv4-address", address)),
				in("af-data", leaves("prefixes-accepted", 5, "prefixes-denied", 1, "prefixes-advertised", 2, "route-policy-in", "IMPORT")))
		})
		return in("instances/instance/instance-active/default-vrf",
			in("global-process-info/vrf", leaves("router-id", "192.0.2.10", "hold-time", 180, "keep-alive-time", 60)), in("neighbors", neighbors))
	})
}

// rib has two paths to whatever is asked for.
func rib(asked *xmlreply.Node, ipv4 bool) string {
	path, hop := "ipv6-rib-edm-path", "2001:db8::"
	if ipv4 {
		path, hop = "ipv4-rib-edm-path", "192.0.2."
	}
	return in("vrfs/vrf/afs/af/safs/saf/ip-rib-route-table-names/ip-rib-route-table-name/routes/route",
		leaves("prefix", asked.Text("address"), "prefix-length-xr", asked.Text("prefix-length"), "protocol-name", "bgp", "priority", 12, "route-age", 600),
		in("route-path", leaves(path+"/address", hop+"1", path+"/address", hop+"2")))
}

func (*session) traceroute(operation *xmlreply.Node) string {
	family := operation.Find("*")
	if family == nil {
		return sim.RPCError("missing-element", "there is no destination", "")
	}
	probes := in("probes", rows(3, func(n int) string {
		return in("probe", leaves("probe-index", n, "delta-time", []string{"1", "*", "3"}[n]))
	}))
	return xmlreply.Nest(cisco+"traceroute-act", "traceroute-response/"+family.Name+"/hops/hop",
		leaves("hop-index", 1, "hop-address", family.Text("destination")), probes)
}

func (m *machine) ntp() string {
	return in("nodes/node/associations", under(m.running.Child("ntp"), "server", func(address string, _ *conftree.Node) string {
		return in("peer-summary-info/peer-info-common", leaves("address", address, "is-sys-peer", true, "reference-id", ".GPS.", "stratum", 1,
			"host-poll", 6, "reachability", 255, "delay", 1.25, "offset", -0.5, "dispersion", 0.75))
	}))
}

func (*machine) probes() string {
	stats := in("common-stats", leaves("update-count", 3, "min-response-time", 1, "max-response-time", 4, "sum-response-time", 7, "sum2-response-time", 21))
	return in("operation-data/operations/operation", leaves("operation-id", 1),
		in("statistics", in("latest/target", stats, leaves("specific-stats/op-type", "icmp-echo")),
			in("aggregated/hours/hour/distributed/target/distribution-intervals/distribution-interval", stats)),
		in("history/target/lifes/life/buckets", rows(3, func(n int) string {
			return in("bucket", leaves("response-time", 1<<n, "return-code", []string{"ipsla-ret-code-ok", "ipsla-ret-code-timeout"}[n%2]))
		})))
}

func (*machine) cpu() string {
	return in("cpu-utilization", leaves("node-name", "0/RSP0/CPU0", "total-cpu-five-minute", 3))
}

func (*machine) memory() string {
	return in("nodes/node", leaves("node-name", "0/RSP0/CPU0"), in("summary", leaves("system-ram-memory", 16<<30, "free-physical-memory", 12<<30)))
}

func (*machine) sensors() string {
	return in("oper",
		in("temperatures/location", leaves("location", "0/RSP0"),
			in("sensor_attributes", leaves("sensor_id", "Inlet", "value", 27, "major_lo", -5, "major_hi", 65, "critical_lo", -10, "critical_hi", 80))),
		in("fan/location", leaves("location", "0/FT0")),
		in("power", in("location", leaves("location", 0, "pem_attributes/usable_power_capacity", 1600)),
			in("location", leaves("location", "0/PT0"), in("pem_attributes", leaves("pem", "0/PT0-PM0", "status", "OK", "output_voltage", 12.1, "output_current", 20.5)))))
}
