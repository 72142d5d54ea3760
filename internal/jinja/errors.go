package jinja

import (
	"fmt"
)

// Error is a failure to compile or render a template, and where it happened.
type Error struct {
	// File is empty for a template with no name.
	File string
	Line int
	// Err is a *syntax.Error, a value.Fault, or the error of a call, the loader or the context.
	Err error
}

func (e *Error) Error() string {
	if e.File == "" {
		return fmt.Sprintf("%v; line %d", e.Err, e.Line)
	}
	return fmt.Sprintf("%v; line %d of %s", e.Err, e.Line, e.File)
}

func (e *Error) Unwrap() error { return e.Err }
