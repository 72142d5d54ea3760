package restconf

import (
	"fmt"
	"testing"

	"saltgate/internal/value"
)

// BenchmarkLongList compares a list in which every tenth entry changes.
func BenchmarkLongList(b *testing.B) {
	list := func(n int, changed string) value.Value {
		entries := make([]value.Value, n)
		for i := range entries {
			entries[i] = value.DictOf("name", fmt.Sprint("port", i), "type", "ethernet", "description", map[bool]string{true: changed}[i%10 == 0])
		}
		return value.DictOf("interface", value.NewList(entries...))
	}
	for _, n := range []int{2000, 20_000} {
		before, after := list(n, "old"), list(n, "new")
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if _, err := diff(before, after); err != nil || !holds(before, before, true) || holds(before, after, true) {
					b.Fatal(err)
				}
			}
		})
	}
}
