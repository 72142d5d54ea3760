package drivertest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"

	"saltgate/devices"
	"saltgate/devices/sim"
	"saltgate/drivers"
	"saltgate/internal/secret"
	"saltgate/internal/wait"
)

// RunSession runs only the tests of sessions, which is enough for a variant that differs in its login.
func RunSession(t *testing.T, s Suite) {
	s.run(t, map[string]func(*rig){
		"jobs do not mix":         (*rig).jobsDoNotMix,
		"dead session":            (*rig).deadSession,
		"down and up":             (*rig).downAndUp,
		"wrong password":          (*rig).wrongPassword,
		"changed key":             (*rig).changedKey,
		"on demand":               (*rig).onDemand,
		"timeouts leak nothing":   (*rig).timeoutsLeakNothing,
		"no secret in transcript": (*rig).noSecretInTranscript,
	})
}

func (r *rig) answers() {
	r.t.Helper()
	if text, err := r.identify(r.t.Context()); err != nil || !strings.Contains(text, r.sim.Serial) {
		r.t.Errorf("got %q, %v; want the serial number %s", text, err, r.sim.Serial)
	}
}

func (r *rig) failsWith(ctx context.Context, kind error) (message string) {
	r.t.Helper()
	_, err := r.identify(ctx)
	if !errors.Is(err, kind) {
		r.t.Fatalf("got %v (%q), want an error of the kind %q", err, drivers.KindOf(err), kind)
	}
	r.noSecretIn(err.Error())
	return err.Error()
}

func (r *rig) noSecretIn(text string) {
	r.t.Helper()
	if r.device.Target().Settings.Scrub(text) != text {
		r.t.Errorf("a secret shows in %q", text)
	}
}

func (r *rig) update(edit func(*devices.Target)) {
	target := r.device.Target()
	edit(&target)
	r.device.Update(target)
}

func (r *rig) jobsDoNotMix() {
	var jobs sync.WaitGroup
	for range 5 {
		jobs.Go(r.answers)
	}
	jobs.Wait()
	if status := r.device.Status(); status.State != devices.Up || status.Reconnects != 0 {
		r.t.Errorf("got %+v, want one session", status)
	}
}

func (r *rig) deadSession() {
	r.answers()
	r.sim.DropConnections()
	r.answers()
	r.sim.Reboot()
	r.answers()
}

func (r *rig) downAndUp() {
	r.answers()
	r.sim.SetDown(true)
	r.failsWith(r.t.Context(), drivers.ErrUnreachable)
	if err := r.device.Ping(r.t.Context()); err == nil || r.device.Status().State != devices.Down {
		r.t.Errorf("a device that is down gave %v and %+v", err, r.device.Status())
	}
	r.sim.SetDown(false)
	r.answers()
	must(r.t, r.device.Ping(r.t.Context()))
}

func (r *rig) wrongPassword() {
	const changed = "another-Pa55word"
	r.sim.SetPassword(changed)
	r.failsWith(r.t.Context(), drivers.ErrLoginRefused)
	r.failsWith(r.t.Context(), drivers.ErrLoginRefused)
	if _, refused := r.sim.Logins(); refused != 1 {
		r.t.Errorf("the wrong password was tried %d times, want once", refused)
	}
	r.update(func(t *devices.Target) { t.Settings.Password = secret.New(changed) })
	r.answers()
}

func (r *rig) changedKey() {
	if protocol := cmp.Or(r.Protocol, r.Personality.Protocol); protocol == sim.Telnet || protocol == sim.HTTP {
		r.t.Skipf("%s has no key", protocol)
	}
	r.answers()
	before, _ := r.sim.Logins()
	r.sim.ChangeKey()
	if message := r.failsWith(r.t.Context(), drivers.ErrKeyChanged); !strings.Contains(message, "saltgate hostkey accept sw1") {
		r.t.Errorf("%q does not say how to accept the key", message)
	}
	if after, refused := r.sim.Logins(); after != before || refused != 0 {
		r.t.Error("the password was sent to a device with another key")
	}
}

func (r *rig) onDemand() {
	r.update(func(t *devices.Target) { t.OnDemand = true })
	for range 2 {
		r.answers()
		wait.Until(r.t, "the connection is closed", func() bool { return r.sim.Connections() == 0 })
	}
}

func (r *rig) timeoutsLeakNothing() {
	// Goroutines inherit labels, which tells ours from those of tests that run alongside.
	label := rand.Text()
	pprof.Do(r.t.Context(), pprof.Labels("test", label), func(ctx context.Context) {
		r.answers()
		r.sim.Inject(sim.Fault{Action: sim.Hang})
		cancelled, cancel := context.WithTimeout(ctx, impatient/5)
		defer cancel()
		if _, err := r.identify(cancelled); err == nil {
			r.t.Error("a cancelled job succeeded")
		}
		r.sim.ClearFaults()
		r.answers()

		r.sim.Inject(sim.Fault{Action: sim.Hang, Repeat: true})
		r.update(func(t *devices.Target) { t.Settings.Timeout = impatient / 2 })
		r.failsWith(ctx, drivers.ErrTimedOut)
		r.sim.ClearFaults()
		r.update(func(t *devices.Target) { t.Settings.Timeout = patient })
		r.answers()
		r.device.Close()
	})
	wait.Until(r.t, "every connection is closed", func() bool { return r.sim.Connections() == 0 })
	wait.Until(r.t, "every goroutine has ended", func() bool {
		var profile strings.Builder
		must(r.t, pprof.Lookup("goroutine").WriteTo(&profile, 1))
		return !strings.Contains(profile.String(), fmt.Sprintf("%q", label))
	})
}

func (r *rig) noSecretInTranscript() {
	var transcript strings.Builder
	r = r.rig(r.t, func(_ *rig, o *devices.Options) { o.Transcript = &transcript })
	r.answers()
	r.device.Close()
	r.noSecretIn(transcript.String())
	if transcript.Len() == 0 {
		r.t.Error("the driver wrote nothing to Settings.Transcript")
	}
}
