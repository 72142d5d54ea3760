package eos

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"saltgate/devices/sim"
	"saltgate/drivers"
	eossim "saltgate/drivers/eos/sim"
	"saltgate/drivers/transport/pin"
	"saltgate/internal/secret"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t testing.TB, release string, o sim.Options) *sim.Device {
	t.Helper()
	device, err := sim.Start(&sim.Personality{Name: "eos", Protocol: sim.HTTPS, New: eossim.Release(release)}, o)
	must(t, err)
	t.Cleanup(device.Close)
	return device
}

func dial(t testing.TB, device *sim.Device, protocol sim.Protocol, args map[string]any) (*Driver, error) {
	t.Helper()
	port, err := device.Listen(protocol)
	must(t, err)
	all := map[string]any{"transport": string(protocol), "port": port}
	maps.Copy(all, args)
	settings, err := Platform.Settings(drivers.Settings{Host: sim.Host, User: device.User, Password: secret.New(device.Password)}, all)
	must(t, err)
	d, err := Platform.Open(t.Context(), settings, pin.Set{Dir: t.TempDir()})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { d.Close() })
	return d.(*Driver), nil
}

// overEachLink runs a test on a new switch over eAPI, and on another over SSH.
func overEachLink(t *testing.T, release string, test func(*testing.T, *sim.Device, *Driver)) {
	for _, protocol := range []sim.Protocol{sim.HTTPS, sim.SSH} {
		t.Run(release+" "+string(protocol), func(t *testing.T) {
			device := start(t, release, sim.Options{Enable: "en4ble"})
			d, err := dial(t, device, protocol, map[string]any{"enable_password": "en4ble"})
			must(t, err)
			test(t, device, d)
		})
	}
}

const current = "4.32.2F"

func load(t *testing.T, d *Driver, session, text string) {
	t.Helper()
	must(t, d.Lock(t.Context(), session))
	must(t, d.Load(t.Context(), drivers.Candidate{Text: text}))
}

func TestBannersAndCommentsArriveWhole(t *testing.T) {
	overEachLink(t, current, func(t *testing.T, device *sim.Device, d *Driver) {
		const banner = "banner login\n  Keep out, café #\n\n! really\ncommit\nEOF\n"
		text := "\ufeff! dropped\r\n" + strings.ReplaceAll(banner, "\n", "\r\n") + "end\ninterface Ethernet1\n   !! patched\n   mtu 9000\n"
		load(t, d, "first", text)
		must(t, d.Commit(t.Context(), drivers.Commit{}))
		for _, want := range []string{banner, "interface Ethernet1\n   !! patched\n   mtu 9000\n"} {
			if !strings.Contains(device.Running(), want) {
				t.Errorf("%q is not in:\n%s", want, device.Running())
			}
		}
		load(t, d, "second", text)
		if diff, err := d.Diff(t.Context()); diff != "" || err != nil {
			t.Errorf("the second time: %q, %v", diff, err)
		}
	})
}

func TestLoadCannotChangeTheSwitch(t *testing.T) {
	overEachLink(t, current, func(t *testing.T, device *sim.Device, d *Driver) {
		before := device.Running()
		for _, last := range []string{"commit", " COMMI", "commit timer 00:01:00", "end\nconf t\nhostname c", "wr", "exit\nhostname c", "banner motd\nunclosed", "bogus"} {
			must(t, d.Lock(t.Context(), "change"))
			if err := d.Load(t.Context(), drivers.Candidate{Text: "hostname b\n" + last}); !errors.Is(err, drivers.ErrRejected) {
				t.Errorf("%q: %v", last, err)
			}
			must(t, d.Discard(t.Context()))
			if device.Running() != before || device.ConfigLocked() {
				t.Fatalf("%q left a trace", last)
			}
		}
	})
}

func TestCommitTimerInBothFormats(t *testing.T) {
	for _, release := range []string{"4.28.3M", current} {
		overEachLink(t, release, func(t *testing.T, device *sim.Device, d *Driver) {
			ctx := t.Context()
			for session, end := range map[string]func(string) error{
				"expired":   func(string) error { device.Advance(91 * time.Second); return nil },
				"cancelled": func(name string) error { return d.Cancel(ctx, name) },
				"confirmed": func(name string) error { return d.Confirm(ctx, name) },
			} {
				load(t, d, session, "hostname "+session)
				must(t, d.Commit(ctx, drivers.Commit{RevertIn: 90 * time.Second}))
				must(t, d.Abandon(ctx, session))
				if pending, err := d.Pending(ctx); !pending || !slices.Contains(device.Commands(), "configure session "+session+" commit timer 00:01:30") {
					t.Fatal("not pending:", err)
				}
				if d.Confirm(ctx, "another") == nil || d.Rollback(ctx) == nil {
					t.Error("acted on another's pending commit")
				}
				must(t, end(session))
				pending, err := d.Pending(ctx)
				if kept := strings.Contains(device.Running(), session); pending || err != nil || kept != (session == "confirmed") {
					t.Errorf("%s: pending %v, kept %v, %v", session, pending, kept, err)
				}
			}
		})
	}
}

func TestRollbackKeepsUnsavedChanges(t *testing.T) {
	overEachLink(t, current, func(t *testing.T, device *sim.Device, d *Driver) {
		load(t, d, "unsaved", "vlan 77")
		must(t, d.Commit(t.Context(), drivers.Commit{}))
		if !slices.Contains(device.Commands(), "copy startup-config flash:rollback-0") {
			t.Error("a switch with nothing unsaved did not get NAPALM's command")
		}
		before := device.Running()
		load(t, d, "undone", "vlan 78")
		must(t, d.Commit(t.Context(), drivers.Commit{}))
		must(t, d.Rollback(t.Context()))
		if device.Running() != before {
			t.Errorf("rolled back to:\n%s", device.Running())
		}
	})
}

func TestAFailedSessionIsNeverResumed(t *testing.T) {
	overEachLink(t, current, func(t *testing.T, device *sim.Device, d *Driver) {
		ctx := t.Context()
		load(t, d, "failed", "vlan 66")
		device.Inject(sim.Fault{Action: sim.Refuse, Match: "abort"})
		if d.Discard(ctx) == nil {
			t.Error("the refused abort was not reported")
		}
		d.lockWait = 0
		if err := d.Lock(ctx, "next"); err == nil || !strings.Contains(err.Error(), "Session is already in use: failed") {
			t.Error(err)
		}
		d.options.noLock = true
		load(t, d, "next", "vlan 67")
		if diff, err := d.Diff(ctx); diff != "+vlan 67" {
			t.Errorf("%q, %v", diff, err)
		}
	})
}

func TestSanitizedInEveryVariant(t *testing.T) {
	overEachLink(t, current, func(t *testing.T, _ *sim.Device, d *Driver) {
		load(t, d, "held", "vlan 5")
		for _, retrieve := range []string{"all", "running", "startup", "candidate"} {
			for _, full := range []bool{false, true} {
				c, err := d.Config(t.Context(), drivers.ConfigQuery{Retrieve: retrieve, Full: full, Sanitized: true})
				if all := c.Startup + c.Running + c.Candidate; !strings.Contains(all, "<removed>") || strings.Contains(all, "$6$") || strings.Contains(all, "sim-community") {
					t.Errorf("%s, full %v: %v\n%s", retrieve, full, err, all)
				}
			}
		}
	})
}
