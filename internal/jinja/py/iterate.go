package py

import (
	"iter"
	"unicode/utf8"

	"saltgate/internal/value"
)

// Next gives the next element of a loop, or false at its end.
type Next func() (Value, bool)

// Over loops over items.
func Over(items []Value) Next {
	return func() (Value, bool) {
		if len(items) == 0 {
			return nil, false
		}
		item := items[0]
		items = items[1:]
		return item, true
	}
}

// Iterator is a generator: it can be looped over once, has no length, and is always true.
type Iterator struct {
	// Type is Python's name for it, such as "generator" or "zip".
	Type string
	Next Next
}

// TypeName implements value.Object.
func (it *Iterator) TypeName() string { return it.Type }

// Repr implements value.Object.
func (it *Iterator) Repr() string { return "<" + it.Type + " object>" }

// Iter implements Iterable.
func (it *Iterator) Iter() Next { return it.Next }

// CanIter reports whether v can be looped over.
func CanIter(v Value) bool {
	switch v.(type) {
	case string, Markup, value.Bytes, value.Tuple, *value.List, *value.Dict, Iterable:
		return true
	}
	return false
}

// Iter is Python's iter(v).
func Iter(v Value) Next {
	switch v := v.(type) {
	case *value.List:
		i := 0
		return func() (Value, bool) {
			if i >= len(v.Items) {
				return nil, false
			}
			i++
			return v.Items[i-1], true
		}
	case value.Tuple:
		return Over(v)
	case *value.Dict:
		return overDict(v, v.Keys())
	case string:
		return overText(v)
	case Markup:
		return overText(string(v))
	case value.Bytes:
		return func() (Value, bool) {
			if v == "" {
				return nil, false
			}
			b := v[0]
			v = v[1:]
			return int(b), true
		}
	case Iterable:
		return v.Iter()
	}
	panic(Mismatch(v, "'%s' object is not iterable"))
}

// overDict loops over items, which were taken from d.
func overDict(d *value.Dict, items []Value) Next {
	i := 0
	return func() (Value, bool) {
		if i > len(items) {
			return nil, false
		}
		if d.Len() != len(items) {
			panic(Errorf("dictionary changed size during iteration"))
		}
		if i++; i > len(items) {
			return nil, false
		}
		return items[i-1], true
	}
}

func overText(s string) Next {
	return func() (Value, bool) {
		if s == "" {
			return nil, false
		}
		_, size := utf8.DecodeRuneInString(s)
		char := s[:size]
		s = s[size:]
		return char, true
	}
}

// All yields the elements of v.
func All(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for next := Iter(v); ; {
			if item, ok := next(); !ok || !yield(item) {
				return
			}
		}
	}
}

// Items returns the elements of any iterable. The caller must not change them.
func Items(v Value) []Value {
	if items, ok := value.Items(v); ok {
		return items
	}
	var items []Value
	for item := range All(v) {
		items = append(items, item)
		CheckItems(len(items))
	}
	return items
}

// Len is Python's len(v).
func Len(v Value) int {
	switch v := v.(type) {
	case string:
		return utf8.RuneCountInString(v)
	case Markup:
		return utf8.RuneCountInString(string(v))
	case value.Bytes:
		return len(v)
	case value.Tuple:
		return len(v)
	case *value.List:
		return len(v.Items)
	case Sized:
		return v.Len()
	}
	panic(Mismatch(v, "object of type '%s' has no len()"))
}

// Unpack returns the elements of v, which must number count. The caller must not change them.
func Unpack(v Value, count int) []Value {
	if !CanIter(v) {
		panic(Mismatch(v, "cannot unpack non-iterable %s object"))
	}
	items := Items(v)
	switch {
	case len(items) > count:
		panic(Errorf("too many values to unpack (expected %d)", count))
	case len(items) < count:
		panic(Errorf("not enough values to unpack (expected %d, got %d)", count, len(items)))
	}
	return items
}
