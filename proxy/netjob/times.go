package netjob

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// timeLayout is how Salt shows when a commit or a revert is due.
const timeLayout = "2006-01-02T15:04:05"

// maxWait keeps a slip of the keyboard from leaving a change pending for years.
const maxWait = 366 * 24 * time.Hour

// waitFor reads the arguments NAME_in and NAME_at as a wait from now, or 0 if neither is set.
func waitFor(name string, in, at value.Value, now time.Time) (time.Duration, error) {
	var wait time.Duration
	switch {
	case value.Truthy(in) && value.Truthy(at):
		return 0, call.Invalid("give %s_in or %s_at, not both", name, name)
	case value.Truthy(in):
		if wait = parseWait(value.Str(in)); wait <= 0 {
			return 0, call.Invalid("%s_in must be a number of minutes, or a time such as 30s, 5m, 2h or 1h30m, not %s", name, value.Repr(in))
		}
	case value.Truthy(at):
		moment, ok := parseMoment(at, now)
		if !ok {
			return 0, call.Invalid("%s_at must be a time of day such as 1am, 1:20pm, '13:20' or '1320', a date and time such as %s, or a Unix time, not %s",
				name, now.Format(timeLayout), value.Repr(at))
		}
		if wait = moment.Sub(now); wait <= 0 {
			return 0, call.Invalid("%s_at (%s) is in the past; put a time of day in quotes", name, moment.Format(timeLayout))
		}
	}
	if wait > maxWait {
		return 0, call.Invalid("the %s is more than a year away", name)
	}
	return wait, nil
}

var waitForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(\d{1,6})[h:])?\s*(?:(\d{1,6})m?)??\s*(?:(\d{1,9})s)?$`)
})

// parseWait returns 0 for text that is no length of time.
func parseWait(text string) (wait time.Duration) {
	if parts := waitForm().FindStringSubmatch(strings.TrimSpace(text)); parts != nil {
		for i, unit := range []time.Duration{time.Hour, time.Minute, time.Second} {
			n, _ := strconv.Atoi(parts[i+1])
			wait += time.Duration(n) * unit
		}
	}
	return wait
}

// parseMoment reads a time of day as its next occurrence, in this host's zone.
func parseMoment(at value.Value, now time.Time) (time.Time, bool) {
	switch at := at.(type) {
	case int:
		return time.Unix(int64(at), 0), true
	case float64:
		return time.Unix(int64(at), 0), true
	}
	text := strings.TrimSpace(value.Str(at))
	for _, layout := range []string{time.RFC3339, timeLayout, time.DateTime} {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return moment, true
		}
	}
	for _, layout := range []string{"1504", "15h04", "15:04", "3pm", "3 pm", "3:04pm", "3:04 pm"} {
		if clock, err := time.Parse(layout, strings.ToLower(text)); err == nil {
			moment := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), 0, 0, now.Location())
			if !moment.After(now) {
				moment = moment.AddDate(0, 0, 1)
			}
			return moment, true
		}
	}
	return time.Time{}, false
}
