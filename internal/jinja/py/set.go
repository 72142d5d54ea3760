package py

import "saltgate/internal/value"

// Set is Python's set. Python's order changes from run to run; ours is that of insertion.
type Set struct{ members *value.Dict }

// NewSet returns the set of items.
func NewSet(items ...Value) *Set {
	s := &Set{value.NewDict(len(items))}
	for _, item := range items {
		s.members.Set(item, nil)
	}
	return s
}

// TypeName implements value.Object.
func (*Set) TypeName() string { return "set" }

// Repr implements value.Object.
func (s *Set) Repr() string {
	if s.Len() == 0 {
		return "set()"
	}
	list := value.Repr(s.Plain())
	return "{" + list[1:len(list)-1] + "}"
}

// Plain implements value.Wrapper: a set is sent and serialised as a list.
func (s *Set) Plain() Value { return value.NewList(s.members.Keys()...) }

// Len implements Sized.
func (s *Set) Len() int { return s.members.Len() }

// Iter implements Iterable.
func (s *Set) Iter() Next { return Iter(s.members) }

// Contains implements Container.
func (s *Set) Contains(v Value) bool { return s.members.Has(v) }
