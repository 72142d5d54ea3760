package pyre

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	digits      = "0123456789"
	octalDigits = "01234567"
	hexDigits   = "0123456789abcdefABCDEF"

	asciiBoundary    = `(?:(?<=[0-9A-Za-z_])(?![0-9A-Za-z_])|(?<![0-9A-Za-z_])(?=[0-9A-Za-z_]))`
	notInEmptyString = `(?!\A\z)`
	lastRune         = string(unicode.MaxRune)
)

// asciiCategories are the members of \d and its kin under the ASCII flag.
var asciiCategories = map[rune]string{
	'd': `0-9`,
	'D': `\x00-\x2f\x3a-` + lastRune,
	's': `\x09-\x0d\x20`,
	'S': `\x00-\x08\x0e-\x1f\x21-` + lastRune,
	'w': `0-9A-Za-z_`,
	'W': `\x00-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-` + lastRune,
}

func isASCIILetter(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }

// literal spells r so that it is special neither in a class nor outside one.
func literal(r rune) string {
	switch {
	case isASCIILetter(r) || r > 0xffff:
		return string(r)
	default:
		return fmt.Sprintf(`\u%04x`, r)
	}
}

// category consumes the letter of \d, \s, \w or their opposites, and returns
// the members as they are written in a class.
func (t *translator) category() (string, bool) {
	members, ok := asciiCategories[t.peek()]
	if !ok {
		return "", false
	}
	return t.choose(ASCII, members, `\`+string(t.next())), true
}

// escape translates what follows a backslash outside a class.
func (t *translator) escape() piece {
	if members, ok := t.category(); ok {
		return piece{"[" + members + "]", true}
	}
	switch {
	case t.accept("A"):
		return piece{text: `\A`}
	case t.accept("Z"):
		return piece{text: `\z`}
	case t.accept("b"):
		return piece{text: t.choose(ASCII, asciiBoundary, `\b`)}
	case t.accept("B"):
		return piece{text: notInEmptyString + t.choose(ASCII, "(?!"+asciiBoundary+")", `\B`)}
	}
	if number, ok := t.groupEscape(); ok {
		return piece{t.backReference(number), true}
	}
	return piece{literal(t.character()), true}
}

// groupEscape consumes the digits of \1 to \99, unless they begin an octal escape.
func (t *translator) groupEscape() (int, bool) {
	start := t.pos
	octal := t.peek() == '0' || len(t.run(octalDigits, 3)) == 3
	t.pos = start
	if octal {
		return 0, false
	}
	number, err := strconv.Atoi(t.run(digits, 2))
	return number, err == nil
}

// simpleCharacter consumes an octal or one-letter escape, the kinds that
// patterns and replacements share.
func (t *translator) simpleCharacter() (rune, bool) {
	if code, err := strconv.ParseInt(t.run(octalDigits, 3), 8, 32); err == nil {
		if code > 0o377 {
			t.fail("octal escape value outside of range 0-0o377")
		}
		return rune(code), true
	}
	if letter := t.run(`abfnrtv\`, 1); letter != "" {
		return rune("\a\b\f\n\r\t\v\\"[strings.Index(`abfnrtv\`, letter)]), true
	}
	return 0, false
}

// character consumes an escape that stands for one character.
func (t *translator) character() rune {
	if r, ok := t.simpleCharacter(); ok {
		return r
	}
	r := t.next()
	if i := strings.IndexRune("xuU", r); i >= 0 {
		hex := t.run(hexDigits, 2<<i)
		code, err := strconv.ParseInt(hex, 16, 32)
		if err != nil || len(hex) != 2<<i || code > unicode.MaxRune {
			t.fail(`incomplete escape \%c%s`, r, hex)
		}
		return rune(code)
	}
	switch {
	case r == end:
		t.fail("bad escape (end of pattern)")
	case r == 'N':
		t.fail(`the escape \N{name} is not supported`)
	case isASCIILetter(r) || r == '8' || r == '9':
		t.fail(`bad escape \%c`, r)
	}
	return r
}

// class translates what follows an opening bracket.
func (t *translator) class() string {
	var b strings.Builder
	b.WriteString("[" + t.run("^", 1))
	for first := true; t.err == nil && (first || !t.accept("]")); first = false {
		low, members := t.classItem()
		if t.accept("-]") {
			return b.String() + members + literal('-') + "]"
		}
		b.WriteString(members)
		if t.accept("-") {
			high, members := t.classItem()
			if low == end || high < low {
				t.fail("bad character range")
			}
			b.WriteString("-" + members)
		}
	}
	return b.String() + "]"
}

// classItem consumes one character, or a category, for which it returns end.
func (t *translator) classItem() (rune, string) {
	r := t.next()
	switch r {
	case end:
		t.fail("unterminated character set")
	case '\\':
		if members, ok := t.category(); ok {
			return end, members
		}
		r = t.character()
	}
	return r, literal(r)
}
