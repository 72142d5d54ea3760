package py

import (
	"slices"
	"strings"
	"unicode/utf8"

	"saltgate/internal/value"
)

func separator(v Value) string {
	s := Text(v)
	if s == "" {
		panic(Errorf("empty separator"))
	}
	return s
}

func partitioning(fromRight bool) *method {
	return on("sep, /", func(s string, a Args) Value {
		sep := separator(a.Pos[0])
		part, rest, found := cut(s, sep, fromRight)
		if !found {
			sep = ""
		}
		if fromRight {
			return value.Tuple{rest, sep, part}
		}
		return value.Tuple{part, sep, rest}
	})
}

// cut takes one part off an end of s. An empty sep stands for a run of spaces.
func cut(s, sep string, fromRight bool) (part, rest string, found bool) {
	inWord := func(r rune) bool { return !IsSpace(r) }
	switch {
	case sep == "" && fromRight:
		rest = strings.TrimRightFunc(s, inWord)
		return s[len(rest):], strings.TrimRightFunc(rest, IsSpace), rest != ""
	case sep == "":
		rest = strings.TrimLeftFunc(s, inWord)
		return s[:len(s)-len(rest)], strings.TrimLeftFunc(rest, IsSpace), rest != ""
	case !fromRight:
		return strings.Cut(s, sep)
	}
	if i := strings.LastIndex(s, sep); i >= 0 {
		return s[i+len(sep):], s[:i], true
	}
	return s, "", false
}

func splitting(fromRight bool) *method {
	return on("sep, maxsplit", func(s string, a Args) Value {
		var sep string
		switch {
		case a.Pos[0] != nil:
			sep = separator(a.Pos[0])
		case fromRight:
			s = strings.TrimRightFunc(s, IsSpace)
		default:
			s = strings.TrimLeftFunc(s, IsSpace)
		}
		parts := make([]Value, 0, 4)
		for limit, more := a.Int(1), true; more && (s != "" || sep != ""); {
			part := s
			if more = len(parts) != limit; more {
				part, s, more = cut(s, sep, fromRight)
			}
			parts = append(parts, part)
			CheckItems(len(parts))
		}
		if fromRight {
			slices.Reverse(parts)
		}
		return value.NewList(parts...)
	}, nil, -1)
}

// Lines is Python's str.splitlines.
func Lines(s string, keepEnds bool) (lines []string) {
	for s != "" {
		end := strings.IndexFunc(s, func(r rune) bool {
			return '\n' <= r && r <= '\r' || '\x1c' <= r && r <= '\x1e' || r == '\u0085' || r == '\u2028' || r == '\u2029'
		})
		if end < 0 {
			return append(lines, s)
		}
		_, size := utf8.DecodeRuneInString(s[end:])
		if strings.HasPrefix(s[end:], "\r\n") {
			size = 2
		}
		next := end + size
		if keepEnds {
			end = next
		}
		lines, s = append(lines, s[:end]), s[next:]
		CheckItems(len(lines))
	}
	return lines
}
