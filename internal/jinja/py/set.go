package py

import "saltgate/internal/value"

// Set is Python's set. Python's order changes from run to run; ours is that of insertion.
type Set struct{ members *value.Dict }

// NewSet returns the set of items.
func NewSet(items ...Value) *Set {
	s := &Set{value.NewDict(len(items))}
	s.add(items...)
	return s
}

// TypeName implements value.Object.
func (*Set) TypeName() string { return "set" }

// Repr implements value.Object.
func (s *Set) Repr() string {
	if s.Len() == 0 {
		return "set()"
	}
	list := reprHeld(s)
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

func (s *Set) held() Value { return s.Plain() }

// filtered returns the members that are in other, or those that are not.
func (s *Set) filtered(other Value, in bool) *Set {
	others, kept := NewSet(Items(other)...), NewSet()
	for member := range s.members.All() {
		if others.Contains(member) == in {
			kept.add(member)
		}
	}
	return kept
}

func (s *Set) add(items ...Value) {
	for _, item := range items {
		s.members.Set(item, nil)
	}
	CheckItems(s.Len())
}

// isSetLike reports whether v compares as a set does.
func isSetLike(v Value) bool {
	_, ok := v.(*Set)
	return ok || isSetView(v)
}

func isSetOrView(v Value) bool {
	switch v.(type) {
	case *Set, *View:
		return true
	}
	return false
}

func subset(a, b Value) bool {
	for item := range All(a) {
		if !In(item, b) {
			return false
		}
	}
	return true
}

func setMethods() methods {
	ms := methods{
		"add":        on("item, /", func(s *Set, a Args) Value { s.add(a.Pos[0]); return nil }),
		"discard":    on("item, /", func(s *Set, a Args) Value { s.members.Delete(a.Pos[0]); return nil }),
		"clear":      on("", func(s *Set, _ Args) Value { s.members = value.NewDict(0); return nil }),
		"copy":       on("", func(s *Set, _ Args) Value { return &Set{s.members.Clone()} }),
		"isdisjoint": on("other, /", isDisjoint),
		"issubset":   on("other, /", func(s *Set, a Args) Value { return s.filtered(a.Pos[0], false).Len() == 0 }),
		"issuperset": on("other, /", func(s *Set, a Args) Value { return subset(a.Pos[0], s) }),
		"remove": on("item, /", func(s *Set, a Args) Value {
			if _, ok := s.members.Delete(a.Pos[0]); !ok {
				panic(keyError(a.Pos[0]))
			}
			return nil
		}),
		"pop": on("", func(s *Set, _ Args) Value {
			for member := range s.members.All() {
				s.members.Delete(member)
				return member
			}
			panic(Errorf("pop from an empty set"))
		}),
	}
	combine := func(name, inPlace, params string, with func(s *Set, other Value) *Set) {
		result := func(s *Set, a Args) *Set {
			s = &Set{s.members.Clone()}
			for _, other := range a.Pos {
				s = with(s, other)
			}
			return s
		}
		ms[name] = on(params, func(s *Set, a Args) Value { return result(s, a) })
		ms[inPlace] = on(params, func(s *Set, a Args) Value { *s = *result(s, a); return nil })
	}
	combine("union", "update", "*others", func(s *Set, other Value) *Set { s.add(Items(other)...); return s })
	combine("intersection", "intersection_update", "*others", func(s *Set, other Value) *Set { return s.filtered(other, true) })
	combine("difference", "difference_update", "*others", func(s *Set, other Value) *Set { return s.filtered(other, false) })
	combine("symmetric_difference", "symmetric_difference_update", "other, /", func(s *Set, other Value) *Set {
		others := NewSet(Items(other)...)
		result := s.filtered(others, false)
		result.add(Items(others.filtered(s, false))...)
		return result
	})
	return ms
}

func isDisjoint(self Value, a Args) Value {
	for item := range All(a.Pos[0]) {
		if In(item, self) {
			return false
		}
	}
	return true
}
