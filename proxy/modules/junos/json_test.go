package junos

import (
	"testing"

	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

func TestJSONAsJunosWritesIt(t *testing.T) {
	for text, want := range map[string]string{
		"{\"a\": \"one\ntwo\t\\\"\n\\\\\",\n\"b\": {}}": `{'a': 'one\ntwo\t"\n\\', 'b': {}}`,
		"{\n}\n{\"a\": \"{}\"}\n{}\n{ }\n":              "{'a': '{}'}",
		"{}{}":                                          "{}",
	} {
		if got, _, err := decodeJSON(text); err != nil || value.Repr(got) != want {
			t.Errorf("%q: got %s, %v; want %s", text, value.Repr(got), err, want)
		}
	}
	if _, saved, _ := decodeJSON(`{"a":[1]}`); saved != "{\n \"a\": [\n  1\n ]\n}" {
		t.Errorf("saved %q", saved)
	}
	if _, _, err := decodeJSON(`{"a": 1}{"b": 2}`); err == nil {
		t.Error("a second answer was dropped")
	}
}

func FuzzStrictJSONIsUnchanged(f *testing.F) {
	f.Add(`{"a": ["\\\"", {}], "b": {}}`)
	f.Fuzz(func(t *testing.T, text string) {
		got, _, _ := decodeJSON(text)
		if want, err := pyjson.Loads(text); err == nil && text[0] < 0x80 && value.Repr(got) != value.Repr(want) {
			t.Errorf("%q: got %s", text, value.Repr(got))
		}
	})
}
