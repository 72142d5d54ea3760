// Package network is the part of Salt's network module that works on a proxy:
// address arithmetic, and the addresses of a Linux host, or else of the one that it runs on.
package network

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"saltgate/internal/ipaddr"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return append([]call.Func{
		ofAddress("network.is_private", "Return whether an address is not for the public internet.", func(addr netip.Addr) value.Value { return ipaddr.IsPrivate(addr) }),
		ofAddress("network.is_loopback", "Return whether an address is a loopback address.", func(addr netip.Addr) value.Value { return ipaddr.IsLoopback(addr) }),
		ofAddress("network.reverse_ip", "Return the name of an address's PTR record.", reversePointer),
		{
			Name: "network.iphexval", Doc: "Return an address in hexadecimal.",
			Params: call.Params{call.Text("ip")},
			Run: call.Pure(func(a call.Args) (value.Value, error) {
				addr, err := ipaddr.ParseAddress(a.Text("ip"))
				return fmt.Sprintf("%X", addr.AsSlice()), err
			}),
		}, {
			Name: "network.calc_net", Doc: "Return the network that an address with a mask is in.",
			Params: call.Params{call.Text("ip_addr"), call.Text("netmask").Or(nil)},
			Run: call.Pure(func(a call.Args) (value.Value, error) {
				text := a.Text("ip_addr")
				if a.Value("netmask") != nil {
					text += "/" + a.Text("netmask")
				}
				network, err := ipaddr.ParseNetwork(text, false)
				return ipaddr.FormatPrefix(network), err
			}),
		}, {
			Name: "network.convert_cidr", Doc: "Return a network's address, netmask and broadcast address.",
			Params: call.Params{call.Text("cidr")},
			Run: call.Pure(func(a call.Args) (value.Value, error) {
				network, err := ipaddr.ParseNetwork(a.Text("cidr"), false)
				if err != nil {
					return nil, err
				}
				return value.DictOf("network", ipaddr.Format(network.Addr()), "netmask", ipaddr.Format(ipaddr.Netmask(network)),
					"broadcast", ipaddr.Format(ipaddr.Broadcast(network))), nil
			}),
		}, {
			Name: "network.ip_in_subnet", Doc: "Return whether an address, or any of a list, is in a network.",
			Params: call.Params{call.Any("ip_addr"), call.Text("cidr")},
			Run:    call.Pure(ipInSubnet),
		},
	}, hostFuncs()...)
}

func ofAddress(name, doc string, answer func(netip.Addr) value.Value) call.Func {
	return call.Func{Name: name, Doc: doc, Params: call.Params{call.Text("ip_addr")}, Run: call.Pure(func(a call.Args) (value.Value, error) {
		addr, err := ipaddr.ParseAddress(a.Text("ip_addr"))
		if err != nil {
			return nil, err
		}
		return answer(addr), nil
	})}
}

func reversePointer(addr netip.Addr) value.Value {
	var name strings.Builder
	for _, octet := range slices.Backward(addr.AsSlice()) {
		if addr.Is4() {
			name.WriteString(strconv.Itoa(int(octet)) + ".")
		} else {
			fmt.Fprintf(&name, "%x.%x.", octet&0xf, octet>>4)
		}
	}
	if addr.Is4() {
		return name.String() + "in-addr.arpa"
	}
	return name.String() + "ip6.arpa"
}

// inSubnet is false for what is not a network, such as one with host bits, as in Salt.
func inSubnet(cidr string, addr netip.Addr) bool {
	network, err := ipaddr.ParseNetwork(cidr, true)
	return err == nil && network.Contains(addr.WithZone(""))
}

func ipInSubnet(a call.Args) (value.Value, error) {
	candidates, isList := value.Items(a.Value("ip_addr"))
	if !isList {
		candidates = []value.Value{a.Value("ip_addr")}
	}
	for _, candidate := range candidates {
		addr, err := ipaddr.ParseAddress(value.Str(candidate))
		if err != nil || inSubnet(a.Text("cidr"), addr) {
			return true, err
		}
	}
	return false, nil
}
