package ipaddr

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
)

// within returns a test for membership of any of the networks.
func within(networks string) func(netip.Addr) bool {
	parsed := sync.OnceValue(func() (prefixes []netip.Prefix) {
		for network := range strings.FieldsSeq(networks) {
			prefixes = append(prefixes, netip.MustParsePrefix(network))
		}
		return prefixes
	})
	return func(addr netip.Addr) bool {
		return slices.ContainsFunc(parsed(), func(p netip.Prefix) bool { return p.Contains(addr.WithZone("")) })
	}
}

// The classes of address, with the ranges of Python 3.11. Unlike those of
// net/netip, they do not look inside an IPv4-mapped address.
var (
	IsLoopback    = within("127.0.0.0/8 ::1/128")
	IsLinkLocal   = within("169.254.0.0/16 fe80::/10")
	IsSiteLocal   = within("fec0::/10")
	IsMulticast   = within("224.0.0.0/4 ff00::/8")
	IsUnspecified = within("0.0.0.0/32 ::/128")
	IsReserved    = within("240.0.0.0/4 ::/3 4000::/2 8000::/2 c000::/3 e000::/4 f000::/5 f800::/6 fe00::/9")

	private = within(`0.0.0.0/8 10.0.0.0/8 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/29 192.0.0.170/31
		192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4
		::/127 100::/64 2001::/23 2001:db8::/32 fc00::/7 fe80::/10`)
)

// IsPrivate reports whether addr is not for the public internet. That includes
// the loopback, link-local and documentation ranges.
func IsPrivate(addr netip.Addr) bool { return private(addr.Unmap()) }
