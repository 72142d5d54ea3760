package devices

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"saltgate/drivers"
	"saltgate/internal/secret"
)

func (f *fixture) occupy(jobs *sync.WaitGroup, d time.Duration) {
	jobs.Go(func() {
		_ = f.Do(f.t.Context(), func(context.Context, drivers.Driver) error { time.Sleep(d); return nil })
	})
	f.wait(time.Millisecond)
}

func TestQueue(t *testing.T) {
	each(t, plainKind, map[string]func(*fixture){
		"keeps order, and refuses past its limit": func(f *fixture) {
			var jobs sync.WaitGroup
			var order []int
			f.occupy(&jobs, time.Minute)
			for i := range QueueLimit {
				jobs.Go(func() {
					f.says(f.Do(f.t.Context(), func(context.Context, drivers.Driver) error { order = append(order, i); return nil }), "")
				})
				synctest.Wait()
			}
			f.says(f.touch(), "sw1: the device's queue is full")
			f.says(f.Ping(f.t.Context()), "")
			if s := f.Status(); s.Queued != QueueLimit || !s.Connected {
				f.t.Errorf("got %+v", s)
			}
			jobs.Wait()
			if len(order) != QueueLimit || !slices.IsSorted(order) || f.Status().Busy != time.Minute {
				f.t.Errorf("got %v after %v", order, f.Status().Busy)
			}
		},
		"a cancelled job leaves": func(f *fixture) {
			var jobs sync.WaitGroup
			defer jobs.Wait()
			f.occupy(&jobs, time.Minute)
			ctx, cancel := context.WithTimeoutCause(f.t.Context(), time.Second, errors.New("killed"))
			defer cancel()
			f.says(f.Do(ctx, nil), "killed")
		},
		"close interrupts": func(f *fixture) {
			time.AfterFunc(time.Second, f.Close)
			f.says(f.Do(f.t.Context(), func(ctx context.Context, _ drivers.Driver) error { <-ctx.Done(); return context.Cause(ctx) }), "closed")
			f.says(f.touch(), "closed")
			f.wait(time.Hour)
			f.saw("open")
		},
		"a panic fails one job": func(f *fixture) {
			f.says(f.Do(f.t.Context(), func(context.Context, drivers.Driver) error { panic("oops " + password) }), "fake driver: oops "+secret.Mask)
			f.says(f.touch(), "")
			f.saw("open open")
		},
	})
}

func TestSessions(t *testing.T) {
	each(t, plainKind, map[string]func(*fixture){
		"only a read on an old session is retried": func(f *fixture) {
			calls := 0
			dead := func(context.Context, drivers.Driver) error { calls++; return errLost }
			for _, c := range []struct {
				run   func(context.Context, work) error
				old   bool
				calls int
			}{{f.Read, false, 1}, {f.Do, true, 1}, {f.Read, true, 2}} {
				if calls = 0; c.old {
					f.says(f.touch(), "")
				}
				if f.says(c.run(f.t.Context(), dead), "lost"); calls != c.calls {
					f.t.Errorf("got %d calls, want %d", calls, c.calls)
				}
			}
		},
		"an idle session costs nothing, and its end is not down": func(f *fixture) {
			f.says(f.touch(), "")
			f.wait(time.Hour)
			f.saw("open")
			f.box.hangUp()
			f.says(f.touch(), "")
			if s := f.Status(); s.State != Up || s.Reconnects != 1 || f.box.events != nil {
				f.t.Errorf("got %+v and the events %v", s, f.box.events)
			}
		},
		"back-off, which a job skips": func(f *fixture) {
			f.box.setDown(fmt.Errorf("%w, with %s", errLost, password))
			f.says(f.Ping(f.t.Context()), "cannot connect to sw1: the connection was lost, with "+secret.Mask)
			f.wait(time.Hour)
			if tries := len(f.takeSteps()); tries < 17 || tries > 22 {
				f.t.Errorf("%d tries in an hour", tries)
			}
			if s := f.Status(); s.State != Down || s.Kind != drivers.ErrUnreachable || time.Since(s.Since) != time.Hour ||
				strings.Contains(s.LastError.Error(), password) {
				f.t.Errorf("got %+v", s)
			}
			f.box.setDown(nil)
			f.says(f.touch(), "")
			if !slices.Equal(f.box.events, []bool{false, true}) {
				f.t.Errorf("got the events %v", f.box.events)
			}
		},
		"a refused password is left alone": func(f *fixture) {
			f.box.setDown(drivers.Errorf(drivers.ErrLoginRefused, "wrong password"))
			for range 11 {
				f.says(f.touch(), "wrong password")
				f.wait(time.Minute)
			}
			f.saw("open")
			f.wait(5 * time.Minute)
			f.saw("open")
			f.says(f.Reconnect(f.t.Context()), "wrong password")
			f.saw("open")
		},
		"waiting jobs share a failed login": func(f *fixture) {
			f.box.delay = time.Hour
			var jobs sync.WaitGroup
			started := time.Now()
			for range 50 {
				jobs.Go(func() { f.says(f.touch(), "no login within 1m0s") })
			}
			if jobs.Wait(); time.Since(started) > 2*drivers.DefaultTimeout {
				f.t.Errorf("they took %v", time.Since(started))
			}
		},
		"only new settings reconnect": func(f *fixture) {
			f.says(f.touch(), "")
			target := f.Target()
			f.Update(target)
			f.says(f.touch(), "")
			f.saw("open")
			target.Settings.Password = secret.New("another")
			f.Update(target)
			f.says(f.Ping(f.t.Context()), "")
			f.saw("open")
		},
		"on demand": func(f *fixture) {
			target := f.Target()
			target.OnDemand = true
			f.Update(target)
			f.wait(2 * time.Minute)
			f.says(f.Ping(f.t.Context()), "")
			f.says(f.Ping(f.t.Context()), "")
			f.saw("open open")
			if f.Status().Connected {
				f.t.Error("the session is open")
			}
		},
	})
	each(t, apiKind, map[string]func(*fixture){
		"a device with no connection is probed": func(f *fixture) {
			f.says(f.Ping(f.t.Context()), "")
			f.wait(59 * time.Second)
			f.says(f.Ping(f.t.Context()), "")
			f.saw("open probe")
			f.box.fail("probe", errLost, errLost)
			f.wait(2 * time.Second)
			if f.says(f.Ping(f.t.Context()), "lost"); f.Status().State != Down {
				f.t.Errorf("got %+v", f.Status())
			}
			f.wait(firstRetry)
			if f.Status().State != Up {
				f.t.Errorf("got %+v", f.Status())
			}
		},
	})
}

func TestLoginsAreLimitedAndDeadDevicesGiveWay(t *testing.T) {
	for delay, want := range map[time.Duration]time.Duration{time.Second: 5 * time.Second, time.Hour: 4*loginPatience + time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			logins, started := NewLogins(2), time.Now()
			var jobs sync.WaitGroup
			for range 10 {
				f := newFixture(t, plainKind, func(o *Options) { o.Logins = logins })
				f.box.delay = delay
				jobs.Go(func() { _ = f.touch() })
			}
			if jobs.Wait(); time.Since(started) != want {
				t.Errorf("logins of %v took %v, want %v", delay, time.Since(started), want)
			}
		})
	}
}
