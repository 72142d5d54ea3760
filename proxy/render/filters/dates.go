package filters

import (
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

func dates() table {
	strftime := filter(py.Sig("date, format", nil, "%Y-%m-%d"), func(a py.Args) value.Value {
		// Python's time is naive here, so it has no zone to print.
		format := strings.NewReplacer("%%", "%%", "%z", "", "%Z", "").Replace(a.Text(1))
		return timefmt.Format(readDate(a.Pos[0]), format)
	})
	return table{"strftime": strftime, "date_format": strftime}
}

// readDate takes None for now, a Unix time, or a text in one of the forms that
// can be read only one way. Salt guesses at more.
func readDate(v value.Value) time.Time {
	if v == nil {
		return time.Now()
	}
	text := strings.TrimSpace(value.Str(v))
	seconds, isNumber := py.AsFloat(v)
	if !isNumber {
		if t, ok := calendarDate(text); ok {
			return t
		}
		if t, ok := relativeDate(strings.ToLower(text), time.Now().Truncate(time.Second)); ok {
			return t
		}
		// Salt reads fewer digits than this as a time of day or a date.
		seconds, isNumber = py.ParseFloat(text)
		isNumber = isNumber && strings.IndexByte(text+".", '.') > len("20270102")
	}
	const yearTenThousand = 253402300800
	if !isNumber || math.IsNaN(seconds) || math.Abs(seconds) >= yearTenThousand {
		panic(py.Errorf("Unable to parse %s: write a date as 2027-01-31 23:59:00, or as a Unix time", text))
	}
	return time.UnixMicro(int64(math.RoundToEven(seconds * 1e6)))
}

func calendarDate(text string) (time.Time, bool) {
	days := []string{"2006-1-2", "2006/1/2", "20060102", "1/2/2006", "2.1.2006", "2-1-2006", "2 Jan 2006", "2 January 2006",
		"2-Jan-2006", "Jan 2 2006", "Jan 2, 2006", "January 2 2006", "January 2, 2006", "Mon, 2 Jan 2006"}
	clocks := []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05", "T15:04:05Z07:00", " 15:04:05Z07:00", " 15:04:05 -0700", " 15:04:05 MST", " 3pm", " 3:04pm"}
	for _, day := range days {
		for _, clock := range clocks {
			// As in Salt, the clock is kept as written, whatever its zone.
			if t, err := time.ParseInLocation(day+clock, text, time.Local); err == nil {
				return t.Truncate(time.Second), true
			}
		}
	}
	return time.Time{}, false
}

// relativeDate reads "now", "tomorrow", "+2 days", "3 hours ago" and the like.
func relativeDate(text string, now time.Time) (time.Time, bool) {
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch text {
	case "now":
		return now, true
	case "today", "midnight":
		return midnight, true
	case "tomorrow":
		return midnight.AddDate(0, 0, 1), true
	case "yesterday":
		return midnight.AddDate(0, 0, -1), true
	}
	text, ago := strings.CutSuffix(text, " ago")
	count, unit, _ := strings.Cut(text, " ")
	n, err := strconv.Atoi(count)
	if ago {
		n = -n
	}
	switch strings.TrimSuffix(unit, "s") {
	case "second":
		now = now.Add(time.Duration(n) * time.Second)
	case "minute":
		now = now.Add(time.Duration(n) * time.Minute)
	case "hour":
		now = now.Add(time.Duration(n) * time.Hour)
	case "day":
		now = now.AddDate(0, 0, n)
	case "week":
		now = now.AddDate(0, 0, 7*n)
	case "month":
		now = now.AddDate(0, n, 0)
	case "year":
		now = now.AddDate(n, 0, 0)
	default:
		return now, false
	}
	return now, err == nil
}
