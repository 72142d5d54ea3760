package ios

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
)

const defaultVRF = "default"

// RouteTo implements drivers.RouteGetter, for IPv4, in every VRF.
func (d *Driver) RouteTo(ctx context.Context, q drivers.RouteQuery) (routes drivers.Table[string, []drivers.Route], err error) {
	target, err := routeTarget(q)
	if err != nil {
		return routes, err
	}
	t, output, err := d.showEither(ctx, "show vrf", "show ip vrf")
	if err != nil {
		return routes, err
	}
	hasLength := strings.Contains(q.Destination, "/")
	if hasLength {
		routes.At(q.Destination)
	}
	for _, vrf := range append(parseVRFNames(t, output), "") {
		entry, err := read(ctx, d, "show ip route"+option("vrf", vrf)+" "+target, parseRouteEntry)
		if err != nil {
			return routes, err
		}
		if entry.protocol == "" {
			continue
		}
		if hasLength {
			entry.prefix = q.Destination
		}
		list := routes.At(entry.prefix)
		if q.Protocol != "" && !strings.EqualFold(q.Protocol, entry.protocol) {
			continue
		}
		var attributes drivers.Table[string, any]
		if entry.protocol == "bgp" {
			if attributes, err = d.bgpAttributes(ctx, q.Destination, vrf); err != nil {
				return routes, err
			}
		}
		for _, path := range entry.paths {
			path.RoutingTable, path.ProtocolAttributes = cmp.Or(vrf, defaultVRF), attributes
			*list = append(*list, path)
		}
	}
	return routes, nil
}

// routeTarget returns the destination as "show ip route" takes it.
func routeTarget(q drivers.RouteQuery) (string, error) {
	prefix, err := netip.ParsePrefix(q.Destination)
	switch {
	case q.Longer:
		return "", drivers.Errorf(drivers.ErrUnsupported, "Longer prefixes not yet supported for IOS")
	case strings.Contains(q.Destination, ":"):
		return "", drivers.Errorf(drivers.ErrUnsupported, "IPv6 routes are not supported on IOS")
	case netparse.IsIP(q.Destination):
		return q.Destination, nil
	case err != nil || prefix != prefix.Masked():
		return "", fmt.Errorf("Please specify a valid destination! %q is neither an address nor a network", q.Destination)
	}
	return fmt.Sprint(prefix.Addr(), " ", net.IP(net.CIDRMask(prefix.Bits(), 32))), nil
}

// parseVRFNames returns, in order, the VRFs that carry IPv4.
func parseVRFNames(t *netparse.Table, output string) (names []string) {
	hasProtocols := strings.Contains(output, "Protocols")
	for line, words := range t.Rows(output) {
		if strings.HasPrefix(line, "  ") && line[2] != ' ' && (!hasProtocols || strings.Contains(line, " ipv4")) {
			names = append(names, words[0])
		}
	}
	slices.Sort(names)
	return names
}

type routeEntry struct {
	prefix, protocol string
	paths            []drivers.Route
}

func parseRouteEntry(t *netparse.Table, output string) (entry routeEntry) {
	inPaths := false
	for line, words := range t.Rows(output) {
		line = strings.TrimLeft(line, " *")
		switch {
		case strings.HasPrefix(line, "Routing entry for "):
			entry.prefix = after(words, "for")
		case strings.HasPrefix(line, "Known via "):
			entry.protocol = strings.Trim(after(words, "via"), `"`)
		case strings.HasPrefix(line, "Routing Descriptor Blocks"):
			inPaths = true
		case inPaths && (startsWithDigit(line) || strings.HasPrefix(line, "directly connected")):
			path := drivers.Route{
				CurrentActive: true, LastActive: true, SelectedNextHop: true, Age: -1, Protocol: entry.protocol,
				OutgoingInterface: new(netparse.Canonical(after(words, "via"))),
			}
			if startsWithDigit(line) {
				path.NextHop = t.IP(line[:strings.IndexAny(line+" ", ", ")])
			}
			if age := before(words, "ago"); age != "" {
				path.Age = t.Age(age)
			}
			entry.paths = append(entry.paths, path)
		case len(entry.paths) > 0 && strings.HasPrefix(line, "Route metric is "):
			entry.paths[len(entry.paths)-1].Preference = t.Int(after(words, "is"))
		}
	}
	return entry
}

type bgpPath struct {
	asPath, nextHop, from string
	localPreference       int
	communities           []string
	external, best        bool
}

func (d *Driver) bgpAttributes(ctx context.Context, destination, vrf string) (attributes drivers.Table[string, any], err error) {
	localAS, err := read(ctx, d, "show ip protocols | include bgp", wordAfter(`"bgp`))
	if err != nil {
		return attributes, err
	}
	table := "show ip bgp" + option("vpnv4 vrf", vrf)
	path, err := read(ctx, d, table+" "+destination, parseBestPath)
	if err != nil || !path.best {
		return attributes, err
	}
	remoteAS, err := read(ctx, d, table+" neighbors | include is "+path.nextHop, func(t *netparse.Table, output string) string {
		_, own, _ := strings.Cut(output, " is "+path.nextHop+",") // The filter also lets longer addresses through.
		return wordAfter("AS")(t, own)
	})
	if err != nil {
		return attributes, err
	}
	if remoteAS == "" && path.external {
		remoteAS, _, _ = strings.Cut(path.asPath, " ")
	}
	attributes.Set("as_path", path.asPath)
	attributes.Set("remote_address", path.from)
	attributes.Set("communities", path.communities)
	attributes.Set("local_preference", path.localPreference)
	for _, as := range [][2]string{{"local_as", localAS}, {"remote_as", cmp.Or(remoteAS, localAS)}} {
		number, err := netparse.ASN(strings.Trim(as[1], `"()`))
		if err != nil {
			return attributes, fmt.Errorf("the %s of the route to %s: %w", as[0], destination, err)
		}
		attributes.Set(as[0], number)
	}
	return attributes, nil
}

func wordAfter(key string) func(*netparse.Table, string) string {
	return func(_ *netparse.Table, output string) string { return after(strings.Fields(output), key) }
}

func parseBestPath(t *netparse.Table, output string) (path bgpPath) {
	for line, words := range t.Rows(output) {
		text := strings.TrimLeft(line, " ")
		switch indent := len(line) - len(text); {
		case indent == 2 && (startsWithDigit(text) || hasAnyPrefix(text, "(", "{", "Local")):
			if path.best {
				return path
			}
			asPath, _, _ := strings.Cut(text, ", ")
			path = bgpPath{asPath: strings.TrimSpace(asPath), communities: []string{}}
		case indent == 4 && slices.Contains(words, "from"):
			path.nextHop, path.from = t.IP(words[0]), after(words, "from")
		case words[0] == "Origin":
			path.localPreference = t.Int(cmp.Or(after(words, "localpref"), "0"))
			path.external, path.best = strings.Contains(line, "external"), strings.Contains(line+",", ", best,")
		case words[0] == "Community:":
			path.communities = append(path.communities, words[1:]...)
		case strings.HasPrefix(text, "Extended Community: "):
			path.communities = append(path.communities, words[2:]...)
		}
	}
	return path
}

// NetworkInstances implements drivers.NetworkInstancesGetter.
func (d *Driver) NetworkInstances(ctx context.Context, name string) (instances drivers.Table[string, drivers.NetworkInstance], err error) {
	t := &netparse.Table{Command: "show vrf detail"}
	output, _, err := d.showIfKnown(ctx, t.Command)
	if err != nil {
		return instances, err
	}
	global := instances.At(defaultVRF)
	*global = drivers.NetworkInstance{Name: defaultVRF, Type: "DEFAULT_INSTANCE"}
	inVRF := addVRFs(t, output, &instances)
	ports, err := read(ctx, d, briefInterface, parseInterfaceNames)
	if err = cmp.Or(err, t.Err()); err != nil {
		return instances, err
	}
	for _, port := range ports {
		if !inVRF[port] {
			global.Interfaces.Interface.At(port)
		}
	}
	if name != "" && instances.Find(name) == nil {
		return instances, fmt.Errorf("The vrf %s does not exist", name)
	}
	return instances.Filter(func(key string, _ drivers.NetworkInstance) bool { return name == "" || key == name }), nil
}

// addVRFs returns the interfaces that it has placed.
func addVRFs(t *netparse.Table, output string, instances *drivers.Table[string, drivers.NetworkInstance]) map[string]bool {
	placed := map[string]bool{}
	vrf, listing := new(drivers.NetworkInstance), false
	for line, words := range t.Rows(output) {
		switch {
		case strings.HasPrefix(line, "VRF ") && !hasAnyPrefix(line, "VRF label", "VRF Table ID"):
			name, distinguisher := after(words, "VRF"), after(words, "RD")
			switch distinguisher {
			case "":
				t.Fail()
			case "<not":
				distinguisher = ""
			}
			vrf = instances.At(name)
			*vrf = drivers.NetworkInstance{Name: name, Type: "L3VRF", State: drivers.InstanceState{RouteDistinguisher: distinguisher}}
		case listing && strings.HasPrefix(line, "    "):
			for _, word := range words {
				port := strings.Replace(netparse.Canonical(word), "VLAN", "Vlan", 1)
				vrf.Interfaces.Interface.At(port)
				placed[port] = true
			}
			continue
		}
		listing = words[0] == "Interfaces:"
	}
	return placed
}
