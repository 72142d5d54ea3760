// Package run carries out a plan: it decides from each state's requisites and
// conditions whether it runs, calls it, and gathers the results. It knows no
// state function.
package run

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
	"saltgate/proxy/state/compile"
)

// Table finds state functions by name.
type Table map[string]*state.Func

// NewTable returns the table of the given functions, under each of their names.
func NewTable(funcs []state.Func) Table {
	t := make(Table, len(funcs))
	for _, fn := range funcs {
		for _, name := range append([]string{fn.Name}, fn.Aliases...) {
			t[name] = &fn
		}
	}
	return t
}

// Watches reports whether a function reacts to watched changes.
func (t Table) Watches(function string) bool { return t[function] != nil && t[function].OnWatch != nil }

// Options says how to run.
type Options struct {
	Funcs Table
	// FailHard stops at the first failure, unless that state says otherwise.
	FailHard bool
	// Events fires an event after each state.
	Events bool
	// Mock calls no state function.
	Mock bool
	// Pillar compiles the run's pillar again, for reload_pillar.
	Pillar func(ctx context.Context) (*value.Dict, error)
}

// Report is the outcome of a run.
type Report struct {
	// Results maps each state's tag to its result.
	Results *value.Dict
	// OK is false if no state ran, or one failed and no onfail_stop made up for it.
	OK bool
}

type runner struct {
	Options
	job *call.Job
	// total is the number of steps, for progress events.
	total int
	// done and tried hold the results of real runs and of trials.
	done, tried map[*compile.Chunk]*result
	results     *value.Dict
}

// Run carries out a plan in the scope j, which it may give a new pillar. A plan
// with an argument that cannot be honoured is refused whole.
func Run(ctx context.Context, j *call.Job, plan *compile.Plan, opts Options) (Report, error) {
	if err := opts.Funcs.refuse(plan); err != nil {
		return Report{}, err
	}
	size := len(plan.Steps)
	r := &runner{
		Options: opts, job: j, total: size,
		done: make(map[*compile.Chunk]*result, size), tried: map[*compile.Chunk]*result{}, results: value.NewDict(size),
	}
	for _, step := range plan.Steps {
		if ctx.Err() != nil || r.step(ctx, step) {
			break
		}
	}
	heard := r.listen(ctx, plan.Listeners)
	if ctx.Err() != nil {
		return Report{}, fmt.Errorf("stopped after %d of %d states: %w", len(r.done), size, context.Cause(ctx))
	}
	return Report{r.results, heard && r.results.Len() > 0 && !slices.ContainsFunc(plan.Steps, r.failedForGood)}, nil
}

// step takes one turn, and reports whether the run must stop there.
func (r *runner) step(ctx context.Context, step *compile.Step) (stop bool) {
	c := step.Chunk
	if r.done[c] != nil {
		return false // its trial found that it is not to run
	}
	verdict := r.judge(step)
	var res *result
	switch {
	case verdict.skipped != nil && verdict.skipped.Outcome == state.Failed && r.tried[c] != nil:
		// Salt reports what the trial found, less the changes that now will not happen.
		res = r.tried[c]
		res.Changes = nil
	case verdict.skipped != nil:
		res = verdict.skipped
	case step.Trial:
		r.tried[c] = r.attempt(ctx, turn{Chunk: c, trial: true, requiredFiles: requiredFiles(step)})
		return false
	default:
		res = r.call(ctx, turn{Chunk: c, requiredFiles: requiredFiles(step)})
		if verdict.changed && res.Changes.Len() == 0 && !res.excused && !res.malformed {
			res = r.call(ctx, turn{Chunk: c, reacting: true, watched: r.watched(step)})
		}
	}
	if r.done[c] = res; step.Trial {
		r.tried[c] = res
	}
	return r.record(ctx, c, res)
}

// record adds a result to the report, and says whether failhard stops the run.
func (r *runner) record(ctx context.Context, c *compile.Chunk, res *result) (stop bool) {
	if res.Outcome == state.Failed && r.holds(c) {
		res.Comment += r.job.LoadFailed(ctx)
	}
	number := r.results.Len()
	data := res.data(c, number)
	r.results.Set(c.Tag(), data)
	r.announce(ctx, c, data, number)
	hard := r.FailHard
	if own, ok := c.Args.Field("failhard"); ok {
		hard = value.Truthy(own)
	}
	return hard && res.Outcome == state.Failed && !r.job.DryRun()
}

// holds reports whether a state was to add to the device's held candidate.
func (r *runner) holds(c *compile.Chunk) bool {
	fn := r.Funcs[c.Function()]
	return fn != nil && fn.Holds != nil && !r.Mock && !(turn{Chunk: c}).dry() && fn.Holds(r.job, keywordsFor(fn, c))
}

// announce fires the event that fire_event or state_events asks for.
func (r *runner) announce(ctx context.Context, c *compile.Chunk, data *value.Dict, number int) {
	wanted := c.Args.At("fire_event")
	if !r.Events && !value.Truthy(wanted) {
		return
	}
	id, event := r.job.Minion.ID(), value.DictOf("ret", data)
	var tag string
	if wanted == true {
		wanted = value.Str(data.At("name"))
	}
	if name, ok := wanted.(string); ok {
		tag = "salt/state_result/" + r.job.JID + "/" + id + "/" + name
	} else {
		tag = "salt/job/" + r.job.JID + "/prog/" + id + "/" + strconv.Itoa(number)
		event.Set("len", r.total)
	}
	if _, err := r.job.Minion.Master().Request(ctx, "_minion_event", value.DictOf("tag", tag, "data", event, "jid", r.job.JID)); err != nil {
		r.job.Log().Warn("a state's event was not sent", "state", c.ID, "error", err)
	}
}

// listen runs the listeners whose sources changed, each once, and reports whether none failed.
func (r *runner) listen(ctx context.Context, listeners []compile.Listener) (ok bool) {
	ok = true
	fired := map[*compile.Chunk]bool{}
	var dangling []compile.Listener
	stopped := false
	for _, l := range listeners {
		changed := slices.ContainsFunc(l.Sources, func(s *compile.Step) bool { return r.done[s.Chunk] != nil && r.done[s.Chunk].changed() })
		if len(l.Sources) == 0 || changed && len(l.Targets) == 0 {
			dangling = append(dangling, l)
		}
		for _, target := range l.Targets {
			// As in Salt, a state that is another's prereq reacts only once it has been tried.
			untried := target.IsPrereq() && (r.tried[target.Chunk] == nil || r.tried[target.Chunk].notRun)
			if !changed || untried || fired[target.Chunk] || stopped || ctx.Err() != nil {
				continue
			}
			fired[target.Chunk] = true
			res := r.call(ctx, turn{Chunk: target.Chunk, reacting: true})
			reaction := *target.Chunk
			reaction.ID, reaction.Fun = "listener_"+target.ID, "mod_watch"
			stopped = r.record(ctx, &reaction, res)
			ok = ok && res.Outcome != state.Failed
		}
	}
	for _, l := range dangling {
		tag := fmt.Sprintf("Listen_Error_|-listen_%s_|-listen_%s_|-Listen_Error", l.Name, l.Module)
		if !r.results.Has(tag) {
			r.results.Set(tag, value.DictOf("comment", fmt.Sprintf("Referenced state %s: %s does not exist", l.Module, l.Name),
				"name", "listen_"+l.Module+":"+l.Name, "result", false, "changes", value.NewDict(0), "__run_num__", r.results.Len()))
		}
	}
	return ok && dangling == nil
}

// failedForGood reports whether a step failed with no remedy. A remedy is a
// state that ran onfail, succeeded, and has "onfail_stop: False".
func (r *runner) failedForGood(step *compile.Step) bool {
	if res := r.done[step.Chunk]; res == nil || res.Outcome != state.Failed || step.Trial {
		return false
	}
	remedied := false
	for _, link := range step.Serves {
		if link.Kinds&compile.OnFail != 0 && link.To.Args.At("onfail_stop") == false {
			if remedy := r.done[link.To.Chunk]; remedy == nil || remedy.Outcome != state.Succeeded {
				return true
			}
			remedied = true
		}
	}
	return !remedied
}
