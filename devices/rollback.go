package devices

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"saltgate/drivers"
	"saltgate/internal/store"
)

var lastCommitFormat = store.Format{Name: "last-commit", Version: 1}

// lastCommit is what a rollback undoes.
type lastCommit struct {
	// Device is the platform and address that it was made on.
	Device string `json:"device"`
	// Diff is masked.
	Diff string `json:"diff"`
	// Sealed is the checkpoint, if the device does not remember its previous configuration itself.
	Sealed []byte `json:"sealed,omitempty"`
}

// Rollback undoes the last commit. Its outcome is Reverted, Unchanged or Unknown.
func (d *Device) Rollback(ctx context.Context, by Origin) (Result, error) {
	return d.changing(ctx, func(ctx context.Context) (Result, error) {
		if err := d.holding.refuseIfLoaded(); err != nil {
			return Result{}, err
		}
		var last lastCommit
		err := loadJSON(lastCommitFormat, d.lastCommitPath(), &last)
		if last.Device != d.target.address() {
			last = lastCommit{}
		}
		if !drivers.Supports[drivers.Rollbacker](d.target.Platform) {
			if err = errors.Join(err, need[drivers.Checkpointer](d, "roll back")); err != nil {
				return Result{}, err
			}
			if last.Sealed == nil {
				return Result{}, errors.New("there is no commit of ours to roll back")
			}
		}
		c, err := d.takeOrLock(ctx)
		if err != nil {
			return Result{}, err
		}
		if err := errors.Join(c.refuseIfPending(ctx), context.Cause(ctx)); err != nil {
			return Result{}, errors.Join(err, c.discard(ctx))
		}
		outcome, err := d.rollBack(context.WithoutCancel(ctx), c, last)
		d.audit(Audit{What: "rollback", Origin: by, Diff: last.Diff, Outcome: outcome, Err: err})
		return Result{Outcome: outcome}, err
	})
}

func (d *Device) rollBack(ctx context.Context, c *draft, last lastCommit) (Outcome, error) {
	var err error
	rollbacker, native := c.steps.(drivers.Rollbacker)
	if native {
		err = c.step(ctx, rollbacker.Rollback)
	} else {
		err = d.returnTo(ctx, last.Sealed)
	}
	switch {
	case err == nil:
		d.forgetCommit()
		return Reverted, errors.Join(c.finish(ctx, nil), d.saveAfter(ctx, "the commit is rolled back"))
	case native && d.session != nil && (errors.Is(err, drivers.ErrRejected) || errors.Is(err, drivers.ErrUnsupported)):
		return Unchanged, errors.Join(err, c.discard(ctx))
	}
	return Unknown, errors.Join(drivers.Errorf(drivers.ErrOutcomeUnknown, "the outcome of the rollback is unknown: %w", err), c.discard(ctx))
}

func (d *Device) lastCommitPath() string { return filepath.Join(d.opts.Dir, "last-commit") }

func (d *Device) rememberCommit(diff, checkpoint string) {
	last := lastCommit{Device: d.target.address(), Diff: d.maskDiff(diff)}
	var err error
	if p := d.target.Platform; drivers.Supports[drivers.Checkpointer](p) && !drivers.Supports[drivers.Rollbacker](p) {
		last.Sealed, err = d.sealCheckpoint(checkpoint)
	}
	if err == nil {
		err = saveJSON(lastCommitFormat, d.lastCommitPath(), last)
	}
	if err != nil {
		d.opts.Log.Error("cannot record the commit for a rollback", "error", err)
		d.forgetCommit() // An older record would roll back too far.
	}
}

func (d *Device) forgetCommit() {
	if err := removeFile(d.lastCommitPath()); err != nil {
		d.opts.Log.Error("cannot forget the last commit", "error", err)
	}
}

func removeFile(path string) error {
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot remove a stored file: %w", err)
	}
	return nil
}
