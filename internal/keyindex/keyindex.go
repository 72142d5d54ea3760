// Package keyindex finds keys in a slice by their hash.
package keyindex

import (
	"hash/maphash"
	"iter"
	"math/bits"
	"slices"
)

var seed = maphash.MakeSeed()

// Index is a hash table of positions in its owner's slice. Beside a Go map it
// takes a fifth of the room, is copied in one move, and holds no pointers for
// the collector, which counts with a pillar for each of 10,000 minions. Nothing
// is removed from it, and it does not grow: the owner makes a larger one.
type Index[K comparable] struct {
	// slots hold a position plus one. Their number is a power of two.
	slots []int32
}

// New returns an index that fits size keys, which is at least one.
func New[K comparable](size int) *Index[K] {
	return &Index[K]{make([]int32, 1<<bits.Len(uint(2*size-1)))}
}

// Clone returns a copy, or nil for nil.
func (x *Index[K]) Clone() *Index[K] {
	if x == nil {
		return nil
	}
	return &Index[K]{slices.Clone(x.slots)}
}

// Fits reports whether there is room for size keys in all. Nil has none.
func (x *Index[K]) Fits(size int) bool { return x != nil && 2*size <= len(x.slots) }

func (x *Index[K]) first(key K) int {
	return int(maphash.Comparable(seed, key) & uint64(len(x.slots)-1))
}

func (x *Index[K]) next(slot int) int { return (slot + 1) & (len(x.slots) - 1) }

// Candidates yields the positions at which the key may be.
func (x *Index[K]) Candidates(key K) iter.Seq[int] {
	return func(yield func(int) bool) {
		for slot := x.first(key); x.slots[slot] != 0 && yield(int(x.slots[slot])-1); {
			slot = x.next(slot)
		}
	}
}

// Add records where a key is.
func (x *Index[K]) Add(key K, position int) {
	slot := x.first(key)
	for x.slots[slot] != 0 {
		slot = x.next(slot)
	}
	x.slots[slot] = int32(position + 1)
}
