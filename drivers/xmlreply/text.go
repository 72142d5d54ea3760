package xmlreply

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

// legal replaces the bytes that XML does not allow.
func legal(text string) string {
	plain := 0
	for plain+8 <= len(text) && allPlain(binary.LittleEndian.Uint64([]byte(text[plain:plain+8]))) {
		plain += 8
	}
	rest := strings.Map(func(r rune) rune {
		if !Allows(r) {
			return utf8.RuneError
		}
		return r
	}, text[plain:])
	if rest == text[plain:] {
		return text
	}
	return text[:plain] + rest
}

// allPlain reports whether each of eight bytes is printable ASCII or a line feed.
func allPlain(eight uint64) bool {
	const each = 0x0101010101010101
	// Each sum carries into a byte's top bit: one from a space up, the other unless it is a line feed.
	printable, notFeed := eight+(0x80-' ')*each, (eight^'\n'*each)+0x7f*each
	return (printable|^notFeed)&^eight&(0x80*each) == 0x80*each
}

func unixLines(text string) string {
	if !strings.Contains(text, "\r") {
		return text
	}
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
