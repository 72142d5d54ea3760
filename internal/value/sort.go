package value

import "slices"

// Sorted is Python's sorted(items).
func Sorted(items []Value) ([]Value, error) {
	var failure error
	sorted := slices.Clone(items)
	slices.SortStableFunc(sorted, func(a, b Value) int {
		order, err := Compare(a, b)
		if err != nil {
			failure = err
		}
		return order
	})
	return sorted, failure
}
