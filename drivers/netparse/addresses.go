package netparse

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// MAC writes a 48-bit address as 00:1A:2B:3C:4D:5E. It reads one, two, three
// or six groups of digits, with or without leading zeros. An address that
// stops at a colon, as Junos prints a prefix, is filled with zeros.
func MAC(text string) (string, error) {
	digits := text
	if strings.HasSuffix(text, ":") {
		digits = strings.ReplaceAll(text, ":", "")
		digits += strings.Repeat("0", max(0, 12-len(digits)))
	}
	bits, ok := macBits(digits)
	if !ok {
		return "", fmt.Errorf("%q is not a MAC address", text)
	}
	const hex = "0123456789ABCDEF"
	out := [17]byte{2: ':', 5: ':', 8: ':', 11: ':', 14: ':'}
	for i := range 6 {
		octet := byte(bits >> (40 - 8*i))
		out[3*i], out[3*i+1] = hex[octet>>4], hex[octet&15]
	}
	return string(out[:]), nil
}

func macBits(text string) (bits uint64, ok bool) {
	separator := ":"
	if i := strings.IndexAny(text, ".-"); i >= 0 {
		separator = text[i : i+1]
	}
	groups := strings.Count(text, separator) + 1
	if 6%groups != 0 || separator == "." && groups != 3 {
		return 0, false
	}
	width := 12 / groups
	for group := range strings.SplitSeq(text, separator) {
		n, err := strconv.ParseUint(group, 16, 64)
		if err != nil || len(group) > width || groups < 3 && len(group) < width-1 {
			return 0, false
		}
		bits = bits<<(4*width) | n
	}
	return bits, true
}

// IP writes an IPv4 or IPv6 address in its shortest form, in lower case, and keeps a %zone.
func IP(text string) (string, error) {
	bare, zone, zoned := strings.Cut(text, "%")
	addr, err := netip.ParseAddr(bare)
	switch {
	case err != nil:
		return "", fmt.Errorf("%q is not an IP address", text)
	case addr.Is4():
		return text, nil
	case zoned && zone != "":
		return addr.String() + "%" + zone, nil
	}
	return addr.String(), nil
}

// IsIP reports whether text is an IPv4 or IPv6 address.
func IsIP(text string) bool {
	_, err := netip.ParseAddr(text)
	return err == nil
}

// ASN reads an AS number, plain or dotted: 1.10 is 65546.
func ASN(text string) (int, error) {
	high, low, dotted := strings.Cut(text, ".")
	size := 16
	if !dotted {
		high, low, size = "0", text, 32
	}
	h, errHigh := strconv.ParseUint(high, 10, 16)
	l, errLow := strconv.ParseUint(low, 10, size)
	if errHigh != nil || errLow != nil {
		return 0, fmt.Errorf("%q is not an AS number", text)
	}
	return int(h<<16 + l), nil
}
