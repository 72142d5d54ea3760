package netconf

import (
	"crypto/sha256"
	"encoding/xml"
	"slices"
)

// predict returns what merging an edit would change, without the models. set
// is the configuration as it was written, and inForce includes the defaults.
// Where it cannot tell, it errs towards a change, so that the edit is sent.
func predict(edit, set, inForce []*element) (changes []change) {
	written, effective := index(set), index(inForce)
	for _, e := range edit {
		switch e.operation {
		case "delete", "remove":
			changes = append(changes, written.removal(e)...)
		case "replace":
			if e.inner == nil && e.value != "" {
				changes = append(changes, merging(e, written, effective)...)
			} else if old := written.find(e); old == nil {
				changes = append(changes, change{mark: '+', element: e})
			} else {
				changes = append(changes, compare([]*element{old}, []*element{e})...)
			}
		case "", "merge", "create":
			changes = append(changes, merging(e, written, effective)...)
		default:
			changes = append(changes, change{mark: '+', element: e})
		}
	}
	return changes
}

func merging(e *element, written, effective siblings) []change {
	now := effective.find(e)
	if now == nil && (e.inner == nil || e.key() != nil) {
		return []change{{mark: '+', element: e}}
	}
	if e.inner == nil {
		return nil
	}
	return inside(e, predict(e.inner, innerOf(written.find(e)), innerOf(now)))
}

func innerOf(e *element) []*element {
	if e == nil {
		return nil
	}
	return e.inner
}

// siblings finds an edit's element among those that a device holds.
type siblings struct {
	named map[xml.Name][]*element
	// holding lists the elements of a name by each of their own leaves. A leaf is listed by itself.
	holding map[holder][]*element
}

type holder struct {
	name xml.Name
	leaf [sha256.Size]byte
}

func index(elements []*element) siblings {
	s := siblings{holding: map[holder][]*element{}}
	_, s.named = byName(elements)
	for _, e := range elements {
		for _, leaf := range settings(e) {
			s.holding[holder{e.name, leaf.digest}] = append(s.holding[holder{e.name, leaf.digest}], e)
		}
	}
	return s
}

// settings returns an element's leaves, or itself if it is one.
func settings(e *element) []*element {
	if e.inner == nil && e.value != "" {
		return []*element{e}
	}
	return slices.DeleteFunc(slices.Clone(e.inner), func(leaf *element) bool { return !leaf.isSetting() })
}

// find returns the sibling that has all of e's leaves, and so its keys, or failing that its first one.
func (s siblings) find(e *element) *element {
	leaves := settings(e)
	if e.inner == nil && leaves != nil {
		return first(s.holding[holder{e.name, e.digest}])
	}
	if e.key() == nil {
		// An empty leaf is not the same as one with a value.
		if old := first(s.named[e.name]); old != nil && old.value == e.value {
			return old
		}
		return nil
	}
	byKey := s.holding[holder{e.name, e.key().digest}]
	fewest := byKey
	for _, leaf := range leaves {
		if holders := s.holding[holder{e.name, leaf.digest}]; len(holders) < len(fewest) {
			fewest = holders
		}
	}
	for _, old := range fewest {
		held := map[[sha256.Size]byte]bool{}
		for _, leaf := range old.inner {
			held[leaf.digest] = true
		}
		if !slices.ContainsFunc(leaves, func(leaf *element) bool { return !held[leaf.digest] }) {
			return old
		}
	}
	return first(byKey)
}

func (s siblings) removal(e *element) []change {
	old, named := s.find(e), s.named[e.name]
	switch {
	case old == nil && e.inner == nil && len(named) == 1:
		// A leaf goes whatever value is given, though a lone item of a leaf-list, which looks the same, would stay.
		old = e
		if e.value == "" {
			old = named[0]
		}
	case old == nil:
		return nil
	case e.key() != nil && predict(settings(e), old.inner, old.inner) != nil:
		old = e // It may be another entry, with the same first key.
	}
	return []change{{mark: '-', element: old}}
}

func first(elements []*element) *element {
	if len(elements) == 0 {
		return nil
	}
	return elements[0]
}
