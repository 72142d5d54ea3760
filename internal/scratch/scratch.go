// Package scratch lends buffers for bytes that are on their way elsewhere, so
// that a reply allocates its size once, and an idle device holds nothing.
package scratch

import (
	"bytes"
	"sync"
)

// largestKept keeps one huge reply from holding its memory for as long as small ones follow.
const largestKept = 2 << 20

// Pool has the buffers of one use. If uses shared them, each of a thousand waiting commands could hold the largest.
type Pool struct{ spare sync.Pool }

// Get returns an empty buffer.
func (p *Pool) Get() *bytes.Buffer {
	if b, ok := p.spare.Get().(*bytes.Buffer); ok {
		return b
	}
	return new(bytes.Buffer)
}

// Put takes back a buffer, whose bytes must no longer be in use.
func (p *Pool) Put(b *bytes.Buffer) {
	if b.Reset(); b.Cap() <= largestKept {
		p.spare.Put(b)
	}
}

// ReadSize returns how much to ask a stream for, after total bytes of one reply.
// Short replies, which a pool waits for by the thousand, get a small buffer. A
// long one is read in large steps, since SSH may acknowledge each of them.
func ReadSize(total int) int { return min(max(4*total, 2<<10), 128<<10) }
