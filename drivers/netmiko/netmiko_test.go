package netmiko

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scrapli/scrapligo/platform"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/drivertest"
	iossim "saltgate/drivers/ios/sim"
)

func suite(args map[string]any) drivertest.Suite {
	return drivertest.Suite{Platform: Platform, Personality: iossim.Personality, OptionalArgs: args, Command: "show version"}
}

func TestSession(t *testing.T) {
	s := suite(map[string]any{"device_type": "cisco_ios"})
	s.Sim.Enable = "En4ble-secret"
	drivertest.RunSession(t, s)
}

func TestEveryScrapligoPlatformCompiles(t *testing.T) {
	for _, name := range platform.GetPlatformNames() {
		k, ok := kinds()[name]
		if _, err := new(dialects).get(options{kind: k}); !ok || err != nil {
			t.Errorf("%s: listed %v, %v", name, ok, err)
		}
	}
	_, err := Platform.Settings(drivers.Settings{}, map[string]any{"device_type": "../../etc/passwd"})
	if err == nil || !strings.Contains(err.Error(), "cisco_ios, ") {
		t.Errorf("an unknown device_type gave %v", err)
	}
}

func TestCommitCommands(t *testing.T) {
	for _, c := range []struct {
		deviceType string
		options    CommitOptions
		// want is netmiko's command, or "" for a refusal.
		want string
	}{
		{"juniper", CommitOptions{Comment: "by ops; ok", Confirm: true, Minutes: 5}, `commit confirmed 5 comment "by ops; ok"`},
		{"juniper", CommitOptions{Confirm: true}, "commit confirmed"},
		{"juniper", CommitOptions{Check: true}, "commit check"},
		{"cisco_xr", CommitOptions{Comment: "by ops", Label: "c1"}, "commit label c1 comment by ops"},
		{"vyos", CommitOptions{Comment: "by ops"}, `commit comment "by ops"`},
		{"huawei_vrpv8", CommitOptions{Comment: "by ops"}, `commit comment "by ops"`},
		{"juniper", CommitOptions{Check: true, Confirm: true}, ""},
		{"juniper", CommitOptions{Minutes: 5}, ""},
		{"juniper", CommitOptions{Comment: `a" and-quit`}, ""},
		{"juniper", CommitOptions{Comment: "a\nrollback 1"}, ""},
		{"cisco_xr", CommitOptions{Label: "c1 replace"}, ""},
		{"cisco_xr", CommitOptions{Confirm: true, Minutes: 5}, ""},
		{"vyos", CommitOptions{Comment: "$HOME"}, ""},
		{"paloalto_panos", CommitOptions{Comment: "by ops"}, ""},
	} {
		if got, err := kinds()[c.deviceType].commitCommand(c.options); got != c.want || (err == nil) != (got != "") {
			t.Errorf("%s %+v: got %q, %v", c.deviceType, c.options, got, err)
		}
	}
}

func TestConfiguringOverTelnet(t *testing.T) {
	s := suite(map[string]any{"device_type": "cisco_ios_telnet"})
	s.Protocol = sim.Telnet
	opened, device := s.Open(t)
	d := opened.(*Driver)
	_, err := d.SendConfig(t.Context(), []string{"hostname a-name-of-more-than-twenty-letters", "banner motd ^C", "Keep out #", "^C", "bogus", "vlan 99"}, false)
	if !errors.Is(err, drivers.ErrRejected) || !strings.Contains(err.Error(), `"bogus"`) {
		t.Errorf("got %v", err)
	}
	if running := device.Running(); !strings.Contains(running, "banner motd ^C\nKeep out #\n^C\n") || strings.Contains(running, "vlan 99") {
		t.Errorf("the device holds:\n%s", running)
	}
	if got, err := d.CLI(t.Context(), "show run | include hostname"); got != "hostname a-name-of-more-than-twenty-letters" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := d.SendCommit(t.Context()); !errors.Is(err, drivers.ErrUnsupported) {
		t.Errorf("commit gave %v", err)
	}
}

// ownPlatform does not turn paging off.
const ownPlatform = `default:
  privilege-levels:
    exec: {pattern: '(?m)^[\w-]+#$'}
    configuration: {pattern: '(?m)^[\w-]+\(config.*\)#$', previous-priv: exec, escalate: configure terminal, deescalate: end}
  default-desired-privilege-level: exec
  failed-when-contains: ['% Invalid']
`

func platformFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "platform.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOwnPlatformFile(t *testing.T) {
	file := platformFile(t, "\ufeff"+strings.ReplaceAll(ownPlatform, "\n", "\r\n"))
	opened, device := suite(map[string]any{"device_type": "acme", "platform_file": file, "commit_command": "do write"}).Open(t)
	d := opened.(*Driver)
	if got, err := d.CLI(t.Context(), "show running-config"); !strings.Contains(got, device.Running()) || err != nil {
		t.Errorf("the pages came to %q, %v", got, err)
	}
	if got, err := d.SendCommit(t.Context()); !strings.Contains(got, "[OK]") || err != nil || d.Mode() != "exec" {
		t.Errorf("commit gave %q, %v in mode %s", got, err, d.Mode())
	}
}

func TestBadPlatformFiles(t *testing.T) {
	for text, want := range map[string]string{
		"default: [": "line 1",
		"a: b":       "needs the key default",
		strings.Replace(ownPlatform, `^[\w-]+#$`, `(`, 1):                           "privilege level exec",
		strings.Replace(ownPlatform, "priv: exec", "priv: configuration", 1):        "circle",
		ownPlatform + "  network-on-open: [{operation: driver.send-command}]\n":     "needs the text command",
		ownPlatform + "  options: [{option: transport-system-open-args, value: 1}]": "transport-system-open-args",
	} {
		file := platformFile(t, text)
		if _, err := new(dialects).get(options{file: file}); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), file) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
