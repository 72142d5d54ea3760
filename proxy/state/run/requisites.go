package run

import (
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/state"
	"saltgate/proxy/state/compile"
)

// verdict is what a step's requisites say.
type verdict struct {
	// skipped is the result of a step that is not to run.
	skipped *result
	// changed is whether a watched state changed.
	changed bool
}

// tally is the requisites under which each sort of result was seen.
type tally struct {
	failed, succeeded, pending compile.Requisite
	// Of the states that were called, fellShort is for those that did not succeed, and passed for those that did not fail.
	fellShort, passed compile.Requisite
	// changed is for changes by a state that did not fail, and unchanged for all else.
	changed, unchanged compile.Requisite
}

func (r *runner) resultOf(step *compile.Step) *result {
	if step.Trial {
		return r.tried[step.Chunk]
	}
	return r.done[step.Chunk]
}

func (r *runner) count(step *compile.Step) (t tally) {
	for _, link := range step.Needs {
		res := r.resultOf(link.From)
		note := func(set *compile.Requisite, holds bool) {
			if holds {
				*set |= link.Kinds
			}
		}
		failed := res.Outcome == state.Failed
		note(&t.failed, failed)
		note(&t.succeeded, res.Outcome == state.Succeeded)
		note(&t.pending, res.Outcome == state.Pending)
		note(&t.fellShort, !res.notRun && res.Outcome != state.Succeeded)
		note(&t.passed, !res.notRun && !failed)
		note(&t.changed, !failed && res.changed())
		note(&t.unchanged, failed || !res.changed())
	}
	return t
}

// judge weighs a step's requisites. Where they disagree, the first case wins, as in Salt.
func (r *runner) judge(step *compile.Step) verdict {
	const (
		every     = compile.Require | compile.Watch | compile.Prereq
		some      = compile.RequireAny | compile.WatchAny
		onchanges = compile.OnChanges | compile.OnChangesAny
	)
	t := r.count(step)
	nothingFailed := t.succeeded&compile.OnFailAll != 0 || t.succeeded&^t.fellShort&(compile.OnFail|compile.OnFailAny) != 0
	triggered := t.changed&onchanges != 0
	watchedChange := t.changed&(compile.Watch|compile.WatchAny) != 0
	switch {
	case t.failed&every != 0 || t.failed&^t.passed&some != 0:
		return skip(state.Fail("One or more requisite failed: %s", r.failures(step)))
	case t.succeeded&compile.Prereq != 0:
		if t.pending&compile.Prereq == 0 {
			return skip(state.Succeed("No changes detected"))
		}
		return verdict{}
	case nothingFailed && (!triggered || !watchedChange):
		return skip(state.Succeed("State was not run because onfail req did not change"))
	case t.unchanged&onchanges != 0 && !triggered:
		return skip(state.Succeed("State was not run because none of the onchanges reqs changed"))
	}
	return verdict{changed: watchedChange}
}

func skip(res state.Result) verdict {
	skipped := begin()
	skipped.Result, skipped.notRun = res, true
	return verdict{skipped: skipped}
}

// failures names the failed states that a step depends on.
func (r *runner) failures(step *compile.Step) string {
	var names []string
	for _, link := range step.Needs {
		if r.resultOf(link.From).Outcome == state.Failed {
			names = append(names, strings.TrimPrefix(link.From.SLS+"."+link.From.ID, "."))
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}

// watched names the states under "watch" that changed.
func (r *runner) watched(step *compile.Step) (names []string) {
	for _, link := range step.Needs {
		if link.Kinds&compile.Watch != 0 && r.resultOf(link.From).changed() {
			names = append(names, link.From.Module+": "+link.From.ID)
		}
	}
	return names
}

// requiredFiles names the file states that a step depends on, whose files its clean must keep.
func requiredFiles(step *compile.Step) (names []string) {
	for _, link := range step.Needs {
		if link.From.Module == "file" {
			names = append(names, value.Str(link.From.Name))
		}
	}
	return names
}
