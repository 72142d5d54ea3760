package jsonreply

import (
	"iter"
	"strings"
)

// span is a value's JSON, and where that starts in the reply.
type span struct {
	raw string
	at  int
}

// worthRemembering is the length from which a container's end is kept.
const worthRemembering = 4 << 10

// splitter cuts valid JSON into its members. A table lies five or so levels
// deep in a reply, and gjson would read all of it again at each level. This
// remembers where the long containers end.
type splitter struct {
	ends map[int]int
	open []int
}

// members yields the values in an object, each with its key in quotes, or in a list.
func (s *splitter) members(container span) iter.Seq2[string, span] {
	return func(yield func(string, span) bool) {
		text := container.raw
		for i := nextValue(text, 1); i < len(text)-1; {
			key := ""
			if text[0] == '{' {
				end := stringEnd(text, i)
				if key, i = text[i:end], nextValue(text, end); i == len(text) {
					return
				}
			}
			end := i + s.length(text[i:], container.at+i)
			if !yield(key, span{text[i:end], container.at + i}) {
				return
			}
			i = nextValue(text, end)
		}
	}
}

func nextValue(text string, i int) int {
	for i < len(text) && (text[i] <= ' ' || text[i] == ',' || text[i] == ':') {
		i++
	}
	return i
}

// stringEnd returns the position after the string whose quote is at i.
func stringEnd(text string, i int) int {
	for i++; i < len(text); i++ {
		switch text[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
	return len(text)
}

// length is that of the value that text starts with, which is at that place in the reply.
func (s *splitter) length(text string, at int) int {
	switch text[0] {
	case '"':
		return stringEnd(text, 0)
	case '{', '[':
		if end, known := s.ends[at]; known {
			return end - at
		}
		return s.scan(text, at)
	}
	n := 1
	for n < len(text) && text[n] > ' ' && text[n] != ',' && text[n] != '}' && text[n] != ']' {
		n++
	}
	return n
}

var structural = [256]bool{'"': true, '{': true, '[': true, '}': true, ']': true}

func (s *splitter) scan(text string, at int) int {
	s.open = s.open[:0]
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case !structural[c]:
		case c == '"':
			i = stringEnd(text, i) - 1
		case c == '{' || c == '[':
			s.open = append(s.open, i)
		default:
			start := s.open[len(s.open)-1]
			if s.open = s.open[:len(s.open)-1]; len(s.open) == 0 {
				return i + 1
			}
			if i-start >= worthRemembering {
				if s.ends == nil {
					s.ends = map[int]int{}
				}
				s.ends[at+start] = at + i + 1
			}
		}
	}
	return len(text)
}

// items yields each item of a list. Anything else counts as a list of one.
func (s *splitter) items(list span) iter.Seq[span] {
	return func(yield func(span) bool) {
		if !strings.HasPrefix(list.raw, "[") {
			if list.raw != "" {
				yield(list)
			}
			return
		}
		for _, item := range s.members(list) {
			if !yield(item) {
				return
			}
		}
	}
}
