package nxosssh_test

import (
	"cmp"
	"encoding/json"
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

func TestFormsThatNoRecordingHas(t *testing.T) {
	const unknown = "                ^\n% Invalid command at '^' marker."
	for _, c := range []struct{ getter, command, reply, want string }{
		{"get_lldp_neighbors", "", "", "{}"},
		{"get_lldp_neighbors", "show lldp neighbors detail", "ERROR: No neighbour information", "{}"},
		{"get_lldp_neighbors", "show lldp neighbors detail", "% Permission denied for the role", ""},
		{"get_optics", "", "", "{}"},
		{"get_mac_address_table", "show mac address-table", "* 10 0000.0000.0001 dynamic 0 F F Po1\n", `"interface":"Port-channel1"`},
		{"get_environment", "show system resources", "Memory usage: 9K total, 4K used, 5K free", `"used_ram":4`},
		{"get_interfaces_ip", "show ip interface vrf all", "Vlan1, Interface status: up\n  IP address: 192.0.2.1, IP subnet: 192.0.2.0/24", `"192.0.2.1":{"prefix_length":24}`},
		{"get_mac_address_table", "show mac address-table",
			"-----+---\n* 10 0000.0000.0001 dynamic 0 F F Po1\n   age - seconds since last seen\n   VLAN MAC Address Type age Secure NTFY Ports\n-----+---\n",
			`[{"mac":"00:00:00:00:00:01","interface":"Port-channel1","vlan":10,"static":false,"active":true,"moves":-1,"last_move":-1}]`},
	} {
		getter, _ := drivers.FindGetter(c.getter)
		d := replies(t, func(command string) string { return cmp.Or(map[string]string{c.command: c.reply}[command], unknown) })
		result, err := getter.Call(t.Context(), d, nil)
		if got, _ := json.Marshal(result); (err != nil) != (c.want == "") || !strings.Contains(string(got), c.want) {
			t.Errorf("%s: got %s, %v; want %s", c.getter, got, err, c.want)
		}
	}
}

func TestACommandNeverRunsInConfigurationMode(t *testing.T) {
	d, device := suite().Open(t)
	before := device.Running()
	for _, command := range []string{"configure terminal", "hostname other"} {
		if _, err := d.(drivers.CLI).CLI(t.Context(), command); err != nil {
			t.Fatal(err)
		}
	}
	if after := device.Running(); after != before {
		t.Errorf("the configuration became:\n%s", after)
	}
}
