package filters

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"

	"saltgate/internal/ipaddr"
	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

func addresses() table {
	is := func(versions ...int) jinja.Filter {
		return filter(py.Sig("ip_addr, options", nil), func(a py.Args) value.Value {
			return len(selectAddresses(a.Pos[:1], a.Pos[1], versions)) > 0
		})
	}
	keep := func(versions ...int) jinja.Filter {
		return filter(py.Sig("value, options", nil), func(a py.Args) value.Value {
			return eachAddress(a, versions, func(ad address) value.Value { return ad.text })
		})
	}
	return table{
		"is_ip": is(4, 6), "is_ipv4": is(4), "is_ipv6": is(6),
		"ipaddr": keep(4, 6), "ipv4": keep(4), "ipv6": keep(6),
		"ip_host":            ofNetworks(func(ad address) value.Value { return ipaddr.FormatPrefix(ad.prefix) }),
		"network_size":       ofNetworks(func(ad address) value.Value { return ipaddr.Size(ad.prefix) }),
		"network_hosts":      filter(networksSig(), networkHosts),
		"filter_by_networks": filter(py.Sig("values, networks"), filterByNetworks),
		"ipwrap": filter(py.Sig("data"), func(a py.Args) value.Value {
			if items, ok := value.Items(a.Pos[0]); ok {
				return mapItems(items, bracket)
			}
			return bracket(a.Pos[0])
		}),
		"gen_mac": filter(py.Sig("prefix", "AC:DE:48"), func(a py.Args) value.Value {
			return fmt.Sprintf("%s:%02X:%02X:%02X", a.Str(0), rand.N(256), rand.N(256), rand.N(256))
		}),
		"mac_str_to_bytes": filter(py.Sig("mac_str"), macBytes),
	}
}

// An address is an IP address, with or without a mask.
type address struct {
	prefix netip.Prefix
	text   string // in its shortest form
}

func readAddress(v value.Value) (address, bool) {
	text, _ := value.Plain(v).(string)
	if n, ok := py.AsBig(v); ok && n.Sign() >= 0 && n.BitLen() <= 128 {
		size := 4
		if n.BitLen() > 32 {
			size = 16
		}
		addr, _ := netip.AddrFromSlice(n.FillBytes(make([]byte, size)))
		text = addr.String()
	}
	prefix, err := ipaddr.ParseInterface(text)
	if err != nil {
		return address{}, false
	}
	if addr, err := ipaddr.ParseAddress(text); err == nil {
		return address{prefix, ipaddr.Format(addr)}, true
	}
	return address{prefix, ipaddr.FormatPrefix(prefix)}, true
}

func (ad address) version() int {
	if ad.prefix.Addr().Is4() {
		return 4
	}
	return 6
}

// meets reports whether the address is of the class that option names. Salt
// ignores an option that it does not know.
func (ad address) meets(option string) bool {
	addr := ad.prefix.Addr()
	single := addr.Is4() || ad.prefix.IsSingleIP()
	switch strings.TrimSpace(option) {
	case "global", "public":
		return !ipaddr.IsPrivate(addr)
	case "private":
		return ipaddr.IsPrivate(addr)
	case "link-local", "linklocal", "link_local", "ll":
		return ipaddr.IsLinkLocal(addr)
	case "site-local", "site_local", "sl":
		return ipaddr.IsSiteLocal(addr)
	case "loopback", "lo":
		return single && ipaddr.IsLoopback(addr)
	case "unspecified":
		return single && ipaddr.IsUnspecified(addr)
	case "multicast":
		return ipaddr.IsMulticast(addr)
	case "reserved":
		return ipaddr.IsReserved(addr)
	}
	return true
}

// selectAddresses returns the items that meet all options, version by version.
func selectAddresses(items []value.Value, options value.Value, versions []int) []address {
	var wanted []string
	if value.Truthy(options) {
		wanted = strings.Split(py.Text(options), ",")
	}
	var selected []address
	for _, version := range versions {
		for _, item := range items {
			ad, ok := readAddress(item)
			if ok && ad.version() == version && !slices.ContainsFunc(wanted, func(option string) bool { return !ad.meets(option) }) {
				selected = append(selected, ad)
			}
		}
	}
	return selected
}

// eachAddress converts one address, or those in a list. Anything else gives None.
func eachAddress(a py.Args, versions []int, convert func(address) value.Value) value.Value {
	switch a.Pos[0].(type) {
	case string, py.Markup:
		if selected := selectAddresses(a.Pos[:1], a.Pos[1], versions); len(selected) > 0 {
			return convert(selected[0])
		}
	case *value.List, value.Tuple, *py.Iterator:
		converted := value.NewList()
		for _, ad := range selectAddresses(a.Items(0), a.Pos[1], versions) {
			converted.Append(convert(ad))
		}
		return converted
	}
	return nil
}

func networksSig() py.Signature { return py.Sig("value, options, version", nil, nil) }

func ofNetworks(convert func(address) value.Value) jinja.Filter {
	return filter(networksSig(), func(a py.Args) value.Value { return eachNetwork(a, convert) })
}

// eachNetwork is eachAddress with a version argument, and None for an empty list.
func eachNetwork(a py.Args, convert func(address) value.Value) value.Value {
	versions := []int{4, 6}
	if a.Bool(2) {
		version, _ := py.AsInt(a.Pos[2])
		versions = []int{version}
	}
	if result := eachAddress(a, versions, convert); value.Truthy(result) {
		return result
	}
	return nil
}

func networkHosts(a py.Args) value.Value {
	total := 0
	return eachNetwork(a, func(ad address) value.Value {
		hosts := must(ipaddr.Hosts(ad.prefix))
		total += len(hosts)
		py.CheckItems(total)
		return value.ListOf(hosts)
	})
}

func filterByNetworks(a py.Args) value.Value {
	if a.Pos[1] == nil {
		return a.Pos[0]
	}
	var networks []netip.Prefix
	for network := range py.All(a.Pos[1]) {
		networks = append(networks, must(ipaddr.ParseNetwork(value.Str(network), true)))
	}
	// As in Salt, an address is listed once for each network that holds it.
	inside := func(list value.Value) *value.List {
		kept := value.NewList()
		for item := range py.All(list) {
			addr := must(ipaddr.ParseAddress(value.Str(item))).WithZone("")
			for _, network := range networks {
				if network.Contains(addr) {
					kept.Append(item)
				}
			}
			py.CheckItems(len(kept.Items))
		}
		return kept
	}
	byInterface, ok := a.Pos[0].(*value.Dict)
	if !ok {
		return inside(a.Pos[0])
	}
	kept := value.NewDict(byInterface.Len())
	for name, list := range byInterface.All() {
		kept.Set(name, inside(list))
	}
	return kept
}

func bracket(v value.Value) value.Value {
	if ad, ok := readAddress(v); ok && ad.version() == 6 {
		return "[" + ipaddr.Format(must(ipaddr.ParseAddress(ad.text))) + "]"
	}
	return v
}

func macBytes(a py.Args) value.Value {
	text := a.Text(0)
	if len(text) == len("00:11:22:33:44:55") {
		text = strings.ReplaceAll(text, text[2:3], "")
	}
	mac, err := hex.DecodeString(text)
	if err != nil || len(mac) != 6 {
		panic(py.Errorf("Invalid MAC address"))
	}
	return value.Bytes(mac)
}
