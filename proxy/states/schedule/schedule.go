// Package schedule is Salt's schedule states.
package schedule

import (
	"context"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
)

// Funcs returns the module's states.
func Funcs() []state.Func {
	params := call.Params{call.Text("name"), call.Keywords}
	return []state.Func{
		{Name: "schedule.present", Doc: "Keep a job in the schedule. It takes the keywords of `schedule.add`.", Params: params, Run: present},
		{Name: "schedule.absent", Doc: "Keep a job out of the schedule.", Params: params, Run: ifPresent("delete", "Removed", true)},
		{Name: "schedule.enabled", Doc: "Keep a scheduled job enabled.", Params: params, Run: ifPresent("enable_job", "Enabled", false)},
		{Name: "schedule.disabled", Doc: "Keep a scheduled job disabled.", Params: params, Run: ifPresent("disable_job", "Disabled", false)},
	}
}

func scheduled(c *state.Call) bool { return c.Job.Minion.Schedule().List(true, true).Has(c.Name) }

func present(ctx context.Context, c *state.Call) (state.Result, error) {
	if !scheduled(c) {
		result, err := c.Delegate(ctx, "schedule.add", "Adding new job "+c.Name+" to schedule", c.Keywords)
		if result.Outcome == state.Succeeded {
			result.Changes = value.DictOf(c.Name, "added")
		}
		return result, err
	}
	result, err := c.Delegate(ctx, "schedule.modify", "", c.Keywords)
	if result.Changes.Len() > 0 && !c.Test() {
		result.Comment = "Modifying job " + c.Name + " in schedule"
	}
	return result, err
}

// ifPresent calls one function on the job. As in Salt, only some report their changes.
func ifPresent(fun, done string, reportsChanges bool) state.Body {
	return func(ctx context.Context, c *state.Call) (state.Result, error) {
		if !scheduled(c) {
			return state.Succeed("Job %s not present in schedule", c.Name), nil
		}
		result, err := c.Delegate(ctx, "schedule."+fun, done+" job "+c.Name+" from schedule", c.Keywords)
		if !reportsChanges {
			result.Changes = nil
		}
		return result, err
	}
}
