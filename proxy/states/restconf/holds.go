package restconf

import (
	"slices"

	"saltgate/internal/value"
	"saltgate/proxy/netjob/apijob"
)

// holds reports whether sending wanted would leave the data as it is. A merge
// keeps whatever it does not name, and a replacement does not.
func holds(data, wanted value.Value, merge bool) bool {
	have, want := entries(data), entries(wanted)
	switch {
	case !merge:
		return slices.EqualFunc(have, want, func(a, b value.Value) bool { return entryHolds(a, b, false) })
	case len(have) == 1 && len(want) == 1:
		return entryHolds(have[0], want[0], true)
	}
	// Without the schema, a list's keys are not known. They are among an
	// entry's leaves, so only those who share its rarest leaf can hold it.
	sharing := map[leaf][]value.Value{}
	for _, entry := range have {
		for _, l := range leaves(entry) {
			sharing[l] = append(sharing[l], entry)
		}
	}
	for _, entry := range want {
		candidates := have
		for _, l := range leaves(entry) {
			if len(sharing[l]) < len(candidates) {
				candidates = sharing[l]
			}
		}
		if !slices.ContainsFunc(candidates, func(candidate value.Value) bool { return entryHolds(candidate, entry, true) }) {
			return false
		}
	}
	return true
}

// entries takes a lone value for a list of one, since servers write one entry of a list either way.
func entries(v value.Value) []value.Value {
	if items, ok := value.Items(v); ok {
		return items
	}
	return []value.Value{v}
}

func entryHolds(data, wanted value.Value, merge bool) bool {
	have, isDict := data.(*value.Dict)
	want, wantsDict := wanted.(*value.Dict)
	if !isDict || !wantsDict {
		return apijob.SameScalar(data, wanted)
	}
	for key, v := range want.All() {
		if member, ok := have.Get(key); !ok || !holds(member, v, merge) {
			return false
		}
	}
	return merge || have.Len() == want.Len()
}

type leaf struct{ name, text string }

func leaves(entry value.Value) (found []leaf) {
	members, ok := entry.(*value.Dict)
	if !ok {
		return []leaf{{"", value.Repr(entry)}}
	}
	for name, v := range members.All() {
		switch v.(type) {
		case string, int:
			found = append(found, leaf{value.Str(name), value.Repr(v)})
		}
	}
	return found
}
