// Package modules is the one list of execution modules. Each is a folder below.
package modules

import (
	"saltgate/proxy/call"
	"saltgate/proxy/modules/beacons"
	"saltgate/proxy/modules/bgp"
	"saltgate/proxy/modules/ciscoconfparse"
	"saltgate/proxy/modules/cmd"
	"saltgate/proxy/modules/file"
	"saltgate/proxy/modules/iosconfig"
	"saltgate/proxy/modules/mine"
	"saltgate/proxy/modules/napalm"
	"saltgate/proxy/modules/napalmformula"
	"saltgate/proxy/modules/net"
	"saltgate/proxy/modules/netmiko"
	"saltgate/proxy/modules/ntp"
	"saltgate/proxy/modules/pkg"
	"saltgate/proxy/modules/probes"
	"saltgate/proxy/modules/renderer"
	"saltgate/proxy/modules/route"
	"saltgate/proxy/modules/saltutil"
	"saltgate/proxy/modules/schedule"
	"saltgate/proxy/modules/service"
	"saltgate/proxy/modules/snmp"
	"saltgate/proxy/modules/state"
	"saltgate/proxy/modules/sys"
	"saltgate/proxy/modules/textfsm"
	"saltgate/proxy/modules/users"
	"saltgate/proxy/states"
)

// Registry returns the table of every function.
func Registry() *call.Registry {
	return call.NewRegistry(
		states.Docs(),
		beacons.Funcs(),
		bgp.Funcs(),
		ciscoconfparse.Funcs(),
		cmd.Funcs(),
		file.Funcs(),
		iosconfig.Funcs(),
		mine.Funcs(),
		napalm.Funcs(),
		napalmformula.Funcs(),
		net.Funcs(),
		netmiko.Funcs(),
		ntp.Funcs(),
		pkg.Funcs(),
		probes.Funcs(),
		renderer.Funcs(),
		route.Funcs(),
		saltutil.Funcs(),
		schedule.Funcs(),
		service.Funcs(),
		snmp.Funcs(),
		state.Funcs(),
		sys.Funcs(),
		textfsm.Funcs(),
		users.Funcs(),
	)
}
