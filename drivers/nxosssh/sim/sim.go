// Package sim is the simulated Nexus switch, as the nxos_ssh driver reaches it.
package sim

import (
	"saltgate/devices/sim"
	nexus "saltgate/drivers/nxos/sim"
)

// Personality is a switch that is reached over SSH.
var Personality = &sim.Personality{Name: "nxos_ssh", Protocol: sim.SSH, New: nexus.New}
