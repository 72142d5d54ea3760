package xmlreply

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// legal replaces the bytes that XML does not allow.
func legal(text string) string {
	plain := 0
	for plain < len(text) && (text[plain]-' ' < utf8.RuneSelf-' ' || text[plain] == '\n') {
		plain++
	}
	if plain == len(text) {
		return text
	}
	return text[:plain] + strings.Map(func(r rune) rune {
		if !Allows(r) {
			return utf8.RuneError
		}
		return r
	}, text[plain:])
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// unescape reads XML's entities. The library's function reads HTML's, which give other characters for some numbers.
func unescape(text string) (string, error) {
	before, rest, found := strings.Cut(text, "&")
	if !found {
		return text, nil
	}
	var out strings.Builder
	for out.Grow(len(text)); found; before, rest, found = strings.Cut(rest, "&") {
		name, after, ended := strings.Cut(rest, ";")
		r := entity(name)
		if !ended || !utf8.ValidRune(r) {
			return "", fmt.Errorf("%.12q is no entity", "&"+name)
		}
		out.WriteString(before)
		out.WriteRune(r)
		rest = after
	}
	out.WriteString(before)
	return out.String(), nil
}

// entity returns the character that a name stands for, or -1.
func entity(name string) rune {
	if r, named := entities[name]; named {
		return r
	}
	digits, base := strings.TrimPrefix(name, "#"), 10
	if hex, ok := strings.CutPrefix(name, "#x"); ok {
		digits, base = hex, 16
	}
	code, err := strconv.ParseUint(digits, base, 31)
	switch {
	case err != nil || digits == name:
		return -1
	case !Allows(rune(code)):
		return utf8.RuneError
	}
	return rune(code)
}
