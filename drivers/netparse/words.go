package netparse

import (
	"slices"
	"strconv"
	"strings"
)

// After returns the word that follows keyword, less a comma, or "".
func After(words []string, keyword string) string {
	if i := slices.Index(words, keyword); i >= 0 && i+1 < len(words) {
		return strings.TrimSuffix(words[i+1], ",")
	}
	return ""
}

// Round rounds to a number of decimal places as Python does, by the exact value of x.
func Round(x float64, places int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'f', places, 64), 64) // It reads whatever it writes.
	return rounded
}

// OnlyShows reports whether a command surely changes nothing, so that it may be sent twice.
func OnlyShows(command string) bool {
	return strings.HasPrefix(command, "show ") && !strings.ContainsAny(command, ">;\n")
}
