// Package modules is the one list of execution modules. Each is a folder below.
package modules

import (
	"saltgate/proxy/call"
	"saltgate/proxy/states"
)

// Registry returns the table of every function.
func Registry() *call.Registry {
	return call.NewRegistry(
		states.Docs(),
	)
}
