// Package nettest gives tests a real minion whose device is simulated.
package nettest

import (
	"strings"
	"testing"

	"saltgate/devices/sim"
	"saltgate/internal/textedit"
	"saltgate/internal/value"
	"saltgate/proxy/minion/miniontest"
)

// Rig is a minion and its device.
type Rig struct {
	*miniontest.Minion
	Sim *sim.Device
	t   testing.TB
}

// New starts a device and its minion, which stop with the test. The device's
// proxy mapping is laid under any in the options' pillar.
func New(t testing.TB, p *sim.Personality, opts miniontest.Options) *Rig {
	t.Helper()
	device, err := sim.Start(p, sim.Options{Name: "sw1"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(device.Close)
	opts.Pillar = value.DictOf("proxy", value.Of(device.Pillar())).Merged(opts.Pillar, false)
	return &Rig{miniontest.New(t, opts), device, t}
}

// OK runs a function, with arguments as the command line takes them, and returns its value. It must succeed.
func (r *Rig) OK(fun string, words ...string) value.Value {
	r.t.Helper()
	result := r.Salt(fun, words...)
	if result.Retcode != 0 {
		r.t.Fatalf("%s %q failed: %s", fun, words, value.Repr(result.Value))
	}
	return result.Value
}

// Reply is OK for a function that returns a mapping.
func (r *Rig) Reply(fun string, words ...string) *value.Dict {
	r.t.Helper()
	return r.OK(fun, words...).(*value.Dict)
}

// Fails runs a function that must fail with the given text, show no password, and leave the device as it was.
func (r *Rig) Fails(want, fun string, words ...string) {
	r.t.Helper()
	before := r.Sim.Running()
	result := r.Salt(fun, words...)
	if shown := value.Repr(result.Value); result.Retcode == 0 || !strings.Contains(shown, want) || strings.Contains(shown, r.Sim.Password) {
		r.t.Errorf("%s %q: got %s, retcode %d; want a failure with %q", fun, words, shown, result.Retcode, want)
	}
	if after := r.Sim.Running(); after != before {
		r.t.Errorf("%s %q changed the configuration:\n%s", fun, words, textedit.Diff(before, after))
	}
}

// Has fails the test unless the running configuration has, or lacks, the text.
func (r *Rig) Has(text string, want bool) {
	r.t.Helper()
	if strings.Contains(r.Sim.Running(), text) != want {
		r.t.Errorf("the configuration has %q: %v, want %v", text, !want, want)
	}
}

// Equal fails the test unless a value prints, in Python, as want.
func Equal(t testing.TB, got value.Value, want string) {
	t.Helper()
	if value.Repr(got) != want {
		t.Errorf("got  %s\nwant %s", value.Repr(got), want)
	}
}

// State applies one state, written as the YAML of its arguments, and returns its result.
func (r *Rig) State(fun, arguments string) *value.Dict {
	r.t.Helper()
	keywords := value.DictOf("name", "managed")
	keywords.Update(miniontest.YAML(r.t, "{"+arguments+"}"))
	returned := r.Call("state.single", []value.Value{fun}, keywords).Value
	results, ok := returned.(*value.Dict)
	if !ok || results.Len() != 1 {
		r.t.Fatalf("%s returned %s", fun, value.Repr(returned))
	}
	return results.Sub(results.Keys()[0].(string))
}
