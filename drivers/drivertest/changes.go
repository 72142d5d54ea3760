package drivertest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/internal/wait"
)

func (s Suite) testChanges(t *testing.T) {
	s.run(t, map[string]func(*rig){
		"dry run, apply, apply again": (*rig).applyTwice,
		"refused line":                (*rig).refusedLine,
		"replace":                     (*rig).replace,
		"held":                        (*rig).held,
		"held and lost":               (*rig).heldAndLost,
		"rollback":                    (*rig).rollback,
		"confirm and cancel":          (*rig).confirmAndCancel,
		"timer":                       (*rig).timer,
		"auto_confirm":                (*rig).autoConfirm,
	})
}

func merge(text string) devices.Change {
	return devices.Change{Candidates: []drivers.Candidate{{Text: text}}}
}

func (s Suite) replacement(running string) devices.Change {
	if s.Replacement != nil {
		running = s.Replacement(running)
	}
	return devices.Change{Candidates: []drivers.Candidate{{Text: running, Replace: true}}}
}

// want returns what checks that a call had the outcome, and no error.
func (r *rig) want(outcome devices.Outcome) func(devices.Result, error) devices.Result {
	return func(result devices.Result, err error) devices.Result {
		r.t.Helper()
		if err != nil || result.Outcome != outcome {
			r.t.Fatalf("got %+v, %v; want the outcome %v\nafter %q", result, err, outcome, r.sim.Commands())
		}
		return result
	}
}

func (r *rig) apply(change devices.Change) devices.Result {
	r.t.Helper()
	return r.want(devices.Committed)(r.device.Configure(r.t.Context(), change, devices.Terms{}))
}

// holds checks the running configuration, and that no lock is left.
func (r *rig) holds(config string) {
	r.t.Helper()
	if got := r.sim.Running(); got != config {
		r.t.Fatalf("the device holds\n%s\nwant\n%s\nafter %q", got, config, r.sim.Commands())
	}
	wait.Until(r.t, "no lock is left", func() bool { return !r.sim.ConfigLocked() })
}

func (r *rig) applyTwice() {
	ctx, old := r.t.Context(), r.sim.Running()
	dry := r.want(devices.Unchanged)(r.device.DryRun(ctx, merge(r.Merge)))
	r.holds(old)
	applied := r.apply(merge("\ufeff" + strings.ReplaceAll(r.Merge, "\n", "\r\n")))
	changed := r.sim.Running()
	if dry.Diff == "" || applied.Diff != dry.Diff || changed == old {
		r.t.Fatalf("the dry run showed %q, and the commit %q; changed: %v", dry.Diff, applied.Diff, changed != old)
	}
	if again := r.want(devices.Unchanged)(r.device.Configure(ctx, merge(r.Merge), devices.Terms{})); again.Diff != "" {
		r.t.Errorf("the second apply showed %q", again.Diff)
	}
	r.sim.Reboot()
	r.holds(changed)
	if len(r.audits) != 1 || r.audits[0].What != "commit" {
		r.t.Errorf("got the audits %+v, want one commit", r.audits)
	}
}

func (r *rig) refusedLine() {
	old := r.sim.Running()
	bad := cmp.Or(r.BadMerge, strings.TrimRight(r.Merge, "\n")+"\n"+r.BadLine+"\n"+r.SecondMerge)
	result, err := r.device.Configure(r.t.Context(), merge(bad), devices.Terms{})
	if !errors.Is(err, drivers.ErrRejected) || !strings.Contains(err.Error(), strings.TrimSpace(r.BadLine)) || result.Outcome != devices.Unchanged {
		r.t.Errorf("got %+v, %v; want a refusal that names %q", result, err, r.BadLine)
	}
	r.holds(old)
	r.apply(merge(r.Merge))
}

func (r *rig) replace() {
	old := r.sim.Running()
	r.apply(merge(r.Merge))
	r.apply(r.replacement(old))
	r.holds(old)
	r.want(devices.Unchanged)(r.device.Configure(r.t.Context(), r.replacement(old), devices.Terms{}))
}

func (r *rig) held() {
	ctx, old := r.t.Context(), r.sim.Running()
	r.want(devices.Held)(r.device.Hold(ctx, merge(r.Merge)))
	must(r.t, r.device.Discard(ctx))
	r.holds(old)

	first := r.want(devices.Held)(r.device.Hold(ctx, merge(r.Merge)))
	r.answers()
	both := r.want(devices.Held)(r.device.Hold(ctx, merge(r.SecondMerge)))
	if diff, err := r.device.Compare(ctx); err != nil || diff != both.Diff || diff == first.Diff || r.sim.Running() != old {
		r.t.Fatalf("got %q, %v after the diffs %q and %q", diff, err, first.Diff, both.Diff)
	}
	r.want(devices.Committed)(r.device.Commit(ctx, devices.Terms{}))
	for _, text := range []string{r.Merge, r.SecondMerge} {
		r.want(devices.Unchanged)(r.device.Configure(ctx, merge(text), devices.Terms{}))
	}
}

func (r *rig) heldAndLost() {
	ctx, old := r.t.Context(), r.sim.Running()
	r.want(devices.Held)(r.device.Hold(ctx, merge(r.Merge)))
	must(r.t, r.device.Reconnect(ctx))
	if _, err := r.device.Commit(ctx, devices.Terms{}); !errors.Is(err, devices.ErrNothingHeld) {
		r.t.Errorf("got %v, want %v", err, devices.ErrNothingHeld)
	}
	r.holds(old)
}

func (r *rig) rollback() {
	r.apply(merge(r.Merge))
	first := r.sim.Running()
	r.apply(merge(r.SecondMerge))
	must(r.t, r.device.Reconnect(r.t.Context()))
	r.want(devices.Reverted)(r.device.Rollback(r.t.Context(), devices.Origin{}))
	r.holds(first)
	r.sim.Reboot()
	r.holds(first)
}

func (r *rig) applyUnconfirmed(revertIn time.Duration) devices.Result {
	r.t.Helper()
	return r.want(devices.Unconfirmed)(r.device.Configure(r.t.Context(), merge(r.Merge), devices.Terms{RevertIn: revertIn}))
}

func (r *rig) confirmAndCancel() {
	ctx, old := r.t.Context(), r.sim.Running()
	id := r.applyUnconfirmed(5 * time.Minute).ID
	changed := r.sim.Running()
	if result, err := r.device.Configure(ctx, merge(r.SecondMerge), devices.Terms{}); err == nil || r.sim.Running() != changed {
		r.t.Fatalf("a second change got past an unconfirmed one: %+v, %v", result, err)
	}
	r.want(devices.Reverted)(r.device.Cancel(ctx, devices.Origin{}, id))
	r.holds(old)

	id = r.applyUnconfirmed(5 * time.Minute).ID
	must(r.t, r.device.Reconnect(ctx))
	r.want(devices.Committed)(r.device.Confirm(ctx, devices.Origin{}, id))
	r.sim.Advance(time.Hour)
	r.holds(changed)
	r.sim.Reboot()
	r.holds(changed)
}

func (r *rig) timer() {
	old := r.sim.Running()
	result := r.applyUnconfirmed(impatient)
	if result.Timer == devices.DeviceTimer {
		r.device.Close() // The device needs no help from us.
		r.sim.Advance(time.Until(result.Due) + time.Minute)
	}
	wait.Until(r.t, "the change is reverted", func() bool { return r.sim.Running() == old })
	r.holds(old)
}

func (r *rig) autoConfirm() {
	ctx, old := r.t.Context(), r.sim.Running()
	terms := devices.Terms{RevertIn: 5 * time.Minute, AutoConfirm: true}
	result, err := r.device.Configure(ctx, merge(r.Merge), terms)
	if errors.Is(err, drivers.ErrUnsupported) {
		r.holds(old)
		if r.applyUnconfirmed(5*time.Minute).Timer != devices.OurTimer {
			r.t.Errorf("a device with a timer refused auto_confirm: %v", err)
		}
		return
	}
	r.want(devices.Committed)(result, err)
	changed := r.sim.Running()
	r.sim.Advance(time.Hour)
	r.holds(changed)

	r.apply(r.replacement(old))
	for line := range strings.Lines(changed) {
		if !strings.Contains(old, line) {
			r.sim.LockOutOn(line)
		}
	}
	if result, err = r.device.Configure(ctx, merge(r.Merge), terms); err == nil || result.Outcome == devices.Committed {
		r.t.Fatalf("a change that locks us out gave %+v, %v", result, err)
	}
	if result.Outcome != devices.Reverted {
		r.sim.Advance(time.Hour)
	}
	r.holds(old)
}

// BenchmarkChange loads and diffs a small and a large change. Linear time
// shows as the same ns/line, which includes the simulator's share.
func BenchmarkChange(b *testing.B, s Suite) {
	for _, lines := range []int{5000, 50_000} {
		b.Run(fmt.Sprint(lines), func(b *testing.B) {
			s.Sim.NoLog = true
			r, change := s.rig(b), merge(s.Lines(lines))
			for b.Loop() {
				if r.want(devices.Unchanged)(r.device.DryRun(b.Context(), change)).Diff == "" {
					b.Fatal("the diff is empty")
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*lines), "ns/line")
		})
	}
}
