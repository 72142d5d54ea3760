package network

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/ipaddr"
	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
)

func hostFuncs() []call.Func {
	const whose = " They are a Linux host's own, and otherwise those of the host that runs saltgate."
	listing := call.Params{call.Any("interface").Or(nil), call.Flag("include_loopback", false), call.Text("cidr").Or(nil)}
	return []call.Func{{
		Name: "network.ip_addrs", Aliases: []string{"network.ipaddrs"}, Params: append(listing, call.Text("type").Or(nil)),
		Doc: "Return the IPv4 addresses." + whose + " A network device's are in net.ipaddrs.",
		Run: withNICs(func(nics []drivers.NIC, a call.Args) value.Value {
			return addresses(nics, a, netip.Addr.Is4, a.Text("type"))
		}),
	}, {
		Name: "network.ip_addrs6", Aliases: []string{"network.ipaddrs6"}, Doc: "Return the IPv6 addresses." + whose, Params: listing,
		Run: withNICs(func(nics []drivers.NIC, a call.Args) value.Value { return addresses(nics, a, netip.Addr.Is6, "") }),
	}, {
		Name: "network.in_subnet", Doc: "Return whether one of the addresses is in a network." + whose, Params: call.Params{call.Text("cidr")},
		Run: withNICs(func(nics []drivers.NIC, a call.Args) value.Value {
			return slices.ContainsFunc(addressesOn(nics, nil), func(addr netip.Addr) bool { return !addr.IsLoopback() && inSubnet(a.Text("cidr"), addr) })
		}),
	}, {
		Name: "network.interfaces", Doc: "Return a Linux host's interfaces, with their addresses.", Supports: drivers.Supports[drivers.System],
		Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
			nics, err := systemNICs(ctx, j)
			all := value.NewDict(len(nics))
			for _, nic := range nics {
				all.Set(nic.Name, describe(nic))
			}
			return all, err
		},
	}}
}

func systemNICs(ctx context.Context, j *call.Job) ([]drivers.NIC, error) {
	return host.Read(ctx, j, func(ctx context.Context, s drivers.System) ([]drivers.NIC, error) { return s.NICs(ctx) })
}

func withNICs(answer func([]drivers.NIC, call.Args) value.Value) func(context.Context, *call.Job, call.Args) (value.Value, error) {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		if err := host.Settled(ctx, j); err != nil {
			return nil, err
		}
		if host.Has[drivers.System](j) {
			nics, err := systemNICs(ctx, j)
			return answer(nics, a), err
		}
		nics, err := ownNICs()
		return answer(nics, a), err
	}
}

// ownNICs returns the names and addresses of this host's interfaces.
func ownNICs() (nics []drivers.NIC, _ error) {
	interfaces, err := net.Interfaces()
	for _, one := range interfaces {
		assigned, err := one.Addrs()
		if err != nil {
			return nil, err
		}
		nic := drivers.NIC{Name: one.Name}
		for _, address := range assigned {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				nic.Addresses = append(nic.Addresses, drivers.NICAddress{Prefix: prefix})
			}
		}
		nics = append(nics, nic)
	}
	return nics, err
}

func describe(nic drivers.NIC) *value.Dict {
	described := value.DictOf("up", nic.Up)
	if nic.Parent != "" {
		described.Set("parent", nic.Parent)
	}
	if nic.Hardware != "" {
		described.Set("hwaddr", nic.Hardware)
	}
	for _, a := range nic.Addresses {
		key, entry := "inet6", value.DictOf("address", ipaddr.Format(a.Addr()), "prefixlen", strconv.Itoa(a.Bits()), "scope", a.Scope)
		if a.Addr().Is4() {
			key, entry = "inet", value.DictOf("address", a.Addr().String(), "netmask", ipaddr.Netmask(a.Prefix).String(), "broadcast", nil, "label", a.Label)
		}
		if a.Broadcast != "" {
			entry.Set("broadcast", a.Broadcast)
		}
		if a.Secondary {
			entry.Set("type", key)
			key = "secondary"
		}
		before, _ := value.Items(described.At(key))
		described.Set(key, value.NewList(append(before, entry)...))
	}
	return described
}

// addressesOn returns, sorted, the addresses on the interfaces that match a list of globs, or on all for nil.
func addressesOn(nics []drivers.NIC, wanted value.Value) (all []netip.Addr) {
	globs, isList := value.Items(wanted)
	if !isList {
		globs = value.ListOf(strings.Split(value.Str(wanted), ",")).Items
	}
	for _, nic := range nics {
		matches := func(glob value.Value) bool { return pyre.Fnmatch(nic.Name, strings.TrimSpace(value.Str(glob))) }
		if wanted != nil && !slices.ContainsFunc(globs, matches) {
			continue
		}
		for _, address := range nic.Addresses {
			all = append(all, address.Addr())
		}
	}
	slices.SortFunc(all, netip.Addr.Compare)
	return slices.Compact(all)
}

func addresses(nics []drivers.NIC, a call.Args, ofFamily func(netip.Addr) bool, scope string) value.Value {
	listed := value.NewList()
	for _, addr := range addressesOn(nics, a.Value("interface")) {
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
	return listed
}
