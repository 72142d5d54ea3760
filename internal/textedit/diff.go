package textedit

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
)

const (
	contextLines = 3
	// difflib's time grows with the square of a text's length, so one of more
	// than mostWhole lines is compared in pieces of about pieceLines.
	mostWhole, pieceLines = 10_000, 1000
)

// Diff returns what Python's difflib.unified_diff makes of two texts, with no
// file names, or "" if they are equal. Past 10,000 lines, it may pair up
// repeated lines differently.
func Diff(before, after string) string {
	if before == after {
		return ""
	}
	a, b := slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after))
	var out strings.Builder
	out.WriteString("--- \n+++ \n")
	for changes := changesOf(a, b); len(changes) > 0; {
		n := 1
		for n < len(changes) && changes[n].I1-changes[n-1].I2 <= 2*contextLines {
			n++
		}
		writeHunk(&out, a, b, changes[:n])
		changes = changes[n:]
	}
	return out.String()
}

// position is a line's number, from 0, in each text.
type position struct{ a, b int }

func changesOf(a, b []string) (changes []difflib.OpCode) {
	var cuts []position
	if max(len(a), len(b)) > mostWhole {
		cuts = anchors(a, b)
	}
	var from position
	for i, to := range append(cuts, position{len(a), len(b)}) {
		if i < len(cuts) && to.a-from.a < pieceLines {
			continue
		}
		for _, c := range difflib.NewMatcher(a[from.a:to.a], b[from.b:to.b]).GetOpCodes() {
			if c.Tag != 'e' {
				changes = append(changes, difflib.OpCode{I1: from.a + c.I1, I2: from.a + c.I2, J1: from.b + c.J1, J2: from.b + c.J2})
			}
		}
		from = position{to.a + 1, to.b + 1}
	}
	return changes
}

// anchors returns the longest series of lines that each text has once, and in the same order.
func anchors(a, b []string) []position {
	index := func(lines []string) map[string]int {
		at := make(map[string]int, len(lines))
		for i, line := range lines {
			if _, repeated := at[line]; repeated {
				i = -1
			}
			at[line] = i
		}
		return at
	}
	type link struct {
		position
		previous *link
	}
	inA, inB := index(a), index(b)
	var ends []*link // The best series of each length, by its last link.
	for i, line := range a {
		j, shared := inB[line]
		if !shared || j < 0 || inA[line] < 0 {
			continue
		}
		l := &link{position: position{i, j}}
		n := sort.Search(len(ends), func(k int) bool { return ends[k].b > j })
		if n > 0 {
			l.previous = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, nil)
		}
		ends[n] = l
	}
	series := make([]position, len(ends))
	for i := len(ends) - 1; i >= 0; i-- {
		if series[i] = ends[i].position; i > 0 {
			ends[i-1] = ends[i].previous
		}
	}
	return series
}

func writeHunk(out *strings.Builder, a, b []string, changes []difflib.OpCode) {
	write := func(mark string, lines []string) {
		for _, line := range lines {
			out.WriteString(mark)
			out.WriteString(line)
		}
	}
	first, last := changes[0], changes[len(changes)-1]
	lead, trail := min(contextLines, first.I1), min(contextLines, len(a)-last.I2)
	fmt.Fprintf(out, "@@ -%s +%s @@\n", lineRange(first.I1-lead, last.I2+trail), lineRange(first.J1-lead, last.J2+trail))
	at := first.I1 - lead
	for _, c := range changes {
		write(" ", a[at:c.I1])
		write("-", a[c.I1:c.I2])
		write("+", b[c.J1:c.J2])
		at = c.I2
	}
	write(" ", a[at:at+trail])
}

func lineRange(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprint(start, ",0")
	case 1:
		return fmt.Sprint(end)
	}
	return fmt.Sprint(start+1, ",", end-start)
}
