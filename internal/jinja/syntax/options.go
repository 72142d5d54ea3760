package syntax

import (
	"errors"
	"fmt"
	"slices"
)

const (
	// MaxDepth is how deeply tags, brackets and chains of operators may nest.
	MaxDepth = 250
	// MaxTokens is the most names, literals, operators and pieces of text in a template.
	MaxTokens = 1_000_000
)

// Options are the settings of a Jinja environment that change how a template is read.
type Options struct {
	BlockStart, BlockEnd       string
	VariableStart, VariableEnd string
	CommentStart, CommentEnd   string
	// LineStatement and LineComment are prefixes; empty for none.
	LineStatement, LineComment string
	// Newline is what each line ending in the template becomes.
	Newline string

	TrimBlocks, LstripBlocks, KeepTrailingNewline bool
}

// Defaults returns Jinja's default options.
func Defaults() Options {
	return Options{
		BlockStart: "{%", BlockEnd: "%}",
		VariableStart: "{{", VariableEnd: "}}",
		CommentStart: "{#", CommentEnd: "#}",
		Newline: "\n",
	}
}

// Check returns an error for options that no template can be read with.
func (o *Options) Check() error {
	switch {
	case slices.Contains([]string{o.BlockStart, o.BlockEnd, o.VariableStart, o.VariableEnd, o.CommentStart, o.CommentEnd}, ""):
		return errors.New("the start and end strings of blocks, variables and comments must not be empty")
	case o.BlockStart == o.VariableStart || o.VariableStart == o.CommentStart || o.BlockStart == o.CommentStart:
		return errors.New("block, variable and comment start strings must be different")
	case !slices.Contains([]string{"\n", "\r\n", "\r"}, o.Newline):
		return errors.New(`newline_sequence must be "\n", "\r\n" or "\r"`)
	}
	return nil
}

// Error is a mistake in a template's text.
type Error struct {
	Line    int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an Error. The parser and the compiler panic with it, and defer Recover.
func Errorf(line int, format string, args ...any) *Error {
	return &Error{line, fmt.Sprintf(format, args...)}
}

// Recover turns a panic with an *Error into *err, when deferred.
func Recover(err *error) {
	switch p := recover().(type) {
	case nil:
	case *Error:
		*err = p
	default:
		panic(p)
	}
}
