package eos_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/drivertest"
	"saltgate/drivers/eos"
	eossim "saltgate/drivers/eos/sim"
)

func suite(protocol sim.Protocol) drivertest.Suite {
	return drivertest.Suite{
		Platform: eos.Platform, Personality: eossim.Personality,
		Protocol: protocol, OptionalArgs: map[string]any{"transport": string(protocol)},
		Merge: "vlan 20\n   name servers\ninterface Ethernet2\n   description café uplink\n", SecondMerge: "ntp server 192.0.2.124\n",
		BadLine: "bogus line", CommitCommand: " commit",
		Lines: drivertest.StaticRoutes,
	}
}

func TestOverHTTPS(t *testing.T) { drivertest.RunSession(t, suite(sim.HTTPS)) }
func TestOverHTTP(t *testing.T)  { drivertest.Run(t, suite(sim.HTTP)) }
func TestOverSSH(t *testing.T)   { drivertest.Run(t, suite(sim.SSH)) }

func TestAgreesWithNAPALM(t *testing.T) {
	t.Run("eAPI", func(t *testing.T) {
		t.Parallel()
		drivertest.CompareWithNAPALM(t, suite(sim.HTTPS), drivertest.Comparison{})
	})
	t.Run("SSH", func(t *testing.T) {
		t.Parallel()
		drivertest.CompareWithNAPALM(t, suite(sim.SSH), drivertest.Comparison{SetAside: map[string]string{
			"get_bgp_neighbors_detail": "NAPALM calls pyeapi for it, even over SSH",
			"get_interfaces_ip":        "over SSH, NAPALM fails on a switch with no IPv6 address",
		}})
	})
}

// replies opens a driver on a switch that gives each command's JSON, or its text, from answer.
func replies(t *testing.T, answer func(command string, text bool) (string, bool)) drivers.Driver {
	var loggedIn atomic.Bool
	d, _ := suite(sim.HTTP).Scripted(drivertest.Script{Answer: func(body string) string {
		if !loggedIn.Swap(true) {
			return `{"result": [{}, {"version": "4.23.0F"}]}`
		}
		var request struct {
			Params struct {
				Cmds   []string
				Format string
			}
		}
		if err := json.Unmarshal([]byte(body), &request); err != nil {
			t.Error(err)
		}
		results := []string{"{}"}
		for _, command := range request.Params.Cmds[1:] {
			result, ok := answer(command, request.Params.Format == "text")
			if !ok {
				return fmt.Sprintf(`{"error": {"code": 1002, "message": %q}}`, "no reply to "+command)
			}
			if request.Params.Format == "text" {
				quoted, _ := json.Marshal(result)
				result = `{"output": ` + string(quoted) + "}"
			}
			results = append(results, result)
		}
		return `{"result": [` + strings.Join(results, ",") + "]}"
	}}).Open(t)
	return d
}

func TestRecordings(t *testing.T) {
	drivertest.Recordings(t, drivertest.Replay{Folder: "eos", Open: func(t *testing.T, r drivertest.Recording) drivers.Driver {
		return replies(t, func(command string, text bool) (string, bool) {
			if text {
				return r.File(drivertest.FileName(command) + ".text")
			}
			return r.File(drivertest.FileName(command) + ".json")
		})
	}})
}

func TestABadRowIsQuoted(t *testing.T) {
	for name, c := range map[string]struct{ reply, quoted string }{
		"get_mac_address_table": {`{"unicastTable": {"tableEntries": [{"macAddress": "00:zz", "vlanId": 1}]}}`, "00:zz"},
		"get_arp_table":         {`{"vrfs": {"a": {"ipV4Neighbors": [{"hwAddress": "0000.0000.0001", "interface": "Vlan7"}]}}}`, "Vlan7"},
		"get_interfaces":        {`{"interfaces": {"Ethernet1": 17}}`, "17"},
		"get_ntp_stats":         {"remote refid\n======\n*192.0.2.1 .GPS. 1 u 26 soon 377 1.2 0.1 0.1\n", "soon"},
		"get_ntp_servers":       {"ntp server 192.0.2.1 key\n", "192.0.2.1 key"},
		"get_bgp_config":        {"router bgp 1\n neighbor 192.0.2.1 remote-as many\n", "remote-as many"},
	} {
		getter, _ := drivers.FindGetter(name)
		_, err := getter.Call(t.Context(), replies(t, func(string, bool) (string, bool) { return c.reply, true }), nil)
		if err == nil || !strings.Contains(err.Error(), c.quoted) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFormsThatNoRecordingHas(t *testing.T) {
	for name, c := range map[string]struct{ json, text, want string }{
		"get_interfaces": {`{"interfaces": {"Tunnel1": {"lineProtocolStatus": "up", "description": "", "mtu": 1476, "bandwidth": 0, "physicalAddress": "192.0.2.1"}}}`, "",
			`"mac_address":""`},
		"get_interfaces_ip": {`{"interfaces": {"Vlan1": {"linkLocal": {"address": "fe80::1"}, "addresses": []}}}`, "", `"fe80::1":{"prefix_length":0}`},
		"get_ntp_stats":     {"", "remote refid\n======\n*192.0.2.1 .GPS. 1 u 26 64 377 1.2 0.1 0.1\nSome sources are not shown\n", `"remote":"192.0.2.1"`},
		"get_bgp_neighbors_detail": {`{"vrfs": {}}`, "BGP neighbor is 192.0.2.1, remote AS 1, external link\n  Last state was \n  Last event was \nLocal TCP address is \n",
			`"remote_address":"192.0.2.1"`},
	} {
		getter, _ := drivers.FindGetter(name)
		result, err := getter.Call(t.Context(), replies(t, func(_ string, text bool) (string, bool) {
			if text {
				return c.text, true
			}
			return c.json, true
		}), nil)
		if got, _ := json.Marshal(result); err != nil || !strings.Contains(string(got), c.want) {
			t.Errorf("%s: got %s, %v; want %s", name, got, err, c.want)
		}
	}
}

func BenchmarkChange(b *testing.B) { drivertest.BenchmarkChange(b, suite(sim.HTTPS)) }
