package pyre

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// Glob is a compiled fnmatch pattern: *, ?, [set] and [!set], with no escapes.
// Case matters, and every text is a valid pattern.
type Glob []globItem

// A globItem is a star, or a set that matches one character.
type globItem struct {
	star    bool
	negated bool
	ranges  []runeRange
}

type runeRange struct{ low, high rune }

// Fnmatch is fnmatch.fnmatchcase.
func Fnmatch(name, pattern string) bool { return CompileGlob(pattern).Match(name) }

// CompileGlob compiles a pattern for repeated use.
func CompileGlob(pattern string) Glob {
	src := []rune(pattern)
	lastBracket := -1
	for i, r := range src {
		if r == ']' {
			lastBracket = i
		}
	}
	glob := make(Glob, 0, len(src))
	for i := 0; i < len(src); i++ {
		item := globItem{star: src[i] == '*', ranges: []runeRange{{src[i], src[i]}}}
		switch {
		case src[i] == '?':
			item.ranges[0] = runeRange{0, unicode.MaxRune}
		case src[i] == '[' && i < lastBracket:
			if set, length := globSet(src[i+1:]); length > 0 {
				item = set
				i += length
			}
		}
		glob = append(glob, item)
	}
	return glob
}

// globSet reads what follows an opening bracket. The length is 0 if the set is
// never closed.
func globSet(src []rune) (item globItem, length int) {
	first := 0
	if item.negated = src[0] == '!'; item.negated {
		first++
	}
	n := slices.Index(src[first+1:], ']')
	if n < 0 {
		return item, 0
	}
	for members := src[first : first+n+1]; len(members) > 0; {
		last := 0
		if len(members) >= 3 && members[1] == '-' {
			last = 2
		}
		item.ranges = append(item.ranges, runeRange{members[0], members[last]})
		members = members[last+1:]
	}
	return item, first + n + 2
}

func (item *globItem) matches(r rune) bool {
	for _, span := range item.ranges {
		if span.low <= r && r <= span.high {
			return !item.negated
		}
	}
	return item.negated
}

// Match reports whether all of name matches.
func (g Glob) Match(name string) bool {
	// On a mismatch, only the latest star needs to take one more character.
	next, afterStar, retry := 0, -1, ""
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		switch {
		case next < len(g) && g[next].star:
			next++
			afterStar, retry = next, name
		case next < len(g) && g[next].matches(r):
			next, name = next+1, name[size:]
		case afterStar < 0:
			return false
		default:
			_, size = utf8.DecodeRuneInString(retry)
			retry = retry[size:]
			next, name = afterStar, retry
		}
	}
	for next < len(g) && g[next].star {
		next++
	}
	return next == len(g)
}
