package expect

import (
	"saltgate/internal/pyre"
	"saltgate/internal/value"
)

// Occurs reports whether got holds what the napalm beacon's pattern describes.
// Each key of a mapping must match, and the key "*" stands for any. A list
// matches if any of its items does. Text is a regular expression, from the
// start and in any case, or against a number a bound such as "> 5".
func Occurs(pattern, got value.Value) (bool, error) {
	if choices, ok := value.Items(pattern); ok {
		return anyOf(choices, func(choice value.Value) (bool, error) { return Occurs(choice, got) })
	}
	if items, ok := value.Items(got); ok {
		return occursInAny(pattern, items)
	}
	switch pattern := pattern.(type) {
	case *value.Dict:
		return occursInDict(pattern, got)
	case string:
		return occursAsText(pattern, got)
	}
	return value.Equal(pattern, got), nil
}

func occursInDict(pattern *value.Dict, got value.Value) (bool, error) {
	actual, ok := got.(*value.Dict)
	if !ok {
		return false, nil
	}
	for key, want := range pattern.All() {
		var candidates []value.Value
		if key == "*" {
			for _, v := range actual.All() {
				candidates = append(candidates, v)
			}
		} else if v, ok := actual.Get(key); ok {
			candidates = append(candidates, v)
		}
		if found, err := occursInAny(want, candidates); err != nil || !found {
			return false, err
		}
	}
	return true, nil
}

func occursAsText(pattern string, got value.Value) (bool, error) {
	switch got := got.(type) {
	case int:
		return occursAsText(pattern, float64(got))
	case float64:
		test := bound(pattern)
		return test != nil && test(got), nil
	case string:
		re, err := pyre.Compile(pattern, pyre.IgnoreCase)
		if err != nil {
			return false, err
		}
		m, err := re.Match(got)
		return m != nil, err
	}
	return false, nil
}

func occursInAny(pattern value.Value, items []value.Value) (bool, error) {
	return anyOf(items, func(item value.Value) (bool, error) { return Occurs(pattern, item) })
}

func anyOf(items []value.Value, test func(value.Value) (bool, error)) (bool, error) {
	for _, item := range items {
		if found, err := test(item); found || err != nil {
			return found, err
		}
	}
	return false, nil
}
