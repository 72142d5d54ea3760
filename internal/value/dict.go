package value

import (
	"fmt"
	"iter"
	"math"
	"math/big"
	"strings"

	"saltgate/internal/keyindex"
)

// indexFrom is the size at which a dict builds a hash index. Most hold a few
// keys, and scanning those is quicker and far smaller.
const indexFrom = 12

// Dict is Python's dict: it keeps insertion order, and 1, 1.0 and True are one
// key. A nil *Dict reads as empty. Concurrent reads are safe.
type Dict struct {
	// keys are only ever appended to, so the rows of a table can share theirs.
	keys, vals []Value
	index      *keyindex.Index[any] // nil while the dict is small
	removed    int                  // vals that are gaps
}

// gap is the value of a deleted entry.
type gap struct{}

// NewDict returns an empty dict with room for size keys.
func NewDict(size int) *Dict {
	d := new(Dict)
	d.makeRoom(size)
	return d
}

func (d *Dict) makeRoom(size int) {
	both := make([]Value, 2*size)
	d.keys, d.vals = append(both[:0:size], d.keys...), append(both[size:size], d.vals...)
}

// add appends an entry, and leaves the index to the caller.
func (d *Dict) add(key, val Value) {
	if len(d.keys) == cap(d.keys) {
		d.makeRoom(max(1, 2*len(d.keys)))
	}
	d.keys, d.vals = append(d.keys, key), append(d.vals, val)
}

func isGap(val Value) bool {
	_, deleted := val.(gap)
	return deleted
}

// DictOf returns a dict of alternating keys and values.
func DictOf(pairs ...Value) *Dict {
	d := NewDict(len(pairs) / 2)
	for i := 0; i < len(pairs); i += 2 {
		d.Set(pairs[i], pairs[i+1])
	}
	return d
}

// Len returns the number of keys.
func (d *Dict) Len() int {
	if d == nil {
		return 0
	}
	return len(d.keys) - d.removed
}

// Get returns the value under key.
func (d *Dict) Get(key Value) (Value, bool) {
	return d.valueAt(d.find(hashKey(key, 0)))
}

// Field is Get for a text key.
func (d *Dict) Field(name string) (Value, bool) { return d.valueAt(d.findText(name)) }

// At returns the value under a text key, or nil.
func (d *Dict) At(name string) Value {
	v, _ := d.Field(name)
	return v
}

// Sub returns the dict under a text key, or nil if there is none.
func (d *Dict) Sub(name string) *Dict {
	sub, _ := d.At(name).(*Dict)
	return sub
}

// Has reports whether key is present.
func (d *Dict) Has(key Value) bool { return d.find(hashKey(key, 0)) >= 0 }

// Set stores val under key. A key that is present keeps its place.
func (d *Dict) Set(key, val Value) {
	hash := hashKey(key, 0)
	if i := d.find(hash); i >= 0 {
		d.vals[i] = val
		return
	}
	d.add(key, val)
	if d.index.Fits(len(d.keys)) {
		d.index.Add(hash, len(d.keys)-1)
	} else {
		d.reindex()
	}
}

// Delete removes key and returns what it held.
func (d *Dict) Delete(key Value) (Value, bool) {
	i := d.find(hashKey(key, 0))
	if i < 0 {
		return nil, false
	}
	val := d.vals[i]
	d.vals[i] = gap{}
	if d.removed++; d.removed > len(d.keys)/2 {
		*d = *d.Clone()
	}
	return val, true
}

// All yields the keys and values in order.
func (d *Dict) All() iter.Seq2[Value, Value] {
	return func(yield func(key, val Value) bool) {
		if d == nil {
			return
		}
		keys := d.keys
		for i, val := range d.vals {
			if !isGap(val) && !yield(keys[i], val) {
				return
			}
		}
	}
}

// Keys returns the keys in order.
func (d *Dict) Keys() []Value {
	keys := make([]Value, 0, d.Len())
	for key := range d.All() {
		keys = append(keys, key)
	}
	return keys
}

// Update sets each of other's keys, like Python's dict.update.
func (d *Dict) Update(other *Dict) {
	for key, val := range other.All() {
		d.Set(key, val)
	}
}

// Clone returns a new dict that shares the values.
func (d *Dict) Clone() *Dict {
	if d != nil && d.removed == 0 {
		clone := &Dict{keys: d.keys, vals: d.vals, index: d.index.Clone()}
		clone.makeRoom(len(d.keys))
		return clone
	}
	clone := NewDict(d.Len())
	for key, val := range d.All() {
		clone.add(key, val)
	}
	clone.reindex()
	return clone
}

func (d *Dict) valueAt(i int) (Value, bool) {
	if i < 0 {
		return nil, false
	}
	return d.vals[i], true
}

func (d *Dict) reindex() {
	if len(d.keys) < indexFrom {
		return
	}
	d.index = keyindex.New[any](cap(d.keys))
	for i, key := range d.keys {
		if !isGap(d.vals[i]) {
			d.index.Add(hashKey(key, 0), i)
		}
	}
}

func (d *Dict) find(hash any) int {
	switch {
	case d == nil:
	case d.index != nil:
		for i := range d.index.Candidates(hash) {
			if hashKey(d.keys[i], 0) == hash && !isGap(d.vals[i]) {
				return i
			}
		}
	default:
		for i, key := range d.keys {
			if hashKey(key, 0) == hash && !isGap(d.vals[i]) {
				return i
			}
		}
	}
	return -1
}

// findText is find without the cost of hashing each key, for the usual case.
func (d *Dict) findText(name string) int {
	if d == nil || d.index != nil {
		return d.find(name)
	}
	for i, key := range d.keys {
		if text, ok := key.(string); (ok && text == name || !ok && hashKey(key, 0) == name) && !isGap(d.vals[i]) {
			return i
		}
	}
	return -1
}

// Hashable returns Python's error for a value that cannot be a key.
func Hashable(v Value) (err error) {
	defer Recover(&err)
	hashKey(v, 0)
	return nil
}

type (
	bigKey   string
	tupleKey string
)

// hashKey returns a Go value that is == for exactly the keys that Python takes
// for equal.
func hashKey(key Value, depth int) any {
	switch k := key.(type) {
	case string, int, nil, Bytes:
		return key
	case bool:
		return boolInt(k)
	case float64:
		if k != math.Trunc(k) || math.IsInf(k, 0) {
			return key
		}
		whole, _ := big.NewFloat(k).Int(nil)
		return hashKey(FromBig(whole), depth)
	case *big.Int:
		return bigKey(k.Text(32))
	case Tuple:
		var text strings.Builder
		for _, item := range k {
			hash := hashKey(item, deeper(depth))
			part := fmt.Sprint(hash)
			fmt.Fprintf(&text, "%T %d %s", hash, len(part), part)
			checkLength(text.Len())
		}
		return tupleKey(text.String())
	case *List, *Dict:
		panic(Fault("unhashable type: '" + TypeName(key) + "'"))
	case Wrapper:
		return hashKey(k.Plain(), deeper(depth))
	}
	return key
}

func boolInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
