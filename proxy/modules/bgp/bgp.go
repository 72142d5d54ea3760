// Package bgp is the module that reads a device's BGP configuration and sessions.
package bgp

import (
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return netjob.AlsoAs("napalm_bgp",
		netjob.Reading{
			Name: "bgp.config", Getter: "get_bgp_config", Doc: "Return the BGP configuration by group, or that of one group or neighbor.",
			Params: call.Params{call.Text("group").Or(nil), call.Text("neighbor").Or(nil)},
			Pass:   map[string]string{"group": "group", "neighbor": "neighbor"},
		}.Func(),
		netjob.Reading{
			Name: "bgp.neighbors", Getter: "get_bgp_neighbors_detail", Doc: "Return the BGP sessions by VRF and remote AS, or that of one neighbor.",
			Params: call.Params{call.Text("neighbor").Or(nil)},
			Pass:   map[string]string{"neighbor": "neighbor_address"},
		}.Func(),
	)
}
