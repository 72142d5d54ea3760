package devices

import (
	"os"
	"testing"
	"time"
)

// killedWhileCommitting leaves the disk as it was in the middle of a commit, and the change in force.
func (f *fixture) killedWhileCommitting(terms Terms) {
	f.t.Helper()
	var stored []byte
	f.box.onCommit = func() { stored, _ = os.ReadFile(f.journal.path) }
	_, err := f.apply("a;", terms)
	f.says(err, "")
	f.Close()
	f.box.onCommit, f.box.audits = nil, nil
	f.says(os.WriteFile(f.journal.path, stored, 0o600), "")
}

func TestACommitThatAKillInterruptedIsUndone(t *testing.T) {
	each(t, typedKind, map[string]func(*fixture){
		"as soon as the device answers": func(f *fixture) {
			f.killedWhileCommitting(Terms{Origin: Origin{JID: "7"}})
			f.box.setDown(errLost)
			f.restart(time.Minute)
			f.wait(time.Minute)
			f.gives(Unchanged, "commit 7 was interrupted")(f.apply("a;", Terms{}))
			f.says(f.Save(f.t.Context()), "commit 7 was interrupted")
			f.box.setDown(nil)
			f.wait(time.Minute)
			f.runs("base;")
			f.gives(Committed, "")(f.apply("b;", Terms{}))
			f.restart(0)
			f.wait(time.Hour)
			f.runs("base;b;")
			f.audited("revert:reverted", "commit:committed")
		},
		"and cannot be confirmed": func(f *fixture) {
			f.killedWhileCommitting(Terms{Origin: Origin{JID: "7"}, RevertIn: time.Hour})
			f.box.fail("restore", errRefused, errRefused)
			f.restart(0)
			f.wait(time.Second)
			f.gives(Unchanged, "was interrupted")(f.Confirm(f.t.Context(), Origin{}, "7"))
			f.wait(time.Minute)
			f.runs("base;")
			f.wait(2 * time.Hour)
			f.audited("revert:reverted")
		},
		"but not much later": func(f *fixture) {
			f.killedWhileCommitting(Terms{})
			f.restart(time.Hour)
			f.wait(time.Second)
			f.audited("revert:unknown!")
			f.gives(Committed, "")(f.apply("b;", Terms{}))
			f.runs("base;a;b;")
		},
		"nor on another device": func(f *fixture) {
			f.killedWhileCommitting(Terms{})
			f.opts.Settings.Host = "192.0.2.2"
			f.restart(0)
			f.wait(time.Second)
			f.runs("base;a;")
			f.audited("revert:unknown!")
		},
	})
}
