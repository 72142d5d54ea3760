// Package pyre runs Python's regular expressions and fnmatch globs.
//
// Patterns are checked against Python's grammar and translated for regexp2,
// which backtracks as Python does. Every operation has a time limit.
package pyre

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"
)

// Flags are the flags of Python's re module, with its numbers.
type Flags int

// The supported flags.
const (
	IgnoreCase Flags = 2
	Multiline  Flags = 8
	DotAll     Flags = 16
	Unicode    Flags = 32
	Verbose    Flags = 64
	ASCII      Flags = 256
)

const (
	// Timeout bounds one search, or one whole Sub.
	Timeout = 3 * time.Second
	// MaxPattern is the longest pattern, in bytes.
	MaxPattern = 256 << 10

	maxCached        = 512
	maxCachedPattern = 4 << 10
)

// ErrRunaway reports a search that was stopped at a limit.
var ErrRunaway = fmt.Errorf("regular expression exceeded the limit of %s, or of its backtracking memory", Timeout)

// Regexp is a compiled pattern. It is safe for concurrent use.
type Regexp struct {
	groups int
	names  map[string]int

	// One program for each way of anchoring, compiled on first use.
	anywhere, atStart, whole, advancing program
}

type program func() (*regexp2.Regexp, error)

type cacheKey struct {
	pattern string
	flags   Flags
}

var cache struct {
	sync.Mutex
	compiled map[cacheKey]*Regexp
}

// Compile is re.compile. Recently used patterns are cached.
func Compile(pattern string, flags Flags) (*Regexp, error) {
	key := cacheKey{pattern, flags}
	cache.Lock()
	re := cache.compiled[key]
	cache.Unlock()
	if re != nil {
		return re, nil
	}
	re, err := compile(pattern, flags)
	if err != nil || len(pattern) > maxCachedPattern {
		return re, err
	}
	cache.Lock()
	defer cache.Unlock()
	if cache.compiled == nil || len(cache.compiled) >= maxCached {
		cache.compiled = map[cacheKey]*Regexp{}
	}
	cache.compiled[key] = re
	return re, nil
}

func compile(pattern string, flags Flags) (*Regexp, error) {
	if len(pattern) > MaxPattern {
		return nil, fmt.Errorf("regular expression is longer than the limit of %d bytes", MaxPattern)
	}
	if flags&^(IgnoreCase|Multiline|DotAll|Unicode|Verbose|ASCII) != 0 {
		return nil, fmt.Errorf("regular expression flags %d are not supported", flags)
	}
	t := translator{src: []rune(pattern), flags: flags, names: map[string]int{}, open: map[int]bool{}}
	body, err := t.pattern()
	if err != nil {
		return nil, err
	}
	re := &Regexp{
		groups:    t.groups,
		names:     t.names,
		anywhere:  newProgram(body),
		atStart:   newProgram(`\A` + body),
		whole:     newProgram(`\A` + body + `\z`),
		advancing: newProgram(body + `(?!\G)`),
	}
	if _, err := re.anywhere(); err != nil {
		return nil, err
	}
	return re, nil
}

func newProgram(source string) program {
	return sync.OnceValues(func() (*regexp2.Regexp, error) {
		re, err := regexp2.Compile(source, regexp2.OptionMaxBacktrackingStackSize(16<<20))
		if err != nil {
			return nil, errors.New("this form of regular expression is not supported")
		}
		re.MatchTimeout = Timeout
		return re, nil
	})
}

// Groups is the number of capturing groups.
func (re *Regexp) Groups() int { return re.groups }

// Match is one match of a pattern.
type Match struct {
	text  []rune
	spans []span
}

// A span is a range of runes; start is negative for a group that took no part.
type span struct{ start, end int }

// Group returns the text of group i, and whether that group took part.
// Group 0 is the whole match.
func (m *Match) Group(i int) (string, bool) {
	s := m.spans[i]
	if s.start < 0 {
		return "", false
	}
	return string(m.text[s.start:s.end]), true
}

// Search is re.search. It returns nil when nothing matches.
func (re *Regexp) Search(s string) (*Match, error) { return re.find(re.anywhere, []rune(s), 0) }

// Match is re.match: the match must begin at the start of s.
func (re *Regexp) Match(s string) (*Match, error) { return re.find(re.atStart, []rune(s), 0) }

// FullMatch is re.fullmatch: the match must cover all of s.
func (re *Regexp) FullMatch(s string) (*Match, error) { return re.find(re.whole, []rune(s), 0) }

func (re *Regexp) find(p program, text []rune, from int) (*Match, error) {
	engine, err := p()
	if err != nil {
		return nil, err
	}
	var found *Match
	err = engine.FindRunesMatches(text, from, func(view regexp2.MatchView) bool {
		found = &Match{text: text, spans: make([]span, re.groups+1)}
		for i := range found.spans {
			found.spans[i] = span{-1, -1}
			if start, length, ok := view.GroupRange(i); ok {
				found.spans[i] = span{start, start + length}
			}
		}
		return false
	})
	if err != nil {
		// regexp2's own message quotes the text, which may hold a secret.
		return nil, ErrRunaway
	}
	return found, nil
}

// each visits successive matches. As in Python, an empty match may be followed
// by a longer one at the same place.
func (re *Regexp) each(text []rune, visit func(*Match) bool) error {
	deadline := time.Now().Add(Timeout)
	for p, from := re.anywhere, 0; time.Now().Before(deadline); {
		m, err := re.find(p, text, from)
		if m == nil || !visit(m) {
			return err
		}
		p, from = re.anywhere, m.spans[0].end
		if m.spans[0].start == from {
			p = re.advancing
		}
	}
	return ErrRunaway
}

// Escape is re.escape.
func Escape(s string) string {
	var b strings.Builder
	for _, r := range s {
		if strings.ContainsRune("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
