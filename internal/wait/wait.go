// Package wait lets tests wait for what another goroutine or process brings about.
package wait

import "time"

// Patience bounds a test's wait. Only a failure takes this long, even on a loaded machine.
const Patience = 3 * time.Minute

// T is the part of testing.TB that a wait needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Until waits until done is true, and fails the test after Patience.
func Until(t T, what string, done func() bool) {
	t.Helper()
	if !Within(Patience, done) {
		t.Fatalf("gave up waiting until %s", what)
	}
}

// Within reports whether done became true in time. It asks less and less often, so done may send a job.
func Within(limit time.Duration, done func() bool) bool {
	for started := time.Now(); !done(); time.Sleep(min(5*time.Millisecond+time.Since(started)/8, time.Second)) {
		if time.Since(started) > limit {
			return false
		}
	}
	return true
}
