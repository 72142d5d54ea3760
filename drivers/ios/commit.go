package ios

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/transport/cli"
)

const (
	maxTimer       = 120 * time.Minute
	archiveNeeded  = "the 'archive' feature must be enabled on the device (configure \"archive\" with a \"path\")"
	archiveIsOff   = "Please turn config archive on"
	replaceCommand = "configure replace %s force"
)

// apply runs a command that changes the configuration, and perhaps with it the device's name.
func (d *Driver) apply(ctx context.Context, command string) (string, error) {
	return d.slowly(ctx, cli.Command{Text: command, NewPrompt: true, Answers: fileAnswers()}, d.fileTime())
}

// Commit implements drivers.Configurer.
func (d *Driver) Commit(ctx context.Context, c drivers.Commit) error {
	minutes := int(c.RevertIn / time.Minute)
	switch {
	case c.Message != "":
		return drivers.Errorf(drivers.ErrUnsupported, "Commit message not implemented for this platform")
	case d.change.path == "":
		return nil
	case d.change.replace:
		return d.replace(ctx, d.change.path, d.revertWords(minutes))
	case minutes > 0:
		if err := d.startTimer(ctx, minutes); err != nil {
			return err
		}
	}
	output, err := d.apply(ctx, "copy "+d.change.path+" running-config")
	if err == nil && containsAny(output, refusalMarks()...) {
		return drivers.Errorf(drivers.ErrRejected, "Configuration merge failed:\n%s", d.Settings.Scrub(output))
	}
	return err
}

func (d *Driver) revertWords(minutes int) (words string) {
	if !d.options.noRevertTrigger {
		words = " trigger error"
	}
	if minutes > 0 {
		words += fmt.Sprint(" timer ", minutes)
	}
	if words != "" {
		words = " revert" + words
	}
	return words
}

func (d *Driver) startTimer(ctx context.Context, minutes int) error {
	command := fmt.Sprint("configure terminal revert timer ", minutes)
	reply, err := d.term.Do(ctx, cli.Command{Text: command, NewPrompt: true, Timeout: d.Settings.Timeout + d.fileTime()})
	if err != nil {
		return err
	}
	if !strings.HasSuffix(reply.Prompt, "(config)#") || containsAny(reply.Output, archiveIsOff, "Turn config archive on") {
		return rejected(command, strings.TrimSpace(reply.Output))
	}
	_, err = d.term.Leave(ctx)
	return err
}

func (d *Driver) replace(ctx context.Context, file, revert string) error {
	return d.swap(ctx, fmt.Sprintf(replaceCommand, file)+revert)
}

// swap runs a command that puts a whole configuration in place.
func (d *Driver) swap(ctx context.Context, command string) error {
	output, err := d.apply(ctx, command)
	// The device repeats the names of files, which may hold any word.
	said := strings.ToLower(strings.NewReplacer(d.options.replaceFile, "", d.options.rollbackFile, "").Replace(output))
	switch {
	case err != nil:
		return err
	case strings.Contains(output, archiveIsOff):
		return rejected(command, archiveNeeded)
	case containsAny(output, refusalMarks()...) || containsAny(said, "error", "failed", "aborted", "not a valid config file", "successfully restored"):
		return drivers.Errorf(drivers.ErrRejected, "Candidate config could not be applied\n%s", d.Settings.Scrub(output))
	}
	return nil
}

// mustWrite runs a command that writes a file, and that says "%" only if it could not.
func (d *Driver) mustWrite(ctx context.Context, command string) error {
	output, err := d.fileCommand(ctx, command)
	if err == nil && (containsAny(output, refusalMarks()...) || containsAny(strings.ToLower(output), "failed", "not enough space", "aborted")) {
		return rejected(command, output)
	}
	return err
}

// Checkpoint implements drivers.Checkpointer.
func (d *Driver) Checkpoint(ctx context.Context) (string, error) {
	file, err := d.pathOf(ctx, d.options.rollbackFile)
	if err != nil {
		return "", err
	}
	return file, d.mustWrite(ctx, "copy running-config "+file)
}

// Restore implements drivers.Checkpointer.
func (d *Driver) Restore(ctx context.Context, checkpoint string) error {
	owner, pending, err := d.pendingCommit(ctx)
	if err == nil && pending && d.isOurs(owner) {
		err = d.swap(ctx, "configure revert now")
	}
	if err != nil {
		return err
	}
	return d.replace(ctx, checkpoint, "")
}

// Rollback implements drivers.Rollbacker.
func (d *Driver) Rollback(ctx context.Context) error {
	file, err := d.pathOf(ctx, d.options.rollbackFile)
	if err != nil {
		return err
	}
	if there, err := d.exists(ctx, file); !there {
		return cmp.Or(err, drivers.Errorf(drivers.ErrRejected, "Rollback config file does not exist: %s", file))
	}
	return d.replace(ctx, file, "")
}

// Save implements drivers.Saver.
func (d *Driver) Save(ctx context.Context) error { return d.mustWrite(ctx, "write mem") }

// hasArchive reports whether the device keeps the archive that its timer needs.
func (d *Driver) hasArchive(ctx context.Context) (bool, error) {
	output, err := d.show(ctx, "show archive")
	return !strings.Contains(output, "Archive feature not enabled"), err
}

// Timer implements drivers.Confirmer. IOS counts whole minutes.
func (d *Driver) Timer(ctx context.Context, want time.Duration) (time.Duration, error) {
	if want > maxTimer {
		return 0, drivers.Errorf(drivers.ErrUnsupported, "the revert timer of IOS runs for at most %v minutes", maxTimer.Minutes())
	}
	if has, err := d.hasArchive(ctx); !has || err != nil {
		return 0, cmp.Or(err, drivers.Errorf(drivers.ErrUnsupported, "for a revert timer, %s", archiveNeeded))
	}
	return max(time.Minute, (want + time.Minute - 1).Truncate(time.Minute)), nil
}

// Pending implements drivers.Confirmer.
func (d *Driver) Pending(ctx context.Context) (bool, error) {
	_, pending, err := d.pendingCommit(ctx)
	return pending, err
}

func (d *Driver) pendingCommit(ctx context.Context) (owner string, pending bool, err error) {
	archive, known, err := d.showIfKnown(ctx, "show archive")
	if err != nil || strings.Contains(archive, "Archive feature not enabled") {
		return "", false, err
	}
	const command = "show archive config rollback timer"
	timer, timerKnown, err := d.showIfKnown(ctx, command)
	if err == nil && known && !timerKnown {
		err = rejected(command, "so it is not known whether a commit awaits confirmation")
	}
	return after(strings.Fields(timer), "User:"), containsAny(timer, "Timer value", "Time configured", "Timer type"), err
}

func (d *Driver) isOurs(owner string) bool { return strings.EqualFold(owner, d.Settings.User) }

func (d *Driver) checkOurs(ctx context.Context) error {
	owner, pending, err := d.pendingCommit(ctx)
	switch {
	case err != nil:
		return err
	case !pending:
		return drivers.Errorf(drivers.ErrRejected, "No pending configuration")
	case !d.isOurs(owner):
		return drivers.Errorf(drivers.ErrRejected, "the commit that awaits confirmation is that of %q, not of %q", owner, d.Settings.User)
	}
	return nil
}

// Confirm implements drivers.Confirmer.
func (d *Driver) Confirm(ctx context.Context, _ string) error {
	if err := d.checkOurs(ctx); err != nil {
		return err
	}
	const command = "configure confirm"
	output, err := d.show(ctx, command)
	if strings.Contains(output, "No Rollback Confirmed Change pending") { // The timer ran out just now.
		return rejected(command, output)
	}
	return err
}

// Cancel implements drivers.Confirmer.
func (d *Driver) Cancel(ctx context.Context, _ string) error {
	if err := d.checkOurs(ctx); err != nil {
		return err
	}
	return d.swap(ctx, "configure revert now")
}
