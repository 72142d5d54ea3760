// Package netaddress is Salt's netaddress module: the parts of a network.
package netaddress

import (
	"net/netip"

	"saltgate/internal/ipaddr"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{
		ofNetwork("netaddress.list_cidr_ips", "Return every address of a network.", func(network netip.Prefix) (value.Value, error) {
			all, err := ipaddr.Addresses(network)
			return value.ListOf(all), err
		}),
		ofNetwork("netaddress.cidr_netmask", "Return a network's mask.", func(network netip.Prefix) (value.Value, error) {
			return ipaddr.Format(ipaddr.Netmask(network)), nil
		}),
		ofNetwork("netaddress.cidr_broadcast", "Return a network's broadcast address, or the text None if it is too small for one.", func(network netip.Prefix) (value.Value, error) {
			if network.Addr().Is4() && network.Bits() > 30 {
				return "None", nil
			}
			return ipaddr.Format(ipaddr.Broadcast(network)), nil
		}),
	}
}

func ofNetwork(name, doc string, answer func(netip.Prefix) (value.Value, error)) call.Func {
	return call.Func{Name: name, Doc: doc, Params: call.Params{call.Text("cidr")}, Run: call.Pure(func(a call.Args) (value.Value, error) {
		network, err := ipaddr.ParseNetwork(a.Text("cidr"), false)
		if err != nil {
			return nil, err
		}
		return answer(network)
	})}
}
