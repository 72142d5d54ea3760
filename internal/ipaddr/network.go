package ipaddr

import (
	"fmt"
	"math/big"
	"net"
	"net/netip"
	"strconv"

	"saltgate/internal/value"
)

// maxHostBits bounds the networks whose addresses are listed.
const maxHostBits = 20

// Format is str(addr). Python writes an IPv4-mapped address in hexadecimal.
func Format(addr netip.Addr) string {
	if !addr.Is4In6() {
		return addr.String()
	}
	b := addr.As4()
	return fmt.Sprintf("::ffff:%x:%x", int(b[0])<<8|int(b[1]), int(b[2])<<8|int(b[3]))
}

// FormatPrefix is str() of a network or an interface.
func FormatPrefix(p netip.Prefix) string { return Format(p.Addr()) + "/" + strconv.Itoa(p.Bits()) }

func hostBits(p netip.Prefix) int { return p.Addr().BitLen() - p.Bits() }

// Netmask returns a network's mask as an address.
func Netmask(p netip.Prefix) netip.Addr {
	mask, _ := netip.AddrFromSlice(net.CIDRMask(p.Bits(), p.Addr().BitLen()))
	return mask
}

// Broadcast returns a network's last address.
func Broadcast(p netip.Prefix) netip.Addr {
	last := p.Addr().AsSlice()
	for i, mask := range Netmask(p).AsSlice() {
		last[i] |= ^mask
	}
	addr, _ := netip.AddrFromSlice(last)
	return addr
}

// Size returns the number of addresses in a network.
func Size(p netip.Prefix) value.Value {
	return value.FromBig(new(big.Int).Lsh(big.NewInt(1), uint(hostBits(p))))
}

// Addresses lists all of a network's addresses.
func Addresses(p netip.Prefix) ([]string, error) {
	if hostBits(p) > maxHostBits {
		return nil, fmt.Errorf("%s has more than the limit of %d addresses", p.Masked(), 1<<maxHostBits)
	}
	all := make([]string, 0, 1<<hostBits(p))
	for addr := p.Masked().Addr(); p.Contains(addr); addr = addr.Next() {
		all = append(all, Format(addr))
	}
	return all, nil
}

// Hosts lists the addresses that hosts may have: not the network's own, nor an
// IPv4 broadcast, unless the network has only one or two.
func Hosts(p netip.Prefix) ([]string, error) {
	all, err := Addresses(p)
	switch {
	case len(all) <= 2:
		return all, err
	case p.Addr().Is4():
		return all[1 : len(all)-1], nil
	}
	return all[1:], nil
}
