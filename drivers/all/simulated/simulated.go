// Package simulated is the one list of the simulator's personalities.
package simulated

import (
	"saltgate/devices/sim"
	eos "saltgate/drivers/eos/sim"
	ios "saltgate/drivers/ios/sim"
	iosxr "saltgate/drivers/iosxrnetconf/sim"
	junos "saltgate/drivers/junos/sim"
	nxos "saltgate/drivers/nxos/sim"
	nxosssh "saltgate/drivers/nxosssh/sim"
	restconf "saltgate/drivers/restconf/sim"
)

// Personalities returns every personality.
func Personalities() []*sim.Personality {
	return []*sim.Personality{
		eos.Personality,
		ios.Personality,
		iosxr.Personality,
		junos.Personality,
		nxos.Personality,
		nxosssh.Personality,
		restconf.Personality,
	}
}
