package pyre

import (
	"errors"
	"strings"
	"testing"

	"saltgate/internal/judge/oracle"
	"saltgate/internal/value"
)

func TestAgainstPython(t *testing.T) {
	var cases []value.Tuple
	for s := oracle.NewSource(); len(cases) < 6000; {
		subject := s.Text(6, "a", "b", "A", "1", " ", "\n", "é", "-", "[", "_")
		pattern := s.Text(4, "a", "b", ".", "^", "$", "*", "+", "?", "*?", "{,2}", "{", "|", "(a)", "(b|1)?", "(?P<n>.)", "(?P=n)", `\1`, `\d`, `\w`, `\s`, `\b`, `\B`,
			`\Z`, `\_`, "[a-z-[b]]", "[^\\W1]", "[]a]", "(?i)", "(?=a)", "(?<!b)", "(?:a|ab)", "é", " ", "(", `\q`)
		cases = append(cases,
			value.Tuple{subject, pattern, int(oracle.Pick(s, 0, 0, IgnoreCase, Multiline, DotAll, ASCII, Verbose)), oracle.Pick(s, `<\g<0>>`, `$1\n`, `\g<0>\-`, `\1`)},
			value.Tuple{subject, s.Text(5, "*", "*", "?", "a", "b", "[", "]", "[!", "-", "[a-b]", "é"), 0, nil})
	}
	oracle.Compare(t, `
import re, fnmatch
def answer(s, p, flags, template):
    if template is None: return fnmatch.fnmatchcase(s, p)
    r = re.compile(p, flags)
    return r.subn(template, s) + (bool(r.match(s)), bool(r.fullmatch(s)))
`, cases, func(args value.Tuple) (value.Value, error) {
		subject, pattern := args[0].(string), args[1].(string)
		if args[3] == nil {
			return Fnmatch(subject, pattern), nil
		}
		re, err := Compile(pattern, Flags(args[2].(int)))
		if err != nil {
			return nil, err
		}
		replaced, count, err := re.Sub(args[3].(string), subject, 0)
		start, _ := re.Match(subject)
		whole, _ := re.FullMatch(subject)
		return value.Tuple{replaced, count, start != nil, whole != nil}, err
	})
}

func TestRunawayNamesTheLimitAndNotTheText(t *testing.T) {
	t.Parallel()
	re, err := Compile(`(a|aa)+\1$`, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err = re.Search(strings.Repeat("a", 100) + "hunter2"); !errors.Is(err, ErrRunaway) || !strings.Contains(err.Error(), "limit of 3s") {
		t.Errorf("got %v", err)
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`(?i)(?P<n>[^\W\d]{1,3}?)\s*(?P=n)(?(1)a|b)\Z`, "ab aba")
	f.Fuzz(func(t *testing.T, pattern, subject string) {
		if re, err := Compile(pattern, 0); err == nil {
			if same, _, err := re.Sub(`\g<0>`, subject, 0); err == nil && same != string([]rune(subject)) {
				t.Fatalf("replacing %q with itself made %q of %q", pattern, same, subject)
			}
		}
		re, err := Compile(Escape(subject), 0)
		if err != nil {
			t.Fatal(err)
		}
		if m, _ := re.FullMatch(subject); m == nil {
			t.Fatalf("%q does not match itself", subject)
		}
	})
}
