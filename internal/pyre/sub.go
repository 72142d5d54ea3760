package pyre

import (
	"fmt"
	"strings"
)

// MaxResult is the longest text, in bytes, that Sub produces.
const MaxResult = 64 << 20

// A replacement is the parsed template of re.sub.
type replacement []replacementPart

// A replacementPart is literal text, followed by a group unless group is negative.
type replacementPart struct {
	text  string
	group int
}

// Sub is re.subn: it replaces the first count matches in s, or all when count
// is 0, and says how many it replaced. The template may hold \1 and \g<name>.
func (re *Regexp) Sub(template, s string, count int) (string, int, error) {
	parts, err := re.parseReplacement(template)
	if err != nil || count < 0 {
		return s, 0, err
	}
	var out strings.Builder
	text := []rune(s)
	copied, replaced := 0, 0
	err = re.each(text, func(m *Match) bool {
		out.WriteString(string(text[copied:m.spans[0].start]))
		parts.expand(&out, m)
		copied = m.spans[0].end
		replaced++
		return replaced != count && out.Len() <= MaxResult
	})
	if err != nil {
		return "", 0, err
	}
	if out.Len() > MaxResult {
		return "", 0, fmt.Errorf("the replaced text is longer than the limit of %d bytes", MaxResult)
	}
	out.WriteString(string(text[copied:]))
	return out.String(), replaced, nil
}

func (r replacement) expand(out *strings.Builder, m *Match) {
	for _, part := range r {
		out.WriteString(part.text)
		if part.group >= 0 && out.Len() <= MaxResult {
			text, _ := m.Group(part.group)
			out.WriteString(text)
		}
	}
}

func (re *Regexp) parseReplacement(template string) (replacement, error) {
	t := translator{src: []rune(template)}
	var parts replacement
	var text strings.Builder
	for t.peek() != end {
		if !t.accept(`\`) {
			text.WriteRune(t.next())
			continue
		}
		number, isGroup := t.groupEscape()
		if !isGroup && t.accept("g<") {
			number, isGroup = groupNumber(t.until('>'), re.names), true
		}
		if !isGroup {
			text.WriteRune(t.replacementCharacter())
			continue
		}
		if number < 0 || number > re.groups {
			t.fail("invalid group reference")
		}
		parts = append(parts, replacementPart{text.String(), number})
		text.Reset()
	}
	return append(parts, replacementPart{text.String(), -1}), t.err
}

// replacementCharacter consumes an escape in a template. A backslash before
// punctuation stands for itself.
func (t *translator) replacementCharacter() rune {
	if r, ok := t.simpleCharacter(); ok {
		return r
	}
	if r := t.peek(); r == end {
		t.fail("bad escape (end of pattern)")
	} else if isASCIILetter(r) {
		t.fail(`bad escape \%c`, r)
	}
	return '\\'
}
