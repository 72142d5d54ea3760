// Package route is the module that reads a device's routing table.
package route

import (
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return netjob.AlsoAs("napalm_route", netjob.Reading{
		Name: "route.show", Getter: "get_route_to", Doc: "Return the routes to a destination, from every protocol or from one.",
		Params: call.Params{call.Text("destination"), call.Text("protocol").Or(nil), call.Flag("longer", false)},
		Pass:   map[string]string{"destination": "destination", "protocol": "protocol", "longer": "longer"},
	}.Func())
}
