package drivers

import (
	"encoding/json"
	"fmt"
	"iter"

	"saltgate/internal/keyindex"
)

// Table is a map that keeps its keys in the order of their first insertion,
// because templates iterate over results in the device's order. The zero value
// is empty and ready to use. As with a slice, a copy must not be changed while
// the original is in use.
type Table[K comparable, V any] struct {
	// entries have, beyond their length, the zero ones that are to be used next.
	entries []*tableEntry[K, V]
	index   *keyindex.Index[K] // nil while the table is small
}

type tableEntry[K comparable, V any] struct {
	key   K
	value V
}

// Most tables are tiny, and a search through these few keys beats an index.
const smallTable = 8

// Len returns the number of keys.
func (t Table[K, V]) Len() int { return len(t.entries) }

// Find returns the key's value, to read or change in place, or nil.
func (t Table[K, V]) Find(key K) *V {
	if t.index != nil {
		for i := range t.index.Candidates(key) {
			if e := t.entries[i]; e.key == key {
				return &e.value
			}
		}
		return nil
	}
	for _, e := range t.entries {
		if e.key == key {
			return &e.value
		}
	}
	return nil
}

// At is Find, but adds a zero value for a new key. The pointer stays valid as the table grows.
func (t *Table[K, V]) At(key K) *V {
	if v := t.Find(key); v != nil {
		return v
	}
	n := len(t.entries)
	if n == cap(t.entries) {
		t.Grow(n/2 + 1)
	}
	t.entries = t.entries[:n+1]
	added := t.entries[n]
	if added.key = key; t.index != nil {
		t.index.Add(key, n)
	}
	return &added.value
}

// Grow makes room for n more keys at once.
func (t *Table[K, V]) Grow(n int) {
	size := len(t.entries) + n
	if size <= cap(t.entries) {
		return
	}
	entries := append(make([]*tableEntry[K, V], 0, size), t.entries[:cap(t.entries)]...)
	block := make([]tableEntry[K, V], size-len(entries))
	for i := range block {
		entries = append(entries, &block[i])
	}
	t.entries = entries[:len(t.entries)]
	if size > smallTable && !t.index.Fits(size) {
		t.index = keyindex.New[K](size)
		for i, e := range t.entries {
			t.index.Add(e.key, i)
		}
	}
}

// Set stores a value. A key that is already there keeps its place.
func (t *Table[K, V]) Set(key K, value V) { *t.At(key) = value }

// All yields the keys and values in order.
func (t Table[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for _, e := range t.entries {
			if !yield(e.key, e.value) {
				return
			}
		}
	}
}

// Keys returns the keys in order.
func (t Table[K, V]) Keys() []K {
	keys := make([]K, len(t.entries))
	for i, e := range t.entries {
		keys[i] = e.key
	}
	return keys
}

// Filter returns a table of the entries that keep accepts.
func (t Table[K, V]) Filter(keep func(K, V) bool) Table[K, V] {
	var kept Table[K, V]
	for key, value := range t.All() {
		if keep(key, value) {
			kept.Set(key, value)
		}
	}
	return kept
}

// Entry implements value.Ordered.
func (t Table[K, V]) Entry(i int) (key, value any) {
	e := t.entries[i]
	if label, ok := any(&e.key).(*Label); ok {
		return label.key, &e.value
	}
	return &e.key, &e.value
}

// MarshalJSON writes an object in the table's order, with numbers as quoted keys.
func (t Table[K, V]) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for key, value := range t.All() {
		name, err := json.Marshal(fmt.Sprint(key))
		if err != nil {
			return nil, err
		}
		body, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(append(append(out, name...), ':'), body...)
	}
	return append(out, '}'), nil
}

// Label is a key that NAPALM gives as a number on some platforms and as text
// on others. A template that indexes with the wrong one finds nothing.
type Label struct{ key any }

// Named is a key that is text, even if it is all digits.
func Named(name string) Label { return Label{name} }

// Numbered is a key that is a number.
func Numbered(n int) Label { return Label{n} }

// String returns the key as text.
func (l Label) String() string { return fmt.Sprint(l.key) }
