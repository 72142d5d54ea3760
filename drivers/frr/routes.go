package frr

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

type route struct {
	Prefix, Protocol, VRFName, Uptime string
	Selected                          bool
	Distance, Metric                  int
	Nexthops                          []struct {
		IP, InterfaceName string
		Active, FIB       bool
	}
}

// RouteTo implements drivers.RouteGetter.
func (d *Driver) RouteTo(ctx context.Context, q drivers.RouteQuery) (table drivers.Table[string, []drivers.Route], _ error) {
	commands, err := routeCommands(q)
	if err != nil {
		return table, err
	}
	for _, command := range commands {
		entries, err := show[json.RawMessage](ctx, d, command)
		if err != nil {
			return table, err
		}
		routes, err := readRoutes(entries)
		if err != nil {
			return table, fmt.Errorf("cannot read the reply to %q: %w", command, err)
		}
		for _, r := range routes {
			if q.Protocol == "" || strings.EqualFold(q.Protocol, r.Protocol) {
				if err := r.addTo(table.At(r.Prefix)); err != nil {
					return table, err
				}
			}
		}
	}
	return table, nil
}

func routeCommands(q drivers.RouteQuery) ([]string, error) {
	if q.Destination == "" {
		return []string{"show ip route vrf all json", "show ipv6 route vrf all json"}, nil
	}
	_, notPrefix := netip.ParsePrefix(q.Destination)
	if notPrefix != nil && (q.Longer || !netparse.IsIP(q.Destination)) {
		return nil, fmt.Errorf("the destination must be a prefix, or without longer an address, not %q", q.Destination)
	}
	family, longer := "ip", ""
	if strings.Contains(q.Destination, ":") {
		family = "ipv6"
	}
	if q.Longer {
		longer = " longer-prefixes"
	}
	return []string{fmt.Sprintf("show %s route vrf all %s%s json", family, q.Destination, longer)}, nil
}

// readRoutes takes lists of routes by prefix, which newer releases nest under each VRF's name.
func readRoutes(entries []member[json.RawMessage]) (all []route, err error) {
	for _, entry := range entries {
		var routes []route
		if entry.value[0] == '[' {
			err = json.Unmarshal(entry.value, &routes)
		} else if entries, err = members[json.RawMessage](string(entry.value)); err == nil {
			routes, err = readRoutes(entries)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, routes...)
	}
	return all, nil
}

func (r route) addTo(paths *[]drivers.Route) error {
	age, err := netparse.Age(r.Uptime)
	if err != nil {
		return fmt.Errorf("route %s: %w", r.Prefix, err)
	}
	for _, hop := range r.Nexthops {
		path := drivers.Route{
			CurrentActive: r.Selected && hop.Active, LastActive: r.Selected && hop.Active, SelectedNextHop: hop.FIB, Age: age,
			NextHop: hop.IP, OutgoingInterface: &hop.InterfaceName, Protocol: r.Protocol, Preference: r.Distance,
			RoutingTable: cmp.Or(r.VRFName, "default"),
		}
		path.ProtocolAttributes.Set("metric", r.Metric)
		*paths = append(*paths, path)
	}
	return nil
}
