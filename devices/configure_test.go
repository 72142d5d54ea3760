package devices

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"saltgate/drivers"
	"saltgate/internal/secret"
)

func TestTransaction(t *testing.T) {
	each(t, typedKind, map[string]func(*fixture){
		"dry run, commit, and nothing to do": func(f *fixture) {
			if dry := f.gives(Unchanged, "")(f.DryRun(f.t.Context(), merge("a;"))); dry.Diff != "+a;" {
				f.t.Errorf("got %+v", dry)
			}
			f.saw("open lock load diff discard unlock")
			f.gives(Committed, "")(f.apply("a;", Terms{}))
			f.saw("lock load diff checkpoint commit unlock save")
			f.gives(Unchanged, "")(f.apply("a;", Terms{}))
			f.saw("lock load diff discard unlock")
			f.gives(Unchanged, "")(f.apply(" \n", Terms{}))
			f.saw("")
		},
		"bad input reaches no device": func(f *fixture) {
			for _, text := range []string{"", "\ufeff\r\n", "! a remark\n# another\nend\n"} {
				f.gives(Unchanged, "empty")(f.Configure(f.t.Context(), Change{Candidates: []drivers.Candidate{{Text: text, Replace: true}}}, Terms{}))
			}
			f.gives(Unchanged, "limit of 32 MiB")(f.apply(strings.Repeat("x", MaxCandidate+1), Terms{}))
			f.gives(Unchanged, "has passed")(f.apply("a;", Terms{At: time.Now().Add(-time.Hour)}))
			f.gives(Unchanged, "needs revert_in")(f.apply("a;", Terms{AutoConfirm: true}))
			f.gives(Unchanged, "timer on the device")(f.apply("a;", Terms{AutoConfirm: true, RevertIn: time.Minute}))
			f.saw("")
		},
		"somebody else's lock is left alone": func(f *fixture) {
			f.box.fail("lock", errRefused)
			f.gives(Unchanged, "cannot lock")(f.apply("a;", Terms{}))
			f.saw("open lock")
		},
		"a failed unlock closes the session": func(f *fixture) {
			f.box.fail("load", drivers.Errorf(drivers.ErrRejected, "refused: username ops secret 0 s3cr3t"))
			f.box.fail("unlock", errRefused)
			f.gives(Unchanged, "username ops secret "+secret.Mask)(f.apply("a;", Terms{}))
			if f.saw("open lock load discard unlock"); f.Status().Connected {
				f.t.Error("the session is open")
			}
		},
		"a cancelled job still tidies up": func(f *fixture) {
			ctx, cancel := context.WithCancel(f.t.Context())
			f.gives(Held, "")(f.Hold(ctx, merge("a;")))
			cancel()
			f.gives(Unchanged, "canceled")(f.Commit(ctx, Terms{}))
			f.runs("base;")
		},
		"a lost commit is restored on a new session": func(f *fixture) {
			f.box.fail("commit!", errLost)
			f.gives(Unchanged, "checkpoint was restored")(f.apply("a;", Terms{}))
			f.saw("open lock load diff checkpoint commit open restore")
			f.runs("base;")
			f.audited("commit:unchanged!")
		},
		"a failed restore is unknown": func(f *fixture) {
			f.box.fail("commit!", errRefused)
			f.box.fail("restore", errRefused, errRefused)
			f.gives(Unknown, "restoring the checkpoint failed")(f.apply("a;", Terms{}))
		},
		"a failed save says what stands": func(f *fixture) {
			f.box.fail("save", errRefused)
			f.gives(Committed, "is committed, but saving failed")(f.apply("a;", Terms{}))
		},
		"derive and check": func(f *fixture) {
			f.box.fail("check", errRefused)
			f.gives(Unchanged, "no")(f.Configure(f.t.Context(), Change{Check: true, Derive: func(ctx context.Context, d drivers.Driver) (drivers.Candidate, error) {
				config, err := d.(drivers.ConfigGetter).Config(ctx, drivers.ConfigQuery{})
				return drivers.Candidate{Text: strings.ToUpper(config.Running), Replace: true}, err
			}}, Terms{}))
			f.saw("open config lock load diff check discard unlock")
		},
		"rollback after a restart": func(f *fixture) {
			f.gives(Unchanged, "no commit")(f.Rollback(f.t.Context(), Origin{}))
			f.gives(Committed, "")(f.apply("snmp-server community s3cr3t", Terms{Origin: Origin{"1", "ann"}}))
			f.restart(0)
			f.gives(Reverted, "")(f.Rollback(f.t.Context(), Origin{"2", "bob"}))
			f.runs("base;")
			for i, by := range []Origin{{"1", "ann"}, {"2", "bob"}} {
				if a := f.box.audits[i]; a.Origin != by || a.Diff != "+snmp-server community "+secret.Mask {
					f.t.Errorf("got %+v", a)
				}
			}
		},
	})
	each(t, apiKind, map[string]func(*fixture){
		"a lost commit is unknown, and not sent again": func(f *fixture) {
			f.box.fail("commit!", errLost)
			result, err := f.apply("a;", Terms{})
			if result.Outcome != Unknown || drivers.KindOf(err) != drivers.ErrOutcomeUnknown {
				f.t.Errorf("got %+v, %v", result, err)
			}
			f.saw("open lock load diff commit open abandon")
		},
		"a candidate that cannot be dropped is dropped after a restart": func(f *fixture) {
			f.box.fail("discard", errRefused)
			f.box.fail("abandon", errRefused)
			f.gives(Unchanged, "may still be on the device")(f.DryRun(f.t.Context(), merge("a;")))
			f.takeSteps()
			f.restart(0)
			f.gives(Committed, "")(f.apply("b;", Terms{}))
			f.saw("open abandon lock load diff commit unlock")
			f.runs("base;b;")
		},
	})
}

func TestHeldCandidate(t *testing.T) {
	hold := func(f *fixture, text string) { f.gives(Held, "")(f.Hold(f.t.Context(), merge(text))) }
	commit := func(f *fixture) (Result, error) { return f.Commit(f.t.Context(), Terms{}) }
	each(t, plainKind, map[string]func(*fixture){
		"loads add up, and other changes are refused": func(f *fixture) {
			hold(f, "a;")
			hold(f, "b;")
			f.gives(Unchanged, "a candidate is held")(f.apply("c;", Terms{}))
			f.gives(Unchanged, "a candidate is held")(f.DryRun(f.t.Context(), merge("c;")))
			f.gives(Unchanged, "a candidate is held")(f.Rollback(f.t.Context(), Origin{}))
			f.says(f.Check(f.t.Context()), "")
			if diff, err := f.Compare(f.t.Context()); diff != "+a;b;" || err != nil || !f.Status().Holding {
				f.t.Errorf("got %q, %v", diff, err)
			}
			f.gives(Committed, "")(commit(f))
			f.runs("base;a;b;")
			if _, err := commit(f); !errors.Is(err, ErrNothingHeld) {
				f.t.Errorf("got %v", err)
			}
		},
		"one that changes nothing is not kept": func(f *fixture) {
			f.gives(Unchanged, "")(f.Hold(f.t.Context(), merge("base;")))
			f.gives(Unchanged, "")(commit(f))
			f.saw("open lock load diff discard unlock")
		},
		"expiry": func(f *fixture) {
			hold(f, "a;")
			f.wait(HoldLimit)
			f.saw("open lock load diff discard unlock")
			f.gives(Unchanged, "not committed within 30 minutes")(commit(f))
		},
		"the tail of a lost one is not committed": func(f *fixture) {
			hold(f, "a;")
			f.box.hangUp()
			f.gives(Unchanged, "the session was lost")(f.Hold(f.t.Context(), merge("b;")))
			f.gives(Unchanged, "no candidate")(commit(f))
			f.runs("base;")
		},
		"a refused load drops it all": func(f *fixture) {
			hold(f, "a;")
			f.box.fail("load", errRefused)
			f.gives(Unchanged, "whole held candidate")(f.Hold(f.t.Context(), merge("b;")))
			f.gives(Unchanged, "no candidate")(commit(f))
		},
		"no job that added to a dropped one can add more": func(f *fixture) {
			by := func(jid, text string) (Result, error) {
				change := merge(text)
				change.JID = jid
				return f.Hold(f.t.Context(), change)
			}
			f.gives(Held, "")(by("1", "a;"))
			f.says(f.LoadFailed(f.t.Context(), "2"), "whole held candidate")
			f.says(f.LoadFailed(f.t.Context(), "3"), "")
			for _, jid := range []string{"1", "2", "3"} {
				f.gives(Unchanged, "in a new job")(by(jid, "b;"))
			}
			f.gives(Held, "")(by("4", "c;"))
			f.gives(Committed, "")(commit(f))
			f.runs("base;c;")
		},
		"a lock outlasts a commit": func(f *fixture) {
			f.says(f.Lock(f.t.Context()), "")
			f.gives(Committed, "")(f.apply("a;", Terms{}))
			f.saw("open lock load diff commit unlock lock")
			f.says(f.Unlock(f.t.Context()), "")
			f.saw("discard unlock")
		},
	})
}
