package jsonreply

import (
	"slices"
	"strings"
	"testing"
)

func TestKeepsOrderAndReadsEitherType(t *testing.T) {
	reply := Read("show", ` {"ports": {"z": {"mtu": "9000"}, "a\u00e9": {"mtu": 1.5e3, "name": 7}}, "lone": "x", "none": null}`)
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
		reply := Read("show", `{"rows": [{"n": 1}, `+row+`, {}]}`)
		for item := range reply.List("rows") {
			item.Int("n")
		}
		if err := reply.Err(); err == nil || !strings.HasSuffix(err.Error(), `"show": `+row) {
			t.Errorf("%s: %v", row, err)
		}
	}
}

func TestRefusesEndlessNesting(t *testing.T) {
	if Valid(strings.Repeat("[", 2<<20)+strings.Repeat("]", 2<<20)) || !Valid("["+strings.Repeat("{},", 2<<20)+"1]") {
		t.Error("depth and size were mixed up")
	}
}
