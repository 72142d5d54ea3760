package network

import (
	"net"
	"net/netip"
	"slices"
	"strings"

	"saltgate/internal/ipaddr"
	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

func hostFuncs() []call.Func {
	listing := call.Params{call.Any("interface").Or(nil), call.Flag("include_loopback", false), call.Text("cidr").Or(nil)}
	return []call.Func{{
		Name: "network.ip_addrs", Aliases: []string{"network.ipaddrs"},
		Doc:    "Return the IPv4 addresses of the host that runs saltgate. The device's are in net.ipaddrs.",
		Params: append(listing, call.Text("type").Or(nil)),
		Run:    call.Pure(func(a call.Args) (value.Value, error) { return addresses(a, netip.Addr.Is4, a.Text("type")) }),
	}, {
		Name: "network.ip_addrs6", Aliases: []string{"network.ipaddrs6"}, Doc: "Return the IPv6 addresses of the host that runs saltgate.",
		Params: listing,
		Run:    call.Pure(func(a call.Args) (value.Value, error) { return addresses(a, netip.Addr.Is6, "") }),
	}, {
		Name: "network.in_subnet", Doc: "Return whether the host that runs saltgate has an address in a network.",
		Params: call.Params{call.Text("cidr")},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			all, err := hostAddresses(nil)
			return slices.ContainsFunc(all, func(addr netip.Addr) bool { return !addr.IsLoopback() && inSubnet(a.Text("cidr"), addr) }), err
		}),
	}}
}

// hostAddresses returns, sorted, the addresses on the interfaces that match a
// list of globs, or on all for nil.
func hostAddresses(wanted value.Value) ([]netip.Addr, error) {
	globs, isList := value.Items(wanted)
	if !isList {
		globs = value.ListOf(strings.Split(value.Str(wanted), ",")).Items
	}
	interfaces, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	var all []netip.Addr
	for _, nic := range interfaces {
		matches := func(glob value.Value) bool { return pyre.Fnmatch(nic.Name, strings.TrimSpace(value.Str(glob))) }
		if wanted != nil && !slices.ContainsFunc(globs, matches) {
			continue
		}
		assigned, err := nic.Addrs()
		if err != nil {
			return nil, err
		}
		for _, one := range assigned {
			if prefix, err := netip.ParsePrefix(one.String()); err == nil {
				all = append(all, prefix.Addr())
			}
		}
	}
	slices.SortFunc(all, netip.Addr.Compare)
	return slices.Compact(all), nil
}

func addresses(a call.Args, ofFamily func(netip.Addr) bool, scope string) (value.Value, error) {
	all, err := hostAddresses(a.Value("interface"))
	listed := value.NewList()
	for _, addr := range all {
		keep := ofFamily(addr) && (a.Flag("include_loopback") || !addr.IsLoopback())
		if cidr := a.Text("cidr"); cidr != "" {
			keep = keep && inSubnet(cidr, addr)
		} else if scope == "public" || scope == "private" {
			keep = keep && ipaddr.IsPrivate(addr) == (scope == "private")
		}
		if keep {
			listed.Append(ipaddr.Format(addr))
		}
	}
	return listed, err
}
