package call

import (
	"fmt"

	"saltgate/internal/value"
)

// Report returns the {comment, result} with which many of Salt's functions answer.
func Report(result bool, format string, args ...any) *value.Dict {
	return value.DictOf("comment", fmt.Sprintf(format, args...), "result", result)
}

// Testing reports whether a function with **kwargs must only say what it would
// do: it was given test=True, or its job is a dry run.
func Testing(j *Job, a Args) bool { return j.DryRun() || value.Truthy(a.Keywords.At("test")) }
