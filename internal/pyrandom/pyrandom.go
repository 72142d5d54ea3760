// Package pyrandom draws what Python's random module draws from the same seed.
// Trees use that to give each device a stable minute or server, which must not
// change when the device moves to saltgate.
package pyrandom

import (
	"crypto/sha512"
	"errors"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"

	"saltgate/internal/value"
)

const stateSize = 624

// Random is Python's Mersenne Twister.
type Random struct {
	state [stateSize]uint32
	next  int
}

// New is random.Random(seed), for an int, a text, or nil for an unpredictable one.
func New(seed value.Value) (*Random, error) {
	n := new(big.Int)
	switch seed := value.Plain(seed).(type) {
	case nil:
		n.SetUint64(rand.Uint64())
	case int:
		n.SetInt64(int64(seed))
	case *big.Int:
		n.Set(seed)
	case string:
		sum := sha512.Sum512([]byte(seed))
		n.SetBytes(append([]byte(seed), sum[:]...))
	default:
		return nil, fmt.Errorf("a seed must be a whole number or text, not %s", value.TypeName(seed))
	}
	octets := n.Bytes()
	slices.Reverse(octets)
	key := make([]uint32, max(1, (len(octets)+3)/4))
	for i, octet := range octets {
		key[i/4] |= uint32(octet) << (i % 4 * 8)
	}
	r := &Random{}
	r.seed(key)
	return r, nil
}

// seed is init_by_array of the reference generator.
func (r *Random) seed(key []uint32) {
	s := &r.state
	spread := func(i int) uint32 { return s[i-1] ^ s[i-1]>>30 }
	s[0] = 19650218
	for i := 1; i < stateSize; i++ {
		s[i] = 1812433253*spread(i) + uint32(i)
	}
	i := 1
	mix := func(multiplier, addend uint32) {
		s[i] = (s[i] ^ spread(i)*multiplier) + addend
		if i++; i == stateSize {
			s[0], i = s[stateSize-1], 1
		}
	}
	for k := range max(stateSize, len(key)) {
		mix(1664525, key[k%len(key)]+uint32(k%len(key)))
	}
	for range stateSize - 1 {
		mix(1566083941, -uint32(i))
	}
	s[0] = 1 << 31
}

func (r *Random) word() uint64 {
	s, i := &r.state, r.next
	r.next = (i + 1) % stateSize
	y := s[i]&(1<<31) | s[r.next]&^(1<<31)
	y = s[(i+397)%stateSize] ^ y>>1 ^ (y&1)*0x9908b0df
	s[i] = y
	y ^= y >> 11
	y ^= y << 7 & 0x9d2c5680
	y ^= y << 15 & 0xefc60000
	return uint64(y ^ y>>18)
}

// Below is randrange(n), for a positive n.
func (r *Random) Below(n int) int {
	for width := bits.Len(uint(n)); ; {
		drawn := r.word()
		if width <= 32 {
			drawn >>= 32 - width
		} else {
			drawn |= r.word() >> (64 - width) << 32
		}
		if drawn < uint64(n) {
			return int(drawn)
		}
	}
}

// Sample is Salt's: random.sample, seeded with the SHA-512 of a seed that is text.
func Sample(items []value.Value, size int, seed value.Value) (value.Value, error) {
	if text, ok := value.Plain(seed).(string); ok {
		seed = fmt.Sprintf("%x", sha512.Sum512([]byte(text)))
	}
	r, err := New(seed)
	if err != nil {
		return nil, err
	}
	if size < 0 || size > len(items) {
		return nil, errors.New("Sample larger than population or is negative")
	}
	// Python draws from a shrinking pool up to this size, and by rejection beyond it.
	poolLimit := 21.0
	if size > 5 {
		poolLimit += math.Pow(4, math.Ceil(math.Log(float64(3*size))/math.Log(4)))
	}
	pool, taken, sample := slices.Clone(items), map[int]bool{}, value.NewList()
	for len(sample.Items) < size {
		i := r.Below(len(pool))
		if !taken[i] {
			sample.Append(pool[i])
		}
		if last := len(pool) - 1; float64(len(items)) <= poolLimit {
			pool[i], pool = pool[last], pool[:last]
		} else {
			taken[i] = true
		}
	}
	return sample, nil
}
