package run

import (
	"strings"
	"testing"

	"saltgate/internal/value"
)

func TestParseSlot(t *testing.T) {
	for text, want := range map[string]string{
		`test.ping()`:                       `test.ping [] {} ""`,
		`a.b(x y, "", 'p, q' , k = v).0 ~z`: `a.b ['xy', '', 'p, q'] {'k': 'v'} ".0 ~z"`,
		`a.b([1, 2], k={a: (b)}, "~)")`:     `a.b ['[1,2]', '~)'] {'k': '{a:(b)}'} ""`,
		`a.b("say \"\d\"", a\ b)`:           `a.b ['say "\\d"', 'a b'] {} ""`,
		`a.b`:                               "",
		`(x)`:                               "",
		`a.b("x)`:                           "",
	} {
		got := ""
		if s, ok := parseSlot(text); ok {
			got = strings.Join([]string{s.function, value.Str(value.NewList(s.positional...)), value.Str(s.keywords), `"` + s.rest + `"`}, " ")
		}
		if got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
}

func FuzzParseSlot(f *testing.F) {
	f.Add(`a.b("x", k=[1, 2]).path ~ end`)
	f.Fuzz(func(t *testing.T, text string) {
		if s, ok := parseSlot(text); ok && !strings.HasSuffix(text, ")"+s.rest) {
			t.Errorf("%q leaves %q", text, s.rest)
		}
	})
}
