// Package ipaddr reads and classifies IP addresses as Python's ipaddress module does.
package ipaddr

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"net/netip"
	"strconv"
	"strings"

	"saltgate/internal/value"
)

// ParseAddress is ipaddress.ip_address.
func ParseAddress(text string) (netip.Addr, error) {
	addr, err := netip.ParseAddr(text)
	if err != nil || strings.Contains(text, "/") {
		return netip.Addr{}, fmt.Errorf("%s does not appear to be an IPv4 or IPv6 address", value.Repr(text))
	}
	return addr, nil
}

// ParseInterface is ipaddress.ip_interface: an address, then perhaps a slash
// and a length, a netmask or a host mask. The host bits are kept.
func ParseInterface(text string) (netip.Prefix, error) {
	host, mask, masked := strings.Cut(text, "/")
	addr, err := netip.ParseAddr(host)
	length := addr.BitLen()
	if masked {
		length = maskLength(mask, addr.Is4())
	}
	prefix := netip.PrefixFrom(addr, length)
	if err != nil || !prefix.IsValid() {
		return netip.Prefix{}, fmt.Errorf("%s does not appear to be an IPv4 or IPv6 network", value.Repr(text))
	}
	return prefix, nil
}

// ParseNetwork is ipaddress.ip_network. If strict, it refuses host bits.
func ParseNetwork(text string, strict bool) (netip.Prefix, error) {
	prefix, err := ParseInterface(text)
	if err == nil && strict && prefix != prefix.Masked() {
		return netip.Prefix{}, fmt.Errorf("%s has host bits set", prefix)
	}
	return prefix.Masked(), err
}

// maskLength returns -1 for what is not a mask.
func maskLength(mask string, dottedAllowed bool) int {
	if length, err := strconv.ParseUint(mask, 10, 8); err == nil {
		return int(length)
	}
	if addr, _ := netip.ParseAddr(mask); dottedAllowed && addr.Is4() {
		word := binary.BigEndian.Uint32(addr.AsSlice())
		for _, netmask := range []uint32{word, ^word} {
			if ones := bits.OnesCount32(netmask); ones+bits.TrailingZeros32(netmask) == 32 {
				return ones
			}
		}
	}
	return -1
}
