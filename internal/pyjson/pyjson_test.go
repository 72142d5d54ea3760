package pyjson_test

import (
	"strings"
	"testing"

	"saltgate/internal/judge/oracle"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

func TestAgainstPython(t *testing.T) {
	var cases []value.Tuple
	for s := oracle.NewSource(); len(cases) < 2000; {
		cases = append(cases,
			value.Tuple{s.Value(3), value.DictOf("indent", oracle.Pick[value.Value](s, nil, 0, 2, "\t"), "sort_keys", s.IntN(2), "ensure_ascii", s.IntN(2))},
			value.Tuple{s.Text(4, "[", "]", "{", "}", `"a":`, `"\u00e9\/"`, ",", " ", "1", "0", "-", ".5", "e+2", "NaN", "null", "99999999999999999999"), nil})
	}
	script := "import json\ndef answer(v, kw): return json.dumps(v, **kw) if kw else json.loads(v)"
	oracle.Compare(t, script, cases, func(args value.Tuple) (value.Value, error) {
		keywords, ok := args[1].(*value.Dict)
		if !ok {
			return pyjson.Loads(args[0].(string))
		}
		opts, err := pyjson.OptionsOf(keywords)
		if err != nil {
			return nil, err
		}
		return pyjson.Dumps(args[0], opts)
	})
}

func TestErrorsGiveThePlace(t *testing.T) {
	for text, want := range map[string]string{
		"{\"é\": 1,\r\n}":        "Expecting property name enclosed in double quotes: line 2 column 1 (char 10)",
		"\ufeff[1] 2":            "Extra data: line 1 column 5",
		"\"caf\xe9\"":            "Invalid UTF-8",
		strings.Repeat("[", 600): "limit of 500 levels",
	} {
		if _, err := pyjson.Loads(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Loads(%.20q): %v; want %q", text, err, want)
		}
	}
}

func FuzzLoads(f *testing.F) {
	f.Add(`{"a": [1, -2.5e3, "\u00e9\n", null, NaN]}`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := pyjson.Loads(text)
		if err != nil {
			return
		}
		dumped, _ := pyjson.Dumps(v, pyjson.Options{EnsureASCII: true})
		if again, err := pyjson.Loads(dumped); err != nil || value.Repr(again) != value.Repr(v) {
			t.Fatalf("%q became %q: %v", text, dumped, err)
		}
	})
}
