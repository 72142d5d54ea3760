package textedit

import (
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

// Diff returns what Python's difflib.unified_diff makes of two texts, with no
// file names, or "" if they are equal.
func Diff(before, after string) string {
	if before == after {
		return ""
	}
	// Writing to memory cannot fail.
	hunks, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{
		A: slices.Collect(strings.Lines(before)), B: slices.Collect(strings.Lines(after)), Context: 3,
	})
	return "--- \n+++ \n" + hunks
}
