package netconf_test

import (
	"testing"

	"saltgate/devices/sim"
)

func TestAskingWhetherASessionIsAliveLeavesItsFramingAlone(t *testing.T) {
	_, session := open(t, sim.NETCONF11)
	for range 3 {
		alive := session.Alive()
		if _, err := session.Call(t.Context(), "<get/>"); err != nil || !alive {
			t.Fatalf("alive: %v; the next call gave %v", alive, err)
		}
	}
}
