// Package drivertest is the suite that every platform passes: sessions and
// changes under faults on its simulated device, the recordings of real
// devices, and agreement with NAPALM.
package drivertest

import (
	"cmp"
	"context"
	"maps"
	"testing"
	"time"

	"saltgate/devices"
	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/drivers/transport/pin"
	"saltgate/internal/secret"
)

const (
	// patient is the timeout wherever none is meant to run out.
	patient = 30 * time.Second
	// impatient is the timeout of a session that is meant to hang.
	impatient = 500 * time.Millisecond
)

// Suite describes a platform to the tests.
type Suite struct {
	Platform    *drivers.Platform
	Personality *sim.Personality
	// Sim, Protocol and OptionalArgs choose a variant, such as telnet or an
	// enable secret. The port and the secret are added to OptionalArgs.
	Sim          sim.Options
	Protocol     sim.Protocol
	OptionalArgs map[string]any
	// Command is what a platform without get_facts is asked in its place. Its
	// output holds the serial number.
	Command string

	// The rest is for platforms that change configuration.

	// Merge and SecondMerge are small, different changes. Merge has at least two commands.
	Merge, SecondMerge string
	// BadLine is a line that the device refuses when it follows Merge.
	BadLine string
	// BadMerge replaces Merge followed by BadLine, where that would not be well formed.
	BadMerge string
	// CommitCommand is text found in the command that commits a merge, and in
	// none that tidies up after it.
	CommitCommand string
	// Replacement turns a running configuration into a candidate that replaces
	// everything. It is needed only if that is not the same text.
	Replacement func(running string) string
	// Lines returns a change of n lines, for BenchmarkChange.
	Lines func(n int) string
}

// Run runs the tests of sessions and, if the platform can make any, of changes.
func Run(t *testing.T, s Suite) {
	t.Run("session", func(t *testing.T) { RunSession(t, s) })
	if drivers.Supports[drivers.Configurer](s.Platform) {
		t.Run("changes", s.testChanges)
		t.Run("faults", s.testFaults)
	}
}

// Start returns a simulated device that lasts as long as the test, and the target that reaches it.
func (s Suite) Start(t testing.TB) (*sim.Device, devices.Target) {
	t.Helper()
	device, err := sim.Start(s.Personality, s.Sim)
	must(t, err)
	t.Cleanup(device.Close)
	return device, s.target(t, s.args(t, device))
}

// Open returns a driver that is logged in to a new simulated device.
func (s Suite) Open(t testing.TB) (drivers.Driver, *sim.Device) {
	t.Helper()
	device, target := s.Start(t)
	return open(t, target), device
}

func open(t testing.TB, target devices.Target) drivers.Driver {
	t.Helper()
	driver, err := target.Platform.Open(t.Context(), target.Settings, pin.Set{Minion: "sw1", Dir: t.TempDir()})
	must(t, err)
	t.Cleanup(func() { driver.Close() })
	return driver
}

func (s Suite) args(t testing.TB, device *sim.Device) map[string]any {
	t.Helper()
	port, err := device.Listen(cmp.Or(s.Protocol, s.Personality.Protocol))
	must(t, err)
	args := device.OptionalArgs()
	args["port"] = port
	maps.Copy(args, s.OptionalArgs)
	return args
}

func (s Suite) target(t testing.TB, args map[string]any) devices.Target {
	t.Helper()
	settings, err := s.Platform.Settings(drivers.Settings{
		Host: sim.Host, User: s.user(), Password: secret.New(s.password()), Timeout: patient,
	}, args)
	must(t, err)
	return devices.Target{Platform: s.Platform, Settings: settings}
}

func (s Suite) user() string     { return cmp.Or(s.Sim.User, sim.DefaultUser) }
func (s Suite) password() string { return cmp.Or(s.Sim.Password, sim.DefaultPassword) }

// rig is a simulated device and our session with it.
type rig struct {
	Suite
	t      testing.TB
	sim    *sim.Device
	device *devices.Device
	// audits is written during the device's turns.
	audits []devices.Audit
}

func (s Suite) rig(t testing.TB, adjust ...func(*rig, *devices.Options)) *rig {
	t.Helper()
	r := &rig{Suite: s, t: t}
	options := devices.Options{ID: "sw1", Dir: t.TempDir(), OnAudit: func(a devices.Audit) { r.audits = append(r.audits, a) }}
	r.sim, options.Target = s.Start(t)
	for _, f := range adjust {
		f(r, &options)
	}
	r.device = devices.New(options)
	t.Cleanup(r.device.Close)
	return r
}

// identify returns text that holds the device's serial number.
func (r *rig) identify(ctx context.Context) (text string, err error) {
	err = r.device.Read(ctx, func(ctx context.Context, d drivers.Driver) (err error) {
		if r.Command != "" {
			text, err = d.(drivers.CLI).CLI(ctx, r.Command)
			return err
		}
		facts, err := d.(drivers.FactsGetter).Facts(ctx)
		text = facts.SerialNumber
		return err
	})
	return text, err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run runs each test in parallel, on a rig of its own.
func (s Suite) run(t *testing.T, tests map[string]func(*rig)) {
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(s.rig(t))
		})
	}
}
