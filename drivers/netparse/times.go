package netparse

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// unitSeconds goes by a unit's first letter. A year has 365 days.
func unitSeconds(letter byte) int {
	const day = 24 * 3600
	switch letter {
	case 'y':
		return 365 * day
	case 'w':
		return 7 * day
	case 'd':
		return day
	case 'h':
		return 3600
	case 'm':
		return 60
	case 's':
		return 1
	}
	return 0
}

// Uptime reads a length of time in seconds, from numbers that each have a
// unit: "1 year, 2 weeks, 3 hours and 4 minutes", "5 day(s)" or "1d02h".
func Uptime(text string) (int, error) {
	rest := strings.TrimSpace(text)
	for total := 0; ; {
		afterNumber := strings.TrimLeftFunc(rest, unicode.IsDigit)
		n, err := strconv.ParseUint(rest[:len(rest)-len(afterNumber)], 10, 32)
		unit := strings.TrimLeft(afterNumber, " ")
		if err != nil || unit == "" || unitSeconds(unit[0]) == 0 || strings.HasPrefix(unit, "mo") || strings.HasPrefix(unit, "ms") {
			return 0, fmt.Errorf("%q is not a length of time", text)
		}
		total += int(n) * unitSeconds(unit[0])
		next := strings.IndexFunc(unit, unicode.IsDigit)
		if next < 0 {
			return total, nil
		}
		rest = unit[next:]
	}
}

// Age reads the age of a session or route in seconds: "01:02:03", or anything
// that Uptime reads. "never" is -1.
func Age(text string) (int, error) {
	text = strings.TrimSpace(text)
	if text == "never" {
		return -1, nil
	}
	if strings.Count(text, ":") != 2 {
		return Uptime(text)
	}
	total := 0
	for part := range strings.SplitSeq(text, ":") {
		n, err := strconv.ParseUint(part, 10, 32)
		if err != nil {
			return 0, fmt.Errorf("%q is not a length of time", text)
		}
		total = total*60 + int(n)
	}
	return total, nil
}
