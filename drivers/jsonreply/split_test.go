package jsonreply

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func FuzzSplitsAsGJSONDoes(f *testing.F) {
	long := `{"a": [` + strings.Repeat(`{"b\"]": "}\\", "c": [1e3 , null]},`, 200) + `[]], "d": {}}`
	for _, seed := range []string{`[]`, `{"":-1}`, `[ true,"" ]`, `{"x": {"y": ` + long + `, "z": [` + long + `]}}`, `{"a`, `[[`, `{"a":`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var s splitter
		var compare func(span)
		compare = func(container span) {
			if container.raw == "" || container.raw[0] != '{' && container.raw[0] != '[' {
				return
			}
			var got, want []string
			for key, member := range s.members(container) {
				got = append(got, unquote(key), member.raw)
				compare(member)
			}
			gjson.Parse(container.raw).ForEach(func(key, member gjson.Result) bool {
				want = append(want, key.Str, member.Raw)
				return true
			})
			if Valid(text) && !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
		}
		compare(span{raw: strings.TrimSpace(text)})
	})
}
