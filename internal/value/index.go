package value

import (
	"hash/maphash"
	"math/bits"
)

var indexSeed = maphash.MakeSeed()

// index is a hash table of positions in a dict's entries, each plus one. Beside
// a Go map it takes a fifth of the room, is copied in one move, and holds no
// pointers for the collector, which counts with a pillar for each of 10,000
// minions. A deleted entry keeps its slot, and matches no key.
type index []int32

// newIndex returns one that fits size entries. Its length is a power of two.
func newIndex(size int) index { return make(index, 1<<bits.Len(uint(2*size-1))) }

func (x index) fits(size int) bool { return 2*size <= len(x) }

func (x index) first(hash any) int {
	return int(maphash.Comparable(indexSeed, hash) & uint64(len(x)-1))
}

func (x index) next(slot int) int { return (slot + 1) & (len(x) - 1) }

func (x index) add(hash any, position int) {
	slot := x.first(hash)
	for x[slot] != 0 {
		slot = x.next(slot)
	}
	x[slot] = int32(position + 1)
}
