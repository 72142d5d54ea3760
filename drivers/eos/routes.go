package eos

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/drivers/netparse"
)

// NetworkInstances implements drivers.NetworkInstancesGetter.
func (d *Driver) NetworkInstances(ctx context.Context, name string) (drivers.Table[string, drivers.NetworkInstance], error) {
	vrfs, err := d.vrfs(ctx)
	if err == nil && vrfs.Find("default") == nil {
		// Releases that do not list the default VRF leave it every routed interface that no other has.
		var routed drivers.Table[string, drivers.InterfaceIP]
		routed, err = d.InterfacesIP(ctx)
		taken := map[string]bool{}
		for _, vrf := range vrfs.All() {
			for port := range vrf.Interfaces.Interface.All() {
				taken[port] = true
			}
		}
		vrfs.Set("default", instance("default", "", slices.DeleteFunc(routed.Keys(), func(port string) bool { return taken[port] })))
	}
	return vrfs.Filter(func(vrf string, _ drivers.NetworkInstance) bool { return name == "" || vrf == name }), err
}

func (d *Driver) vrfs(ctx context.Context) (drivers.Table[string, drivers.NetworkInstance], error) {
	return read(ctx, d, "show vrf", func(reply jsonreply.Object, vrfs *drivers.Table[string, drivers.NetworkInstance]) {
		for name, row := range reply.Members("vrfs") {
			vrfs.Set(name, instance(name, row.Maybe().Text("routeDistinguisher"), row.Texts("interfaces")))
		}
	})
}

func instance(name, distinguisher string, ports []string) drivers.NetworkInstance {
	vrf := drivers.NetworkInstance{Name: name, Type: "L3VRF"}
	if name == "default" {
		vrf.Type = "DEFAULT_INSTANCE"
	}
	if distinguisher != "<not set>" && distinguisher != "None" {
		vrf.State.RouteDistinguisher = distinguisher
	}
	for port := range strings.SplitSeq(strings.Join(ports, ","), ",") {
		if port = strings.TrimSpace(port); port != "" {
			vrf.Interfaces.Interface.At(port)
		}
	}
	return vrf
}

// RouteTo implements drivers.RouteGetter.
func (d *Driver) RouteTo(ctx context.Context, q drivers.RouteQuery) (routes drivers.Table[string, []drivers.Route], _ error) {
	if _, err := netip.ParsePrefix(q.Destination); err != nil && !netparse.IsIP(q.Destination) {
		return routes, fmt.Errorf("%q does not appear to be an IPv4 or IPv6 network", q.Destination)
	}
	if err := netparse.Word("protocol", q.Protocol); err != nil {
		return routes, err
	}
	family, longer := "ip", ""
	if strings.Contains(q.Destination, ":") {
		family = "ipv6"
	}
	if q.Longer {
		longer = "longer-prefixes"
	}
	if strings.EqualFold(q.Protocol, "direct") {
		q.Protocol = "connected"
	}
	instances, err := d.vrfs(ctx)
	if err != nil {
		return routes, err
	}
	instances.At("default")
	vrfs := slices.Sorted(slices.Values(instances.Keys()))
	var lines []string
	for _, vrf := range vrfs {
		lines = append(lines, fmt.Sprintf("show %s route vrf %s %s %s %s detail", family, vrf, q.Destination, longer, q.Protocol))
	}
	replies, err := d.showAll(ctx, lines...)
	if err != nil {
		return routes, err
	}
	for i, vrf := range vrfs {
		table := replies[i].Maybe()
		if table.Has("vrfs") {
			table = table.Object("vrfs").Maybe().Object(vrf).Maybe()
		}
		var bgp *bgpTable
		for prefix, row := range table.Members("routes") {
			paths := routes.At(prefix)
			route := drivers.Route{
				CurrentActive: true, LastActive: true, SelectedNextHop: true, OutgoingInterface: new(""),
				Protocol: row.Text("routeType"), Preference: row.IntOr("preference", 0), RoutingTable: vrf,
			}
			if kind := strings.ToLower(route.Protocol); q.Protocol != "bgp" && kind != "ebgp" && kind != "ibgp" {
				*paths = append(*paths, plainPaths(route, row.Maybe())...)
				continue
			}
			if bgp == nil {
				reply, err := d.show(ctx, fmt.Sprintf("show %s bgp %s %s vrf %s", family, q.Destination, longer, vrf))
				if err != nil {
					return routes, err
				}
				replies, bgp = append(replies, reply), readBGPTable(reply.Object("vrfs").Object(vrf))
			}
			*paths = bgp.appendPaths(*paths, prefix, route, row.Maybe())
		}
	}
	return routes, firstError(replies)
}

func plainPaths(route drivers.Route, row jsonreply.Object) (paths []drivers.Route) {
	if row.Is("routeAction", "drop") {
		route.NextHop = "NULL"
	}
	if row.Bool("routingDisabled") {
		route.CurrentActive, route.LastActive = false, false
	}
	for via := range row.List("vias") {
		path := route
		path.NextHop, path.OutgoingInterface = via.Maybe().IP("nexthopAddr"), outgoing(via)
		paths = append(paths, path)
	}
	if paths == nil {
		return []drivers.Route{route}
	}
	return paths
}

func outgoing(via jsonreply.Object) *string {
	if !via.Has("interface") {
		return nil
	}
	return new(via.Text("interface"))
}

// bgpTable holds one VRF's BGP entries by prefix.
type bgpTable struct {
	localAS  int
	byPrefix map[string]jsonreply.Object
}

func readBGPTable(vrf jsonreply.Object) *bgpTable {
	return &bgpTable{localAS: vrf.ASN("asn"), byPrefix: maps.Collect(vrf.Maybe().Members("bgpRouteEntries"))}
}

// remoteAS returns the last AS of a path, which may hold sets and confederations in brackets, and end with its origin's letter.
func (t *bgpTable) remoteAS(as jsonreply.Object, path string) int {
	last := ""
	for hop := range strings.FieldsFuncSeq(path, func(r rune) bool { return r != '.' && (r < '0' || r > '9') }) {
		last = hop
	}
	if last == "" || as.Is("asPathType", "Internal") || as.Is("asPathType", "Local") {
		return t.localAS
	}
	remote, err := netparse.ASN(last)
	if err != nil {
		as.Fail("the AS path")
	}
	return remote
}

func numberOrNone(row jsonreply.Object, key string) any {
	if !row.Has(key) {
		return nil
	}
	return row.Int(key)
}

func (t *bgpTable) appendPaths(paths []drivers.Route, prefix string, route drivers.Route, row jsonreply.Object) []drivers.Route {
	ports := map[string]*string{}
	for via := range row.List("vias") {
		if via.Has("vtepAddr") {
			ports[via.IP("vtepAddr")] = new("vxlan1")
		} else {
			ports[via.Maybe().IP("nexthopAddr")] = outgoing(via)
		}
	}
	entry, known := t.byPrefix[prefix]
	if !known {
		return paths
	}
	paths = slices.Grow(paths, entry.Len("bgpRoutePaths"))
	for p := range entry.Maybe().List("bgpRoutePaths") {
		p = p.Maybe()
		as, detail := p.Object("asPathEntry").Maybe(), p.Object("routeDetail").Maybe()
		path, active, asPath := route, p.Object("routeType").Maybe().Bool("active"), as.Text("asPath")
		path.CurrentActive, path.LastActive, path.SelectedNextHop = active, active, active
		path.NextHop, path.InactiveReason = p.IP("nextHop"), p.Text("reasonNotBestpath")
		path.OutgoingInterface = ports[path.NextHop]
		path.ProtocolAttributes.Grow(8)
		set := path.ProtocolAttributes.Set
		set("metric", numberOrNone(row, "metric"))
		set("as_path", asPath)
		set("local_preference", numberOrNone(p, "localPreference"))
		set("local_as", t.localAS)
		set("remote_as", t.remoteAS(as, asPath))
		set("remote_address", cmp.Or(detail.Object("peerEntry").Maybe().IP("peerAddr"), p.Object("peerEntry").Maybe().IP("peerAddr")))
		set("preference2", numberOrNone(p, "weight"))
		set("communities", detail.Texts("communityList"))
		paths = append(paths, path)
	}
	return paths
}
