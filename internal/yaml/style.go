package yaml

import (
	"regexp"
	"strings"
	"sync"
)

// timestampForm is quoted on output, since other readers take it for a time.
var timestampForm = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{4}-(\d\d-\d\d|\d\d?-\d\d?([Tt]|[ \t]+)\d\d?:\d\d:\d\d(\.\d*)?([ \t]*(Z|[-+]\d\d?(:\d\d)?))?)$`)
})

func isBreak(r rune) bool { return r == '\n' || r == '\r' || r == 0x85 || r == 0x2028 || r == 0x2029 }

func isUnprintable(r rune) bool {
	return r < ' ' && r != '\n' || '~' < r && r < 0xa0 || r == 0xfeff || r > 0xfffd
}

// canBePlain reports whether text reads back as the same string with no quotes.
func canBePlain(text string, inFlow bool) bool {
	if impliedTag(text) != "!!str" || strings.ContainsFunc(text, isUnprintable) || strings.ContainsFunc(text, isBreak) {
		return false
	}
	for _, start := range []string{"---", "...", "- ", "? "} {
		if strings.HasPrefix(text+" ", start) {
			return false
		}
	}
	return !strings.ContainsAny(text[:1], " #,[]{}&*!|>'\"%@`") && !strings.HasSuffix(text, " ") &&
		!strings.Contains(text+" ", ": ") && !strings.Contains(text, " #") &&
		(!inFlow || !strings.ContainsAny(text, ",?[]{}:")) &&
		(text[0] > '9' || !timestampForm().MatchString(text))
}

// canBeSingleQuoted is false where a character needs an escape, or where a
// reader would drop the spaces around a line break.
func canBeSingleQuoted(text string) bool {
	var previous rune
	for _, r := range text {
		if isUnprintable(r) || r == ' ' && isBreak(previous) || previous == ' ' && isBreak(r) {
			return false
		}
		previous = r
	}
	return true
}
