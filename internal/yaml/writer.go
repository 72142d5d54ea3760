package yaml

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"saltgate/internal/value"
)

// A writer lays out indicators and scalars, folding long lines where libyaml does.
type writer struct {
	out             strings.Builder
	width, indent   int
	column          int
	afterSpace      bool
	onlyIndentation bool // nothing but spaces and block indicators are on the line
	asciiOnly       bool
}

func newWriter(width int) *writer {
	return &writer{width: width, indent: -1, afterSpace: true, onlyIndentation: true}
}

// DoubleQuoted writes text in double quotes, on one line, in ASCII.
func DoubleQuoted(text string) string {
	w := newWriter(0)
	w.asciiOnly = true
	w.doubleQuoted(text, false)
	return w.out.String()
}

// SingleQuoted writes text in single quotes, without folding it.
func SingleQuoted(text string) string {
	w := newWriter(0)
	w.singleQuoted(text, false)
	return w.out.String()
}

type spacing int

const (
	spaced    spacing = 1 << iota // needs a space before it
	opening                       // needs none after it
	indenting                     // counts as indentation
)

func (w *writer) write(text string) {
	if w.out.Len() > value.MaxText {
		panic(value.Fault(fmt.Sprintf("the YAML grew past the limit of %d MiB", value.MaxText>>20)))
	}
	w.out.WriteString(text)
	w.column += utf8.RuneCountInString(text)
}

func (w *writer) indicator(text string, how spacing) {
	if how&spaced != 0 && !w.afterSpace {
		w.write(" ")
	}
	w.write(text)
	w.afterSpace = how&opening != 0
	w.onlyIndentation = w.onlyIndentation && how&indenting != 0
}

func (w *writer) lineBreak(r rune) {
	w.write(string(r))
	w.column, w.onlyIndentation, w.afterSpace = 0, true, true
}

// newline moves to the indentation, on a new line unless this one is still short of it.
func (w *writer) newline() {
	indent := max(w.indent, 0)
	if !w.onlyIndentation || w.column > indent || w.column == indent && !w.afterSpace {
		w.lineBreak('\n')
	}
	w.write(strings.Repeat(" ", indent-w.column))
	w.afterSpace, w.onlyIndentation = true, true
}

func (w *writer) content(text string) { w.indicator(text, 0) }

// foldsAt reports whether a line break should replace text[i]: the first of a
// run of spaces, at neither end of the text, on a line that is full.
func (w *writer) foldsAt(text string, i int) bool {
	return text[i] == ' ' && w.column > w.width && i > 0 && i < len(text)-1 && text[i-1] != ' '
}

func (w *writer) plain(text string, fold bool) {
	w.indicator("", spaced)
	for i, r := range text {
		if fold && w.foldsAt(text, i) && text[i+1] != ' ' {
			w.newline()
		} else {
			w.content(string(r))
		}
	}
}

func (w *writer) singleQuoted(text string, fold bool) {
	w.indicator("'", spaced)
	afterBreak := false
	for i, r := range text {
		if afterBreak && !isBreak(r) {
			w.newline()
		}
		switch {
		case fold && w.foldsAt(text, i) && text[i+1] != ' ':
			w.newline()
		case isBreak(r):
			if r == '\n' && !afterBreak {
				w.lineBreak(r) // a single one would be read as a space
			}
			w.lineBreak(r)
		case r == '\'':
			w.content("''")
		default:
			w.content(string(r))
		}
		afterBreak = isBreak(r)
	}
	if afterBreak {
		w.newline()
	}
	w.content("'")
}

func (w *writer) doubleQuoted(text string, fold bool) {
	w.indicator(`"`, spaced)
	for i, r := range text {
		switch {
		case isUnprintable(r) || isBreak(r) || r == '"' || r == '\\' || w.asciiOnly && r > '~':
			w.content(escape(r))
		case fold && w.foldsAt(text, i):
			w.newline()
			if text[i+1] == ' ' {
				w.content(`\`)
			}
		default:
			w.content(string(r))
		}
	}
	w.content(`"`)
}

func escape(r rune) string {
	const named, names = "\x00\a\b\t\n\v\f\r\x1b\"\\\u0085\u00a0\u2028\u2029", `0abtnvfre"\N_LP`
	switch i := strings.IndexRune(named, r); {
	case i >= 0:
		return `\` + string(names[utf8.RuneCountInString(named[:i])])
	case r <= 0xff:
		return fmt.Sprintf(`\x%02X`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04X`, r)
	}
	return fmt.Sprintf(`\U%08X`, r)
}

// literal writes lines that each end in one newline and start with no space.
func (w *writer) literal(text string) {
	w.indicator("|", spaced)
	w.lineBreak('\n')
	for line := range strings.Lines(text) {
		w.newline()
		w.content(strings.TrimSuffix(line, "\n"))
		w.lineBreak('\n')
	}
}
