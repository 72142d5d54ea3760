package host

import (
	"slices"
	"strings"
	"testing"
)

func TestWordsAreSplitAsPythonDoes(t *testing.T) {
	for line, want := range map[string][]string{
		"grep -v #  f\n":       {"grep", "-v", "#", "f"},
		`grep "a\.b\$\"\\" ''`: {"grep", `a\.b\$"\`, ""},
		`a\ b'\'"'"é \#`:       {`a b\'é`, "#"},
		`a "b`:                 nil,
		`a \`:                  nil,
	} {
		if got, err := SplitWords(line); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s: got %q, %v", line, got, err)
		}
	}
}

func FuzzSplitWords(f *testing.F) {
	f.Add(`a "b\"" '#'`)
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = SplitWords(text)
		if got, err := SplitWords("'" + strings.ReplaceAll(text, "'", `'\''`) + "'"); !slices.Equal(got, []string{text}) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}
