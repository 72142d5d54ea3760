// Package netjob is what Salt's network functions and states share: reaching
// the job's device, NAPALM's replies, and the one way to change a configuration.
package netjob

import (
	"context"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Body is the body of a function.
type Body = func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error)

// Success is the reply to a call that worked.
func Success(out value.Value) *value.Dict {
	return value.DictOf("out", out, "result", true, "comment", "")
}

// Refusal is the reply to a call that never reached the device.
func Refusal(comment string) *value.Dict {
	return value.DictOf("out", nil, "result", false, "comment", comment)
}

// Failure is the reply to a call that the device, or the way to it, failed.
func Failure(err error) *value.Dict {
	return value.DictOf("out", value.NewDict(0), "result", false, "comment", err.Error())
}

// Reply is Success or Failure.
func Reply(out value.Value, err error) *value.Dict {
	if err != nil {
		return Failure(err)
	}
	return Success(out)
}
