package yaml

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"saltgate/internal/value"
)

func TestLoad(t *testing.T) {
	for text, want := range map[string]string{
		"":                 `None`,
		"# only a comment": `None`,
		"[yes, Off, y, ~, None, '1', 2027-01-02]":     `[True, False, 'y', None, 'None', '1', '2027-01-02']`,
		"[0644, -0644, 0089, 0o17, 0x1F, 000]":        `[644, -420, '0089', '0o17', 31, 0]`,
		"[1e3, 1.10, 1.0e+3, -.inf, 1_000]":           `['1e3', 1.1, 1000.0, -inf, 1000]`,
		"- 65000:10\n- 65000:100\n- 00:11:22":         `[3900010, '65000:100', '00:11:22']`,
		"18446744073709551616":                        `18446744073709551616`,
		"{on: 1, 10: 2, =: 3}":                        `{True: 1, 10: 2, '=': 3}`,
		"[!!str 1, !!int '7', !!binary aGk]":          `['1', 7, b'hi']`,
		"a: &a {x: 1, y: 2}\nb: {z: 3, <<: *a, x: 4}": `{'a': {'x': 1, 'y': 2}, 'b': {'y': 2, 'z': 3, 'x': 4}}`,
		"<<: [{a: 1}, {b: 2}]":                        `{'b': 2, 'a': 1}`,
		"\ufeffa: |\r\n  é\r\n  b\r\nc: d":            `{'a': 'é\nb\n', 'c': 'd'}`,
	} {
		if got, err := Load(text); err != nil || value.Repr(got) != want {
			t.Errorf("Load(%q) = %s, %v; want %s", text, value.Repr(got), err, want)
		}
	}
}

func TestLoadErrorsGiveLineAndCause(t *testing.T) {
	bomb, chain := "a0: &a0 [x]\n", "a0: &a0 []\n"
	for i := range 30 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for i := range 600 {
		chain += fmt.Sprintf("a%d: &a%[1]d [*a%d]\n", i+1, i)
	}
	for _, c := range []struct {
		text, problem string
		line          int
	}{
		{"a:\n  b: 1\n  c:\n    d: 2\n   e: 3", "did not find expected key", 5},
		{"a: b: c", "mapping values are not allowed", 1},
		{"a:\n\tb: 1", "tab character", 2},
		{"10: a\nb: c\n010: d", "found conflicting ID '10'", 3},
		{"<<: [{a: 1}, {a: 2}]", "found conflicting ID 'a'", 1},
		{"a: 1\n---\nb: 2", "single document", 2},
		{"a: 1\nb: *hunter2", "undefined alias", 2},
		{"a: 1\nb: !hunter2", "constructor", 2},
		{"a: 1\nb: caf\xe9 x\n", "UTF-8", 2},
		{"a: 1\nb: =", "tag:yaml.org,2002:value", 2},
		{"a: {{ b }}", "double curly-brace", 1},
		{"a: &a [*a]", "own anchor", 1},
		{"a: &x 1\nb: &x 2", "duplicate anchor", 2},
		{bomb, "limit of 5000000", 21},
		{chain, "limit of 500 levels", 501},
		{strings.Repeat("[", 600) + strings.Repeat("]", 600), "limit of 500 levels", 1},
	} {
		_, err := Load(c.text)
		e, ok := errors.AsType[*Error](err)
		if !ok || e.Line != c.line || !strings.Contains(e.Problem, c.problem) || strings.Contains(e.Error(), "hunter2") {
			t.Errorf("Load(%.40q): %v; want %q on line %d", c.text, err, c.problem, c.line)
		}
	}
}

func TestParseArg(t *testing.T) {
	for text, want := range map[string]string{
		"010": `10`, "no": `False`, "None": `None`, "[1, a]": `[1, 'a']`, "{a: 1}": `{'a': 1}`, "'1'": `'1'`,
		"a: 1": `'a: 1'`, "- a": `'- a'`, "1_000": `'1_000'`, "a #b": `'a #b'`, "1 #b": `1`, "|": `'|'`,
		"*": `'*'`, "[1": `'[1'`, "1\n": `'1\n'`, " ": `' '`,
	} {
		if got := value.Repr(ParseArg(text)); got != want {
			t.Errorf("ParseArg(%q) = %s, want %s", text, got, want)
		}
	}
}
