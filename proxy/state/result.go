package state

import (
	"fmt"

	"saltgate/internal/value"
)

// Outcome is a result's "result".
type Outcome int

// The zero Outcome is a failure, so a forgotten one cannot read as success.
const (
	Failed    Outcome = iota // False
	Succeeded                // True
	Pending                  // None: a dry run found something to change
)

// OutcomeOf reads Salt's True, False or None.
func OutcomeOf(v value.Value) Outcome {
	switch {
	case v == nil:
		return Pending
	case value.Truthy(v):
		return Succeeded
	}
	return Failed
}

// Value returns True, False or None.
func (o Outcome) Value() value.Value {
	if o == Pending {
		return nil
	}
	return o == Succeeded
}

// Result is what a state did, or would do.
type Result struct {
	Outcome Outcome
	Comment string
	// Changes is nil or empty when nothing changed. Otherwise watchers fire.
	Changes *value.Dict
	// Extra holds further keys of the return, such as "warnings". It may replace "name".
	Extra *value.Dict
}

// Succeed returns a success with a formatted comment.
func Succeed(format string, args ...any) Result { return result(Succeeded, format, args) }

// Fail returns a failure with a formatted comment.
func Fail(format string, args ...any) Result { return result(Failed, format, args) }

// Predict returns a dry run's finding that something would change.
func Predict(format string, args ...any) Result { return result(Pending, format, args) }

func result(outcome Outcome, format string, args []any) Result {
	return Result{Outcome: outcome, Comment: fmt.Sprintf(format, args...)}
}

// With returns the result with the given changes, as alternating keys and values.
func (r Result) With(changes ...value.Value) Result {
	r.Changes = value.DictOf(changes...)
	return r
}
