package eos

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/conftree"
	"saltgate/drivers/jsonreply"
)

const rollbackFile = "flash:rollback-0"

// Lock implements drivers.Configurer. EOS has no lock; another pending session counts as one.
func (d *Driver) Lock(ctx context.Context, name string) error {
	d.session, d.loaded = name, false
	if d.options.noLock {
		return nil
	}
	for giveUp := time.Now().Add(d.lockWait); ; {
		others, err := d.openSessions(ctx)
		if err != nil || len(others) == 0 {
			return err
		}
		pause := min(time.Second, time.Until(giveUp))
		if pause <= 0 {
			return drivers.Errorf(drivers.ErrRejected, "Session is already in use: %s is pending; if it is forgotten, run 'configure session %s abort'", strings.Join(others, ", "), others[0])
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// openSessions lists those that are neither committed nor aborted.
func (d *Driver) openSessions(ctx context.Context) ([]string, error) {
	return read(ctx, d, "show configuration sessions", func(reply jsonreply.Object, names *[]string) {
		for name, session := range reply.Members("sessions") {
			if session.Is("state", "pending") {
				*names = append(*names, name)
			}
		}
	})
}

// Load implements drivers.Configurer.
func (d *Driver) Load(ctx context.Context, c drivers.Candidate) error {
	commands, err := candidateCommands(c.Text)
	if err != nil {
		return err
	}
	if c.Replace {
		commands = append(plain("rollback clean-config"), commands...)
	}
	d.loaded = true
	return d.configure(ctx, d.session, commands)
}

// Diff implements drivers.Configurer.
func (d *Driver) Diff(ctx context.Context) (string, error) {
	if !d.loaded {
		return "", nil
	}
	diff, err := d.text(ctx, "show session-config named "+d.session+" diffs")
	for _, header := range []string{"--- ", "+++ "} {
		if diff = strings.TrimLeft(diff, "\r\n"); strings.HasPrefix(diff, header) {
			_, diff, _ = strings.Cut(diff, "\n")
		}
	}
	return strings.TrimSpace(diff), err
}

// Commit implements drivers.Configurer.
func (d *Driver) Commit(ctx context.Context, c drivers.Commit) error {
	if c.Message != "" {
		return drivers.Errorf(drivers.ErrUnsupported, "Commit message not implemented for this platform")
	}
	if err := d.keepForRollback(ctx); err != nil {
		return err
	}
	line := "configure session " + d.session + " commit"
	if c.RevertIn > 0 {
		line += " timer " + time.Time{}.Add(c.RevertIn).Format(time.TimeOnly)
	}
	if _, err := d.text(ctx, line); err != nil {
		return err
	}
	d.loaded = false
	return nil
}

// keepForRollback copies the startup configuration, as NAPALM does, unless the
// switch has unsaved changes, which a rollback to that copy would lose. AAA may
// allow only NAPALM's command, so a refusal of the others is no failure.
func (d *Driver) keepForRollback(ctx context.Context) error {
	both, err := d.run(ctx, batch{commands: plain("show startup-config", "show running-config"), text: true})
	unsaved := err == nil && !slices.Equal(withoutRemarks(both[0].output), withoutRemarks(both[1].output))
	if unsaved {
		if _, err = d.text(ctx, "copy running-config "+rollbackFile); err == nil {
			return nil
		}
	}
	if err == nil || drivers.KindOf(err) == drivers.ErrRejected {
		_, err = d.text(ctx, "copy startup-config "+rollbackFile)
	}
	return err
}

func withoutRemarks(config string) []string {
	return slices.DeleteFunc(conftree.Lines(config), func(line string) bool { return line == "" || line[0] == '!' })
}

// Discard implements drivers.Configurer.
func (d *Driver) Discard(ctx context.Context) error {
	if !d.loaded {
		return nil
	}
	d.loaded = false
	err := d.abort(ctx, d.session)
	if drivers.KindOf(err) == drivers.ErrRejected {
		// The load may have failed before the session began.
		if open, listErr := d.openSessions(ctx); listErr == nil && !slices.Contains(open, d.session) {
			return nil
		}
	}
	return err
}

func (d *Driver) abort(ctx context.Context, session string) error {
	_, err := d.text(ctx, "configure session "+session+" abort")
	return err
}

// Unlock implements drivers.Configurer.
func (d *Driver) Unlock(context.Context) error {
	d.session, d.loaded = "", false
	return nil
}

// Abandon implements drivers.Abandoner.
func (d *Driver) Abandon(ctx context.Context, name string) error {
	open, err := d.openSessions(ctx)
	if err != nil || !slices.Contains(open, name) {
		return err
	}
	return d.abort(ctx, name)
}

// Save implements drivers.Saver.
func (d *Driver) Save(ctx context.Context) error {
	_, err := d.text(ctx, "write memory")
	return err
}

// Rollback implements drivers.Rollbacker.
func (d *Driver) Rollback(ctx context.Context) error {
	waiting, err := d.awaitingConfirmation(ctx)
	if err != nil {
		return err
	}
	if len(waiting) > 0 {
		return drivers.Errorf(drivers.ErrRejected, "the commit of session %s awaits confirmation; confirm or cancel it first", waiting[0])
	}
	_, err = d.text(ctx, "configure replace "+rollbackFile)
	return err
}

// Timer implements drivers.Confirmer.
func (d *Driver) Timer(_ context.Context, want time.Duration) (time.Duration, error) {
	timer := max(want+time.Second-1, time.Second).Truncate(time.Second)
	if timer >= 24*time.Hour || want >= 24*time.Hour {
		return 0, drivers.Errorf(drivers.ErrUnsupported, "the commit timer of EOS must be under 24 hours, not %v", want)
	}
	return timer, nil
}

// awaitingConfirmation lists the sessions whose commit timer runs. EOS 4.32
// names the session beside the list, and earlier releases give it a state.
func (d *Driver) awaitingConfirmation(ctx context.Context) ([]string, error) {
	return read(ctx, d, "show configuration sessions detail", func(reply jsonreply.Object, names *[]string) {
		if name := reply.Maybe().Text("commitTimerSessionName"); name != "" {
			*names = []string{name}
			return
		}
		for name, session := range reply.Members("sessions") {
			if strings.Contains(session.Text("state"), "pendingCommitTimer") {
				*names = append(*names, name)
			}
		}
	})
}

// Pending implements drivers.Confirmer.
func (d *Driver) Pending(ctx context.Context) (bool, error) {
	waiting, err := d.awaitingConfirmation(ctx)
	return len(waiting) > 0, err
}

// Confirm implements drivers.Confirmer.
func (d *Driver) Confirm(ctx context.Context, name string) error {
	return d.settle(ctx, name, "commit")
}

// Cancel implements drivers.Confirmer.
func (d *Driver) Cancel(ctx context.Context, name string) error { return d.settle(ctx, name, "abort") }

func (d *Driver) settle(ctx context.Context, session, verb string) error {
	waiting, err := d.awaitingConfirmation(ctx)
	if err != nil {
		return err
	}
	if !slices.Contains(waiting, session) {
		return drivers.Errorf(drivers.ErrRejected, "No pending commit-confirm found for session %s", session)
	}
	_, err = d.text(ctx, fmt.Sprintf("configure session %s %s", session, verb))
	return err
}
