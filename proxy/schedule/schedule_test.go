package schedule

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

// host notes when each job starts. A job's first argument is how many minutes it takes.
type host struct {
	mu     sync.Mutex
	starts []string
}

func (*host) Log() *slog.Logger  { return slog.New(slog.DiscardHandler) }
func (*host) Whens() *value.Dict { return value.DictOf("tea", "4pm") }

func (h *host) RunScheduled(job Job) {
	h.mu.Lock()
	h.starts = append(h.starts, time.Now().Format("Mon 15:04")+strings.TrimPrefix(job.Function, "f"))
	h.mu.Unlock()
	if len(job.Args) > 0 {
		time.Sleep(time.Duration(job.Args[0].(int)) * time.Minute)
	}
}

func mapping(t *testing.T, text string) *value.Dict {
	t.Helper()
	doc, err := yaml.Load("{" + text + "}")
	if err != nil {
		t.Fatal(err)
	}
	return doc.(*value.Dict)
}

// watch starts a schedule at midnight on Saturday 2000-01-08, and returns the jobs that start during act.
func watch(t *testing.T, jobs string, act func(*Scheduler)) (starts []string) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2000, 1, 8, 0, 0, 0, 0, time.Local)))
		h := &host{}
		s := New(h, func(*value.Dict) error { return errors.New("disk full") })
		s.SetPillar(mapping(t, jobs))
		s.Start()
		act(s)
		s.Stop()
		time.Sleep(48 * time.Hour)
		synctest.Wait()
		h.mu.Lock()
		defer h.mu.Unlock()
		starts = h.starts
	})
	return starts
}

func TestJobsRunAtTheirTimes(t *testing.T) {
	const lunch = "{start: '11:00am', end: '1:30 PM'}"
	for def, want := range map[string]string{
		"days: 1, hours: 6":                                                "Sat 00:00, Sun 06:00, Mon 12:00",
		"days: 1, run_on_start: false":                                     "Sun 00:00, Mon 00:00",
		"days: 1, dry_run: true":                                           "",
		"days: 1, enabled: false":                                          "",
		"hours: 12, args: [1500]":                                          "Sat 00:00, Sun 12:00",
		"hours: 24, args: [1500], maxrunning: 2":                           "Sat 00:00, Sun 00:00, Mon 00:00",
		"days: 2, splay: {start: 120, end: 120}":                           "Sat 00:00, Mon 00:02",
		"cron: '30 2 * * 7'":                                               "Sun 02:30",
		"cron: '0 9 * * 6-7 15'":                                           "Sat 09:00, Sun 09:00",
		"cron: '@daily'":                                                   "Sun 00:00, Mon 00:00",
		"when: '5:00pm'":                                                   "Sat 17:00, Sun 17:00, Mon 17:00",
		"when: [Monday 3:15am, '2000-01-09 10:00', Jan 1 1999]":            "Sun 10:00, Mon 03:15",
		"when: tea, until: '2000-01-09'":                                   "Sat 16:00",
		"when: tea, after: 'January 9, 2000 5pm'":                          "Mon 16:00",
		"once: '2000-01-09T08:05:00'":                                      "Sun 08:05",
		"once: '09.01.2000 08', once_fmt: '%d.%m.%Y %H'":                   "Sun 08:00",
		"once: '1999-01-09T08:05:00'":                                      "",
		"hours: 12, range: " + lunch:                                       "Sat 12:00, Sun 12:00, Mon 12:00",
		"hours: 12, skip_during_range: " + lunch:                           "Sat 00:00, Sun 00:00, Mon 00:00",
		"days: 1, skip_during_range: {start: Friday 5pm, end: Sunday 9am}": "Mon 00:00",
		"when: Sunday 12pm, run_after_skip_range: true, skip_during_range: " + lunch:                                  "Sun 13:30",
		"when: Sunday 1am, skip_explicit: [time: '2000-01-09T01:00:00'], run_explicit: [time: '2000-01-09T03:00:00']": "Sun 03:00",
	} {
		got := watch(t, "job: {function: f, "+def+"}", func(*Scheduler) { time.Sleep(71 * time.Hour) })
		if strings.Join(got, ", ") != want {
			t.Errorf("%s: ran at %q, want %q", def, got, want)
		}
	}
}

func TestAChangeLeavesOtherJobsTheirTurn(t *testing.T) {
	const steady = "steady: {function: f, hours: 2}, broken: {function: f, cron: never}"
	got := watch(t, steady+", gone: {function: f gone, when: 3am}", func(s *Scheduler) {
		time.Sleep(time.Hour)
		s.SetPillar(mapping(t, steady+", new: {function: f new, days: 1}"))
		if err := s.Edit(true, func(own *value.Dict) error { own.Set("enabled", false); return nil }); err == nil {
			t.Error("a failed save was not reported")
		}
		time.Sleep(150 * time.Minute)
	})
	if want := []string{"Sat 00:00", "Sat 01:00 new", "Sat 02:00"}; !slices.Equal(got, want) {
		t.Errorf("ran at %q, want %q", got, want)
	}
}

func TestUpkeepIsSpreadOverItsInterval(t *testing.T) {
	seconds := map[string]bool{}
	for range 20 {
		got := watch(t, "", func(s *Scheduler) {
			s.SetBuiltIn(mapping(t, "__mine_interval: {function: f, minutes: 60}"))
			time.Sleep(time.Hour + time.Nanosecond)
		})
		if len(got) != 2 || got[0] != "Sat 00:00" {
			t.Fatalf("ran at %q", got)
		}
		seconds[got[1]] = true
	}
	if len(seconds) < 5 {
		t.Errorf("20 second turns fell on %d minutes", len(seconds))
	}
}

func TestBadDefinitionsAreNamed(t *testing.T) {
	for def, want := range map[string]string{
		"seconds: soon":                          "seconds must be a number",
		"days: 99999999":                         "the interval in seconds",
		"seconds: 1, cron: '* * * * *'":          "only one of",
		"cron: '61 * * * *'":                     "cron:",
		"cron: 'TZ=UTC'":                         "five fields",
		"when: 17:00":                            "put it in quotes",
		"when: teatime":                          "is not a time",
		"days: 1, args: x":                       "args must be a list",
		"days: 1, job_kwargs: {test: on}":        "belong to schedule.add",
		"days: 1, range: {start: 5pm, end: 1am}": "must end after it starts",
	} {
		if err := New(&host{}, nil).Check(mapping(t, "function: f, "+def)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", def, err, want)
		}
	}
}
