// Package states is the one list of state modules. Each is a folder below.
package states

import (
	"slices"

	"saltgate/proxy/call"
	"saltgate/proxy/state"
	"saltgate/proxy/states/beacon"
	"saltgate/proxy/states/netconfig"
	"saltgate/proxy/states/netntp"
	"saltgate/proxy/states/netsnmp"
	"saltgate/proxy/states/netusers"
	"saltgate/proxy/states/probes"
	"saltgate/proxy/states/schedule"
)

// All returns every state function.
func All() []state.Func {
	return slices.Concat(
		beacon.Funcs(),
		netconfig.Funcs(),
		netntp.Funcs(),
		netsnmp.Funcs(),
		netusers.Funcs(),
		probes.Funcs(),
		schedule.Funcs(),
	)
}

// Docs describes every state function.
func Docs() []call.StateDoc { return state.Docs(All()) }
