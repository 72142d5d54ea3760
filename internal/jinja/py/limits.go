package py

import "saltgate/internal/value"

const (
	// MaxItems is the most elements in a list, tuple or dict that a template builds.
	MaxItems = 2_000_000
	// MaxRange is the most numbers in a range, as in Salt.
	MaxRange = 100_000
	// MaxDigits is the most decimal digits in an int; Python prints no more.
	MaxDigits = 4300
)

// CheckText fails if a text of that many bytes is past the limit.
func CheckText(length int) {
	if length > value.MaxText {
		panic(Errorf("a text grew past the limit of %d MiB", value.MaxText>>20))
	}
}

// CheckItems fails if a collection of that many elements is past the limit.
func CheckItems(count int) {
	if count > MaxItems {
		panic(Errorf("a collection grew past the limit of %d elements", MaxItems))
	}
}

// checkWalk ends a walk over a value that holds itself, or that doubles at each level.
func checkWalk(visited, depth int) {
	if depth > value.MaxDepth {
		panic(Errorf("a value is nested past the limit of %d levels", value.MaxDepth))
	}
	CheckItems(visited)
}
