package e2e

import (
	"testing"

	nxos "saltgate/drivers/nxos/sim"
)

// The running configuration hides the last two lines.
const nexusConfig = "vlan 20\n  name servers\ninterface Ethernet1/2\n  description uplink\n  mtu 1500\n  no shutdown\n"

// TestNXOSMatchesStock leaves out replacing, for which stock Salt copies a file to port 22.
func TestNXOSMatchesStock(t *testing.T) {
	tw := startTwins(t, nxos.Personality, twinOptions{Files: switchState("nexus", nexusConfig)})
	tw.compare(t, switchGetters()...)
	tw.compare(t, both("ntp.stats"), both("ntp.peers"))
	tw.compare(t, switchChanges("nexus")...)
}
