package value

import "fmt"

// Templates can build values that contain themselves, or that double at each
// level. Go survives neither a stack overflow nor a failed allocation, so every
// walk over a value stops at these limits.
const (
	// MaxDepth is the deepest nesting of containers.
	MaxDepth = 500
	// MaxText is the longest text that one operation builds, in bytes.
	MaxText = 64 << 20
	// maxSteps is the most elements that one comparison visits.
	maxSteps = 50_000_000
	// maxMerged is the most keys that one merge visits.
	maxMerged = 5_000_000
)

// Fault is what the functions here that return no error panic with, at a limit
// or an unhashable key. Code that runs users' templates defers Recover.
type Fault string

func (f Fault) Error() string { return string(f) }

// Recover turns a Fault into *err, when it is deferred. Other panics go on.
func Recover(err *error) {
	switch p := recover().(type) {
	case nil:
	case Fault:
		*err = p
	default:
		panic(p)
	}
}

// deeper returns the depth of a container's elements.
func deeper(depth int) int {
	if depth >= MaxDepth {
		panic(Fault(fmt.Sprintf("a value is nested past the limit of %d levels", MaxDepth)))
	}
	return depth + 1
}

func checkLength(length int) {
	if length > MaxText {
		panic(Fault(fmt.Sprintf("a text grew past the limit of %d MiB", MaxText>>20)))
	}
}
