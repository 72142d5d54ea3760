package drivers

import (
	"errors"
	"fmt"
	"time"
)

// Kind tells a caller what to do about an error. Test for one with errors.Is.
type Kind string

// The kinds of error. One with no kind, such as a reply that does not parse,
// leaves the session usable.
const (
	// ErrUnreachable means that no connection could be made, or that it was lost.
	ErrUnreachable Kind = "unreachable"
	// ErrLoginRefused means that the device turned down the credentials.
	ErrLoginRefused Kind = "login refused"
	// ErrKeyChanged means that the host key or certificate is not the pinned one.
	ErrKeyChanged Kind = "key changed"
	// ErrTimedOut means that the device did not answer in time.
	ErrTimedOut Kind = "timed out"
	// ErrRejected means that the device answered, and said no.
	ErrRejected Kind = "command rejected"
	// ErrUnsupported means that the platform or device cannot do what was
	// asked, and that nothing was changed.
	ErrUnsupported Kind = "unsupported"
	// ErrOutcomeUnknown means that a change was sent and no answer came.
	ErrOutcomeUnknown Kind = "outcome unknown"
	// ErrSideLogin means that something failed on a login of its own, which says nothing about the driver's session.
	ErrSideLogin Kind = "side login failed"
)

// The waits after ErrLoginRefused, which keep an account from being locked, double from the first to the last.
const (
	FirstRefusedRetry = 15 * time.Minute
	LastRefusedRetry  = 4 * time.Hour
)

func (k Kind) Error() string { return string(k) }

// Errorf is fmt.Errorf for an error of the given kind. The kind adds nothing
// to the message.
func Errorf(kind Kind, format string, args ...any) error {
	return &kindError{kind, fmt.Errorf(format, args...)}
}

// KindOf returns the outermost kind in err, or "" if it has none.
func KindOf(err error) Kind {
	kind, _ := errors.AsType[Kind](err)
	return kind
}

type kindError struct {
	kind Kind
	err  error
}

func (e *kindError) Error() string   { return e.err.Error() }
func (e *kindError) Unwrap() []error { return []error{e.kind, e.err} }
