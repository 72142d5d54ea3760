package junos

import (
	"context"
	"errors"
	"slices"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/drivers/junos"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

const dryRunPassed = "Commit check passed, but skipping commit for dry-run and rolling back configuration."

func changing() []function {
	diffsFile := call.Params{call.Text("diffs_file").Or(nil)}
	// Only a load fails on a warning here, so that of a commit needs no ignoring.
	committing := append(commitParams(), call.Any("ignore_warning").Or(nil))
	return []function{
		{
			"install_config", "Render a file, load it, check it and commit it, as one change.",
			slices.Concat(loadParams(), commitParams(), diffsFile, call.Params{call.Text("mode").Or("exclusive")}), "install_config failed due to", installConfig,
		},
		{
			"set_hostname", "Set the host name and commit it.",
			append(call.Params{call.Text("hostname").Or(nil)}, committing...), "Could not change the hostname due to", setHostname,
		},
		{"load", "Render a file and add it to the held candidate, for junos.commit.", loadParams(), "Could not load configuration due to :", load},
		{"diff", "Compare the candidate with the configuration of id commits ago.", rollbackParams(), "Could not get diff with error", diff},
		{"commit", "Commit the held candidate. With none, confirm a commit that was made with confirm.", committing, "Commit failed with", commit},
		{"commit_check", "Have the device check the held candidate.", nil, "Commit check failed with", commitCheck},
		{
			"rollback", "Commit the configuration of id commits ago. With id=0, drop the held candidate.",
			slices.Concat(rollbackParams(), committing, diffsFile), "Rollback failed due to", rollback,
		},
		{
			"lock", "Lock the configuration until junos.unlock or a failure.", nil, "Could not gain lock due to :",
			locking("lock", "Successfully locked the configuration.", (*devices.Device).Lock),
		},
		{
			"unlock", "Unlock the configuration, and drop any held candidate.", nil, "Could not unlock configuration due to :",
			locking("unlock", "Successfully unlocked the configuration.", (*devices.Device).Unlock),
		},
	}
}

// alter runs steps that a dry run may not. A failure on the device ends
// junos.lock, since the state that would unlock may now never run.
func alter(ctx context.Context, j *call.Job, method string, steps func(*devices.Device) error) error {
	if err := j.MayCommit(ctx); err != nil {
		return err
	}
	return netjob.OnDevice[*junos.Driver](j, method, func(d *devices.Device) error {
		err := steps(d)
		if err != nil && !errors.Is(err, devices.ErrHeld) {
			err = errors.Join(err, d.Unlock(context.WithoutCancel(ctx)))
		}
		return err
	})
}

// apply makes a change with step, or in a dry run only finds its diff.
func apply(ctx context.Context, j *call.Job, method string, change devices.Change,
	step func(*devices.Device) (devices.Result, error),
) (result devices.Result, err error) {
	if j.DryRun() {
		err = netjob.OnDevice[*junos.Driver](j, method, func(d *devices.Device) (err error) {
			result, err = d.DryRun(ctx, change)
			return err
		})
		return result, err
	}
	err = alter(ctx, j, method, func(d *devices.Device) (err error) {
		result, err = step(d)
		return err
	})
	return result, err
}

// noChange marks a reply, so that a state reports no changes.
func noChange(text string) *value.Dict {
	return value.DictOf("message", text, "already_configured", true)
}

// configure commits one candidate on the call's terms, and returns its diff too.
func configure(ctx context.Context, j *call.Job, a call.Args, method string, c drivers.Candidate, done string) (*value.Dict, string, error) {
	j, reply := scope(j, a), message(done)
	terms, err := readTerms(j, a, reply)
	if err != nil {
		return nil, "", err
	}
	change := devices.Change{Candidates: []drivers.Candidate{c}, Check: true}
	result, err := apply(ctx, j, method, change, func(d *devices.Device) (devices.Result, error) { return d.Configure(ctx, change, terms) })
	switch {
	case result.Diff == "":
		reply = noChange("Configuration already applied!")
	case j.DryRun():
		reply = value.DictOf("message", dryRunPassed, "diff", result.Diff)
	}
	reply.Update(netjob.Loaded{Result: result}.Timing())
	return reply, result.Diff, err
}

// configureAndSave is configure for a function with a diffs_file.
func configureAndSave(ctx context.Context, j *call.Job, a call.Args, method string, c drivers.Candidate, done string) (*value.Dict, error) {
	reply, diff, err := configure(ctx, j, a, method, c, done)
	if err != nil || diff == "" {
		return reply, err
	}
	return reply, save(ctx, j, a, "diffs_file", "\n"+diff+"\n")
}

func installConfig(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	if mode := a.Text("mode"); mode != "exclusive" && mode != "private" {
		return nil, plain("mode must be exclusive or private: saltgate cannot diff or undo a change to any other database")
	}
	c, err := readCandidate(ctx, scope(j, a), a)
	if err != nil {
		return nil, err
	}
	return configureAndSave(ctx, j, a, "install_config", c, "Successfully loaded and committed!")
}

func setHostname(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	if a.Text("hostname") == "" {
		return nil, plain("Please provide the hostname.")
	}
	command, err := junos.SetHostname(a.Text("hostname"))
	if err != nil {
		return nil, err
	}
	reply, _, err := configure(ctx, j, a, "set_hostname", drivers.Candidate{Text: command}, "Successfully changed hostname.")
	return reply, err
}

func load(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	const loaded = "Successfully loaded the configuration."
	j = scope(j, a)
	c, err := readCandidate(ctx, j, a)
	if err != nil {
		return nil, err
	}
	change := devices.Change{JID: j.JID, Candidates: []drivers.Candidate{c}}
	result, err := apply(ctx, j, "load", change, func(d *devices.Device) (devices.Result, error) { return d.Hold(ctx, change) })
	switch {
	case result.Diff == "":
		return noChange(loaded), err
	case j.DryRun():
		return value.DictOf("message", "The configuration loads, and was discarded for the dry run.", "diff", result.Diff), err
	}
	return message(loaded), err
}

func diff(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	n, err := readRollback(a)
	if err != nil {
		return nil, err
	}
	// A candidate that was lost must not read as one that changes nothing.
	err = netjob.OnDevice[*junos.Driver](j, "diff", func(d *devices.Device) error {
		_, err := d.Compare(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	text, err := netjob.Read(ctx, j, "diff", func(d *junos.Driver, ctx context.Context) (string, error) { return d.DiffFrom(ctx, n) })
	if text == "" {
		return message(nil), err
	}
	return message(text), err
}

func commit(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	j, reply := scope(j, a), message("Commit Successful.")
	terms, err := readTerms(j, a, reply)
	if err != nil {
		return nil, err
	}
	err = alter(ctx, j, "commit", func(d *devices.Device) error {
		// A lost candidate is for Commit to report.
		if diff, err := d.Compare(ctx); diff != "" || err != nil {
			result, err := d.Commit(ctx, terms)
			reply.Update(netjob.Loaded{Result: result}.Timing())
			return err
		}
		confirmed, err := confirm(ctx, d, terms)
		if err != nil || confirmed {
			return err
		}
		if a.Flag("full") {
			return errors.New("no candidate is held, and saltgate sends no empty commit")
		}
		reply = noChange("Commit Successful.")
		return nil
	})
	return reply, err
}

// confirm keeps the commit of ours that awaits it, if one does.
func confirm(ctx context.Context, d *devices.Device, terms devices.Terms) (bool, error) {
	switch id, err := d.Unconfirmed(ctx); {
	case err != nil:
		return false, err
	case id != "" && terms.RevertIn > 0:
		return false, errors.New("a commit awaits confirmation, and its timer cannot be set again; commit without confirm to keep it")
	case id != "":
		_, err := d.Confirm(ctx, terms.Origin, id)
		return true, err
	}
	return false, d.Read(ctx, func(ctx context.Context, driver drivers.Driver) error {
		confirmer, ok := driver.(drivers.Confirmer)
		if !ok {
			return drivers.ErrUnsupported
		}
		pending, err := confirmer.Pending(ctx)
		if err == nil && pending {
			err = errors.New("somebody else's commit awaits confirmation on the device, and was not confirmed")
		}
		return err
	})
}

func commitCheck(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	check := func(d *devices.Device) error { return d.Check(ctx) }
	// A dry run leaves an earlier job's candidate and lock alone, even if the check fails.
	if scope(j, a).DryRun() {
		return message("Commit check succeeded."), netjob.OnDevice[*junos.Driver](j, "commit_check", check)
	}
	return message("Commit check succeeded."), alter(ctx, j, "commit_check", check)
}

func rollback(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
	const done = "Rollback successful"
	n, err := readRollback(a)
	if err != nil {
		return nil, err
	}
	if n == 0 {
		return message(done), alter(ctx, scope(j, a), "rollback", func(d *devices.Device) error { return d.Discard(ctx) })
	}
	if d, err := j.Minion.Device(); err == nil && n == 1 && !scope(j, a).DryRun() {
		if id, err := d.Unconfirmed(ctx); err != nil {
			return nil, err
		} else if id != "" {
			return message(done), alter(ctx, j, "rollback", func(d *devices.Device) error {
				_, err := d.Cancel(ctx, netjob.Origin(j), id)
				return err
			})
		}
	}
	return configureAndSave(ctx, j, a, "rollback", drivers.Candidate{Options: junos.LoadOptions{Rollback: &n}}, done)
}

func locking(method, done string, step func(*devices.Device, context.Context) error) func(context.Context, *call.Job, call.Args) (*value.Dict, error) {
	return func(ctx context.Context, j *call.Job, a call.Args) (*value.Dict, error) {
		return message(done), alter(ctx, scope(j, a), method, func(d *devices.Device) error { return step(d, ctx) })
	}
}
