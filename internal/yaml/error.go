package yaml

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"

	syntax "go.yaml.in/yaml/v3"
)

// Error says why a document cannot be loaded. It quotes keys and tags, but no
// value, since that may be a secret.
type Error struct {
	Problem string
	Line    int // counted from 1
	// Context names the construct that was open, such as "while parsing a block mapping".
	Context     string
	ContextLine int
}

func (e *Error) Error() string {
	text := fmt.Sprintf("%s; line %d", e.Problem, e.Line)
	if e.Context != "" {
		text += fmt.Sprintf(" (%s from line %d)", e.Context, e.ContextLine)
	}
	return text
}

func errorAt(n *syntax.Node, format string, args ...any) *Error {
	return &Error{Problem: fmt.Sprintf(format, args...), Line: n.Line}
}

func mappingError(mapping, at *syntax.Node, format string, args ...any) *Error {
	err := errorAt(at, format, args...)
	err.Context, err.ContextLine = "while constructing a mapping", mapping.Line
	return err
}

// syntaxError reads the parser's own record of its failure. The library's
// message gives only the line where the enclosing block began, which in a long
// file is no help, and it exports nothing better.
func syntaxError(dec *syntax.Decoder, text string, err error) *Error {
	outer := reflect.ValueOf(dec).Elem().FieldByName("parser").Elem()
	parser := outer.FieldByName("parser")
	line := func(of reflect.Value, mark string) int {
		return int(of.FieldByName(mark).FieldByName("line").Int()) + 1
	}
	e := &Error{
		Problem:     parser.FieldByName("problem").String(),
		Line:        line(parser, "problem_mark"),
		Context:     parser.FieldByName("context").String(),
		ContextLine: line(parser, "context_mark"),
	}
	if offset := int(parser.FieldByName("problem_offset").Int()); offset > 0 {
		e.Line = strings.Count(text[:min(offset, len(text))], "\n") + 1
	}
	switch {
	case strings.Contains(err.Error(), "unknown anchor"):
		// The name is left out: it is often a password that starts with a star.
		e.Problem, e.Line = "found undefined alias", line(outer.FieldByName("event"), "start_mark")
	case e.Problem == "found character that cannot start any token" && strings.HasPrefix(strings.TrimLeft(lineOf(text, e.Line), " "), "\t"):
		e.Problem += " (Illegal tab character: indent with spaces)"
	}
	e.Problem = cmp.Or(e.Problem, strings.TrimPrefix(err.Error(), "yaml: "))
	return e
}

func lineOf(text string, number int) string {
	for line := range strings.Lines(text) {
		if number--; number == 0 {
			return line
		}
	}
	return ""
}
