package textedit

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

// Patch applies a unified diff of one file. A hunk may have moved, but all of
// its lines must match: nothing is applied by guesswork, or in part.
func Patch(text, patch string, reverse bool) (string, error) {
	patch = strings.ReplaceAll(strings.TrimPrefix(patch, "\uFEFF"), "\r\n", "\n")
	// The names in the header do not matter, and a device's diff has none.
	first := strings.Index("\n"+patch, "\n@@ -")
	if first < 0 {
		return "", errors.New("the patch is not a unified diff: it has no hunk")
	}
	files, _, err := gitdiff.Parse(strings.NewReader("--- config\n+++ config\n" + withFinalNewline(patch[first:])))
	if err != nil {
		return "", fmt.Errorf("the patch is not a unified diff: %w", err)
	}
	if len(files) != 1 || len(files[0].TextFragments) != strings.Count("\n"+patch, "\n@@ -") {
		return "", errors.New("the patch must hold the hunks of one file, with nothing between them")
	}
	lines := slices.Collect(strings.Lines(withFinalNewline(text)))
	var out []string
	done, drift := 0, 0
	for i, hunk := range files[0].TextFragments {
		from, to, line := hunkSides(hunk, reverse)
		at := nearest(lines, from, done, line+drift)
		if at < 0 {
			return "", fmt.Errorf("hunk %d of the patch (at line %d) does not match the text", i+1, line+1)
		}
		out = append(append(out, lines[done:at]...), to...)
		done, drift = at+len(from), at-line
	}
	return strings.Join(append(out, lines[done:]...), ""), nil
}

// hunkSides returns the lines that a hunk expects, those that it leaves, and the index where it starts.
func hunkSides(hunk *gitdiff.TextFragment, reverse bool) (from, to []string, start int) {
	for _, line := range hunk.Lines {
		if line.Old() {
			from = append(from, withFinalNewline(line.Line))
		}
		if line.New() {
			to = append(to, withFinalNewline(line.Line))
		}
	}
	start = int(hunk.OldPosition)
	if reverse {
		from, to, start = to, from, int(hunk.NewPosition)
	}
	// An empty range is numbered by the line before it.
	if len(from) > 0 {
		start--
	}
	return from, to, start
}

// nearest returns where want occurs in lines, no earlier than floor and closest to guess, or -1.
func nearest(lines, want []string, floor, guess int) int {
	guess = min(max(guess, floor), len(lines))
	for distance := range len(lines) + 1 {
		for _, at := range []int{guess + distance, guess - distance} {
			if at >= floor && at+len(want) <= len(lines) && slices.Equal(lines[at:at+len(want)], want) {
				return at
			}
		}
	}
	return -1
}

func withFinalNewline(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}
