package devices

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func (f *fixture) unconfirmed(timer Timer) {
	f.t.Helper()
	result := f.gives(Unconfirmed, "")(f.apply("a;", Terms{Origin: Origin{JID: "7"}, RevertIn: time.Minute}))
	if result.ID != "7" || result.Timer != timer || time.Until(result.Due) != time.Minute {
		f.t.Errorf("got %+v", result)
	}
}

func TestRevertOnOurTimer(t *testing.T) {
	tests := map[string]func(*fixture){
		"survives a restart and an outage": func(f *fixture) {
			f.unconfirmed(OurTimer)
			f.gives(Unchanged, "commit 7 awaits confirmation")(f.apply("b;", Terms{}))
			f.box.setDown(errLost)
			f.restart(time.Hour)
			f.wait(time.Hour)
			f.runs("base;a;")
			f.box.setDown(nil)
			f.wait(time.Minute)
			f.runs("base;")
			f.audited("commit:unconfirmed", "revert:unknown!", "revert:reverted")
		},
		"confirmed": func(f *fixture) {
			f.unconfirmed(OurTimer)
			f.gives(Unchanged, "no such commit")(f.Confirm(f.t.Context(), Origin{}, "8"))
			f.gives(Committed, "")(f.Confirm(f.t.Context(), Origin{}, "7"))
			f.restart(0)
			f.wait(time.Hour)
			f.runs("base;a;")
		},
		"a held candidate does not stop it": func(f *fixture) {
			f.unconfirmed(OurTimer)
			f.gives(Held, "")(f.Hold(f.t.Context(), merge("b;")))
			f.wait(time.Minute)
			f.runs("base;")
			f.gives(Unchanged, "had to be reverted")(f.Commit(f.t.Context(), Terms{}))
		},
	}
	each(t, typedKind, tests)
	each(t, plainKind, tests)
	each(t, typedKind, map[string]func(*fixture){
		"nothing is saved until it is confirmed": func(f *fixture) {
			f.unconfirmed(OurTimer)
			f.says(f.Save(f.t.Context()), "awaits confirmation")
			f.saw("open lock load diff checkpoint commit unlock")
			f.gives(Committed, "")(f.Confirm(f.t.Context(), Origin{}, "7"))
			f.saw("save")
		},
	})
}

func TestRevertOnTheDevicesTimer(t *testing.T) {
	auto := Terms{RevertIn: time.Minute, AutoConfirm: true}
	each(t, apiKind, map[string]func(*fixture){
		"runs out": func(f *fixture) {
			f.unconfirmed(DeviceTimer)
			f.wait(2 * time.Minute)
			f.runs("base;")
			f.audited("commit:unconfirmed", "revert:reverted")
			f.gives(Unchanged, "no such commit")(f.Confirm(f.t.Context(), Origin{}, "7"))
		},
		"a lost answer to a confirmation is looked into": func(f *fixture) {
			f.unconfirmed(DeviceTimer)
			f.restart(time.Second)
			f.box.fail("confirm", errLost)
			f.gives(Unconfirmed, "still awaits")(f.Confirm(f.t.Context(), Origin{}, "7"))
			f.box.fail("confirm!", errLost)
			f.gives(Committed, "")(f.Confirm(f.t.Context(), Origin{}, "7"))
		},
		"somebody else's is left alone": func(f *fixture) {
			f.box.timer = time.AfterFunc(time.Hour, func() {})
			f.gives(Unchanged, "somebody else's commit")(f.apply("a;", Terms{}))
		},
		"auto_confirm logs in again": func(f *fixture) {
			f.gives(Committed, "")(f.apply("a;", auto))
			f.saw("open lock load diff timer commit unlock open probe confirm")
		},
		"auto_confirm, locked out": func(f *fixture) {
			f.says(f.touch(), "")
			f.box.setDown(errLost)
			f.gives(Reverted, "has reverted")(f.apply("a;", auto))
			f.box.fail("cancel", errLost)
			f.gives(Unknown, "will revert")(f.apply("a;", auto))
			f.wait(time.Minute)
			f.runs("base;")
		},
	})
}

func TestNothingFollowsAMinionToAnotherDevice(t *testing.T) {
	each(t, typedKind, map[string]func(*fixture){
		"neither a waiting change nor a checkpoint": func(f *fixture) {
			f.gives(Committed, "")(f.apply("a;", Terms{}))
			var jobs sync.WaitGroup
			f.occupy(&jobs, time.Minute)
			jobs.Go(func() { f.gives(Unchanged, "was meant for fake 192.0.2.1")(f.apply("b;", Terms{})) })
			f.wait(time.Second)
			target := f.Target()
			target.Settings.Host = "192.0.2.2"
			f.Update(target)
			jobs.Wait()
			f.gives(Unchanged, "no commit")(f.Rollback(f.t.Context(), Origin{}))
			f.runs("base;a;")
		},
	})
}

func TestBriefProcessSetsNoTimer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t, typedKind, func(o *Options) { o.Brief = true })
		f.wait(time.Hour)
		f.saw("")
		f.gives(Unchanged, "no revert timer")(f.apply("a;", Terms{RevertIn: time.Minute}))
		f.gives(Unchanged, "cannot be put off")(f.apply("a;", Terms{At: time.Now().Add(time.Minute)}))
		f.runs("base;")
	})
}

func TestScheduledCommit(t *testing.T) {
	schedule := func(f *fixture, text string) {
		f.gives(Scheduled, "")(f.apply(text, Terms{Origin: Origin{JID: "7"}, At: time.Now().Add(time.Hour)}))
	}
	each(t, typedKind, map[string]func(*fixture){
		"runs once and in order, across restarts": func(f *fixture) {
			schedule(f, "caf\xe9;")
			schedule(f, "b;")
			f.restart(time.Minute)
			f.runs("base;")
			f.box.fail("lock", errRefused)
			f.wait(time.Hour)
			f.restart(0)
			f.wait(time.Hour)
			f.runs("base;caf\xe9;b;")
			f.audited("commit:committed", "commit:committed")
		},
		"cancelled": func(f *fixture) {
			schedule(f, "a;")
			f.gives(Unchanged, "")(f.Cancel(f.t.Context(), Origin{}, "7"))
			f.gives(Unchanged, "no such commit")(f.Cancel(f.t.Context(), Origin{}, "7"))
			f.restart(0)
			f.wait(2 * time.Hour)
			f.runs("base;")
		},
		"too late": func(f *fixture) {
			schedule(f, "a;")
			f.restart(2 * time.Hour)
			f.wait(time.Hour)
			f.runs("base;")
			f.audited("commit:unchanged!")
		},
		"never on another device": func(f *fixture) {
			schedule(f, "a;")
			target := f.Target()
			target.Settings.Host = "192.0.2.2"
			f.Update(target)
			f.wait(2 * time.Hour)
			f.runs("base;")
			f.audited("commit:unchanged!")
		},
		"no secret on disk": func(f *fixture) {
			schedule(f, "username ops secret s3cr3t")
			stored, err := os.ReadFile(f.journal.path)
			for _, plain := range []string{"s3cr3t", "czNjcjN0", "dXNlcm5hbWU"} {
				if err != nil || strings.Contains(string(stored), plain) {
					f.t.Errorf("got %s, %v", stored, err)
				}
			}
		},
		"a damaged file refuses changes and is kept": func(f *fixture) {
			f.says(os.WriteFile(f.journal.path, []byte("saltgate changes 1\n{"), 0o600), "")
			f.restart(0)
			f.says(f.touch(), "")
			f.gives(Unchanged, f.journal.path)(f.apply("a;", Terms{}))
		},
		"version 1 files": func(f *fixture) {
			for name, text := range map[string]string{
				"changes.key": "saltgate changes-key 1\n0123456789abcdef0123456789abcdef",
				"changes": "saltgate changes 1\n" + `{"plans":[{"jid":"7","user":"ann","due":"2000-01-01T00:05:00Z",` +
					`"device":"fake 192.0.2.1:0","name":"saltgate_a","diff":"+a;","sealed":"Paymo3DLo+S6pKQV2+Xbkf24u7AmA/VnohGKlsQaCVr2SraRCBZEYQzs1wMMLiooLQ7ht58fL6Mpgnyc49iCsA=="}]}`,
				"last-commit": "saltgate last-commit 1\n" + `{"device":"fake 192.0.2.1:0","diff":"+base;","sealed":"goSMbz1HkKziXfZ5p67PTZi8m3xBdYUFVB2DBMpsyIpXfm/wjyqw0XFVs4JiU/BD3HmH/QgGgilcD4lpr36RRvZDQw=="}`,
			} {
				f.says(os.WriteFile(filepath.Join(f.opts.Dir, name), []byte(text), 0o600), "")
			}
			f.restart(0)
			f.gives(Reverted, "")(f.Rollback(f.t.Context(), Origin{}))
			f.wait(5 * time.Minute)
			f.runs("older;a;")
		},
	})
}
