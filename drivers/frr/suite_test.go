package frr_test

import (
	"testing"

	"saltgate/drivers/drivertest"
	"saltgate/drivers/frr"
	"saltgate/drivers/frr/sim"
)

func TestSuite(t *testing.T) {
	drivertest.Run(t, drivertest.Suite{
		Platform: frr.Platform, Personality: sim.Personality, Command: "show version",
		Merge:       "ip route 10.9.0.0/16 blackhole\ninterface eth0\n description uplink\n",
		SecondMerge: "route-map OUT permit 10\n set metric 7\n",
		BadLine:     "bogus line", CommitCommand: "description uplink",
	})
}
