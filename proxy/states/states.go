// Package states is the one list of state modules. Each is a folder below.
package states

import (
	"slices"

	"saltgate/proxy/call"
	"saltgate/proxy/state"
	"saltgate/proxy/states/beacon"
	"saltgate/proxy/states/cmd"
	"saltgate/proxy/states/event"
	"saltgate/proxy/states/file"
	"saltgate/proxy/states/grains"
	"saltgate/proxy/states/group"
	"saltgate/proxy/states/junos"
	"saltgate/proxy/states/loop"
	"saltgate/proxy/states/module"
	"saltgate/proxy/states/netconfig"
	"saltgate/proxy/states/netntp"
	"saltgate/proxy/states/netsnmp"
	"saltgate/proxy/states/netusers"
	"saltgate/proxy/states/pkg"
	"saltgate/proxy/states/probes"
	"saltgate/proxy/states/rest"
	"saltgate/proxy/states/restconf"
	"saltgate/proxy/states/schedule"
	"saltgate/proxy/states/service"
	"saltgate/proxy/states/snmp"
	"saltgate/proxy/states/test"
	"saltgate/proxy/states/user"
)

// All returns every state function.
func All() []state.Func {
	return slices.Concat(
		beacon.Funcs(),
		cmd.Funcs(),
		event.Funcs(),
		file.Funcs(),
		grains.Funcs(),
		group.Funcs(),
		junos.Funcs(),
		loop.Funcs(),
		module.Funcs(),
		netconfig.Funcs(),
		netntp.Funcs(),
		netsnmp.Funcs(),
		netusers.Funcs(),
		pkg.Funcs(),
		probes.Funcs(),
		rest.Funcs(),
		restconf.Funcs(),
		schedule.Funcs(),
		service.Funcs(),
		snmp.Funcs(),
		test.Funcs(),
		user.Funcs(),
	)
}

// Docs describes every state function.
func Docs() []call.StateDoc { return state.Docs(All()) }
