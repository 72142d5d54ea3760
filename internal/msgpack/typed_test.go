package msgpack_test

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
)

type pairs struct{ keys, values []any }

func (p pairs) Len() int { return len(p.keys) }

func (p pairs) Entry(i int) (key, value any) { return p.keys[i], &p.values[i] }

func TestATypedResultPacksAsItsValueDoes(t *testing.T) {
	type word string
	type Extra struct {
		Up bool `json:"is_up"`
	}
	type row struct {
		*Extra
		Name    word           `json:"name"`
		Note    string         `json:"note,omitempty"`
		Age     float64        `json:"age,omitzero"`
		VLANs   []int          `json:"vlans"`
		Tags    []string       `json:"tags,omitempty"`
		Port    *string        `json:"port"`
		Counter uint64         `json:"counter"`
		ByAS    map[int]string `json:"by_as"`
		Other   any            `json:"other"`
		Table   pairs          `json:"table"`
		Hidden  int            `json:"-"`
	}
	full := row{
		&Extra{true}, "caf\xe9", "é", 2, []int{-1, 70000}, []string{"a"}, new("Et1"), math.MaxUint64, map[int]string{9: "b", 1: "a"},
		[]string(nil), pairs{[]any{new("z"), 7, "n"}, []any{row{}, 1.5, (*string)(nil)}}, 1,
	}
	for _, result := range []any{nil, row{}, full, []row{full, {}, {Tags: []string{}}}, &full} {
		got, err := msgpack.Marshal(&value.Typed{Result: result})
		if want, _ := msgpack.Marshal(value.Of(result)); err != nil || !bytes.Equal(got, want) {
			t.Errorf("got  %q, %v\nwant %q", got, err, want)
		}
	}
}

func TestATypedResultPastTheLimitIsRefused(t *testing.T) {
	rows := make([]string, 1000)
	for i, long := 0, strings.Repeat("x", 1<<20); i < len(rows); i++ {
		rows[i] = long
	}
	if _, err := msgpack.Marshal(&value.Typed{Result: rows}); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}
