package apijob

import (
	"fmt"
	"regexp"

	"saltgate/internal/secret"
	"saltgate/internal/value"
)

// SameScalar is Python's ==, except that true is not 1.
func SameScalar(a, b value.Value) bool {
	_, aIsBool := a.(bool)
	_, bIsBool := b.(bool)
	return aIsBool == bIsBool && value.Equal(a, b)
}

var secretKey = regexp.MustCompile(`(?i)(?:password|passwd|passphrase|secret|community|key|key.?string|key.?value|psk|token)s?$`)

// Mask returns copies of a resource before and after a change, without what
// lies below a key such as password. Different secrets are numbered, so that
// the change of one still shows.
func Mask(before, after value.Value) (maskedBefore, maskedAfter value.Value) {
	m := masker{}
	return m.mask(before, false), m.mask(after, false)
}

type masker map[string]string

func (m masker) mask(v value.Value, hidden bool) value.Value {
	switch v := v.(type) {
	case nil, bool:
		return v
	case *value.Dict:
		masked := value.NewDict(v.Len())
		for key, item := range v.All() {
			masked.Set(key, m.mask(item, hidden || secretKey.MatchString(value.Str(key))))
		}
		return masked
	}
	if items, ok := value.Items(v); ok {
		masked := make([]value.Value, len(items))
		for i, item := range items {
			masked[i] = m.mask(item, hidden)
		}
		return value.NewList(masked...)
	}
	if !hidden {
		return v
	}
	text := value.Repr(v)
	if m[text] == "" {
		m[text] = fmt.Sprintf("%s (%d)", secret.Mask, len(m)+1)
	}
	return m[text]
}
