package schedule

import (
	"context"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/schedule"
)

// switches returns the functions that turn the schedule, or one job, on and off.
func switches() (funcs []call.Func) {
	for _, verb := range []string{"Enable", "Disable"} {
		on, lower := verb == "Enable", strings.ToLower(verb)
		funcs = append(funcs, call.Func{
			Name: "schedule." + lower, Doc: verb + " the whole schedule.", Params: call.Params{call.Keywords},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				if call.Testing(j, a) {
					return changed(call.Report(true, "Schedule would be %sd.", lower)), nil
				}
				return changed(call.Report(true, "%sd schedule on minion.", verb), "schedule", lower+"d"), edit(j, a, func(own *value.Dict) error {
					own.Set("enabled", on)
					return nil
				})
			},
		}, call.Func{
			Name: "schedule." + lower + "_job", Doc: verb + " one job.", Params: named,
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				name := a.Text("name")
				if call.Testing(j, a) {
					return changed(call.Report(true, "Job: %s would be %sd in schedule.", name, lower)), nil
				}
				done := changed(call.Report(true, "%sd Job %s in schedule.", verb, name), name, lower+"d")
				return editJob(j, a, done, func(_, def *value.Dict) { def.Set("enabled", on) })
			},
		})
	}
	return funcs
}

// turns returns the functions that add, drop or move one turn of a job.
func turns() []call.Func {
	format := call.Text("time_fmt").Or(schedule.TimeFormat)
	return []call.Func{{
		Name:   "schedule.run_job",
		Doc:    "Start a scheduled job now. With `force`, a disabled one too.",
		Params: call.Params{call.Text("name"), call.Flag("force", false)},
		Run:    runJob,
	}, {
		Name:   "schedule.skip_job",
		Doc:    "Skip a job's turn at `current_time`.",
		Params: call.Params{call.Text("name"), call.Text("current_time"), format, call.Keywords},
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			return moveTurn(j, a, "skipped", "Added Skip Job", map[string]string{"skip_explicit": "current_time"})
		},
	}, {
		Name:   "schedule.postpone_job",
		Doc:    "Move a job's turn from `current_time` to `new_time`.",
		Params: call.Params{call.Text("name"), call.Text("current_time"), call.Text("new_time"), format, call.Keywords},
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			return moveTurn(j, a, "postponed", "Postponed Job", map[string]string{"skip_explicit": "current_time", "run_explicit": "new_time"})
		},
	}}
}

func runJob(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	name := a.Text("name")
	all := Listed(j)
	all.Update(j.Minion.Schedule().BuiltIn())
	switch def := all.Sub(name); {
	case def == nil:
		return call.Report(false, "Job %s does not exist.", name), nil
	case !schedule.Enabled(def) && !a.Flag("force"):
		return call.Report(true, "Job %s is disabled.", name), nil
	case j.DryRun():
		return nil, call.ErrDryRun
	}
	if err := j.Minion.Schedule().RunNow(name); err != nil {
		return call.Report(false, "Failed to run job %s on minion: %v.", name, err), nil
	}
	return call.Report(true, "Scheduling Job %s on minion.", name), nil
}

// moveTurn adds to a job's lists of explicit times. lists maps each to the argument that holds its time.
func moveTurn(j *call.Job, a call.Args, would, done string, lists map[string]string) (value.Value, error) {
	for _, param := range lists {
		if _, err := schedule.ParseTime(a.Text(param), a.Text("time_fmt")); err != nil {
			return call.Report(false, "Date string could not be parsed."), nil
		}
	}
	if call.Testing(j, a) {
		return call.Report(true, "Job: %s would be %s in schedule.", a.Text("name"), would), nil
	}
	return editJob(j, a, call.Report(true, "%s %s in schedule.", done, a.Text("name")), func(_, def *value.Dict) {
		for key, param := range lists {
			times, _ := value.Items(def.At(key))
			def.Set(key, value.NewList(append(times, value.DictOf("time", a.Text(param), "time_fmt", a.Text("time_fmt")))...))
		}
	})
}
