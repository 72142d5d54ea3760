package ios_test

import (
	"fmt"
	"strings"
	"testing"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/drivertest"
	"saltgate/drivers/ios"
	iossim "saltgate/drivers/ios/sim"
)

func suite() drivertest.Suite {
	return drivertest.Suite{
		Platform:      ios.Platform,
		Personality:   iossim.Personality,
		Merge:         "ntp server 192.0.2.7\ninterface GigabitEthernet1/0/1\n description uplink\n",
		SecondMerge:   "vlan 20\n name voice\n",
		BadLine:       "bogus line",
		CommitCommand: "merge_config.txt running-config",
		Lines: func(n int) string {
			var text strings.Builder
			for i := range n {
				fmt.Fprintf(&text, "ip route %s 255.255.255.255 Null0\n", sim.IPv4(i))
			}
			return text.String()
		},
	}
}

func TestSuite(t *testing.T) { drivertest.Run(t, suite()) }

func TestTelnetWithEnable(t *testing.T) {
	s := suite()
	s.Protocol, s.OptionalArgs, s.Sim.Enable = sim.Telnet, map[string]any{"transport": "telnet"}, "En4ble-secret"
	drivertest.RunSession(t, s)
}

func TestAgainstNAPALM(t *testing.T) {
	// NAPALM configures "file prompt quiet" and leaves it there, so both switches come with it.
	s, quiet := suite(), *iossim.Personality
	quiet.New = func(d *sim.Device) sim.Machine {
		m := iossim.Personality.New(d)
		console := m.(sim.Shell).Shell(new(sim.Terminal))
		console.Run("configure terminal")
		console.Run("file prompt quiet")
		return m
	}
	s.Personality = &quiet
	drivertest.CompareWithNAPALM(t, s, drivertest.Comparison{})
}

func BenchmarkChange(b *testing.B) { drivertest.BenchmarkChange(b, suite()) }

// replayer is a device that answers from a recording.
type replayer struct{ drivertest.Recording }

func (replayer) Running() string                         { return "" }
func (replayer) Locked() bool                            { return false }
func (replayer) Prompt() string                          { return "recorded#" }
func (replayer) Refusal(string) string                   { return "% Invalid input detected at '^' marker.\n" }
func (r replayer) Shell(t *sim.Terminal) sim.CommandLine { t.Length = 0; return r }

func (r replayer) Run(line string) string {
	if text, ok := r.File(drivertest.FileName(line) + ".txt"); ok || line == "" {
		return text
	}
	return r.Refusal(line)
}

func TestRecordings(t *testing.T) {
	drivertest.Recordings(t, drivertest.Replay{Folder: "ios", Open: func(t *testing.T, r drivertest.Recording) drivers.Driver {
		s := suite()
		s.Personality = &sim.Personality{Name: "ios", Protocol: sim.SSH, New: func(*sim.Device) sim.Machine { return replayer{r} }}
		driver, _ := s.Open(t)
		return driver
	}})
}

func TestAFeatureThatIsMissingReadsAsNoneAndADenialDoesNot(t *testing.T) {
	const unknown = "% Invalid input detected at '^' marker.\n"
	for _, reply := range []string{unknown, "Command authorization failed.\n"} {
		d, _ := suite().Scripted(drivertest.Script{Prompt: "router#", Answer: func(string) string { return reply }}).Open(t)
		for _, name := range []string{"get_mac_address_table", "get_vlans", "get_lldp_neighbors", "get_ntp_stats", "get_ntp_peers", "get_users"} {
			getter, _ := drivers.FindGetter(name)
			if _, err := getter.Call(t.Context(), d, nil); (err == nil) != (reply == unknown && name != "get_users") {
				t.Errorf("%s, after %q: %v", name, reply, err)
			}
		}
	}
}
