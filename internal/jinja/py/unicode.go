package py

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// IsSpace is Python's str.isspace for one character.
func IsSpace(r rune) bool { return unicode.IsSpace(r) || '\x1c' <= r && r <= '\x1f' }

// IsWord reports whether Python's \w matches the character.
func IsWord(r rune) bool { return r == '_' || isAlnum(r) }

// StartsName reports whether an identifier can start with the character.
func StartsName(r rune) bool { return r == '_' || unicode.In(r, unicode.L, unicode.Nl) }

// ContinuesName reports whether the character can follow the first of an identifier.
func ContinuesName(r rune) bool {
	return StartsName(r) || unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc)
}

func isAlnum(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }
func isLower(r rune) bool { return unicode.In(r, unicode.Ll, unicode.Other_Lowercase) }
func isUpper(r rune) bool { return unicode.In(r, unicode.Lu, unicode.Other_Uppercase) }
func isCased(r rune) bool { return isLower(r) || isUpper(r) || unicode.IsTitle(r) }

// isDigit adds the superscript, subscript and circled digits to the decimal ones.
func isDigit(r rune) bool {
	return unicode.IsDigit(r) || strings.ContainsRune("¹²³⁰⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉⓪①②③④⑤⑥⑦⑧⑨", r)
}

func every(s string, is func(rune) bool) bool { return strings.TrimLeftFunc(s, is) == "" }

func isASCII(s string) bool {
	for i := range len(s) {
		if s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// Lower is Python's str.lower.
func Lower(s string) string {
	if isASCII(s) {
		return strings.ToLower(s)
	}
	return cases.Lower(language.Und).String(s)
}

// Upper is Python's str.upper.
func Upper(s string) string {
	if isASCII(s) {
		return strings.ToUpper(s)
	}
	return cases.Upper(language.Und).String(s)
}

// capitalize puts the first character in title case, and the rest in lower case.
func capitalize(s string) string {
	_, size := utf8.DecodeRuneInString(s)
	first := Upper(s[:size])
	if size > 1 {
		first = cases.Title(language.Und).String(s[:size])
	}
	return first + Lower(s)[len(Lower(s[:size])):]
}

// title capitalizes each run of letters that have a case.
func title(s string) string {
	var out strings.Builder
	for s != "" {
		word := strings.TrimLeftFunc(s, func(r rune) bool { return !isCased(r) })
		rest := strings.TrimLeftFunc(word, isCased)
		out.WriteString(s[:len(s)-len(word)])
		out.WriteString(capitalize(word[:len(word)-len(rest)]))
		s = rest
	}
	return out.String()
}

func swapCase(s string) string {
	var out strings.Builder
	// A sigma's lower case depends on its neighbours, so it is taken from that of the whole text.
	lowered := Lower(string([]rune(s)))
	for _, r := range s {
		size := len(Lower(string(r)))
		switch {
		case isUpper(r):
			out.WriteString(lowered[:size])
		case isLower(r):
			out.WriteString(Upper(string(r)))
		default:
			out.WriteRune(r)
		}
		lowered = lowered[size:]
	}
	return out.String()
}

// hasOnlyCase reports whether s has letters with a case, and all of them pass is.
func hasOnlyCase(s string, is func(rune) bool) bool {
	return strings.ContainsFunc(s, is) && every(s, func(r rune) bool { return is(r) || !isCased(r) })
}

func isTitle(s string) bool {
	inWord := false
	for _, r := range s {
		if isCased(r) && isLower(r) != inWord {
			return false
		}
		inWord = isCased(r)
	}
	return strings.ContainsFunc(s, isCased)
}

// ASCII spells the characters of s that are not ASCII as escapes.
func ASCII(s string) string {
	var out strings.Builder
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
			out.WriteRune(r)
		case r <= 0xff:
			fmt.Fprintf(&out, `\x%02x`, r)
		case r <= 0xffff:
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			fmt.Fprintf(&out, `\U%08x`, r)
		}
	}
	return out.String()
}
