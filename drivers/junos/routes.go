package junos

import (
	"cmp"
	"context"
	"strings"

	"saltgate/drivers"
)

// RouteTo implements drivers.RouteGetter.
func (d *Driver) RouteTo(ctx context.Context, q drivers.RouteQuery) (all drivers.Table[string, []drivers.Route], _ error) {
	if q.Longer {
		return all, drivers.Errorf(drivers.ErrUnsupported, "on Junos, get_route_to cannot include longer prefixes")
	}
	arguments := "<extensive/>" + element("destination", q.Destination)
	protocol := strings.ToLower(q.Protocol)
	if protocol == "connected" {
		protocol = "direct"
	}
	if protocol != "" {
		arguments += element("protocol", protocol)
	}
	return read(ctx, d, wrap("get-route-information", "", arguments), func(body *node) drivers.Table[string, []drivers.Route] {
		return parseRoutes(body, protocol)
	})
}

func parseRoutes(body *node, protocol string) (all drivers.Table[string, []drivers.Route]) {
	for _, table := range rows(body, "route-table") {
		name := table.Text("table-name")
		for _, entry := range table.All("rt/rt-entry") {
			route := drivers.Route{
				Protocol: entry.Need("protocol-name"), CurrentActive: entry.Has("current-active"), LastActive: entry.Has("last-active"),
				Age: seconds(entry.Find("age"), -1), Preference: entry.Int("preference", -1), InactiveReason: entry.Text("inactive-reason"),
				RoutingTable: name, ProtocolAttributes: protocolAttributes(entry),
			}
			if protocol != "" && plainProtocol(route.Protocol) != plainProtocol(protocol) {
				continue
			}
			prefix := entry.Parent.Need("rt-destination")
			if length := entry.Parent.Text("rt-prefix-length"); length != "" {
				prefix += "/" + length
			}
			for _, hop := range entry.All("nh") {
				route.NextHop, route.SelectedNextHop, route.OutgoingInterface = hop.Text("to"), hop.Has("selected-next-hop"), nil
				if via := hop.Text("via"); via != "" {
					route.OutgoingInterface = &via
				}
				list := all.At(prefix)
				*list = append(*list, route)
			}
		}
	}
	return all
}

// plainProtocol lets the isis of a request match the IS-IS of a reply.
func plainProtocol(name string) string { return strings.ReplaceAll(strings.ToLower(name), "-", "") }

func protocolAttributes(entry *node) (attributes drivers.Table[string, any]) {
	set := func(key, path string, read func(path string) any) {
		if attributes.Set(key, nil); entry.Text(path) != "" {
			attributes.Set(key, read(path))
		}
	}
	number, asn := func(path string) any { return entry.Int(path, 0) }, func(path string) any { return entry.ASN(path) }
	switch plainProtocol(entry.Text("protocol-name")) {
	case "bgp":
		set("as_path", "as-path", func(path string) any { return asPath(entry.Text(path)) })
		set("local_as", "local-as", asn)
		set("remote_as", "peer-as", asn)
		set("local_preference", "local-preference", number)
		set("communities", "communities/community", func(path string) any { return texts(entry, path) })
		set("preference2", "preference2", number)
		set("remote_address", "peer-id", func(path string) any { return entry.Text(path) })
		set("metric", "metric", number)
		set("metric2", "metric2", number)
	case "isis":
		set("local_as", "local-as", asn)
		set("metric", "metric", number)
		set("level", "rt-isis-level", number)
	}
	return attributes
}

// asPath keeps the numbers of "AS path: 1 2 I (Atomic)". Like NAPALM, it keeps an origin other than I.
func asPath(text string) string {
	line, _, _ := strings.Cut(strings.TrimPrefix(text, "AS path:"), "\n")
	path, _, _ := strings.Cut(" "+line+" ", " I ")
	return strings.TrimSpace(path)
}

var instanceTypes = map[string]string{
	"": "DEFAULT_INSTANCE", "l2vpn": "L2VPN", "vrf": "L3VRF", "evpn": "BGP_EVPN", "vpls": "BGP_VPLS", "forwarding": "L2P2P",
}

// NetworkInstances implements drivers.NetworkInstancesGetter.
func (d *Driver) NetworkInstances(ctx context.Context, only string) (drivers.Table[string, drivers.NetworkInstance], error) {
	all, err := readConfigured(ctx, d, "routing-instances/instance", parseInstances)
	if err != nil {
		return all, err
	}
	interfaces, err := d.Interfaces(ctx)
	if all.Find("default") == nil {
		taken := map[string]bool{}
		for _, instance := range all.All() {
			for name := range instance.Interfaces.Interface.All() {
				taken[name] = true
			}
		}
		rest := drivers.NetworkInstance{Name: "default", Type: instanceTypes[""]}
		for name := range interfaces.All() {
			if !taken[name] {
				rest.Interfaces.Interface.At(name)
			}
		}
		all.Set(rest.Name, rest)
	}
	return all.Filter(func(name string, _ drivers.NetworkInstance) bool { return only == "" || name == only }), err
}

func parseInstances(configured []*node) (all drivers.Table[string, drivers.NetworkInstance]) {
	for _, n := range configured {
		kind := n.Text("instance-type")
		instance := drivers.NetworkInstance{Name: n.Need("name"), Type: cmp.Or(instanceTypes[kind], kind)}
		instance.State.RouteDistinguisher = n.Text("route-distinguisher/rd-type")
		for _, name := range append(texts(n, "interface/name"), texts(n, "bridge-domains/domain/interface/name")...) {
			instance.Interfaces.Interface.At(name)
		}
		all.Set(instance.Name, instance)
	}
	return all
}
