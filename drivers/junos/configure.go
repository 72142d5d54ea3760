package junos

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/xmlreply"
)

const (
	// MaxRollback is the oldest configuration that Junos keeps.
	MaxRollback = 49
	// maxTimer is the longest wait of a confirmed commit.
	maxTimer = 65535 * time.Minute
	// timerSlack is how long after its time Junos may take to roll a commit back.
	timerSlack = 3 * time.Minute
	lockTries  = 25
	lockPause  = 200 * time.Millisecond
)

// CommitOptions are the drivers.Commit.Options of this platform.
type CommitOptions struct {
	// Sync commits on both routing engines, and ForceSync even if the other is locked or edited.
	Sync, ForceSync bool
	// Full has every daemon read the whole configuration again.
	Full bool
	// Detail, if set, is given the device's account of the commit.
	Detail func(*xmlreply.Node) `json:"-"`
}

// Lock implements drivers.Configurer. Junos refuses both a lock and a private
// candidate while the shared one holds somebody's edits.
func (d *Driver) Lock(ctx context.Context, _ string) error {
	switch {
	case d.locked:
		return nil
	case d.options.private || mannerOf(ctx).Private:
		_, err := d.call(ctx, "<open-configuration><private/></open-configuration>")
		d.private = err == nil
		return err
	case !d.options.noLock:
		return d.lockExclusive(ctx)
	}
	diff, err := d.Diff(ctx)
	if diff != "" {
		return errors.New("the shared candidate holds uncommitted edits, which a commit would take with it; commit or roll them back on the device")
	}
	return err
}

// SharesCandidate implements drivers.CandidateSharer.
func (d *Driver) SharesCandidate() bool { return !d.locked && !d.private }

func (d *Driver) lockExclusive(ctx context.Context) error {
	_, err := d.call(ctx, "<lock-configuration/>")
	d.locked = err == nil
	return err
}

// Unlock implements drivers.Configurer.
func (d *Driver) Unlock(ctx context.Context) (err error) {
	switch {
	case d.private:
		d.private = false
		_, err = d.call(ctx, "<close-configuration/>")
	case d.locked && !d.options.keepLock:
		d.locked = false
		_, err = d.call(ctx, "<unlock-configuration/>")
	}
	return err
}

// Diff implements drivers.Configurer.
func (d *Driver) Diff(ctx context.Context) (string, error) {
	diff, err := d.DiffFrom(ctx, 0)
	return strings.TrimSpace(diff), err
}

// DiffFrom compares the candidate with the configuration of that many commits ago. The text is the device's, untrimmed.
func (d *Driver) DiffFrom(ctx context.Context, rollback int) (string, error) {
	reply, err := d.call(ctx, wrap("get-configuration", rollbackAttrs(rollback)+attr("format", "text"), ""))
	if err != nil {
		return "", err
	}
	output := reply.Find("//configuration-output")
	if output == nil && bodyOf(reply) != reply || output == nil && reply.Has("rpc-error") {
		// Taking this for "no difference" would skip the commit and report success.
		return "", fmt.Errorf("the device gave no diff: %s", cmp.Or(reply.Text("//error-message"), "it answered <"+bodyOf(reply).Name+">"))
	}
	if output.Text("") == "" {
		return "", nil
	}
	return output.Content, nil
}

func rollbackAttrs(n int) string {
	return attr("compare", "rollback") + attr("rollback", strconv.Itoa(n))
}

// Discard implements drivers.Configurer.
func (d *Driver) Discard(ctx context.Context) error { return d.loadRollback(ctx, 0) }

func (d *Driver) loadRollback(ctx context.Context, n int) error {
	_, err := d.call(ctx, wrap("load-configuration", rollbackAttrs(n), ""))
	return err
}

// Check implements drivers.Checker.
func (d *Driver) Check(ctx context.Context) error {
	if pending, err := d.Pending(ctx); err != nil {
		return err
	} else if pending {
		return errors.New("a commit awaits confirmation, and on Junos a commit check would confirm it; confirm or cancel it first")
	}
	_, err := d.call(ctx, "<commit-configuration><check/></commit-configuration>")
	return err
}

// Commit implements drivers.Configurer.
func (d *Driver) Commit(ctx context.Context, c drivers.Commit) error {
	o, _ := c.Options.(CommitOptions)
	var attrs, inner string
	if c.Message != "" {
		inner += element("log", c.Message)
	}
	if c.RevertIn > 0 {
		inner += "<confirmed/>" + element("confirm-timeout", strconv.Itoa(int(c.RevertIn/time.Minute)))
	}
	if o.Sync || o.ForceSync {
		inner += "<synchronize/>"
	}
	if o.ForceSync {
		inner += "<force-synchronize/>"
	}
	if o.Full {
		inner += "<full/>"
	}
	if o.Detail != nil {
		attrs = attr("detail", "detail")
	}
	reply, err := d.call(ctx, wrap("commit-configuration", attrs, inner))
	succeeded := reply.Has("//commit-success") || reply.Has("ok")
	switch {
	case err != nil && succeeded:
		// It is no plain refusal, since one routing engine or daemon has taken the change.
		return fmt.Errorf("the device reports both a commit and an error: %s", err.Error())
	case err != nil:
		return err
	case !succeeded:
		return errors.New("the device's answer does not say that the commit succeeded")
	case o.Detail != nil:
		o.Detail(bodyOf(reply))
	}
	return nil
}

// closeEngines mends the answer to a commit on two routing engines, in which Junos leaves <routing-engine> open before <ok/>.
func closeEngines(reply string) string {
	const end = "</routing-engine>"
	ok := strings.LastIndex(reply, "<ok/>")
	unclosed := strings.Count(reply, "<routing-engine>") + strings.Count(reply, "<routing-engine ") - strings.Count(reply, end)
	if ok < 0 || unclosed <= 0 {
		return reply
	}
	return reply[:ok] + strings.Repeat(end, unclosed) + reply[ok:]
}

// Rollback implements drivers.Rollbacker.
func (d *Driver) Rollback(ctx context.Context) error {
	if err := d.loadRollback(ctx, 1); err != nil {
		return err
	}
	return d.Commit(ctx, drivers.Commit{})
}

// Timer implements drivers.Confirmer.
func (*Driver) Timer(_ context.Context, want time.Duration) (time.Duration, error) {
	if want > maxTimer {
		return 0, drivers.Errorf(drivers.ErrUnsupported, "the timer of Junos runs for at most %d minutes", maxTimer/time.Minute)
	}
	return (want + time.Minute - 1).Truncate(time.Minute), nil
}

var confirmedCommit = netparse.Pattern(`commit confirmed, rollback in (\d+) ?min`)

// Pending implements drivers.Confirmer.
func (d *Driver) Pending(ctx context.Context) (bool, error) {
	last, err := d.RPC(ctx, "<get-commit-revision-information><detail/></get-commit-revision-information>")
	if refused(err) {
		// Releases before 14.1 have only the history.
		last, err = d.RPC(ctx, "<get-commit-information/>")
		last = last.Find("//commit-history")
	}
	match := confirmedCommit().FindStringSubmatch(last.Text("comment"))
	if err != nil || match == nil {
		return false, err
	}
	// The comment stays if a commit check confirmed the commit, so it counts only until the time is up.
	clock, err := d.RPC(ctx, getUptime)
	elapsed := seconds(clock.Find("//current-time/date-time"), 0) - seconds(last.Find("date-time"), 0)
	return elapsed < intOr(match[1], 0)*60+int(timerSlack.Seconds()), err
}

// Confirm implements drivers.Confirmer.
func (d *Driver) Confirm(ctx context.Context, _ string) error {
	return d.alone(ctx, func(ctx context.Context) error { return d.Commit(ctx, drivers.Commit{}) })
}

// Cancel implements drivers.Confirmer.
func (d *Driver) Cancel(ctx context.Context, _ string) error { return d.alone(ctx, d.Rollback) }

// alone runs a commit that comes outside any change under a lock of its own, so that it takes nobody's edits with it.
func (d *Driver) alone(ctx context.Context, commit func(context.Context) error) error {
	err := d.Lock(ctx, "")
	// With config_lock, the session that auto_confirm has just closed may not have let go yet.
	for try := 0; d.options.keepLock && refused(err) && try < lockTries; try++ {
		time.Sleep(lockPause)
		err = d.Lock(ctx, "")
	}
	if err != nil {
		return err
	}
	err = commit(ctx)
	stuck := err != nil && d.Discard(ctx) != nil
	if stuck && d.SharesCandidate() {
		err = errors.Join(err, drivers.ErrLeftShared)
	}
	if stuck || d.Unlock(ctx) != nil {
		_ = d.Close() // That frees the lock.
	}
	return err
}
