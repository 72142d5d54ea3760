package call

import (
	"errors"
	"fmt"

	"saltgate/internal/value"
)

// A function's error fails its job with "ERROR: message", as Salt's
// CommandExecutionError does, unless it is one of the types here.

// InvalidError is a call that makes no sense: Salt's SaltInvocationError.
type InvalidError string

func (e InvalidError) Error() string { return string(e) }

// Invalid returns an InvalidError.
func Invalid(format string, args ...any) error { return InvalidError(fmt.Sprintf(format, args...)) }

// BindError is a list of arguments that does not fit the parameters.
type BindError string

func (e BindError) Error() string { return string(e) }

// UnavailableError is a call to a function that does not exist.
type UnavailableError struct {
	Name string
	// Reason is empty, or a sentence that says why.
	Reason string
}

func (e *UnavailableError) Error() string {
	message := "'" + e.Name + "' is not available."
	if e.Reason != "" {
		message += " " + e.Reason
	}
	return message
}

// ErrDryRun refuses a change in a job that is a dry run.
var ErrDryRun = errors.New("this job is a dry run (test=True), so it cannot change anything")

// NoReturner is the error for a job that names a returner.
func NoReturner(name value.Value) error {
	return fmt.Errorf("the job was not run: it names the returner %s, and saltgate has none; use master_job_cache or event_return on the master", value.Str(name))
}

// Describe words the error of the function fun as Salt returns it.
func Describe(fun string, err error) string {
	if _, ok := errors.AsType[InvalidError](err); ok {
		return fmt.Sprintf("ERROR executing '%s': %v", fun, err)
	}
	if _, ok := errors.AsType[BindError](err); ok {
		return fmt.Sprintf("Passed invalid arguments to %s: %v", fun, err)
	}
	if missing, ok := errors.AsType[*UnavailableError](err); ok && missing.Name == fun {
		return err.Error()
	}
	return "ERROR: " + err.Error()
}
