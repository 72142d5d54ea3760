// Package conftree reads indented configuration text, as IOS, EOS and NX-OS
// print it, into a tree that can be edited, merged and compared in linear time.
package conftree

import (
	"fmt"
	"strings"
)

// maxDepth bounds the recursion of everything that walks a tree.
const maxDepth = 100

// Statement is one command: a line, or a whole banner.
type Statement struct {
	// Text has no indent. A banner's holds all its lines, and its closing delimiter.
	Text string
	// Indent counts the blanks before it.
	Indent int
	// Line is where it starts, from 1.
	Line int
}

// IsComment reports whether the statement is a remark or a separator.
func (s Statement) IsComment() bool { return strings.HasPrefix(s.Text, "!") }

// Lines splits text into lines, whatever its line endings, less a byte-order mark.
func Lines(text string) []string {
	text = strings.TrimPrefix(text, "\ufeff")
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

// Statements splits text into commands and comments, and drops the blank lines
// between them. A banner that is never closed is an error.
func Statements(text string) ([]Statement, error) {
	lines := Lines(text)
	statements := make([]Statement, 0, len(lines))
	lastCaretC := strings.Count(text[:max(strings.LastIndex(text, "^C"), 0)], "\n")
	for i := 0; i < len(lines); i++ {
		unindented := strings.TrimLeft(lines[i], " \t")
		s := Statement{Text: strings.TrimRight(unindented, " \t"), Indent: len(lines[i]) - len(unindented), Line: i + 1}
		if s.Text == "" {
			continue
		}
		banner, open := OpensBanner(s.Text)
		if banner == "^C" && open && i >= lastCaretC {
			// The delimiter is a caret, and the text starts with a C.
			banner, open = "^", strings.Count(s.Text, "^") == 1
		}
		if open {
			first := i
			for i++; i < len(lines) && !banner.ClosedBy(lines[i]); {
				i++
			}
			if i == len(lines) {
				return nil, fmt.Errorf("line %d: %q is never closed with %q", s.Line, s.Text, string(banner))
			}
			s.Text = strings.TrimRight(s.Text+"\n"+strings.Join(lines[first+1:i+1], "\n"), " \t")
		}
		statements = append(statements, s)
	}
	return statements, nil
}

// Delimiter is what ends a banner.
type Delimiter string

// EOF ends a banner that names no delimiter, as on EOS. It has a line to itself.
const EOF Delimiter = "EOF"

// ClosedBy reports whether line is the banner's last.
func (d Delimiter) ClosedBy(line string) bool {
	if d == EOF {
		return strings.TrimSpace(line) == string(EOF)
	}
	return strings.Contains(line, string(d))
}

// OpensBanner reports whether an unindented line starts a banner that goes on past it.
func OpensBanner(line string) (Delimiter, bool) {
	rest, ok := strings.CutPrefix(line, "banner ")
	if !ok {
		return "", false
	}
	kind, rest, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	rest = strings.TrimLeft(rest, " ")
	switch kind {
	case "motd", "login", "exec", "incoming", "slip-ppp", "prompt-timeout", "config-save":
	default:
		// Such as "banner value TEXT" under a VPN policy, which is one line.
		return "", false
	}
	if rest == "" {
		return EOF, true
	}
	delimiter := "^C"
	if !strings.HasPrefix(rest, delimiter) {
		delimiter = string([]rune(rest)[:1])
	}
	return Delimiter(delimiter), !strings.Contains(strings.TrimPrefix(rest, delimiter), delimiter)
}

// Parse returns the root of text's tree. Comments and an unindented "end" are
// left out, and a line that is repeated under one parent is there once, with
// the children of both.
func Parse(text string) (*Node, error) {
	statements, err := Statements(text)
	if err != nil {
		return nil, err
	}
	return Build(statements)
}

// Build is Parse for text that is already split.
func Build(statements []Statement) (*Node, error) {
	type level struct {
		node   *Node
		indent int
	}
	open := []level{{new(Node), -1}}
	for _, s := range statements {
		if s.IsComment() {
			continue
		}
		for open[len(open)-1].indent >= s.Indent {
			open = open[:len(open)-1]
		}
		if s.Text == "end" && len(open) == 1 {
			continue
		}
		if len(open) > maxDepth {
			return nil, fmt.Errorf("line %d is nested more than %d deep", s.Line, maxDepth)
		}
		open = append(open, level{open[len(open)-1].node.Add(s.Text), s.Indent})
	}
	return open[0].node, nil
}
