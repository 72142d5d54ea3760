//go:build full

package e2e

import (
	"flag"
	"testing"
	"time"

	"saltgate/e2e/soak"
)

var (
	soakDevices = flag.Int("soak.devices", 16, "how many devices the soak test has")
	soakLength  = flag.Duration("soak.length", time.Minute, "how long the soak test's faults go on")
	soakSeed    = flag.Uint64("soak.seed", 1, "the seed of the soak test's jobs and faults")
)

func TestFullSoak(t *testing.T) {
	t.Parallel()
	soak.Run(t, soak.Options{Saltgate: saltgateRelease(t), Devices: *soakDevices, Length: *soakLength, Seed: *soakSeed})
}
