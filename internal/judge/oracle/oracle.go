// Package oracle compares our answers with those of Python in the judge's
// environment, on many generated inputs and with one process for a test.
package oracle

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"

	"saltgate/internal/judge"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

const (
	failed = "(an error)"
	driver = `
import ast, json, sys, logging, warnings
logging.disable(); warnings.simplefilter("ignore")
for line in sys.stdin:
    args = ast.literal_eval(line)
    try:
        result = repr(answer(*args))
    except Exception:
        result = "` + failed + `"
    print(json.dumps(result))
`
)

// Compare calls ours, and the function answer that script defines, with each
// case's arguments. Their results must print alike, or both must fail.
func Compare(t *testing.T, script string, cases []value.Tuple, ours func(args value.Tuple) (value.Value, error)) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), judge.Salt3008.Python(t), "-X", "utf8", "-c", script+driver)
	var input, stderr bytes.Buffer
	for _, args := range cases {
		fmt.Fprintln(&input, value.Repr(args))
	}
	cmd.Stdin, cmd.Stderr = &input, &stderr
	output, err := cmd.Output()
	answers := strings.Split(strings.TrimSpace(string(output)), "\n")
	if err != nil || len(answers) != len(cases) {
		t.Fatalf("%d answers to %d cases: %v\n%s", len(answers), len(cases), err, &stderr)
	}
	differences, succeeded := 0, 0
	for i, args := range cases {
		want, _ := pyjson.Loads(answers[i])
		got := failed
		result, err := ours(value.Copy(args).(value.Tuple))
		if err == nil {
			got = value.Repr(result)
			succeeded++
		}
		if got != want {
			if differences++; differences <= 12 {
				t.Errorf("%s\n  ours: %s (%v)\nPython: %s", value.Repr(args), got, err, want)
			}
		}
	}
	if differences > 0 || succeeded < len(cases)/4 {
		t.Errorf("of %d cases, %d differ and %d gave a value", len(cases), differences, succeeded)
	}
}

// Source generates the same inputs on every run.
type Source struct{ *rand.Rand }

// NewSource returns a seeded source.
func NewSource() Source { return Source{rand.New(rand.NewPCG(3008, 7))} }

// Pick returns one of choices.
func Pick[T any](s Source, choices ...T) T { return choices[s.IntN(len(choices))] }

// Text joins up to most of the parts.
func (s Source) Text(most int, parts ...string) string {
	var text strings.Builder
	for range s.IntN(most + 1) {
		text.WriteString(Pick(s, parts...))
	}
	return text.String()
}

// Awkward returns a text that is hard to quote or to fold.
func (s Source) Awkward() string {
	if s.IntN(6) == 0 {
		return s.Text(40, "interface ", "uplink ", "to ", "  ", "é ", "core-1", Pick(s, "'", "\n", "\t", ": ", ""))
	}
	return s.Text(3, "a", "yes", "1", "0", ".", "-", " ", ":", "#", "'", `"`, "\n", "\\", "é", "\U0001f600", "\x7f", "\u00a0", "\u2028",
		"[", ",", "?", "<", "=", "~", "*", "2027-01-02", "---")
}

// Value returns a value nested up to depth levels.
func (s Source) Value(depth int) value.Value {
	switch kind := s.IntN(6); {
	case depth > 0 && kind < 2:
		list := value.NewList()
		for range s.IntN(5) {
			list.Append(s.Value(depth - 1))
		}
		return list
	case depth > 0 && kind < 4:
		dict := value.NewDict(0)
		for range s.IntN(5) {
			dict.Set(s.Awkward(), s.Value(depth-1))
		}
		return dict
	case kind%2 == 0:
		return s.Awkward()
	}
	return Pick[value.Value](s, nil, true, false, 1.0, -0.5, 1e17, 2.5e-7, s.Int()>>s.IntN(63), -s.Int()>>s.IntN(63))
}
