// Package textedit edits and compares whole texts by the rules of Salt's file module.
package textedit

import (
	"errors"
	"strings"
)

// Missing says where new text goes when there is nothing to replace.
type Missing int

// The choices of append_if_not_found and prepend_if_not_found.
const (
	Leave Missing = iota
	Append
	Prepend
)

// WhenMissing reads append_if_not_found and prepend_if_not_found.
func WhenMissing(appendIt, prependIt bool) (Missing, error) {
	switch {
	case appendIt && prependIt:
		return Leave, errors.New("Only one of append and prepend_if_not_found is permitted")
	case appendIt:
		return Append, nil
	case prependIt:
		return Prepend, nil
	}
	return Leave, nil
}

// add gives text the lines, which have no final line break.
func (m Missing) add(text, lines string) string {
	eol := lineEnding(text)
	if m == Prepend {
		return lines + eol + text
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += eol
	}
	return text + lines + eol
}

// lineEnding returns the first line's.
func lineEnding(text string) string {
	if first, _, found := strings.Cut(text, "\n"); found && strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}
