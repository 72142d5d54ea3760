package pyre

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	maxNesting = 200
	end        = rune(-1)
)

// A translator reads Python's syntax and writes regexp2's. It numbers named
// groups itself and spells out every literal, so that nothing which is special
// only to regexp2 gets through.
type translator struct {
	src    []rune
	pos    int
	flags  Flags
	depth  int
	groups int
	names  map[string]int
	open   map[int]bool
	err    error
}

// A piece is one translated item of a sequence.
type piece struct {
	text       string
	repeatable bool
}

// fail records the first error and skips the rest of the source.
func (t *translator) fail(format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf("%s at position %d", fmt.Sprintf(format, args...), max(t.pos-1, 0))
	}
	t.pos = len(t.src)
}

func (t *translator) peek() rune {
	if t.pos >= len(t.src) {
		return end
	}
	return t.src[t.pos]
}

func (t *translator) next() rune {
	r := t.peek()
	if r != end {
		t.pos++
	}
	return r
}

func (t *translator) accept(prefix string) bool {
	want := []rune(prefix)
	if len(t.src)-t.pos < len(want) || !slices.Equal(t.src[t.pos:t.pos+len(want)], want) {
		return false
	}
	t.pos += len(want)
	return true
}

// run consumes at most limit characters that are all in set.
func (t *translator) run(set string, limit int) string {
	start := t.pos
	for t.pos-start < limit && t.peek() != end && strings.ContainsRune(set, t.peek()) {
		t.pos++
	}
	return string(t.src[start:t.pos])
}

// until consumes up to and including stop, and returns what came before it.
func (t *translator) until(stop rune) string {
	n := slices.Index(t.src[t.pos:], stop)
	if n < 0 {
		t.fail("missing %c", stop)
		return ""
	}
	t.pos += n + 1
	return string(t.src[t.pos-n-1 : t.pos-1])
}

func (t *translator) pattern() (string, error) {
	t.globalFlags()
	body := t.alternatives()
	if t.next() != end {
		t.fail("unbalanced parenthesis")
	}
	return "(?" + caseOption(t.flags) + ":" + body + ")", t.err
}

func (t *translator) globalFlags() {
	for {
		t.skipIgnored()
		start := t.pos
		if !t.accept("(?") {
			return
		}
		flags := t.flagLetters()
		if flags == 0 || !t.accept(")") {
			t.pos = start
			return
		}
		t.flags |= flags
	}
}

func (t *translator) flagLetters() Flags {
	var flags Flags
	for _, letter := range t.run("aimsux", math.MaxInt) {
		flags |= []Flags{ASCII, IgnoreCase, Multiline, DotAll, Unicode, Verbose}[strings.IndexRune("aimsux", letter)]
	}
	return flags
}

func caseOption(flags Flags) string {
	if flags&IgnoreCase != 0 {
		return "i"
	}
	return "-i"
}

// skipIgnored passes over comments and, in verbose mode, white space.
func (t *translator) skipIgnored() {
	for {
		verbose := t.flags&Verbose != 0
		switch {
		case t.accept("(?#"):
			t.until(')')
		case verbose && t.accept("#"):
			for t.peek() != end && t.peek() != '\n' {
				t.pos++
			}
		case !verbose || t.run(" \t\n\r\v\f", math.MaxInt) == "":
			return
		}
	}
}

func (t *translator) alternatives() string {
	branches := []string{t.sequence()}
	for t.accept("|") {
		branches = append(branches, t.sequence())
	}
	return strings.Join(branches, "|")
}

func (t *translator) sequence() string {
	var done strings.Builder
	var last piece
	for {
		t.skipIgnored()
		if r := t.peek(); r == end || r == '|' || r == ')' {
			return done.String() + last.text
		}
		count := t.quantifier()
		switch {
		case count == "":
			done.WriteString(last.text)
			last = t.atom()
		case !last.repeatable:
			t.fail("nothing to repeat")
		case t.accept("+"):
			last = piece{text: "(?>" + last.text + count + ")"}
		default:
			last = piece{text: last.text + count + t.run("?", 1)}
		}
	}
}

// quantifier consumes a repeat count, or returns "" if none is next.
func (t *translator) quantifier() string {
	if sign := t.run("*+?", 1); sign != "" {
		return sign
	}
	start := t.pos
	if t.accept("{}") || !t.accept("{") {
		t.pos = start
		return ""
	}
	low := t.run(digits, math.MaxInt)
	high := low
	if t.accept(",") {
		high = t.run(digits, math.MaxInt)
	}
	if !t.accept("}") {
		t.pos = start
		return ""
	}
	least, lowErr := strconv.ParseInt("0"+low, 10, 32)
	most, highErr := strconv.ParseInt("0"+high, 10, 32)
	switch {
	case lowErr != nil || highErr != nil:
		t.fail("the repetition number is too large")
	case high != "" && most < least:
		t.fail("min repeat greater than max repeat")
	}
	return fmt.Sprintf("{%d,%s}", least, high)
}

func (t *translator) atom() piece {
	switch r := t.next(); r {
	case '(':
		return piece{t.group(), true}
	case '[':
		return piece{t.class(), true}
	case '\\':
		return t.escape()
	case '.':
		return piece{t.choose(DotAll, `(?s:.)`, `.`), true}
	case '^':
		return piece{text: t.choose(Multiline, `(?m:^)`, `\A`)}
	case '$':
		return piece{text: t.choose(Multiline, `(?m:$)`, `$`)}
	default:
		return piece{literal(r), true}
	}
}

func (t *translator) choose(flag Flags, with, without string) string {
	if t.flags&flag != 0 {
		return with
	}
	return without
}

// group translates what follows an opening parenthesis.
func (t *translator) group() string {
	if !t.accept("?") {
		return t.capture()
	}
	for _, kind := range []string{":", ">"} {
		if t.accept(kind) {
			return "(?" + kind + t.body()
		}
	}
	for _, kind := range []string{"=", "!", "<=", "<!"} {
		if t.accept(kind) {
			return "(?:(?" + kind + t.body() + ")"
		}
	}
	switch {
	case t.accept("P<"):
		name := t.until('>')
		if !isIdentifier(name) || t.names[name] != 0 {
			t.fail("bad or repeated group name '%s'", name)
		}
		t.names[name] = t.groups + 1
		return t.capture()
	case t.accept("P="):
		return t.backReference(t.names[t.until(')')])
	case t.accept("("):
		return t.conditional()
	}
	return t.scopedFlags()
}

// body translates a group's contents and its closing parenthesis.
func (t *translator) body() string {
	if t.depth++; t.depth > maxNesting {
		t.fail("groups are nested deeper than the limit of %d", maxNesting)
	}
	text := t.alternatives()
	t.depth--
	if !t.accept(")") {
		t.fail("missing ), unterminated subpattern")
	}
	return text + ")"
}

func (t *translator) capture() string {
	t.groups++
	number := t.groups
	t.open[number] = true
	defer delete(t.open, number)
	return "(" + t.body()
}

func (t *translator) backReference(number int) string {
	if number < 1 || number > t.groups || t.open[number] {
		t.fail("invalid group reference")
	}
	return fmt.Sprintf(`\k<%d>`, number)
}

func (t *translator) conditional() string {
	number := groupNumber(t.until(')'), t.names)
	if number < 1 {
		t.fail("invalid group reference")
	}
	return fmt.Sprintf("(?(%d)%s", number, t.body())
}

func (t *translator) scopedFlags() string {
	on, off := t.flagLetters(), Flags(0)
	if t.accept("-") {
		off = t.flagLetters()
	}
	if r := t.next(); on|off == 0 {
		t.fail("unknown extension")
	} else if r != ':' {
		t.fail("global flags not at the start of the expression")
	}
	outer := t.flags
	defer func() { t.flags = outer }()
	if on&Unicode != 0 {
		off |= ASCII
	}
	t.flags = (outer | on) &^ off
	return "(?" + caseOption(t.flags) + ":" + t.body()
}

// groupNumber resolves a group's name or number, giving -1 if it is neither.
func groupNumber(reference string, names map[string]int) int {
	if number, ok := names[reference]; ok {
		return number
	}
	if number, err := strconv.ParseUint(reference, 10, 31); err == nil {
		return int(number)
	}
	return -1
}

func isIdentifier(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}
