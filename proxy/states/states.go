// Package states is the one list of state modules. Each is a folder below.
package states

import (
	"slices"

	"saltgate/proxy/call"
	"saltgate/proxy/state"
)

// All returns every state function.
func All() []state.Func {
	return slices.Concat[[]state.Func](
	)
}

// Docs describes every state function.
func Docs() []call.StateDoc { return state.Docs(All()) }
