// Package beacons is the one list of beacons, with a file for each.
package beacons

import "saltgate/proxy/beacon"

// All returns every kind of beacon.
func All() []beacon.Kind {
	return []beacon.Kind{
		diskusage,
		inotify,
		load,
		napalm,
		reachable,
		service,
	}
}
