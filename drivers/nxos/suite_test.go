package nxos_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/drivertest"
	"saltgate/drivers/nxos"
	"saltgate/drivers/nxos/nexus/nexustest"
	"saltgate/drivers/nxos/sim"
)

func suite() drivertest.Suite { return nexustest.Suite(nxos.Platform, sim.Personality) }

func TestSuite(t *testing.T) { drivertest.Run(t, suite()) }

func TestSecondApplyChangesNothing(t *testing.T) { nexustest.SecondApply(t, suite()) }

func BenchmarkChange(b *testing.B) { drivertest.BenchmarkChange(b, suite()) }

func TestAgreesWithNAPALM(t *testing.T) {
	drivertest.CompareWithNAPALM(t, suite(), drivertest.Comparison{SetAside: map[string]string{"replace": "NAPALM copies files only to port 22"}})
}

// replies opens a driver on a switch that gives each command's body, or its text, from answer.
func replies(t *testing.T, answer func(command string) (string, bool)) drivers.Driver {
	d, _ := suite().Scripted(drivertest.Script{Answer: func(body string) string {
		var calls []struct {
			Method string
			Params struct{ Cmd string }
		}
		if err := json.Unmarshal([]byte(body), &calls); err != nil {
			t.Error(err)
		}
		reply, ok := answer(calls[0].Params.Cmd)
		switch {
		case !ok && calls[0].Params.Cmd == "show hostname":
			return `{"id": 1, "result": null}`
		case !ok:
			return `{"id": 1, "error": {"data": {"msg": "% Invalid command"}}}`
		case calls[0].Method == "cli":
			return `{"id": 1, "result": {"body": ` + reply + "}}"
		}
		quoted, _ := json.Marshal(strings.ReplaceAll(reply, "\r\n", "\n"))
		return `{"id": 1, "result": {"msg": ` + string(quoted) + "}}"
	}}).Open(t)
	return d
}

func TestRecordings(t *testing.T) {
	const recordedAt = 1500000000
	drivertest.Recordings(t, drivertest.Replay{
		Folder: "nxos",
		Open: func(t *testing.T, r drivertest.Recording) drivers.Driver {
			d := replies(t, func(command string) (string, bool) { return r.File(strings.ReplaceAll(command, " ", "_") + ".json") })
			d.(*nxos.Driver).SetClock(time.Unix(recordedAt, 0))
			return d
		},
	})
}

func TestABadRowIsQuoted(t *testing.T) {
	for name, c := range map[string]struct{ reply, quoted string }{
		"get_mac_address_table": {`{"TABLE_mac_address": {"ROW_mac_address": {"disp_mac_addr": "00zz", "disp_vlan": "1", "disp_port": "Eth1/1"}}}`, "00zz"},
		"get_interfaces":        {`{"TABLE_interface": {"ROW_interface": [{"interface": "mgmt0", "eth_mtu": "large"}]}}`, "large"},
		"get_vlans":             {`{"TABLE_vlanbriefxbrief": {"ROW_vlanbriefxbrief": {"vlanshowbr-vlanid": 1, "vlanshowplist-ifidx": "Ethernet1/1-999999999"}}}`, "999999999"},
	} {
		getter, _ := drivers.FindGetter(name)
		_, err := getter.Call(t.Context(), replies(t, func(string) (string, bool) { return c.reply, true }), nil)
		if err == nil || !strings.Contains(err.Error(), c.quoted) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFormsThatNoRecordingHas(t *testing.T) {
	for name, c := range map[string]struct{ reply, want string }{
		"get_interfaces_ip": {`{"TABLE_intf": {"ROW_intf": {"intf-name": "Vlan1", "TABLE_addr": {"ROW_addr": {"addr": ["2001:db8::1/64", "2001:db8:1::1/48"]}}}}}`,
			`"2001:db8:1::1":{"prefix_length":48}`},
		"get_arp_table":         {`{"TABLE_vrf": {"ROW_vrf": {"TABLE_adj": {"ROW_adj": {"ip-addr-out": "192.0.2.1"}}}}}`, `"interface":"","mac":"","ip":"192.0.2.1"`},
		"get_mac_address_table": {`{"TABLE_mac_address": {"ROW_mac_address": {"disp_mac_addr": "0000.0000.0001", "disp_vlan": "7"}}}`, `"interface":"","vlan":7`},
		"get_environment": {`{"powersup": {"TABLE_psinfo_n3k": [{"ROW_psinfo": {"ps_status_3k": "ok", "watts": "90", "tot_capa": "400 W"}}]}, "fandetails": {}, "idle_percent": "90",
			"TABLE_process_tag": {"ROW_process_tag": {"process-memory-share-total-shm-avail": 2, "process-memory-share-total-shm-used": 1}}}`, `"power":{"1":{"status":true,`},
	} {
		getter, _ := drivers.FindGetter(name)
		result, err := getter.Call(t.Context(), replies(t, func(string) (string, bool) { return c.reply, true }), nil)
		if got, _ := json.Marshal(result); err != nil || !strings.Contains(string(got), c.want) {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}
