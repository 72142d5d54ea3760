//go:build full

package e2e

import (
	"testing"

	nxosssh "saltgate/drivers/nxosssh/sim"
)

func TestFullNXOSOverSSHMatchesStock(t *testing.T) {
	tw := startTwins(t, nxosssh.Personality, twinOptions{Files: switchState("nexus", nexusConfig)})
	tw.compare(t, switchGetters()...)
	tw.compare(t, both("net.optics"), both("route.show", "198.51.100.0/24", "bgp"))
	tw.compare(t, switchChanges("nexus")...)
	tw.compare(t, tw.replacing("vlan 40\n"))
}
