package value_test

import (
	"encoding/json"
	"iter"
	"math"
	"strconv"
	"testing"

	"saltgate/internal/value"
)

type typedRow struct {
	MAC  string  `json:"mac"`
	VLAN int     `json:"vlan"`
	Age  float64 `json:"age"`
}

type ports struct{ names []string }

func (p ports) Len() int { return len(p.names) }

func (p ports) Entries() iter.Seq2[any, any] {
	return func(yield func(any, any) bool) {
		for i, name := range p.names {
			if !yield(name, i) {
				return
			}
		}
	}
}

func TestOfKeepsPythonsTypes(t *testing.T) {
	type inner struct {
		Up bool `json:"is_up"`
	}
	got := value.Of(struct {
		inner
		Rows    []typedRow  `json:"rows"`
		None    []string    `json:"none"`
		Moves   *int        `json:"moves"`
		Error   string      `json:"error,omitempty"`
		Hidden  string      `json:"-"`
		Counter uint64      `json:"counter"`
		ByAS    map[int]any `json:"by_as"`
		Ports   ports       `json:"ports"`
	}{
		inner: inner{true}, Rows: []typedRow{{"AA", 1, 2}}, Counter: math.MaxUint64,
		ByAS:  map[int]any{65001: "x", 9: nil},
		Ports: ports{[]string{"Ma1", "Et2", "Et10"}},
	})
	want := "{'is_up': True, 'rows': [{'mac': 'AA', 'vlan': 1, 'age': 2.0}], 'none': [], 'moves': None, " +
		"'counter': 18446744073709551615, 'by_as': {9: None, 65001: 'x'}, 'ports': {'Ma1': 0, 'Et2': 1, 'Et10': 2}}"
	if value.Repr(got) != want {
		t.Errorf("got  %s\nwant %s", value.Repr(got), want)
	}
}

func TestOfIndexesLargeMaps(t *testing.T) {
	byName := map[string]int{}
	for i := range 100 {
		byName["Ethernet"+strconv.Itoa(i)] = i
	}
	if got := value.Of(byName).(*value.Dict).At("Ethernet77"); got != 77 {
		t.Errorf("Ethernet77 is %v", got)
	}
}

func BenchmarkOf(b *testing.B) {
	rows := make([]typedRow, 100_000)
	for i := range rows {
		rows[i] = typedRow{"00:1C:58:29:4A:71", i % 4096, 1.5}
	}
	b.Run("direct", func(b *testing.B) {
		for b.Loop() {
			value.Of(rows)
		}
	})
	b.Run("through JSON", func(b *testing.B) {
		for b.Loop() {
			data, _ := json.Marshal(rows)
			_ = json.Unmarshal(data, new(any))
		}
	})
}
