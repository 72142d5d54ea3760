package schedule

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/itchyny/timefmt-go"
)

// TimeFormat is how Salt's scheduler writes and reads a time unless told otherwise.
const TimeFormat = "%Y-%m-%dT%H:%M:%S"

// moment is a time as people write it: "5:00pm" comes round daily,
// "Monday 5:00pm" weekly, and "2027-03-01 17:00" once.
type moment struct {
	at      time.Time
	dated   bool
	weekday *time.Weekday
}

var (
	clockLayouts = []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM", "3PM"}
	dateLayouts  = []string{"2006-1-2", "2006/1/2", "1/2/2006", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006"}
	// spacedHalf matches the gap in "5:00 PM".
	spacedHalf = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` ([AP]M)$`) })
)

func parseMoment(text string) (moment, error) {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return moment{at: at, dated: true}, nil
	}
	var m moment
	var words []string
	for word := range strings.FieldsSeq(strings.ToUpper(strings.ReplaceAll(text, ",", " "))) {
		if day, ok := weekday(word); ok {
			m.weekday = &day
		} else if word != "AT" {
			words = append(words, word)
		}
	}
	rest := spacedHalf().ReplaceAllString(strings.Join(words, " "), "$1")
	if rest == "" && m.weekday != nil {
		return m, nil
	}
	parses := func(layout string) bool {
		var err error
		m.at, err = time.ParseInLocation(layout, rest, time.Local)
		return err == nil
	}
	for _, clock := range clockLayouts {
		if parses(clock) {
			return m, nil
		}
		for _, date := range dateLayouts {
			if parses(date+" "+clock) || parses(date+"T"+clock) || parses(clock+" "+date) || parses(date) {
				return moment{at: m.at, dated: true}, nil
			}
		}
	}
	return m, fmt.Errorf("%q is not a time such as '5:00pm', 'Monday 17:00' or '2027-03-01 17:00'", text)
}

func weekday(word string) (time.Weekday, bool) {
	for day := range time.Weekday(7) {
		if name := strings.ToUpper(day.String()); word == name || word == name[:3] {
			return day, true
		}
	}
	return 0, false
}

// on returns the moment as it is read on now's day: today, or the coming such weekday.
func (m moment) on(now time.Time) time.Time {
	if m.dated {
		return m.at
	}
	year, month, day := now.Date()
	if m.weekday != nil {
		day += int(*m.weekday-now.Weekday()+7) % 7
	}
	return time.Date(year, month, day, m.at.Hour(), m.at.Minute(), m.at.Second(), 0, now.Location())
}

// next returns the moment's first turn after now, or the zero time if it has none.
func (m moment) next(now time.Time) time.Time {
	for _, day := range []time.Time{now, now.AddDate(0, 0, 1)} {
		if at := m.on(day); at.After(now) {
			return at
		}
	}
	return time.Time{}
}

// ParseTime reads a local time in a strptime format, or in TimeFormat if that is "".
func ParseTime(text, format string) (time.Time, error) {
	if format == "" {
		format = TimeFormat
	}
	return timefmt.ParseInLocation(text, format, time.Local)
}

// earliest returns the earlier of two times, of which a zero one is never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
