package value_test

import (
	"encoding/json"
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

func (p ports) Entry(i int) (key, value any) { return &p.names[i], i }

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

func TestOfGivesRowsThatChangeAlone(t *testing.T) {
	type row struct {
		Name  string `json:"name"`
		Note  string `json:"note,omitempty"`
		VLANs []int  `json:"vlans"`
		MTU   int    `json:"mtu,omitzero"`
	}
	typed := make([]row, 200)
	for i := range typed {
		typed[i] = []row{{"a", "n", []int{1}, 1500}, {"b", "", []int{2}, 9000}, {"c", "n", nil, 0}}[i%3]
	}
	rows := value.Of(typed).(*value.List).Items
	for i := range typed {
		typed[i].Name, typed[i].MTU = "changed", 7000
	}
	for i := 0; i < len(rows); i += 2 {
		changed := rows[i].(*value.Dict)
		changed.At("vlans").(*value.List).Append(9)
		changed.Delete("name")
		changed.Set("extra", 0)
	}
	untouched := []string{
		"{'name': 'a', 'note': 'n', 'vlans': [1], 'mtu': 1500}", "{'name': 'b', 'vlans': [2], 'mtu': 9000}", "{'name': 'c', 'note': 'n', 'vlans': []}",
	}
	touched := []string{
		"{'note': 'n', 'vlans': [1, 9], 'mtu': 1500, 'extra': 0}", "{'vlans': [2, 9], 'mtu': 9000, 'extra': 0}", "{'note': 'n', 'vlans': [9], 'extra': 0}",
	}
	for i, row := range rows {
		if want := [][]string{touched, untouched}[i%2][i%3]; value.Repr(row) != want {
			t.Fatalf("row %d is %s, not %s", i, value.Repr(row), want)
		}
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
