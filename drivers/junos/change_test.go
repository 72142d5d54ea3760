package junos_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"saltgate/devices"
	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/junos"
	"saltgate/drivers/transport/pin"
	"saltgate/internal/wait"
)

var ourChange = devices.Change{Candidates: []drivers.Candidate{{Text: "set snmp contact ours"}}}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shared returns our session with a device, and a person's.
func shared(t *testing.T, args map[string]any) (ours *devices.Device, person *junos.Driver, device *sim.Device) {
	t.Parallel()
	device, target := suite(args).Start(t)
	ours = devices.New(devices.Options{ID: "sw1", Dir: t.TempDir(), Target: target})
	t.Cleanup(ours.Close)
	target.Settings.Options = nil
	other, err := junos.Platform.Open(t.Context(), target.Settings, pin.Set{Minion: "sw1", Dir: t.TempDir()})
	check(t, err)
	t.Cleanup(func() { other.Close() })
	return ours, other.(*junos.Driver), device
}

func TestAnotherPersonsEditsAreLeftAlone(t *testing.T) {
	for _, option := range []string{"huge_tree", "lock_disable", "config_private", "config_lock"} {
		t.Run(option, func(t *testing.T) {
			ours, person, device := shared(t, map[string]any{option: true})
			ctx, old := t.Context(), device.Running()
			check(t, person.Load(ctx, drivers.Candidate{Text: "set snmp location theirs"}))
			_, dryErr := ours.DryRun(ctx, ourChange)
			_, commitErr := ours.Configure(ctx, ourChange, devices.Terms{})
			_, rollbackErr := ours.Rollback(ctx, devices.Origin{})
			check(t, ours.Discard(ctx))
			diff, err := person.Diff(ctx)
			if dryErr == nil || commitErr == nil || rollbackErr == nil || err != nil || !strings.Contains(diff, "theirs") || device.Running() != old {
				t.Fatalf("got %v, %v and %v, and their candidate has %q, %v", dryErr, commitErr, rollbackErr, diff, err)
			}

			check(t, person.Discard(ctx))
			_, err = ours.Configure(ctx, ourChange, devices.Terms{RevertIn: time.Hour, AutoConfirm: true})
			if err != nil || !strings.Contains(device.Running(), "contact ours") || device.ConfigLocked() != (option == "config_lock") {
				t.Errorf("got %v; locked: %v", err, device.ConfigLocked())
			}
			ours.Close()
			wait.Until(t, "no lock is left", func() bool { return !device.ConfigLocked() })
		})
	}
}

func TestEditsLeftInTheSharedCandidateAreReported(t *testing.T) {
	const warning = "may still be in the device's shared candidate"
	for name, lose := range map[string]func(context.Context, *devices.Device, *sim.Device) error{
		"a change": func(ctx context.Context, ours *devices.Device, device *sim.Device) error {
			device.Inject(sim.Fault{Action: sim.Drop, Match: "contact ours", After: true})
			_, err := ours.Configure(ctx, ourChange, devices.Terms{})
			return err
		},
		"a dry run": func(ctx context.Context, ours *devices.Device, device *sim.Device) error {
			device.Inject(sim.Fault{Action: sim.Drop, Match: "<load-configuration compare"})
			_, err := ours.DryRun(ctx, ourChange)
			return err
		},
		"a held one": func(ctx context.Context, ours *devices.Device, device *sim.Device) error {
			if _, err := ours.Hold(ctx, ourChange); err != nil {
				return err
			}
			device.Inject(sim.Fault{Action: sim.Drop, Match: "get-configuration"})
			_, _ = ours.Compare(ctx)
			return ours.Discard(ctx)
		},
	} {
		for _, option := range []string{"lock_disable", "config_private", "huge_tree"} {
			t.Run(name+" with "+option, func(t *testing.T) {
				ours, person, device := shared(t, map[string]any{option: true})
				err := lose(t.Context(), ours, device)
				left := option == "lock_disable"
				if strings.Contains(fmt.Sprint(err), warning) != left {
					t.Errorf("got %v", err)
				}
				wait.Until(t, "the candidate is as the error says", func() bool {
					diff, err := person.Diff(t.Context())
					return err == nil && strings.Contains(diff, "ours") == left
				})
			})
		}
	}
}

func TestConfirmingTakesNobodysEditsWithIt(t *testing.T) {
	ours, person, device := shared(t, nil)
	ctx := t.Context()
	result, err := ours.Configure(ctx, ourChange, devices.Terms{RevertIn: 61 * time.Second})
	if wait := time.Until(result.Due); err != nil || wait <= 61*time.Second || wait > 2*time.Minute {
		t.Fatalf("got %+v, %v; want a timer of two minutes", result, err)
	}
	check(t, person.Load(ctx, drivers.Candidate{Text: "set snmp location theirs"}))
	if result, err := ours.Confirm(ctx, devices.Origin{}, result.ID); err == nil || result.Outcome != devices.Unconfirmed || strings.Contains(device.Running(), "theirs") {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestACommitIsCalledRefusedOnlyIfItWas(t *testing.T) {
	refusal := sim.RPCError("operation-failed", "no", "")
	for reply, want := range map[string]string{
		"<ok/>": "committed",
		"<rpc-error><error-severity>warning</error-severity></rpc-error><commit-results><routing-engine><commit-success/></routing-engine></commit-results>": "committed",
		"<commit-results>" + refusal + "</commit-results>": "refused",
		`<commit-results><routing-engine><xnm:error xmlns:xnm="x"><message>no</message></xnm:error></routing-engine></commit-results>`: "refused",
		"<commit-results><routing-engine><commit-success/></routing-engine>" + refusal + "</commit-results>":                           "unknown",
		"<commit-results/>": "unknown",
	} {
		got, err := "unknown", answering(t, map[string]string{"commit-configuration": reply}).Commit(t.Context(), drivers.Commit{})
		if err == nil {
			got = "committed"
		} else if errors.Is(err, drivers.ErrRejected) {
			got = "refused"
		}
		if got != want {
			t.Errorf("%s: got %s (%v), want %s", reply, got, err, want)
		}
	}
}

func TestPendingOnAnOldReleaseAndAfterTheTimeIsUp(t *testing.T) {
	for now, want := range map[string]bool{"1200": true, "9000": false} {
		d := answering(t, map[string]string{
			"get-commit-information": `<commit-information><commit-history><date-time seconds="1000"/>` +
				`<comment>commit confirmed, rollback in 5mins</comment></commit-history></commit-information>`,
			"get-system-uptime-information": `<u><current-time><date-time seconds="` + now + `"/></current-time></u>`,
		})
		if pending, err := d.Pending(t.Context()); pending != want || err != nil {
			t.Errorf("at %s: got %v, %v", now, pending, err)
		}
	}
}

func TestAMissingDiffIsNotAnEmptyOne(t *testing.T) {
	warning := "<rpc-error><error-severity>warning</error-severity><error-message>must contain additional statements</error-message></rpc-error>"
	if _, err := answering(t, map[string]string{"get-configuration": warning}).Diff(t.Context()); err == nil {
		t.Error("a warning with no diff passed")
	}
}

func TestTextThatCannotBeLoadedIsNotSent(t *testing.T) {
	d, _ := suite(nil).Open(t)
	configurer := d.(drivers.Configurer)
	for _, text := range []string{
		"set snmp location a\x1bb", "set snmp location caf\xe9", "<snmp><location></snmp>", "set snmp location a\n comm and-quit", "top\nrun clear arp",
	} {
		if err := configurer.Load(t.Context(), drivers.Candidate{Text: text}); err == nil || drivers.KindOf(err) != "" {
			t.Errorf("%q: got %v", text, err)
		}
	}
	check(t, configurer.Load(t.Context(), drivers.Candidate{Text: "# a comment first\nset snmp location \"]]>]]>\""}))
}
