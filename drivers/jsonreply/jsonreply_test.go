package jsonreply

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestKeepsOrderAndReadsEitherType(t *testing.T) {
	reply := read(t, ` {"ports": {"z": {"mtu": "9000"}, "a\u00e9": {"mtu": 1.5e3, "name": 7}}, "lone": "x", "none": null}`)
	var got []string
	for name, port := range reply.Members("ports") {
		got = append(got, name, strings.Repeat("k", port.Int("mtu")/1500), port.Maybe().Text("name"))
	}
	got = append(got, reply.Texts("lone")...)
	if want := []string{"z", "kkkkkk", "", "aé", "k", "7", "x"}; !slices.Equal(got, want) || reply.Has("none") || reply.Err() != nil {
		t.Errorf("%q, %v", got, reply.Err())
	}
}

func TestQuotesTheFirstBadRow(t *testing.T) {
	for _, row := range []string{`{"other": 1}`, `{"n": "many"}`, `{"n": [1]}`, `{"n": 1e300}`, `"text"`} {
		reply := read(t, `{"rows": [{"n": 1}, `+row+`, {}]}`)
		for item := range reply.List("rows") {
			item.Int("n")
		}
		if err := reply.Err(); err == nil || !strings.HasSuffix(err.Error(), `"show": `+row) {
			t.Errorf("%s: %v", row, err)
		}
	}
}

func TestAnErrorIsTextWhateverItQuotes(t *testing.T) {
	reply := read(t, "{\"desc\": \"caf\xe9\"}")
	reply.Int("n")
	if err := reply.Err(); err == nil || !strings.HasSuffix(err.Error(), "{\"desc\": \"caf\uFFFD\"}") {
		t.Errorf("got %q", err)
	}
}

func read(t *testing.T, text string) Object {
	t.Helper()
	v, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return Read("show", v)
}

func TestFindsAnEscapedNameAndMendsText(t *testing.T) {
	reply := read(t, `{"n": null, "caf\u00e9": {"n": 1}, "n": 2, "latin": "caf`+"\xe9"+`", "half": "\ud800\n`+"\xe9"+`"}`)
	got := fmt.Sprint(reply.Object("café").Int("n"), reply.Int("n"), reply.Texts("latin"), reply.Texts("half"), reply.Keys(), reply.Err())
	if want := "1 2 [caf\uFFFD] [\uFFFD\n\uFFFD] [café n latin half] <nil>"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFinishedReplyNeverReadsAsTheNext(t *testing.T) {
	first := read(t, `{"a": 1, "b": 2}`)
	if err := errors.Join(first.Done(), first.Done()); err != nil {
		t.Fatal(err)
	}
	second, third := read(t, `{"b": 3, "a": 4}`), read(t, `{"c": 5}`)
	if second.Int("a") != 4 || third.Int("c") != 5 {
		t.Error("two replies share their nodes")
	}
	defer func() { _ = recover() }()
	t.Errorf("it still reads %d", first.Int("a"))
}

func TestRefusesEndlessNesting(t *testing.T) {
	if _, err := Parse(strings.Repeat("[", 2<<20) + strings.Repeat("]", 2<<20)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("deep: %v", err)
	}
	if _, err := Parse("[" + strings.Repeat("{},", 1<<16) + "1]"); err != nil {
		t.Errorf("long: %v", err)
	}
}

// FuzzParse holds Parse to encoding/json: in what it accepts, and in where it finds each value.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		``, ` `, `1`, `1 2`, `{"a": 1}}`, `{"a": 1,}`, `{"a" 1}`, `[1`, `"\x"`, "\"\n\"", `{"":{"":[[],{}]}}`,
		" {\r\n\t\"a\\\"\" : [ 1.5e3 , \"]\" , { \"b\" : null } ] , \"c\" : true } ", `["` + strings.Repeat(`x\n`, 50) + `", -0]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		v, err := Parse(text)
		if errors.Is(err, ErrTooLarge) {
			return
		}
		if (err == nil) != json.Valid([]byte(text)) {
			t.Fatalf("the libraries disagree: %v", err)
		}
		if err == nil && !reflect.DeepEqual(rebuilt(v), decoded(text)) {
			t.Errorf("got %v, want %v", rebuilt(v), decoded(text))
		}
	})
}

func decoded(text string) (v any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	_ = decoder.Decode(&v)
	return v
}

func rebuilt(v Value) any {
	switch v.kind() {
	case '{':
		object := map[string]any{}
		for child := range v.children {
			object[string([]rune(child.name()))] = rebuilt(child)
		}
		return object
	case '[':
		list := []any{}
		for item := range v.Items() {
			list = append(list, rebuilt(item))
		}
		return list
	case '"':
		return string([]rune(unquote(v.Raw())))
	}
	return decoded(v.Raw())
}
