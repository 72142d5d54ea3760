package net

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// candidates are the functions that end, or look at, a change that an earlier job began.
func candidates() []call.Func {
	jid := call.Params{call.Text("jid")}
	funcs := []call.Func{
		{
			Name: "net.compare_config", Doc: "Return the diff of the candidate that commit=False left.",
			Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
				return netjob.Reply(compare(ctx, j)), nil
			},
		},
		{
			Name: "net.commit", Doc: "Commit the candidate that commit=False left. The timers are those of net.load_config.",
			Params: slices.Concat(netjob.TimerParams(), call.Params{netjob.AutoConfirmParam(), call.Text("message").Or(nil)}),
			Run:    commit,
		},
		{Name: "net.discard_config", Doc: "Drop the candidate that commit=False left.", Run: discard},
		{Name: "net.rollback", Doc: "Undo the last commit.", Run: rollback},
		{Name: "net.config_changed", Doc: "Return whether a candidate with changes is held, and if not, why.", Run: configChanged},
		{Name: "net.config_control", Doc: "Commit the held candidate if it has changes. Return whether it was committed, and if not, why.", Run: configControl},
		{
			Name: "net.confirm_commit", Doc: "Keep a commit that revert_in or revert_at would undo.",
			Params: jid, Run: settle("confirm", "confirmed", (*devices.Device).Confirm),
		},
		{
			Name: "net.cancel_commit", Doc: "Call off a commit that commit_in or commit_at put off, or undo now one that awaits confirmation.",
			Params: jid, Run: settle("cancel", "cancelled", (*devices.Device).Cancel),
		},
	}
	for i := range funcs {
		funcs[i].Supports = drivers.Supports[drivers.Configurer]
	}
	return funcs
}

// change runs a step that can alter the running configuration.
func change(ctx context.Context, j *call.Job, method string, step func(*devices.Device) (devices.Result, error)) (result devices.Result, err error) {
	if err := j.MayCommit(ctx); err != nil {
		return result, err
	}
	err = netjob.OnDevice[drivers.Configurer](j, method, func(d *devices.Device) (err error) {
		result, err = step(d)
		return err
	})
	return result, err
}

func compare(ctx context.Context, j *call.Job) (diff string, err error) {
	err = netjob.OnDevice[drivers.Configurer](j, "compare_config", func(d *devices.Device) (err error) {
		diff, err = d.Compare(ctx)
		return err
	})
	return diff, err
}

func commitHeld(ctx context.Context, j *call.Job, terms devices.Terms) (devices.Result, error) {
	terms.Origin = netjob.Origin(j)
	return change(ctx, j, "commit_config", func(d *devices.Device) (devices.Result, error) { return d.Commit(ctx, terms) })
}

func commit(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	terms, err := netjob.ReadTimers(a)
	if err != nil {
		return nil, err
	}
	terms.Message = a.Text("message")
	result, err := commitHeld(ctx, j, terms)
	reply := netjob.Reply(nil, err)
	if err == nil {
		reply.Set("comment", netjob.Pending(j, result))
	}
	reply.Update(netjob.Loaded{Result: result}.Timing())
	return reply, nil
}

func discard(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	// The candidate is an earlier job's work.
	if j.DryRun() {
		return netjob.Failure(call.ErrDryRun), nil
	}
	return netjob.Reply(nil, netjob.OnDevice[drivers.Configurer](j, "discard_config", func(d *devices.Device) error { return d.Discard(ctx) })), nil
}

func rollback(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	_, err := change(ctx, j, "rollback", func(d *devices.Device) (devices.Result, error) { return d.Rollback(ctx, netjob.Origin(j)) })
	return netjob.Reply(nil, err), nil
}

// whyUnchanged returns "" if a candidate with changes is held.
func whyUnchanged(ctx context.Context, j *call.Job) string {
	switch diff, err := compare(ctx, j); {
	case err != nil:
		j.Retcode = 1
		return err.Error()
	case diff == "":
		return "Configuration was not changed on the device."
	}
	return ""
}

func configChanged(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	why := whyUnchanged(ctx, j)
	return value.Tuple{why == "", why}, nil
}

func configControl(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	why := whyUnchanged(ctx, j)
	if why == "" {
		// Salt rolls back next, which would undo the commit before this one. The transaction has already cleaned up.
		if _, err := commitHeld(ctx, j, devices.Terms{}); err != nil {
			j.Retcode, why = 1, "Unable to commit the changes: "+err.Error()
		}
	}
	return value.Tuple{why == "", why}, nil
}

func settle(verb, done string, step func(*devices.Device, context.Context, devices.Origin, string) (devices.Result, error)) netjob.Body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		id := a.Text("jid")
		result, err := change(ctx, j, verb+"_commit", func(d *devices.Device) (devices.Result, error) { return step(d, ctx, netjob.Origin(j), id) })
		comment := fmt.Sprintf("Commit #%s %s.", id, done)
		switch {
		case errors.Is(err, devices.ErrNoSuchCommit) && result.Outcome == devices.Unchanged:
			comment = fmt.Sprintf("Unable to find commit #%s.", id)
		case err != nil:
			comment = err.Error()
		case result.Outcome == devices.Reverted:
			comment += " Its change has been reverted."
		}
		return value.DictOf("result", err == nil, "comment", comment), nil
	}
}
