package jinja

import (
	"context"
	"reflect"
	"runtime/metrics"
	"time"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

const (
	// MaxCallDepth is how deeply macros, blocks, includes, imports, recursive
	// loops and generators may nest. Python's stack ends sooner.
	MaxCallDepth = 400
	// MaxSteps is the most loop iterations and calls in one rendering.
	MaxSteps = 20_000_000
	// MaxTime is how long one rendering may take, with the functions that it calls.
	MaxTime = 5 * time.Minute
	// MaxMemory is how far the heap may grow under one rendering, in bytes.
	MaxMemory = 256 << 20

	// stepBytes stands for the small allocations of one step.
	stepBytes = 64
	// largeBytes is the size from which a value is only counted once.
	largeBytes = 4 << 10
	// weighedLevels is how far into a value its size is estimated.
	weighedLevels = 3
	// checkBytes is how much is spent between looks at the clock and the heap.
	checkBytes = 64 << 10
	// watchedBytes is the spending from which the heap is watched, and
	// blamedBytes that from which its growth is put down to this rendering.
	watchedBytes, blamedBytes = 16 << 20, 64 << 20
)

// budget stops a rendering before it can take the process down with it.
//
// What a template has allocated says little about what it holds, and the heap
// alone does not say who filled it. So the memory limit takes both.
type budget struct {
	ctx          context.Context
	deadline     time.Time
	depth, steps int
	// spent estimates the bytes allocated, and checked is its value at the last check.
	spent, checked int
	heapAtStart    uint64
	// large holds the size of each large value by its address, which does not keep it alive.
	large map[uintptr]int
}

// depthKey is where a context holds the depth of the rendering that made a call.
type depthKey struct{}

func newBudget(ctx context.Context) budget {
	depth, _ := ctx.Value(depthKey{}).(int)
	return budget{ctx: ctx, deadline: time.Now().Add(MaxTime), depth: depth}
}

// Context ends when the rendering must stop. A rendering that is started in it
// shares this one's stack, and so its limit on depth.
func (b *budget) Context() context.Context { return context.WithValue(b.ctx, depthKey{}, b.depth) }

func (b *budget) enter() {
	if b.depth++; b.depth > MaxCallDepth {
		panic(py.Errorf("maximum recursion depth exceeded: macros, includes or imports are nested past the limit of %d levels", MaxCallDepth))
	}
	b.step()
}

func (b *budget) leave() { b.depth-- }

func (b *budget) step() {
	if b.steps++; b.steps > MaxSteps {
		panic(py.Errorf("the template ran past the limit of %d loop iterations and calls", MaxSteps))
	}
	b.spend(stepBytes)
}

func (b *budget) spend(bytes int) {
	if b.spent += bytes; b.spent-b.checked >= checkBytes {
		b.check()
	}
}

// made accounts for the result of an operation, and returns it.
func (b *budget) made(v value.Value) value.Value {
	size := weight(v, weighedLevels)
	if size >= largeBytes {
		b.check()
		size = b.growth(v, size)
	}
	b.spend(size)
	return v
}

// growth returns how much of a large value is new. One at a known address is
// being handed back, as by pillar.get, or has taken the place of garbage.
func (b *budget) growth(v value.Value, size int) int {
	switch v.(type) {
	case py.Range, *py.View:
		return 0
	}
	if b.large == nil {
		b.large = map[uintptr]int{}
	}
	address := reflect.ValueOf(v).Pointer()
	before := b.large[address]
	b.large[address] = max(before, size)
	return max(size-before, 0)
}

// copied accounts for a copy of the elements of v, and returns v.
func (b *budget) copied(v value.Value) value.Value {
	b.spend(weight(v, weighedLevels))
	return v
}

func (b *budget) check() {
	b.checked = b.spent
	py.Must(nil, context.Cause(b.ctx))
	if time.Now().After(b.deadline) {
		panic(py.Errorf("the template ran past the limit of %v", MaxTime))
	}
	if b.spent < watchedBytes {
		return
	}
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	heap := sample[0].Value.Uint64() + 1
	if b.heapAtStart == 0 || heap < b.heapAtStart {
		b.heapAtStart = heap
	}
	if b.spent >= blamedBytes && heap-b.heapAtStart > MaxMemory {
		panic(py.Errorf("the template's values grew past the limit of %d MiB", MaxMemory>>20))
	}
}

// weight estimates the size of a value in constant time, taking a container's first element for typical.
func weight(v value.Value, levels int) int {
	const slot = 16
	var count int
	var first value.Value
	switch v := v.(type) {
	case string:
		return slot + len(v)
	case py.Markup:
		return slot + len(v)
	case value.Bytes:
		return slot + len(v)
	case *value.List, value.Tuple:
		if items, _ := value.Items(v); len(items) > 0 {
			count, first = len(items), items[0]
		}
	case *value.Dict:
		for _, first = range v.All() {
			count = 2 * v.Len()
			break
		}
	case py.Range, *py.Set, *py.View:
		count = py.Len(v)
	case *py.Namespace:
		count = 2 * v.Attrs.Len()
	}
	if count == 0 || levels == 0 {
		return slot
	}
	return min(count*weight(first, levels-1), MaxMemory)
}
