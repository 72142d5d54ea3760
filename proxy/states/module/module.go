// Package module is Salt's module states, which call execution functions.
package module

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []state.Func {
	params := call.Params{call.Text("name"), call.Any("test").Or(nil), call.Keywords}
	return []state.Func{{
		Name: "module.run", Params: params, Run: run, OnWatch: run, Holds: holds,
		Doc: "Call execution functions. Each is an argument \"module.function: [arguments]\"; in the older syntax name is the function, and the other arguments are its own.",
	}, {
		Name: "module.wait", Aliases: []string{"module.watch"}, Params: params, Run: state.Wait, OnWatch: run, Holds: holds,
		Doc: "Do what module.run does, but only when a watched state changes.",
	}}
}

func run(ctx context.Context, c *state.Call) (state.Result, error) {
	if c.Keywords.Has("returner") {
		return state.Fail("saltgate does not support returners; remove 'returner'"), nil
	}
	keys := state.Texts(c.Keywords.Keys())
	if len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return !strings.Contains(key, ".") }) {
		return runNamed(ctx, c)
	}
	res := runEach(ctx, c, keys)
	res.Extra = value.DictOf("name", value.ListOf(keys))
	return res, nil
}

// function returns the function of a key, which may end in ":tag" so that it can be repeated.
func function(key string) string {
	name, _, _ := strings.Cut(key, ":")
	return name
}

// whyMissing returns what more there is to say of a function that we lack, after a space.
func whyMissing(ctx context.Context, j *call.Job, name string) string {
	if missing, ok := errors.AsType[*call.UnavailableError](j.Unavailable(ctx, call.ModulesDir, name)); ok && missing.Reason != "" {
		return " " + missing.Reason
	}
	return ""
}

// preview returns the result of a dry run, or of a state that names a missing function.
func preview(ctx context.Context, c *state.Call, keys []string) (res state.Result, final bool) {
	var missing, present, sentences []string
	var reasons string
	for _, key := range keys {
		if name := function(key); c.Job.Funcs.Find(name) == nil {
			missing, reasons = append(missing, name), reasons+whyMissing(ctx, c.Job, name)
		} else {
			present = append(present, name)
		}
	}
	// Salt means to write an "s" here.
	plural := func(names []string) string { return map[bool]string{true: "True"}[len(names) > 1] }
	res.Outcome = state.Pending
	if missing != nil {
		res.Outcome = state.Failed
		sentences = append(sentences, fmt.Sprintf("Unavailable function%s: %s.%s", plural(missing), strings.Join(missing, ", "), reasons))
	}
	if present != nil && c.Test() {
		sentences = append(sentences, fmt.Sprintf("Function%s %s to be executed.", plural(present), strings.Join(present, ", ")))
	}
	res.Comment = strings.Join(sentences, " ")
	return res, sentences != nil
}

func runEach(ctx context.Context, c *state.Call, keys []string) state.Result {
	if res, final := preview(ctx, c, keys); final {
		return res
	}
	changes := value.NewDict(len(keys))
	var failures, successes []string
	for _, key := range keys {
		positional, keywords := arguments(c.Keywords.At(key))
		fn := c.Job.Funcs.Find(function(key))
		if err := fits(fn, positional, keywords); err != nil {
			// Not left to the state's end: the next function may be the commit.
			if fn.HoldsWith(c.Job, positional, keywords) {
				err = fmt.Errorf("%w%s", err, c.Job.LoadFailed(ctx))
			}
			failures = append(failures, fmt.Sprintf("'%s' failed: %v", key, err))
			continue
		}
		returned, err := c.Job.Fork().Call(ctx, function(key), positional, keywords)
		if err != nil {
			// As in Salt, an error keeps the later functions from running.
			failures = append(failures, fmt.Sprintf("'%s' failed: %v", key, err))
			break
		}
		switch {
		case returned == false:
			failures = append(failures, fmt.Sprintf("'%s': False", key))
		case !succeeded(returned):
			failures = append(failures, fmt.Sprintf("'%s' failed: %s", key, summary(returned, "(error message N/A)")))
		default:
			changes.Set(key, returned)
			successes = append(successes, key+": "+summary(returned, "Success"))
		}
	}
	return state.Result{Outcome: state.OutcomeOf(failures == nil), Comment: strings.Join(append(failures, successes...), ", "), Changes: changes}
}

// arguments reads the list below a function's key.
func arguments(list value.Value) (positional []value.Value, keywords *value.Dict) {
	keywords = value.NewDict(0)
	for _, item := range state.ListOf(list) {
		if named, ok := item.(*value.Dict); ok {
			keywords.Update(named)
		} else {
			positional = append(positional, item)
		}
	}
	return positional, keywords
}

// holds reports whether any function that the state names, in either syntax, is to add to the held candidate.
func holds(j *call.Job, given *value.Dict) bool {
	for key, list := range given.All() {
		if positional, keywords := arguments(list); j.Funcs.Find(function(value.Str(key))).HoldsWith(j, positional, keywords) {
			return true
		}
	}
	return j.Funcs.Find(value.Str(given.At("name"))).HoldsWith(j, nil, given.Merged(given.Sub(call.Keywords.Name), false))
}

// fits checks arguments against a function's parameters, in Salt's words where some are missing.
func fits(fn *call.Func, positional []value.Value, keywords *value.Dict) error {
	var missing []string
	for _, p := range fn.Params[min(len(positional), len(fn.Params)):] {
		if p.Named() && !p.Optional && !keywords.Has(p.Name) {
			missing = append(missing, p.Name)
		}
	}
	if missing != nil {
		return errors.New("Missing arguments: " + strings.Join(missing, ", "))
	}
	_, err := fn.Params.Bind(positional, keywords)
	return err
}

// summary returns a mapping's comment, or any other return as text.
func summary(returned value.Value, noComment string) string {
	if d, ok := returned.(*value.Dict); ok {
		if returned, ok = d.Field("comment"); !ok {
			return noComment
		}
	}
	return value.Str(returned)
}

// succeeded is false for False, and for a mapping that holds a false result or a retcode at any depth.
func succeeded(returned value.Value) bool {
	seen := map[*value.Dict]bool{}
	for pending := []value.Value{returned}; len(pending) > 0; pending = pending[1:] {
		d, _ := pending[0].(*value.Dict)
		if seen[d] {
			continue
		}
		seen[d] = true
		for key, v := range d.All() {
			if key == "result" && v == false || key == "retcode" && !value.Equal(v, 0) {
				return false
			}
			if _, nested := v.(*value.Dict); nested {
				pending = append(pending, v)
			}
		}
	}
	return returned != false
}
