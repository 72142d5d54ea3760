package py

import (
	"strings"

	"saltgate/internal/value"
)

// Markup is a str that is safe as HTML. A plain str that is added to it or
// formatted into it gets escaped.
type Markup string

// TypeName implements value.Object.
func (Markup) TypeName() string { return "Markup" }

// Repr implements value.Object.
func (m Markup) Repr() string { return "Markup(" + value.Repr(string(m)) + ")" }

// String implements fmt.Stringer.
func (m Markup) String() string { return string(m) }

// Plain implements value.Wrapper.
func (m Markup) Plain() Value { return string(m) }

// Escape is markupsafe's escape(v).
func Escape(v Value) Markup {
	if m, ok := v.(Markup); ok {
		return m
	}
	s := value.Str(v)
	for _, e := range [...][2]string{{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"'", "&#39;"}, {`"`, "&#34;"}} {
		s = Replace(s, e[0], e[1], -1)
	}
	return Markup(s)
}

// Like returns s as a Markup if model is one.
func Like(model Value, s string) Value {
	if _, ok := model.(Markup); ok {
		return Markup(s)
	}
	return s
}

// Replace is str.replace, within the limit on text.
func Replace(s, old, replacement string, count int) string {
	if growth := len(replacement) - len(old); growth > 0 {
		found := strings.Count(s, old)
		if count >= 0 {
			found = min(found, count)
		}
		CheckText(len(s) + found*growth)
	}
	return strings.Replace(s, old, replacement, count)
}
