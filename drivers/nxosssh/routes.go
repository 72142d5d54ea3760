package nxosssh

import (
	"context"
	"fmt"
	"net/netip"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/nxos/nexus"
)

type routeTable = drivers.Table[string, []drivers.Route]

// RouteTo implements drivers.RouteGetter, for IPv4.
func (d *Driver) RouteTo(ctx context.Context, q drivers.RouteQuery) (routes drivers.Table[string, []drivers.Route], _ error) {
	if _, err := netip.ParsePrefix(q.Destination); err != nil && !netparse.IsIP(q.Destination) {
		return routes, fmt.Errorf("Please specify a valid destination! %q is no address or prefix", q.Destination)
	}
	if q.Longer {
		return routes, drivers.Errorf(drivers.ErrUnsupported, "Longer prefixes not yet supported for NXOS")
	}
	if strings.Contains(q.Destination, ":") {
		return routes, drivers.Errorf(drivers.ErrUnsupported, "nxos_ssh cannot look up IPv6 routes")
	}
	routes, err := nexus.Parse(ctx, d.shell, "show ip route vrf all "+q.Destination, func(t *netparse.Table, output string) routeTable {
		return parseRoutes(t, output, q.Protocol)
	})
	for prefix, paths := range routes.All() {
		for i := range paths {
			if err == nil && paths[i].Protocol == "bgp" {
				err = d.addBGPAttributes(ctx, prefix, &paths[i])
			}
		}
	}
	return routes, err
}

func parseRoutes(t *netparse.Table, output, protocol string) (routes routeTable) {
	var vrf string
	var paths *[]drivers.Route
	for line, words := range t.Rows(output) {
		switch {
		case strings.HasPrefix(line, "IP Route Table for "):
			vrf = strings.Trim(netparse.After(words, "VRF"), `"`)
		case strings.Contains(line, ", ubest"):
			paths = routes.At(strings.TrimSuffix(words[0], ","))
		case strings.TrimLeft(words[0], "*") == "via" && paths != nil:
			_, rest, _ := strings.Cut(line, "via ")
			path := parseVia(t, strings.Split(rest, ", "))
			best := words[0][0] == '*'
			path.RoutingTable, path.CurrentActive, path.LastActive, path.SelectedNextHop = vrf, best, best, best
			if protocol == "" || protocol == path.Protocol {
				*paths = append(*paths, path)
			}
		}
	}
	return routes
}

// parseVia reads "[ADDRESS[%VRF], ][INTERFACE, ][PREFERENCE/METRIC], AGE, PROTOCOL[-TAG], ...".
func parseVia(t *netparse.Table, parts []string) drivers.Route {
	path := drivers.Route{OutgoingInterface: new("")}
	for i, part := range parts {
		if strings.HasPrefix(part, "[") && len(parts) > i+2 {
			_, metric, _ := strings.Cut(strings.Trim(part, "[]"), "/")
			path.Preference, path.Age = t.Int(metric), routeAge(t, parts[i+1]) // NAPALM's preference is the metric.
			path.Protocol, _, _ = strings.Cut(strings.TrimRight(parts[i+2], ", "), "-")
			return path
		}
		if address, _, _ := strings.Cut(part, "%"); netparse.IsIP(address) {
			path.NextHop = address
		} else {
			*path.OutgoingInterface = netparse.Canonical(part)
		}
	}
	t.Fail()
	return path
}

// routeAge also reads the fraction of a second that a very new route has.
func routeAge(t *netparse.Table, text string) int {
	if strings.Contains(text, ".") {
		return int(t.Float(text))
	}
	return t.Age(text)
}

func (d *Driver) addBGPAttributes(ctx context.Context, prefix string, route *drivers.Route) error {
	localAS, err := nexus.Parse(ctx, d.shell, `show bgp process | include "BGP Protocol Tag"`, asAfter(":"))
	if err != nil || localAS == 0 {
		return err
	}
	paths, err := nexus.Parse(ctx, d.shell, "show ip bgp vrf "+route.RoutingTable+" "+prefix, parseBGPPaths)
	if err != nil {
		return err
	}
	for _, p := range paths {
		if !p.best || p.nextHop != route.NextHop && p.kind != "redist" && p.kind != "local" {
			continue
		}
		command := fmt.Sprintf(`show ip bgp neighbors vrf %s | include "is %s"`, route.RoutingTable, p.nextHop)
		remoteAS, err := nexus.Parse(ctx, d.shell, command, func(t *netparse.Table, output string) int {
			// The filter also lets through longer addresses that begin alike.
			_, rest, _ := strings.Cut(output, "is "+p.nextHop+",")
			return asAfter("AS")(t, rest)
		})
		if err != nil {
			return err
		}
		if remoteAS == 0 && p.kind == "internal" {
			remoteAS = localAS
		}
		set := route.ProtocolAttributes.Set
		set("as_path", p.asPath)
		set("remote_address", p.from)
		set("local_preference", p.localPreference)
		set("communities", p.communities)
		set("local_as", localAS)
		set("remote_as", remoteAS)
	}
	return nil
}

// asAfter reads the AS number after a word of the first line, or 0 if there is none.
func asAfter(word string) func(*netparse.Table, string) int {
	return func(t *netparse.Table, output string) int {
		for _, words := range t.Rows(output) {
			if number := netparse.After(words, word); number != "" {
				return t.ASN(number)
			}
			break
		}
		return 0
	}
}

type bgpPath struct {
	best                        bool
	kind, asPath, nextHop, from string
	localPreference             int
	communities                 []string
}

func parseBGPPaths(t *netparse.Table, output string) (paths []*bgpPath) {
	var p *bgpPath
	extended := false
	for line, words := range t.Rows(output) {
		if extended = extended && strings.HasPrefix(line, strings.Repeat(" ", 10)); extended {
			p.communities = append(p.communities, strings.TrimSpace(line))
			continue
		}
		switch {
		case strings.Contains(line, "Path type:"):
			p = &bgpPath{best: strings.Contains(line, "is best path"), kind: netparse.After(words, "type:"), communities: []string{}}
			paths = append(paths, p)
		case p == nil:
		case words[0] == "AS-Path:":
			path, _, _ := strings.Cut(strings.Join(words[1:], " "), ",")
			p.asPath = strings.TrimSpace(strings.TrimPrefix(path, "NONE"))
		case netparse.IsIP(words[0]) && p.nextHop == "":
			p.nextHop, p.from = words[0], netparse.After(words, "from")
		case strings.Contains(line, "localpref "):
			p.localPreference = t.Int(netparse.After(words, "localpref"))
		case words[0] == "Community:" || words[0] == "Extcommunity:":
			p.communities, extended = append(p.communities, words[1:]...), words[0] == "Extcommunity:"
		}
	}
	return paths
}
