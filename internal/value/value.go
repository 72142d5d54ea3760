// Package value is Python's data model, as far as Salt shows it: the values
// that templates, YAML, msgpack, pillar and grains have in common.
package value

import (
	"fmt"
	"math/big"
)

// Value is one of nil, bool, int, *big.Int (only beyond int's range), float64,
// string, Bytes, Tuple, *List, *Dict and Object.
type Value = any

// Bytes is Python's bytes.
type Bytes string

// Tuple is Python's tuple. It is never changed once built.
type Tuple []Value

// List is Python's list: whoever holds the pointer sees each change.
type List struct{ Items []Value }

// Object is a value that another package defines. It may also implement
// fmt.Stringer (for Str), Truther and Wrapper. Objects are compared with ==
// and shared by Copy.
type Object interface {
	TypeName() string
	Repr() string
}

// Truther is an Object that can be false.
type Truther interface{ Truthy() bool }

// Wrapper is an Object that compares, hashes and serialises as a plain value,
// the way that Markup does as a string.
type Wrapper interface{ Plain() Value }

// NewList returns a list that owns items.
func NewList(items ...Value) *List { return &List{Items: items} }

// ListOf returns a list of the elements of a typed slice.
func ListOf[T any](items []T) *List {
	list := &List{Items: make([]Value, len(items))}
	for i, item := range items {
		list.Items[i] = item
	}
	return list
}

// Append adds items to the end of the list.
func (l *List) Append(items ...Value) { l.Items = append(l.Items, items...) }

// Items returns the elements of a list or a tuple, without copying them.
func Items(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case *List:
		return v.Items, true
	case Tuple:
		return v, true
	}
	return nil, false
}

// Plain returns what a Wrapper stands for, and any other value as it is.
func Plain(v Value) Value {
	if w, ok := v.(Wrapper); ok {
		return w.Plain()
	}
	return v
}

// FromBig returns n as an int where it fits.
func FromBig(n *big.Int) Value {
	if n.IsInt64() {
		return int(n.Int64())
	}
	return n
}

// Truthy is Python's bool(v).
func Truthy(v Value) bool {
	switch v := v.(type) {
	case nil:
		return false
	case bool:
		return v
	case int:
		return v != 0
	case float64:
		return v != 0
	case string:
		return v != ""
	case Bytes:
		return v != ""
	case Tuple:
		return len(v) > 0
	case *List:
		return len(v.Items) > 0
	case *Dict:
		return v.Len() > 0
	case Truther:
		return v.Truthy()
	case Wrapper:
		return Truthy(v.Plain())
	}
	return true
}

// TypeName is Python's type(v).__name__.
func TypeName(v Value) string {
	switch v := v.(type) {
	case nil:
		return "NoneType"
	case bool:
		return "bool"
	case int, *big.Int:
		return "int"
	case float64:
		return "float"
	case string:
		return "str"
	case Bytes:
		return "bytes"
	case Tuple:
		return "tuple"
	case *List:
		return "list"
	case *Dict:
		return "dict"
	case Object:
		return v.TypeName()
	}
	panic(fmt.Sprintf("%T is not a value", v))
}
