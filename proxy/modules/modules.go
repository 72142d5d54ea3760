// Package modules is the one list of execution modules. Each is a folder below.
package modules

import (
	"saltgate/proxy/call"
	"saltgate/proxy/modules/beacons"
	"saltgate/proxy/modules/mine"
	"saltgate/proxy/modules/saltutil"
	"saltgate/proxy/modules/schedule"
	"saltgate/proxy/modules/sys"
	"saltgate/proxy/states"
)

// Registry returns the table of every function.
func Registry() *call.Registry {
	return call.NewRegistry(
		states.Docs(),
		beacons.Funcs(),
		mine.Funcs(),
		saltutil.Funcs(),
		schedule.Funcs(),
		sys.Funcs(),
	)
}
