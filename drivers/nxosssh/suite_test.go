package nxosssh_test

import (
	"strings"
	"testing"

	"saltgate/drivers"
	"saltgate/drivers/drivertest"
	"saltgate/drivers/nxos/nexus/nexustest"
	"saltgate/drivers/nxosssh"
	"saltgate/drivers/nxosssh/sim"
)

func suite() drivertest.Suite { return nexustest.Suite(nxosssh.Platform, sim.Personality) }

func TestSuite(t *testing.T) { drivertest.Run(t, suite()) }

func TestSecondApplyChangesNothing(t *testing.T) { nexustest.SecondApply(t, suite()) }

func BenchmarkChange(b *testing.B) { drivertest.BenchmarkChange(b, suite()) }

func TestAgreesWithNAPALM(t *testing.T) {
	drivertest.CompareWithNAPALM(t, suite(), drivertest.Comparison{})
}

func replies(t *testing.T, answer func(command string) string) drivers.Driver {
	d, _ := suite().Scripted(drivertest.Script{Prompt: "nexus# ", Answer: answer}).Open(t)
	return d
}

func TestRecordings(t *testing.T) {
	drivertest.Recordings(t, drivertest.Replay{Folder: "nxos_ssh", Open: func(t *testing.T, r drivertest.Recording) drivers.Driver {
		return replies(t, func(command string) string {
			if reply, ok := r.File(drivertest.FileName(command) + ".txt"); ok {
				return reply
			}
			return "% Invalid command at '^' marker."
		})
	}})
}

func TestABadRowIsQuoted(t *testing.T) {
	for name, c := range map[string]struct{ before, row string }{
		"get_mac_address_table": {"-----+---\n", "* 10 0000.0000.00zz dynamic 0 F F Eth1/1"},
		"get_arp_table":         {"Address Age MAC Address Interface\n", "192.0.2.1 00:00:04 0000.0000.0001"},
		"get_interfaces":        {"Ethernet1/1 is up\n  ", "MTU 1500 bytes, BW 10 Mbit"},
		"get_bgp_neighbors":     {"Neighbor V AS Up/Down State/PfxRcd\n", "192.0.2.1 4 65001 1 1"},
		"get_vlans":             {"", "not JSON"},
	} {
		getter, _ := drivers.FindGetter(name)
		_, err := getter.Call(t.Context(), replies(t, func(string) string { return c.before + c.row }), nil)
		if err == nil || !strings.Contains(err.Error(), c.row) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
