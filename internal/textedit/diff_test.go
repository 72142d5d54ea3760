package textedit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pmezard/go-difflib/difflib"
)

// edited returns n lines, of which many repeat, and a copy with some dropped, added and moved.
func edited(r *rand.Rand, n int) (a, b []string) {
	for i := range n {
		line := fmt.Sprintln(i * r.IntN(2))
		switch a = append(a, line); r.IntN(20) {
		case 0:
		case 1:
			b = append(b, line, "new\n")
		case 2:
			b = slices.Insert(b, max(0, len(b)-r.IntN(50)), line)
		default:
			b = append(b, line)
		}
	}
	return a, b
}

func TestDiffHasDifflibsHunks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		a, b := edited(r, r.IntN(60))
		want, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: a, B: b, Context: contextLines})
		if got := Diff(strings.Join(a, ""), strings.Join(b, "")); strings.TrimPrefix(got, "--- \n+++ \n") != want {
			t.Fatalf("got\n%s\nwant\n%s", got, want)
		}
	}
}

func TestALongDiffIsAPatch(t *testing.T) {
	a, b := edited(rand.New(rand.NewPCG(3, 4)), 2*mostWhole)
	before, after := strings.Join(a, ""), strings.Join(b, "")
	diff := Diff(before, after)
	if got, err := Patch(before, diff, false); got != after || err != nil {
		t.Errorf("the patch gave another text, or %v", err)
	}
	if removed := strings.Count(diff, "\n-"); removed > len(a)/4 {
		t.Errorf("it removes %d lines, though only a tenth were touched", removed)
	}
}
