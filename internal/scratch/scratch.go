// Package scratch lends buffers for bytes that are on their way to a string, so
// that reading a reply allocates its size once, and an idle device holds nothing.
package scratch

import (
	"bytes"
	"sync"
)

// largestKept keeps one huge reply from holding its memory for as long as small ones follow.
const largestKept = 2 << 20

var spare = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// Get returns an empty buffer.
func Get() *bytes.Buffer { return spare.Get().(*bytes.Buffer) }

// Put takes back a buffer, whose bytes must no longer be in use.
func Put(b *bytes.Buffer) {
	if b.Reset(); b.Cap() <= largestKept {
		spare.Put(b)
	}
}
