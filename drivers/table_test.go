package drivers_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"saltgate/drivers"
)

func TestTableKeepsOrderAndPointersAsItGrows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var table drivers.Table[int, int]
		var order []int
		places := map[int]*int{}
		for range random.IntN(300) {
			if random.IntN(20) == 0 {
				table.Grow(random.IntN(40))
			}
			key := random.IntN(150)
			if table.Find(key) != places[key] {
				t.Fatalf("%d has moved, or was never set", key)
			}
			if places[key] == nil {
				if order, places[key] = append(order, key), table.At(key); *places[key] != 0 {
					t.Fatalf("%d starts with another's value", key)
				}
			}
			table.Set(key, key+1)
		}
		if !slices.Equal(table.Keys(), order) {
			t.Fatalf("the keys are %v, not %v", table.Keys(), order)
		}
	}
}
