package ios_test

import (
	"errors"
	"strings"
	"testing"

	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/ios"
)

// apply commits text if it has a diff, and returns that.
func apply(t *testing.T, d *ios.Driver, c drivers.Candidate) (string, error) {
	ctx := t.Context()
	if err := errors.Join(d.Lock(ctx, "change"), d.Load(ctx, c)); err != nil {
		return "", err
	}
	diff, err := d.Diff(ctx)
	if diff == "" || err != nil {
		return "", err
	}
	return diff, d.Commit(ctx, drivers.Commit{})
}

func TestSecondApplyChangesNothing(t *testing.T) {
	const text = "\ufeffhostname renamed\r\nbanner motd ^C\r\nsw1# café\r\n^C\r\nend\r\ninterface Vlan10\r\n no shutdown\r\nno ntp server 192.0.2.123\r\n"
	for name, args := range map[string]map[string]any{"scp": nil, "inline": {"inline_transfer": true, "dest_file_system": "flash:", "merge_cfg": "m.txt"}} {
		t.Run(name, func(t *testing.T) {
			s := suite()
			s.OptionalArgs = args
			opened, device := s.Open(t)
			d := opened.(*ios.Driver)
			if diff, err := apply(t, d, drivers.Candidate{Text: text}); !strings.Contains(diff, "-no ntp server") || err != nil {
				t.Fatalf("got %q, %v", diff, err)
			}
			if running := device.Running(); !strings.Contains(running, "banner motd ^C\nsw1# café\n^C\n") || strings.Contains(running, "ntp server") {
				t.Errorf("the device holds:\n%s", running)
			}
			for _, again := range []drivers.Candidate{{Text: text}, {Text: device.Running(), Replace: true}} {
				if diff, err := apply(t, d, again); diff != "" || err != nil {
					t.Errorf("again: %q, %v", diff, err)
				}
			}
			// A default that the configuration hides is still there to be turned off.
			if diff, err := apply(t, d, drivers.Candidate{Text: "no cdp run"}); diff != "-no cdp run" || err != nil {
				t.Errorf("got %q, %v", diff, err)
			}
		})
	}
}

func TestTransferRefusals(t *testing.T) {
	opened, _ := suite().Open(t)
	d := opened.(*ios.Driver)
	if _, err := apply(t, d, drivers.Candidate{Text: "no ip scp server enable"}); err != nil {
		t.Fatal(err)
	}
	if _, err := apply(t, d, drivers.Candidate{Text: "vlan 5"}); err == nil || !strings.Contains(err.Error(), "inline_transfer") {
		t.Errorf("without SCP: %v", err)
	}
	s := suite()
	s.OptionalArgs = map[string]any{"inline_transfer": true}
	opened, _ = s.Open(t)
	if _, err := apply(t, opened.(*ios.Driver), drivers.Candidate{Text: "snmp-server location a} b"}); !errors.Is(err, drivers.ErrUnsupported) {
		t.Errorf("a brace gave %v", err)
	}
}

func TestRefusedGetterIsNoEmptyTable(t *testing.T) {
	opened, device := suite().Open(t)
	device.Inject(sim.Fault{Action: sim.Refuse, Match: "show arp"})
	if entries, err := opened.(*ios.Driver).ARPTable(t.Context(), ""); !errors.Is(err, drivers.ErrRejected) {
		t.Errorf("got %v, %v", entries, err)
	}
}
