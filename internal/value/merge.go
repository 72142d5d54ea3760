package value

import "fmt"

// Merge lays upd over d in place, as Salt's recursive update does: dicts merge
// key by key, and anything else replaces what was there. With mergeLists, a
// list instead gains the elements that it lacks. Afterwards d shares upd's values.
func (d *Dict) Merge(upd *Dict, mergeLists bool) { d.merge(upd, mergeLists, 0, new(int)) }

// Merged is Merge on a copy of d.
func (d *Dict) Merged(upd *Dict, mergeLists bool) *Dict {
	merged := d.Copy()
	merged.Merge(upd, mergeLists)
	return merged
}

func (d *Dict) merge(upd *Dict, mergeLists bool, depth int, steps *int) {
	if d == upd {
		return
	}
	// A mapping that holds one other many times over is small, but its merge is not.
	if *steps += upd.Len(); *steps > maxMerged {
		panic(Fault(fmt.Sprintf("a merge went past the limit of %d keys", maxMerged)))
	}
	for key, val := range upd.All() {
		old, _ := d.Get(key)
		switch old := old.(type) {
		case *Dict:
			if sub, ok := val.(*Dict); ok {
				old.merge(sub, mergeLists, deeper(depth), steps)
				continue
			}
		case *List:
			if list, ok := val.(*List); ok && mergeLists {
				val = union(old, list)
			}
		}
		d.Set(key, val)
	}
}

// union returns a copy of base, then the elements of more that base lacks.
func union(base, more *List) *List {
	hashed := NewDict(len(base.Items))
	var unhashable []Value
	for _, item := range base.Items {
		if Hashable(item) == nil {
			hashed.Set(item, nil)
		} else {
			unhashable = append(unhashable, item)
		}
	}
	merged := Copy(base).(*List)
	for _, item := range more.Items {
		var present bool
		if Hashable(item) == nil {
			present = hashed.Has(item)
		} else {
			present = Contains(unhashable, item)
		}
		if !present {
			merged.Append(item)
		}
	}
	return merged
}
