package py

import (
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"saltgate/internal/value"
)

// highest returns the last character that an encoding has.
func highest(encoding string) rune {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(encoding)) {
	case "utf8":
		return unicode.MaxRune
	case "ascii", "usascii":
		return unicode.MaxASCII
	case "latin1", "iso88591":
		return unicode.MaxLatin1
	}
	panic(Errorf("the encoding %s is not supported: use utf-8, ascii or latin-1", value.Repr(encoding)))
}

// substitute returns what stands for a character that cannot be converted, by the arguments encoding and errors.
func substitute(a Args, replacement string) string {
	switch a.Text(1) {
	case "ignore":
		return ""
	case "replace":
		return replacement
	case "strict":
		panic(Errorf("the text is not valid in the encoding '%s'", a.Text(0)))
	}
	panic(Errorf("errors=%s is not supported: use strict, ignore or replace", value.Repr(a.Pos[1])))
}

func encode(s string, a Args) Value {
	limit := highest(a.Text(0))
	if limit == unicode.MaxRune {
		return value.Bytes(s)
	}
	var out []byte
	for _, r := range s {
		if r <= limit {
			out = append(out, byte(r))
		} else {
			out = append(out, substitute(a, "?")...)
		}
	}
	return value.Bytes(out)
}

func decode(b value.Bytes, a Args) Value {
	limit := highest(a.Text(0))
	var out strings.Builder
	for s := string(b); s != ""; {
		r, size := rune(s[0]), 1
		if limit == unicode.MaxRune {
			r, size = utf8.DecodeRuneInString(s)
		}
		if r > limit || r == utf8.RuneError && size == 1 {
			out.WriteString(substitute(a, string(utf8.RuneError)))
		} else {
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}

func bytesMethods() methods {
	return methods{
		"decode": on("encoding, errors", decode, "utf-8", "strict"),
		"hex": on("", func(b value.Bytes, _ Args) Value {
			CheckText(2 * len(b))
			return hex.EncodeToString([]byte(b))
		}),
	}
}
