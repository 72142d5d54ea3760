package drivers

import (
	"context"
	"errors"
	"time"
)

// Configurer supplies the steps of a configuration change. Package devices
// runs them, always in the order
//
//	Lock, (Load..., Diff)..., [Checkpoint,] Commit or Discard, Unlock, [Save]
//
// and does all the cleaning up: a step that fails only reports it. A failed
// Lock is followed by nothing, and any other failure by Discard and Unlock.
// A step that has nothing to do on a platform returns nil.
type Configurer interface {
	// Lock starts a change, or fails if somebody else has one under way. The
	// name is new for each change, and fit for an EOS session: at most 32
	// letters, digits and underscores.
	Lock(ctx context.Context, name string) error
	// Load adds to the candidate and leaves the running configuration alone.
	// A refused line is ErrRejected, and the message quotes it.
	Load(ctx context.Context, c Candidate) error
	// Diff returns what Commit would change, in the platform's own form, or
	// "" if that is nothing.
	Diff(ctx context.Context) (string, error)
	// Commit makes the candidate the running configuration. It sends the
	// change once, and does not save it.
	Commit(ctx context.Context, c Commit) error
	// Discard drops the candidate.
	Discard(ctx context.Context) error
	// Unlock ends the change.
	Unlock(ctx context.Context) error
}

// Candidate is configuration to load.
type Candidate struct {
	Text string
	// Replace makes Text the whole configuration, instead of merging it.
	Replace bool
	// Options come from a platform's own Salt functions, in its own type.
	Options any
}

// Commit says how to commit.
type Commit struct {
	// Message goes in the device's history. A platform with none answers ErrUnsupported.
	Message string
	// RevertIn, if set, starts the device's timer. It is always a value that
	// Confirmer.Timer returned.
	RevertIn time.Duration
	// Options come from a platform's own Salt functions, in its own type.
	Options any
}

// Checker is a device that can validate a candidate without committing it.
type Checker interface {
	// Check runs between Lock and Commit. An invalid candidate is ErrRejected.
	Check(ctx context.Context) error
}

// Rollbacker is a device that remembers its previous configuration. A
// Checkpointer that is not one is rolled back to its last checkpoint.
type Rollbacker interface {
	// Rollback undoes the last commit, from any session, and does not save. It
	// runs between Lock and Unlock, with nothing loaded.
	Rollback(ctx context.Context) error
}

// Saver is a device whose running configuration would be lost at a reboot.
// Save follows each commit, confirmation and rollback, but never a commit that
// is still to be confirmed.
type Saver interface {
	Save(ctx context.Context) error
}

// Checkpointer is a device with no candidate store, where a Commit that fails
// may leave part of the change applied.
type Checkpointer interface {
	// Checkpoint records the running configuration just before Commit, and
	// returns what Restore needs: the name of a file on the device if it can
	// keep one, otherwise the configuration itself.
	Checkpoint(ctx context.Context) (string, error)
	// Restore returns to a checkpoint, and stops any timer that the failed
	// Commit started. It may run on a new session, with no Lock before it.
	Restore(ctx context.Context, checkpoint string) error
}

// Abandoner is a device on which a candidate outlives the session that loaded it.
type Abandoner interface {
	// Abandon drops the named change's candidate. It runs on a new session,
	// with no Lock before it, and succeeds if that change is gone or was
	// committed. It leaves a commit that awaits confirmation alone.
	Abandon(ctx context.Context, name string) error
}

// CandidateSharer is a device whose changes may go, with no lock, to a candidate that others use too.
type CandidateSharer interface {
	// SharesCandidate reports whether the change that Lock has begun does.
	SharesCandidate() bool
}

// ErrLeftShared means that such a change could not be discarded. A new session must
// not do that, since by then the candidate may hold somebody else's edits too.
var ErrLeftShared = errors.New("our edits may still be in the device's shared candidate, where anybody's commit would apply them; " +
	"look at it on the device, and roll them back")

// ErrNotPending means that the commit to confirm or cancel no longer awaits confirmation.
var ErrNotPending = errors.New("the commit does not await confirmation")

// Confirmer is a device that can undo a commit by itself, unless it is
// confirmed in time. Confirm and Cancel may run on any session, with no Lock
// before them; name is the one that Lock was given. Timer and Pending run
// between Diff and Commit, and Pending also with no Lock.
type Confirmer interface {
	// Timer returns the shortest time that the device's timer can be set to
	// which is no less than want. It is ErrUnsupported if this device has no
	// timer, or none so long. It changes nothing.
	Timer(ctx context.Context, want time.Duration) (time.Duration, error)
	// Pending reports whether any commit, ours or not, awaits confirmation. It
	// is ErrUnsupported on a device that cannot say, but itself refuses a commit
	// that would disturb one. Confirm and Cancel then answer ErrNotPending if
	// the commit has ended.
	Pending(ctx context.Context) (bool, error)
	// Confirm keeps the pending commit.
	Confirm(ctx context.Context, name string) error
	// Cancel undoes the pending commit now.
	Cancel(ctx context.Context, name string) error
}
