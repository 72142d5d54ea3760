package call

import (
	"context"
	"fmt"

	"saltgate/internal/value"
)

// Holds reports whether a function or a state is asked to add to the device's
// held candidate. It gets the arguments by name and as they were given, since
// binding them may be what fails.
type Holds func(j *Job, given *value.Dict) bool

// HoldsWith asks the function's Holds. It is false for a function with none, and for nil.
func (f *Func) HoldsWith(j *Job, positional []value.Value, keywords *value.Dict) bool {
	if f == nil || f.Holds == nil {
		return false
	}
	given := keywords.Clone()
	for i := 0; i < min(len(f.Params), len(positional)) && f.Params[i].Named(); i++ {
		given.Set(f.Params[i].Name, positional[i])
	}
	return f.Holds(j, given)
}

// LoadFailed follows the failure of anything that Holds, so that the rest of the
// change is not committed without it. It returns what to add to that failure's text.
func (j *Job) LoadFailed(ctx context.Context) string {
	if device, err := j.Minion.Device(); err == nil && !j.dryRun {
		if dropped := device.LoadFailed(ctx, j.JID); dropped != nil {
			return "\n" + dropped.Error()
		}
	}
	return ""
}

// afterLoad calls LoadFailed if the outcome of a function that Holds is a failure.
func (j *Job) afterLoad(ctx context.Context, result value.Value, err error) error {
	if err != nil {
		return fmt.Errorf("%w%s", err, j.LoadFailed(ctx))
	}
	reply, _ := result.(*value.Dict)
	verdict, text := "result", "comment"
	if !reply.Has(verdict) {
		verdict, text = "out", "message" // As the junos module has them.
	}
	if reply.At(verdict) == false {
		reply.Set(text, value.Str(reply.At(text))+j.LoadFailed(ctx))
	}
	return nil
}
