package netjob

import (
	"strings"
	"testing"
	"time"

	"saltgate/internal/value"
)

func TestWaits(t *testing.T) {
	now := time.Date(2030, 5, 6, 12, 0, 0, 0, time.FixedZone("east", 7200))
	for in, want := range map[value.Value]time.Duration{
		5: 5 * time.Minute, "90": 90 * time.Minute, "5m": 5 * time.Minute, "2h": 2 * time.Hour, "1h30m": 90 * time.Minute,
		"1h30": 90 * time.Minute, "1:30": 90 * time.Minute, "30s": 30 * time.Second, "120s": 2 * time.Minute, "1m30s": 90 * time.Second,
		"1h5s": time.Hour + 5*time.Second, nil: 0,
	} {
		if got, err := waitFor("revert", in, nil, now); err != nil || got != want {
			t.Errorf("revert_in=%v: got %v, %v; want %v", in, got, err, want)
		}
	}
	for at, want := range map[value.Value]time.Duration{
		"1pm": time.Hour, "1AM": 13 * time.Hour, "1:20 pm": 80 * time.Minute, "13:20": 80 * time.Minute, "1320": 80 * time.Minute,
		"13h20": 80 * time.Minute, "12:00": 24 * time.Hour, "2030-05-06T14:00:00": 2 * time.Hour, "2030-05-06T14:00:00Z": 4 * time.Hour,
		int(now.Unix()) + 60: time.Minute,
	} {
		if got, err := waitFor("commit", nil, at, now); err != nil || got != want {
			t.Errorf("commit_at=%v: got %v, %v; want %v", at, got, err, want)
		}
	}
	for _, bad := range []struct {
		in, at value.Value
		want   string
	}{
		{"soon", nil, "must be a number of minutes"}, {-5, nil, "must be"}, {"0m", nil, "must be"}, {true, nil, "must be"}, {1.5, nil, "must be"},
		{"999999h", nil, "more than a year"}, {5, "1am", "not both"}, {nil, "25:00", "must be a time of day"},
		// YAML reads an unquoted 13:20 as 800.
		{nil, 800, "in quotes"},
	} {
		if got, err := waitFor("revert", bad.in, bad.at, now); err == nil || !strings.Contains(err.Error(), bad.want) {
			t.Errorf("%v, %v: got %v, %v; want %q", bad.in, bad.at, got, err, bad.want)
		}
	}
}

func FuzzWait(f *testing.F) {
	f.Add("1h30m5s")
	f.Fuzz(func(t *testing.T, text string) {
		if wait, err := waitFor("revert", text, nil, time.Now()); err == nil && text != "" && (wait <= 0 || wait > maxWait) {
			t.Errorf("%q is a wait of %v", text, wait)
		}
	})
}
