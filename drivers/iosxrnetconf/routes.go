package iosxrnetconf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/transport/netconf"
	"saltgate/drivers/xmlreply"
)

func ipVersion(a netip.Addr) string {
	if a.Is4() {
		return "4"
	}
	return "6"
}

// RouteTo is get_route_to.
func (d *Driver) RouteTo(ctx context.Context, q drivers.RouteQuery) (routes drivers.Table[string, []drivers.Route], err error) {
	if q.Longer {
		return routes, drivers.Errorf(drivers.ErrUnsupported, "longer prefixes cannot be read on this platform")
	}
	network, length, _ := strings.Cut(q.Destination, "/")
	length = cmp.Or(length, "0")
	prefix, err := netip.ParsePrefix(network + "/" + length)
	if err != nil {
		return routes, fmt.Errorf("the destination %q is no IP address or prefix", q.Destination)
	}
	version, root := ipVersion(prefix.Addr()), "rib"
	if version == "6" {
		root = "ipv6-rib"
	}
	protocol := strings.ToLower(q.Protocol)
	if protocol == "direct" {
		protocol = "connected"
	}
	route := in("routes/route", xmlreply.Element("address", network), xmlreply.Element("prefix-length", length))
	table := in("ip-rib-route-table-names/ip-rib-route-table-name", xmlreply.Element("route-table-name", "default"), route)
	family := in("afs/af", xmlreply.Element("af-name", "IPv"+version), in("safs/saf", xmlreply.Element("saf-name", "Unicast"), table))
	return parsed(func(data *xmlreply.Node) drivers.Table[string, []drivers.Route] { return parseRoutes(data, protocol) })(
		d.get(ctx, model("ip-rib-ipv"+version+"-oper", root+"/vrfs/vrf", xmlreply.Element("vrf-name", "default"), family)))
}

func parseRoutes(data *xmlreply.Node, only string) (routes drivers.Table[string, []drivers.Route]) {
	for _, row := range data.All("*/vrfs/vrf/afs/af/safs/saf/ip-rib-route-table-names/ip-rib-route-table-name/routes/route") {
		protocol := strings.ToLower(row.Text("protocol-name"))
		if only != "" && protocol != only {
			continue
		}
		list := routes.At(row.Need("prefix") + "/" + row.Need("prefix-length-xr"))
		for i, path := range append(row.All("//route-path/ipv4-rib-edm-path"), row.All("//route-path/ipv6-rib-edm-path")...) {
			*list = append(*list, drivers.Route{
				CurrentActive: i == 0, Age: row.Int("route-age", 0), NextHop: path.Text("address"), Protocol: protocol,
				OutgoingInterface: new(""), Preference: row.Int("priority", 0), RoutingTable: "default",
			})
		}
	}
	return routes
}

// Traceroute is traceroute.
func (d *Driver) Traceroute(ctx context.Context, q drivers.TracerouteQuery) (drivers.TracerouteResult, error) {
	destination, err := netip.ParseAddr(q.Destination)
	if err != nil {
		return drivers.TracerouteResult{Error: new("Wrong destination IP Address!")}, nil //nolint:nilerr // NAPALM's result.
	}
	var parameters []string
	for _, p := range [][2]string{{"destination", q.Destination}, {"vrf-name", q.VRF}, {"source", q.Source}, {"max-ttl", unlessZero(q.TTL)}, {"timeout", unlessZero(q.Timeout)}} {
		if p[1] != "" {
			parameters = append(parameters, xmlreply.Element(p[0], p[1]))
		}
	}
	// The answer comes when the trace is over, and each silent hop costs three probes.
	const silentProbes = 3 * 30
	usual := d.Timeout
	d.Timeout += time.Duration(silentProbes*min(q.Timeout, 36)) * time.Second
	reply, err := d.Call(ctx, model("traceroute-act", "traceroute/ipv"+ipVersion(destination), parameters...))
	d.Timeout = usual
	if refusal, ok := errors.AsType[*netconf.Refusal](err); ok {
		first := refusal.Errors[0]
		return drivers.TracerouteResult{Error: new(cmp.Or(first.Message, "Invalid request ("+first.Tag+")"))}, nil
	}
	return parsed(func(reply *xmlreply.Node) drivers.TracerouteResult { return parseTrace(reply, float64(q.Timeout)*1000) })(reply, err)
}

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func parseTrace(reply *xmlreply.Node, lostRTT float64) drivers.TracerouteResult {
	hops := new(drivers.Table[int, drivers.TracerouteHop])
	for _, row := range reply.All("//hops/hop") {
		ip := row.Text("hop-address")
		if ip == "" {
			continue
		}
		hop, name := hops.At(row.Int("hop-index", -1)), row.TextOr("hop-hostname", ip)
		for _, probe := range row.All("probes/probe") {
			rtt, err := strconv.ParseFloat(probe.Text("delta-time"), 64)
			if err != nil {
				rtt = lostRTT
			}
			hop.Probes.Set(probe.Int("probe-index", 0)+1, drivers.TracerouteProbe{
				IPAddress: probe.TextOr("hop-address", ip), HostName: probe.TextOr("hop-hostname", name), RTT: rtt,
			})
		}
	}
	return drivers.TracerouteResult{Success: hops}
}
