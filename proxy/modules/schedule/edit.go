package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/config"
	"saltgate/proxy/schedule"
)

var named = call.Params{call.Text("name"), call.Keywords}

func editors() []call.Func {
	return []call.Func{
		{Name: "schedule.add", Doc: "Add a job: a `function` with `job_args` and `job_kwargs`, and its times.", Params: named, Run: add},
		{Name: "schedule.modify", Doc: "Replace a job's definition. Unless given a function, it keeps its own, and the arguments.", Params: named, Run: modify},
		{Name: "schedule.delete", Doc: "Delete a job.", Params: named, Run: remove},
		{Name: "schedule.purge", Doc: "Delete every job that is not in the pillar.", Params: call.Params{call.Keywords}, Run: purge},
		{
			Name: "schedule.build_schedule_item", Doc: "Return the definition that `schedule.add` would make.", Params: named,
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				def, err := Define(j, a.Text("name"), a.Keywords)
				if err != nil {
					return call.Report(false, "%v", err), nil
				}
				return def, nil
			},
		},
		{
			Name: "schedule.save", Doc: "Save the jobs that are not in the pillar.", Params: call.Params{call.Keywords},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				if call.Testing(j, a) {
					return call.Report(true, "Schedule would be saved."), nil
				}
				return call.Report(true, "Schedule (non-pillar items) saved."), j.Minion.Schedule().Save()
			},
		},
		{Name: "schedule.reload", Doc: "Read the schedule again from the pillar and `proxy.d/ID/schedule.conf`.", Run: reload},
	}
}

// definitionKeys pass from a call's keywords into a definition as they are.
var definitionKeys = []string{
	"function", "seconds", "minutes", "hours", "days", "when", "once", "once_fmt", "cron", "splay", "maxrunning", "enabled", "jid_include",
	"return_job", "metadata", "range", "after", "until", "run_on_start", "skip_during_range", "run_after_skip_range",
}

// Define turns the keywords of schedule.add into a job's definition, and checks it.
func Define(j *call.Job, name string, keywords *value.Dict) (*value.Dict, error) {
	interval := slices.ContainsFunc([]value.Value{"seconds", "minutes", "hours", "days"}, keywords.Has)
	switch {
	case name == "":
		return nil, errors.New("Job name is required.")
	case slices.Contains(schedule.Settings, name):
		return nil, fmt.Errorf("%s is a setting of the schedule, and cannot name a job.", name)
	case interval && (keywords.Has("when") || keywords.Has("cron")):
		return nil, errors.New(`Error: Unable to use "seconds", "minutes", "hours", or "days" with "when" or "cron" options.`)
	case keywords.Has("when") && keywords.Has("cron"):
		return nil, errors.New(`Unable to use "when" and "cron" options together.  Ignoring.`)
	}
	def := value.DictOf("function", nil, "maxrunning", 1, "name", name, "enabled", true, "jid_include", true)
	for key, v := range keywords.All() {
		switch key := value.Str(key); {
		case slices.Contains(definitionKeys, key):
			def.Set(key, v)
		case key == "job_args" && value.TypeName(v) != "list":
			return nil, errors.New("job_args is not a list. please correct and try again.")
		case key == "job_kwargs" && value.TypeName(v) != "dict":
			return nil, errors.New("job_kwargs is not a dict. please correct and try again.")
		case key == "job_args", key == "job_kwargs":
			def.Set(strings.TrimPrefix(key, "job_"), v)
		case key == "returner" && value.Truthy(v):
			return nil, call.NoReturner(v)
		case !slices.Contains([]string{"test", "persist", "offline", "returner", "return_config", "return_kwargs"}, key):
			return nil, fmt.Errorf("A scheduled job has no option %s; the function's own arguments go in job_args and job_kwargs.", key)
		}
	}
	if err := j.Minion.Schedule().Check(def); err != nil {
		return nil, fmt.Errorf("Job %s cannot be scheduled: %w", name, err)
	}
	return def, nil
}

// changed is a report with what changed, as alternating keys and values.
func changed(report *value.Dict, changes ...value.Value) *value.Dict {
	report.Set("changes", value.DictOf(changes...))
	return report
}

// edit changes the minion's own jobs, and saves them unless told persist=False.
func edit(j *call.Job, a call.Args, change func(own *value.Dict) error) error {
	return j.Minion.Schedule().Edit(value.Truthy(valueOr(a.Keywords, "persist", true)), change)
}

// editJob changes one of the minion's own jobs, and reports done or why not.
func editJob(j *call.Job, a call.Args, done *value.Dict, change func(own, def *value.Dict)) (value.Value, error) {
	name := a.Text("name")
	missing := fmt.Errorf("Job %s does not exist.", name)
	if j.Minion.Schedule().List(false, true).Has(name) {
		missing = fmt.Errorf("Job %s is in the pillar; change it there.", name)
	}
	err := edit(j, a, func(own *value.Dict) error {
		if own.Sub(name) == nil {
			return missing
		}
		change(own, own.Sub(name))
		return nil
	})
	if errors.Is(err, missing) {
		return changed(call.Report(false, "%v", err)), nil
	}
	return done, err
}

func add(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	name := a.Text("name")
	if Listed(j).Has(name) {
		return changed(call.Report(false, "Job %s already exists in schedule.", name)), nil
	}
	def, err := Define(j, name, a.Keywords)
	switch {
	case err != nil:
		return changed(call.Report(false, "%v", err)), nil
	case call.Testing(j, a):
		return changed(call.Report(true, "Job: %s would be added to schedule.", name)), nil
	}
	return changed(call.Report(true, "Added job: %s to schedule.", name), name, "added"), edit(j, a, func(own *value.Dict) error {
		own.Set(name, def)
		return nil
	})
}

func modify(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	name := a.Text("name")
	current := Listed(j).Sub(name)
	if current == nil {
		return changed(call.Report(false, "Job %s does not exist in schedule.", name)), nil
	}
	if !a.Keywords.Has("function") {
		a.Keywords.Set("function", current.At("function"))
		// Without its arguments, "state.apply ntp test=True" would become a real highstate.
		for _, key := range []string{"args", "kwargs"} {
			if current.Has(key) && !a.Keywords.Has("job_"+key) {
				a.Keywords.Set("job_"+key, current.At(key))
			}
		}
	}
	def, err := Define(j, name, a.Keywords)
	if err != nil {
		return changed(call.Report(false, "%v", err)), nil
	}
	if value.Equal(shown(value.DictOf(name, def)).At(name), current) {
		return changed(call.Report(true, "Job %s in correct state", name)), nil
	}
	difference := value.DictOf("old", current, "new", def)
	if call.Testing(j, a) {
		return changed(call.Report(true, "Job: %s would be modified in schedule.", name), name, difference), nil
	}
	done := changed(call.Report(true, "Modified job: %s in schedule.", name), name, difference)
	return editJob(j, a, done, func(own, _ *value.Dict) { own.Set(name, def) })
}

func remove(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	name := a.Text("name")
	if call.Testing(j, a) {
		return changed(call.Report(true, "Job: %s would be deleted from schedule.", name)), nil
	}
	done := changed(call.Report(true, "Deleted Job %s from schedule.", name), name, "removed")
	return editJob(j, a, done, func(own, _ *value.Dict) { own.Delete(name) })
}

func purge(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	comments, changes := value.NewList(), value.NewDict(0)
	each := func(own *value.Dict) error {
		for _, name := range own.Keys() {
			switch text := value.Str(name); {
			case slices.Contains(schedule.Settings, text), strings.HasPrefix(text, "__"):
			case call.Testing(j, a):
				comments.Append("Job: " + text + " would be deleted from schedule.")
			default:
				own.Delete(name)
				changes.Set(name, "removed")
				comments.Append("Deleted job: " + text + " from schedule.")
			}
		}
		return nil
	}
	report := value.DictOf("comment", comments, "changes", changes, "result", true)
	if call.Testing(j, a) {
		return report, each(j.Minion.Schedule().List(true, false))
	}
	return report, edit(j, a, each)
}

func reload(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	// A job that it loaded could start at once, and would be no dry run.
	if j.DryRun() {
		return nil, call.ErrDryRun
	}
	comments := value.NewList()
	if j.Minion.Pillar().Has("schedule") {
		if err := j.Minion.RefreshPillar(ctx); err != nil {
			return nil, err
		}
		comments.Append("Reloaded schedule from pillar on minion.")
	}
	written, err := j.Minion.Config().ReadSaved(j.Minion.ID(), config.WrittenSchedule)
	if err != nil {
		return nil, err
	}
	if jobs := written.Sub("schedule"); jobs.Len() > 0 {
		comments.Append("Reloaded schedule on minion from schedule.conf.")
		err = j.Minion.Schedule().Edit(false, func(own *value.Dict) error {
			own.Update(jobs)
			return nil
		})
	}
	return value.DictOf("comment", comments, "result", true), err
}
