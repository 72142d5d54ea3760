package py

import (
	"slices"
	"strings"
	"unicode"
)

// Wrapper breaks a paragraph where Python's textwrap does.
type Wrapper struct {
	Width int
	// BreakLong cuts words that do not fit on a line, and Hyphens breaks lines at hyphens too.
	BreakLong, Hyphens bool
}

// Wrap returns the lines of a paragraph. It does not replace tabs or line ends.
func (w Wrapper) Wrap(paragraph string) (lines []string) {
	text := []rune(paragraph)
	if w.Width <= 0 {
		panic(Errorf("invalid width %d (must be > 0)", w.Width))
	}
	blank := func(start, end int) bool {
		return !slices.ContainsFunc(text[start:end], func(r rune) bool { return !IsSpace(r) })
	}
	// The chunk that is next to be placed runs from pos to end.
	for pos, end := 0, w.chunkEnd(text, 0); pos < len(text); {
		if len(lines) > 0 && blank(pos, end) {
			pos, end = end, w.chunkEnd(text, end)
		}
		start, last := pos, pos
		for pos < len(text) && end-start <= w.Width {
			last, pos, end = pos, end, w.chunkEnd(text, end)
		}
		switch room := w.Width - (pos - start); {
		case end-pos <= w.Width:
		case w.BreakLong:
			last, pos = pos, pos+w.breakAt(text[pos:pos+room])
		case pos == start:
			pos, end = end, w.chunkEnd(text, end)
		}
		if !blank(last, pos) {
			last = pos
		}
		if last > start {
			lines = append(lines, string(text[start:last]))
			CheckItems(len(lines))
		}
	}
	return lines
}

// breakAt returns how much of the part of a long word that fits is kept.
func (w Wrapper) breakAt(fits []rune) int {
	for i := len(fits) - 1; w.Hyphens && i > 0; i-- {
		if fits[i] == '-' {
			if slices.ContainsFunc(fits[:i], func(r rune) bool { return r != '-' }) {
				return i + 1
			}
			break
		}
	}
	return len(fits)
}

// chunkEnd returns the end of the spaces, the dash or the part of a word that starts at pos.
func (w Wrapper) chunkEnd(text []rune, pos int) int {
	at := func(i int) rune {
		if i < 0 || i >= len(text) {
			return 0
		}
		return text[i]
	}
	space := func(i int) bool { return strings.ContainsRune("\t\n\v\f\r ", at(i)) }
	letter := func(i int) bool { return IsWord(at(i)) && !unicode.IsDigit(at(i)) }
	// dash returns the end of two or more hyphens that stand between words, or 0.
	dash := func(i int) int {
		if !w.Hyphens || !IsWord(at(i-1)) && !strings.ContainsRune(`!"'&.,?`, at(i-1)) {
			return 0
		}
		end := i
		for at(end) == '-' {
			end++
		}
		if end-i < 2 || !IsWord(at(end)) {
			return 0
		}
		return end
	}
	if end := dash(pos); end > 0 {
		return end
	}
	for end := pos + 1; end < len(text); end++ {
		before := letter(end-1) && (letter(end-2) || at(end-2) == '-' && letter(end-3))
		after := letter(end+1) && (letter(end+2) || at(end+2) == '-' && letter(end+3))
		switch {
		case space(end) != space(pos):
			return end
		case w.Hyphens && at(end) == '-' && before && after:
			return end + 1
		case dash(end) > 0:
			return end
		}
	}
	return len(text)
}
