package devices

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"saltgate/drivers"
)

type anyKey struct{}

func (anyKey) Check(string, []byte) error { return nil }

func TestFurtherLoginsKeepToTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, err := NewLogins(2).acquire(t.Context(), anyKey{})
		if err != nil {
			t.Fatal(err)
		}
		first.release()
		started, waits := time.Now(), make([]time.Duration, 5)
		var all sync.WaitGroup
		for i := range waits {
			all.Go(func() {
				waits[i], _ = drivers.LogInAgain(t.Context(), first, func(pins drivers.Pins) (time.Duration, error) {
					defer time.Sleep(time.Minute)
					return time.Since(started), pins.Check("", nil)
				})
			})
		}
		all.Wait()
		if slices.Sort(waits); !slices.Equal(waits, []time.Duration{0, 0, time.Minute, time.Minute, 2 * time.Minute}) {
			t.Errorf("they began after %v", waits)
		}
	})
}
