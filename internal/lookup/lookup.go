// Package lookup picks values out of grains, pillar and other nested data, the
// same way for every function and filter that does so.
package lookup

import (
	"errors"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
)

// Find follows a key, which is a delimited path, a list of keys, or one key
// that is not text.
func Find(data, key value.Value, delimiter string) (value.Value, bool) {
	key = value.Plain(key)
	if path, ok := key.(string); ok {
		return value.Lookup(data, path, delimiter)
	}
	if keys, ok := value.Items(key); ok {
		return value.LookupKeys(data, keys...)
	}
	return value.LookupKeys(data, key)
}

// Get is Find with a value for what is missing.
func Get(data, key, missing value.Value, delimiter string) value.Value {
	if v, ok := Find(data, key, delimiter); ok {
		return v
	}
	return missing
}

// Each maps every one of keys to what Get gives for it.
func Each(data value.Value, keys []value.Value, missing value.Value, delimiter string) *value.Dict {
	found := value.NewDict(len(keys))
	for _, key := range keys {
		found.Set(key, Get(data, key, missing, delimiter))
	}
	return found
}

// FilterBy is the look-up of a map.jinja. It takes the entry of table whose key,
// a glob, matches the value at key in data, or else the entry named fallback.
// That is laid over the entry named base, and merge over both.
func FilterBy(table *value.Dict, data, key, merge, fallback, base value.Value) (value.Value, error) {
	chosen := choose(table, Get(data, key, value.NewList(), ":"))
	if chosen == nil {
		chosen, _ = table.Get(fallback)
	}
	if common, ok := table.Get(base); ok && value.Truthy(base) {
		commonDict, isDict := common.(*value.Dict)
		own, ownIsDict := chosen.(*value.Dict)
		switch {
		case chosen == nil:
			chosen = common
		case isDict && ownIsDict:
			chosen = commonDict.Merged(own, false)
		case isDict:
			return nil, errors.New("filter_by default and look-up values must both be dictionaries.")
		}
	}
	return Overlay(chosen, merge, false)
}

func choose(table *value.Dict, found value.Value) value.Value {
	candidates, ok := value.Items(found)
	if !ok {
		candidates = []value.Value{found}
	}
	for _, candidate := range candidates {
		text := value.Str(candidate)
		for key, entry := range table.All() {
			if pattern := value.Str(key); text != pattern && !pyre.Fnmatch(text, pattern) {
				continue
			}
			if entry != nil {
				return entry
			}
			break
		}
	}
	return nil
}

// Overlay applies the merge argument of a filter_by to the chosen entry, in place.
func Overlay(chosen, merge value.Value, mergeLists bool) (value.Value, error) {
	upd, mergeIsDict := merge.(*value.Dict)
	dest, isDict := chosen.(*value.Dict)
	switch {
	case !value.Truthy(merge):
		return chosen, nil
	case !mergeIsDict:
		return nil, errors.New("filter_by merge argument must be a dictionary.")
	case chosen == nil:
		return merge, nil
	case !isDict:
		return nil, errors.New("filter_by cannot merge into a " + value.TypeName(chosen))
	}
	dest.Merge(upd.Copy(), mergeLists)
	return dest, nil
}
