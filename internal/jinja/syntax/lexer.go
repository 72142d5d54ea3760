package syntax

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

type kind uint8

const (
	endOfFile kind = iota
	data
	word
	operator
	number
	quoted
	blockBegin
	blockEnd
	commentBegin
	lineComment
	lineStatement
	variableBegin
	variableEnd
)

type token struct {
	kind kind
	line At
	// text is a word, an operator, or the content of data or a string.
	text   string
	number value.Value
}

// opener is a delimiter that ends a run of data.
type opener struct {
	kind kind
	text string
	// start and end are where it next occurs. Each search resumes from there, so
	// that a delimiter which the template never uses costs one scan.
	start, end int
}

type lexer struct {
	Options
	src     string
	pos     int
	line    At
	openers []opener
	tokens  []token
}

func lex(source string, o Options) []token {
	source = strings.ReplaceAll(strings.ReplaceAll(source, "\r\n", "\n"), "\r", "\n")
	if !o.KeepTrailingNewline {
		source = strings.TrimSuffix(source, "\n")
	}
	l := &lexer{Options: o, src: source, line: 1}
	for k, text := range map[kind]string{
		blockBegin: o.BlockStart, variableBegin: o.VariableStart, commentBegin: o.CommentStart,
		lineStatement: o.LineStatement, lineComment: o.LineComment,
	} {
		if text != "" {
			l.openers = append(l.openers, opener{kind: k, text: text, start: -1})
		}
	}
	// Of those that start at the same place, the first wins.
	slices.SortFunc(l.openers, func(a, b opener) int { return cmp.Or(len(b.text)-len(a.text), cmp.Compare(b.kind, a.kind)) })
	for l.pos < len(l.src) {
		l.dataAndTag()
	}
	if len(l.tokens) > 0 {
		l.line = l.tokens[len(l.tokens)-1].line
	}
	return append(l.tokens, token{kind: endOfFile, line: l.line})
}

func (l *lexer) fail(format string, args ...any) { panic(Errorf(int(l.line), format, args...)) }

func (l *lexer) emit(t token) {
	if len(l.tokens) >= MaxTokens {
		l.fail("the template is past the limit of %d tokens", MaxTokens)
	}
	t.line = l.line
	if len(l.tokens) == cap(l.tokens) {
		l.tokens = slices.Grow(l.tokens, len(l.tokens)) // By append's small steps, copying would be most of a long template's cost.
	}
	l.tokens = append(l.tokens, t)
}

func (l *lexer) moveTo(pos int) {
	l.line += At(strings.Count(l.src[l.pos:pos], "\n"))
	l.pos = pos
}

func (l *lexer) has(pos int, text string) bool { return strings.HasPrefix(l.src[pos:], text) }

func (l *lexer) skipSpace(pos int) int {
	return len(l.src) - len(strings.TrimLeftFunc(l.src[pos:], py.IsSpace))
}

func (l *lexer) startsLine(pos int) bool { return pos == 0 || l.src[pos-1] == '\n' }

// sign reads the "-" or "+" that may follow an opening delimiter.
func (l *lexer) sign(pos int) (sign byte, next int) {
	if l.has(pos, "-") || l.has(pos, "+") {
		return l.src[pos], pos + 1
	}
	return 0, pos
}

// find moves o to its next occurrence, or to the end of the source.
func (l *lexer) find(o *opener) {
	for from := l.pos; ; from++ {
		i := strings.Index(l.src[from:], o.text)
		if i < 0 {
			o.start = len(l.src)
			return
		}
		from += i
		o.start, o.end = from, from+len(o.text)
		switch before := l.src[l.pos:from]; o.kind {
		case lineStatement:
			if o.start = l.pos + len(strings.TrimRight(before, " \t\v")); !l.startsLine(o.start) {
				continue
			}
		case lineComment:
			o.start = l.pos + len(strings.TrimRightFunc(before, func(r rune) bool { return r != '\n' && py.IsSpace(r) }))
			if last, _ := utf8.DecodeLastRuneInString(l.src[:o.start]); last != '\n' && py.IsSpace(last) {
				continue
			}
		}
		return
	}
}

func (l *lexer) dataAndTag() {
	first := opener{start: len(l.src)}
	for i := range l.openers {
		o := &l.openers[i]
		if o.start < l.pos {
			l.find(o)
		}
		if o.start < first.start {
			first = *o
		}
	}
	if first.kind == endOfFile {
		l.data(len(l.src), '+')
		return
	}
	sign, inside := l.sign(first.end)
	if first.kind == variableBegin && sign == 0 {
		sign = '+' // lstrip_blocks leaves variables alone
	}
	l.data(first.start, sign)
	l.moveTo(inside)
	switch first.kind {
	case commentBegin:
		l.comment()
	case lineComment:
		rest, _, _ := strings.Cut(l.src[l.pos:], "\n")
		l.pos += len(rest)
	case variableBegin:
		l.tag(variableBegin, variableEnd, l.variableEnd)
	case lineStatement:
		l.tag(blockBegin, blockEnd, l.lineEnd)
	default:
		if !l.raw() {
			l.tag(blockBegin, blockEnd, func() (int, bool) { return l.closes(l.pos, l.BlockEnd) })
		}
	}
}

// data emits the text up to end, where a tag with that sign starts.
func (l *lexer) data(end int, sign byte) {
	text := l.src[l.pos:end]
	switch {
	case sign == '-':
		text = strings.TrimRightFunc(text, py.IsSpace)
	case sign == 0 && l.LstripBlocks:
		lineStart := strings.LastIndexByte(text, '\n') + 1
		if l.startsLine(l.pos+lineStart) && strings.TrimLeftFunc(text[lineStart:], py.IsSpace) == "" {
			text = text[:lineStart]
		}
	}
	if text != "" {
		l.emit(token{kind: data, text: strings.ReplaceAll(text, "\n", l.Newline)})
	}
	l.moveTo(end)
}

// closes reports whether a block or a comment ends at pos, and where the data after it starts.
func (l *lexer) closes(pos int, delimiter string) (int, bool) {
	if sign, next := l.sign(pos); sign != 0 && l.has(next, delimiter) {
		if next += len(delimiter); sign == '-' {
			next = l.skipSpace(next)
		}
		return next, true
	}
	if !l.has(pos, delimiter) {
		return 0, false
	}
	if pos += len(delimiter); l.TrimBlocks && l.has(pos, "\n") {
		pos++
	}
	return pos, true
}

func (l *lexer) variableEnd() (int, bool) { return l.closesUntrimmed(l.pos, l.VariableEnd) }

// closesUntrimmed is closes for the tags that know neither "+" nor trim_blocks.
func (l *lexer) closesUntrimmed(pos int, delimiter string) (int, bool) {
	if l.has(pos, "-") && l.has(pos+1, delimiter) {
		return l.skipSpace(pos + 1 + len(delimiter)), true
	}
	return pos + len(delimiter), l.has(pos, delimiter)
}

// lineEnd ends a line statement, which takes the blank lines after it along.
func (l *lexer) lineEnd() (int, bool) {
	end := l.skipSpace(l.pos)
	if end == len(l.src) {
		return end, true
	}
	last := strings.LastIndexByte(l.src[l.pos:end], '\n')
	return l.pos + last + 1, last >= 0
}

func (l *lexer) comment() {
	i := strings.Index(l.src[l.pos:], l.CommentEnd)
	if i < 0 {
		if l.pos < len(l.src) {
			l.fail("Missing end of comment tag")
		}
		return
	}
	end, ok := l.closes(l.pos+max(i-1, 0), l.CommentEnd)
	if !ok {
		end, _ = l.closes(l.pos+i, l.CommentEnd)
	}
	l.moveTo(end)
}

// keyword reports whether the text at pos is name amid optional spaces, and where those end.
func (l *lexer) keyword(pos int, name string) (int, bool) {
	if pos = l.skipSpace(pos); !l.has(pos, name) {
		return 0, false
	}
	return l.skipSpace(pos + len(name)), true
}

// raw reads a whole raw block, if the tag that has just opened starts one.
func (l *lexer) raw() bool {
	pos, ok := l.keyword(l.pos, "raw")
	if ok {
		pos, ok = l.closesUntrimmed(pos, l.BlockEnd)
	}
	if !ok {
		return false
	}
	l.moveTo(pos)
	for ; pos < len(l.src); pos++ {
		i := strings.Index(l.src[pos:], l.BlockStart)
		if i < 0 {
			break
		}
		pos += i
		sign, end := l.sign(pos + len(l.BlockStart))
		if end, ok = l.keyword(end, "endraw"); ok {
			end, ok = l.closes(end, l.BlockEnd)
		}
		if ok {
			l.data(pos, sign)
			l.moveTo(end)
			return true
		}
	}
	if l.pos < len(l.src) {
		l.fail("Missing end of raw directive")
	}
	return true
}
