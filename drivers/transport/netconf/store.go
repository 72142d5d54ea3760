package netconf

import (
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/xmlreply"
)

// The datastores.
const (
	Running   = "running"
	Candidate = "candidate"
	Startup   = "startup"
)

// Target returns the parameter that names a datastore as an operation's target.
func Target(datastore string) string { return xmlreply.Nest("", "target/"+datastore) }

// Source returns the parameter that names a datastore as an operation's source.
func Source(datastore string) string { return xmlreply.Nest("", "source/"+datastore) }

// Subtree returns the parameter that selects what is read.
func Subtree(filter string) string { return `<filter type="subtree">` + filter + "</filter>" }

// Do sends a standard operation that answers only whether it worked.
func (s *Session) Do(ctx context.Context, operation string, parameters ...string) error {
	_, err := s.Call(ctx, xmlreply.Nest("", operation, parameters...))
	return err
}

// Data sends an operation that reads, and returns the reply's <data>.
func (s *Session) Data(ctx context.Context, operation string) (*xmlreply.Node, error) {
	reply, err := s.Call(ctx, operation)
	if err != nil {
		return nil, err
	}
	if data := reply.Find("data"); data != nil {
		return data, nil
	}
	reply.Fail("the data")
	return nil, reply.Err()
}

// Get reads configuration and state.
func (s *Session) Get(ctx context.Context, parameters ...string) (*xmlreply.Node, error) {
	return s.Data(ctx, xmlreply.Nest("", "get", parameters...))
}

// GetConfig reads a datastore.
func (s *Session) GetConfig(ctx context.Context, datastore string, parameters ...string) (*xmlreply.Node, error) {
	return s.Data(ctx, xmlreply.Nest("", "get-config", append([]string{Source(datastore)}, parameters...)...))
}

// Store is the steps of a change that RFC 6241 gives: a drivers.Configurer
// less Load and Diff, and a drivers.Confirmer.
type Store struct {
	*Session
	// Locks are the datastores that a change locks.
	Locks []string
	// ShortestTimer and LongestTimer bound a confirmed commit's timeout, where the platform does.
	ShortestTimer, LongestTimer time.Duration

	held []string
	name string
}

// Lock takes every lock or none. A server refuses it for a candidate that holds somebody's edits.
func (s *Store) Lock(ctx context.Context, name string) error {
	s.name = name
	for _, datastore := range s.Locks {
		if err := s.Do(ctx, "lock", Target(datastore)); err != nil {
			if !Lost(err) && s.Unlock(ctx) != nil {
				_ = s.Close() // That frees them.
			}
			return err
		}
		s.held = append(s.held, datastore)
	}
	return nil
}

// Change returns the name that Lock was given, or "" if no lock is held.
func (s *Store) Change() string {
	if len(s.held) == 0 {
		return ""
	}
	return s.name
}

// Unlock frees the locks that are held.
func (s *Store) Unlock(ctx context.Context) error {
	for i, datastore := range slices.Backward(s.held) {
		if err := s.Do(ctx, "unlock", Target(datastore)); err != nil {
			return err
		}
		s.held = s.held[:i]
	}
	return nil
}

// Discard drops the candidate, if it is ours.
func (s *Store) Discard(ctx context.Context) error {
	if !slices.Contains(s.held, Candidate) {
		return nil
	}
	return s.Do(ctx, "discard-changes")
}

// Edit applies all of an edit or none, where the server can do that. The default operation may be "".
func (s *Session) Edit(ctx context.Context, datastore, operation, config string) error {
	parameters := Target(datastore)
	if operation != "" {
		parameters += xmlreply.Element("default-operation", operation)
	}
	if s.Offers("rollback-on-error") {
		parameters += xmlreply.Element("error-option", "rollback-on-error")
	}
	return s.Do(ctx, "edit-config", parameters, xmlreply.Nest("", "config", config))
}

// LoadCandidate merges configuration into the candidate, or makes it the whole of it.
func (s *Session) LoadCandidate(ctx context.Context, config string, replace bool) error {
	if replace {
		return s.Do(ctx, "copy-config", Target(Candidate), xmlreply.Nest("", "source/config", config))
	}
	return s.Edit(ctx, Candidate, "", config)
}

// ErrNoMessage refuses a commit's message.
var ErrNoMessage = drivers.Errorf(drivers.ErrUnsupported, "a NETCONF commit takes no message")

// Commit commits the candidate. A confirmed commit outlives the session, under the change's name.
func (s *Store) Commit(ctx context.Context, c drivers.Commit) error {
	switch {
	case c.Message != "":
		return ErrNoMessage
	case c.RevertIn == 0:
		return s.Do(ctx, "commit")
	}
	return s.Do(ctx, "commit", "<confirmed/>",
		xmlreply.Element("confirm-timeout", strconv.Itoa(int(c.RevertIn/time.Second))), xmlreply.Element("persist", s.name))
}

// Timer needs version 1.1 of the capability. Under 1.0, a commit is undone as soon as its session ends.
func (s *Store) Timer(_ context.Context, want time.Duration) (time.Duration, error) {
	if !s.Offers(Candidate) || !s.Offers("confirmed-commit:1.1") {
		return 0, drivers.Errorf(drivers.ErrUnsupported, "the device does not offer confirmed-commit:1.1")
	}
	longest := s.LongestTimer
	if longest == 0 {
		longest = math.MaxUint32 * time.Second
	}
	if want > longest {
		return 0, drivers.Errorf(drivers.ErrUnsupported, "the device's timer runs for at most %s", longest)
	}
	return max((want + time.Second - 1).Truncate(time.Second), s.ShortestTimer), nil
}

// Pending cannot be asked in NETCONF. A server refuses any commit that does not name the one that is pending.
func (s *Store) Pending(ctx context.Context) (bool, error) {
	// This finds a dead session before a confirmation is lost on it.
	if s.Change() == "" {
		if err := s.Touch(ctx); Lost(err) {
			return false, err
		}
	}
	return false, drivers.ErrUnsupported
}

// Confirm keeps the named commit. Confirming also commits whatever is in the
// candidate, so the lock is taken first: it is refused if anything is.
func (s *Store) Confirm(ctx context.Context, name string) error {
	refusal := s.Do(ctx, "lock", Target(Candidate))
	if Tagged(refusal, "in-use", "lock-denied") {
		// Some servers grant no lock at all while a commit is pending.
		running, candidate, err := s.Both(ctx)
		if err != nil {
			return err
		}
		if xmlreply.FormatAll(running.Children) != xmlreply.FormatAll(candidate.Children) {
			return drivers.Errorf(drivers.ErrRejected, "somebody has edits in the candidate, which confirming would commit; have them discarded")
		}
		return s.end(ctx, "commit", name)
	}
	if refusal != nil {
		return refusal
	}
	err := s.end(ctx, "commit", name)
	if s.Do(ctx, "unlock", Target(Candidate)) != nil {
		_ = s.Close() // That frees it.
	}
	return err
}

// Both reads the whole of the running and candidate configurations.
func (s *Session) Both(ctx context.Context) (running, candidate *xmlreply.Node, err error) {
	if running, err = s.GetConfig(ctx, Running); err == nil {
		candidate, err = s.GetConfig(ctx, Candidate)
	}
	return running, candidate, err
}

// Cancel undoes the named commit.
func (s *Store) Cancel(ctx context.Context, name string) error {
	return s.end(ctx, "cancel-commit", name)
}

func (s *Store) end(ctx context.Context, operation, name string) error {
	err := s.Do(ctx, operation, xmlreply.Element("persist-id", name))
	if Tagged(err, "invalid-value") || s.isNetconfd() && Tagged(err, "operation-failed") {
		return errors.Join(drivers.ErrNotPending, err)
	}
	return err
}

// Tagged reports whether err is a refusal of which every error has one of the tags.
func Tagged(err error, tags ...string) bool {
	refusal, ok := errors.AsType[*Refusal](err)
	return ok && !slices.ContainsFunc(refusal.Errors, func(e Error) bool { return !slices.Contains(tags, e.Tag) })
}

// Lost reports whether err has ended the session.
func Lost(err error) bool {
	return errors.Is(err, drivers.ErrUnreachable) || errors.Is(err, drivers.ErrTimedOut) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}
