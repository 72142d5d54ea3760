// Package states is the one list of state modules. Each is a folder below.
package states

import (
	"slices"

	"saltgate/proxy/call"
	"saltgate/proxy/state"
	"saltgate/proxy/states/beacon"
	"saltgate/proxy/states/schedule"
)

// All returns every state function.
func All() []state.Func {
	return slices.Concat(
		beacon.Funcs(),
		schedule.Funcs(),
	)
}

// Docs describes every state function.
func Docs() []call.StateDoc { return state.Docs(All()) }
