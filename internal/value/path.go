package value

import (
	"strconv"
	"strings"
)

// Lookup follows a path such as "bgp:peers:0" the way grains.get and
// pillar.get do.
func Lookup(data Value, path, delimiter string) (Value, bool) {
	if delimiter == "" {
		return LookupKeys(data, path)
	}
	for key := range strings.SplitSeq(path, delimiter) {
		var found bool
		if data, found = child(data, key); !found {
			return nil, false
		}
	}
	return data, true
}

// LookupKeys is Lookup for a path that is already split.
func LookupKeys(data Value, keys ...Value) (Value, bool) {
	for _, key := range keys {
		var found bool
		if data, found = child(data, key); !found {
			return nil, false
		}
	}
	return data, true
}

func child(parent, key Value) (Value, bool) {
	text, isText := key.(string)
	switch parent := parent.(type) {
	case *Dict:
		if v, ok := parent.Get(key); ok || !isText {
			return v, ok
		}
		if typed, ok := typedKey(text); ok {
			return parent.Get(typed)
		}
	case *List:
		if isText {
			if n, err := strconv.Atoi(strings.TrimSpace(text)); err == nil {
				key = n
			}
		}
		return listChild(parent.Items, key)
	}
	return nil, false
}

// listChild prefers the key of a dict in the list to a position in it.
func listChild(items []Value, key Value) (Value, bool) {
	for _, item := range items {
		if d, ok := item.(*Dict); ok {
			if v, ok := d.Get(key); ok {
				return v, true
			}
		}
	}
	i, ok := key.(int)
	if i < 0 {
		i += len(items)
	}
	if !ok || i < 0 || i >= len(items) {
		return nil, false
	}
	return items[i], true
}

// typedKey reads a path's step as a key that is not text, so that "vlans:10"
// finds the number 10.
func typedKey(step string) (Value, bool) {
	if n, err := strconv.Atoi(step); err == nil {
		return n, true
	}
	if f, err := strconv.ParseFloat(step, 64); err == nil && strings.Contains(step, ".") {
		return f, true
	}
	switch step {
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return true, true
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return false, true
	case "None", "null", "Null", "NULL", "~":
		return nil, true
	}
	return nil, false
}
