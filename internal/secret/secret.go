// Package secret holds credentials in a type that no log, error or dump can print.
package secret

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"unique"
)

// Mask stands wherever a secret would have been shown.
const Mask = "**********"

// Text is a password, passphrase or token. The zero value is the empty secret,
// and two secrets with the same text are ==.
//
// The text sits behind a pointer because fmt does not call the methods of an
// unexported field: it would print a plain string there.
type Text struct{ text unique.Handle[string] }

// New wraps s.
func New(s string) Text {
	if s == "" {
		return Text{}
	}
	return Text{unique.Make(s)}
}

// Reveal returns the text, for sending it to the peer that asks for it.
func (t Text) Reveal() string {
	if t.IsZero() {
		return ""
	}
	return t.text.Value()
}

// IsZero reports whether the secret is empty.
func (t Text) IsZero() bool { return t == Text{} }

// Format prints the mask under every verb.
func (Text) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, Mask) }

// LogValue gives log/slog the mask.
func (Text) LogValue() slog.Value { return slog.StringValue(Mask) }

// MarshalText gives encoders the mask.
func (Text) MarshalText() ([]byte, error) { return []byte(Mask), nil }

// Scrub masks each of the secrets wherever it occurs in s, which came from a
// peer or a library that may have echoed one.
func Scrub(s string, secrets ...Text) string {
	// Longest first, or a secret that contains another would be left half shown.
	longestFirst := slices.SortedFunc(slices.Values(secrets), func(a, b Text) int {
		return cmp.Compare(len(b.Reveal()), len(a.Reveal()))
	})
	for _, t := range longestFirst {
		if !t.IsZero() {
			s = strings.ReplaceAll(s, t.Reveal(), Mask)
		}
	}
	return s
}
