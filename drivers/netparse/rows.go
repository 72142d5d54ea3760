package netparse

import (
	"fmt"
	"iter"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// Lines yields the lines of text without their line ends.
func Lines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			if !yield(strings.TrimRight(strings.TrimSuffix(line, "\n"), "\r")) {
				return
			}
		}
	}
}

// BadRow is the error for a line that looks like data and does not parse.
// Skipping it would pass a shorter table off as the whole one.
func BadRow(command, line string) error {
	return fmt.Errorf("cannot read this line from %q: %.300q", command, strings.TrimSpace(line))
}

// Table reads the rows of one reply. A value that does not convert comes back
// as zero and is remembered, so that a parser checks Err once, at the end.
type Table struct {
	// Command is what the error names.
	Command string
	line    string
	fields  []string
	err     error
}

// Rows yields each line of text that is not blank, with its words, until one
// fails. The words are only valid until the next line.
func (t *Table) Rows(text string) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		for line := range Lines(text) {
			if t.fields = appendWords(t.fields[:0], line); len(t.fields) == 0 {
				continue
			}
			if t.line = line; t.err != nil || !yield(line, t.fields) {
				return
			}
		}
	}
}

// appendWords splits at ASCII blanks, as devices pad their columns.
func appendWords(words []string, line string) []string {
	for i := 0; i < len(line); i++ {
		start := i
		for i < len(line) && line[i] != ' ' && line[i] != '\t' {
			i++
		}
		if i > start {
			words = append(words, line[start:i])
		}
	}
	return words
}

// Fail marks the current line as one that does not parse.
func (t *Table) Fail() {
	if t.err == nil {
		t.err = BadRow(t.Command, t.line)
	}
}

// Err quotes the first line that failed, if any did.
func (t *Table) Err() error { return t.err }

func convert[T any](t *Table, text string, parse func(string) (T, error)) T {
	v, err := parse(text)
	if err != nil {
		t.Fail()
	}
	return v
}

// Int reads a whole number.
func (t *Table) Int(text string) int { return convert(t, text, strconv.Atoi) }

// Float reads a finite number.
func (t *Table) Float(text string) float64 {
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		t.Fail()
		return 0
	}
	return f
}

// MAC is the package's MAC.
func (t *Table) MAC(text string) string { return convert(t, text, MAC) }

// IP is the package's IP.
func (t *Table) IP(text string) string { return convert(t, text, IP) }

// ASN is the package's ASN.
func (t *Table) ASN(text string) int { return convert(t, text, ASN) }

// Age is the package's Age.
func (t *Table) Age(text string) int { return convert(t, text, Age) }

// Word checks that a caller's argument, such as a VRF's name, can only be one
// word of a command. The empty string passes.
func Word(argument, text string) error {
	if strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || strings.ContainsRune("|;?>\"", r)
	}) {
		return fmt.Errorf("%s must be a single word, not %q", argument, text)
	}
	return nil
}

// LLDPCapabilities turns codes such as "B,R" into NAPALM's sorted names.
func LLDPCapabilities(codes string) ([]string, error) {
	names := []string{}
	for code := range strings.FieldsFuncSeq(strings.ToLower(codes), func(r rune) bool { return r == ',' || r == ' ' }) {
		name, ok := map[string]string{
			"b": "bridge", "c": "docsis-cable-device", "o": "other", "n/a": "other", "p": "repeater",
			"r": "router", "s": "station", "t": "telephone", "w": "wlan-access-point",
		}[code]
		if !ok {
			return nil, fmt.Errorf("%q is not an LLDP capability", code)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return names, nil
}

// Pattern returns a regular expression that is compiled on first use.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
