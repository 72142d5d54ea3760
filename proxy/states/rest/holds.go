package rest

import (
	"slices"

	"saltgate/internal/value"
	"saltgate/proxy/netjob/apijob"
)

// holds reports whether data has all that is wanted. An object may have more
// fields, and a missing one counts as null. A list must have the same items, in order.
func holds(data, wanted value.Value) bool {
	if want, ok := wanted.(*value.Dict); ok {
		have, ok := data.(*value.Dict)
		for key, v := range want.All() {
			member, _ := have.Get(key)
			ok = ok && holds(member, v)
		}
		return ok
	}
	if want, ok := value.Items(wanted); ok {
		have, ok := value.Items(data)
		return ok && slices.EqualFunc(have, want, holds)
	}
	return apijob.SameScalar(data, wanted)
}

// only returns the fields of data that wanted names.
func only(data, wanted value.Value) value.Value {
	have, isDict := data.(*value.Dict)
	want, wantsDict := wanted.(*value.Dict)
	if !isDict || !wantsDict {
		return data
	}
	part := value.NewDict(want.Len())
	for key, v := range want.All() {
		if member, ok := have.Get(key); ok {
			part.Set(key, only(member, v))
		}
	}
	return part
}

// without returns data less the fields of those names, at any depth.
func without(data value.Value, names []value.Value) value.Value {
	if fields, ok := data.(*value.Dict); ok {
		rest := value.NewDict(fields.Len())
		for key, v := range fields.All() {
			if !value.Contains(names, key) {
				rest.Set(key, without(v, names))
			}
		}
		return rest
	}
	items, ok := value.Items(data)
	if !ok {
		return data
	}
	rest := make([]value.Value, len(items))
	for i, item := range items {
		rest[i] = without(item, names)
	}
	return value.NewList(rest...)
}
