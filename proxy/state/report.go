package state

import (
	"context"

	"saltgate/internal/value"
)

// Delegate does a state's work with a function that answers {result, comment,
// changes}, and that only says what it would do in a dry run. The state's name
// comes before args. After a real success, done, if not "", replaces the comment.
func (c *Call) Delegate(ctx context.Context, fun, done string, keywords *value.Dict, args ...value.Value) (Result, error) {
	answer, err := c.Job.Call(ctx, fun, append([]value.Value{c.Name}, args...), keywords)
	if err != nil {
		return Result{}, err
	}
	report, _ := answer.(*value.Dict)
	result := Result{Outcome: OutcomeOf(value.Truthy(report.At("result"))), Comment: value.Str(report.At("comment")), Changes: report.Sub("changes")}
	if result.Outcome == Succeeded && !c.Test() && done != "" {
		result.Comment = done
	}
	return result, nil
}
