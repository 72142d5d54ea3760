// Package test is Salt's test states, which pretend to succeed, fail and change things.
package test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []state.Func {
	name := call.Any("name")
	loose := call.Params{name, call.Keywords}
	funcs := []state.Func{
		{Name: "test.nop", Doc: "Do nothing, and succeed.", Params: loose, Run: nop},
		{Name: "test.succeed_without_changes", Doc: "Succeed, and report no changes.", Params: loose, Run: pretend(state.Succeeded, false, "")},
		{Name: "test.succeed_with_changes", Doc: "Succeed, and report a change.", Params: loose, Run: pretend(state.Succeeded, true, "successful with changes")},
		{Name: "test.fail_without_changes", Doc: "Fail, and report no changes.", Params: loose, Run: pretend(state.Failed, false, "a failure!")},
		{Name: "test.fail_with_changes", Doc: "Fail, and report a change.", Params: loose, Run: pretend(state.Failed, true, "failed with changes")},
		{Name: "test.show_notification", Doc: "Succeed, with text as the comment.", Params: call.Params{name, call.Any("text").Or(nil), call.Keywords}, Run: notify},
		{
			Name: "test.configurable_test_state", Doc: "Report the given outcome. changes and result are True, False or \"Random\".", Run: configurable,
			Params: call.Params{name, call.Any("changes").Or(true), call.Any("result").Or(true), call.Any("comment").Or(""), call.Any("warnings").Or(nil), call.Flag("allow_test_mode_failure", false)},
		},
		checkPillar(),
	}
	for i, fn := range funcs {
		funcs[i].OnWatch = func(_ context.Context, c *state.Call) (state.Result, error) { return react(c, fn.Params), nil }
	}
	return funcs
}

func nop(context.Context, *state.Call) (state.Result, error) { return state.Succeed("Success!"), nil }

// commented returns a result whose comment may be any value. A list is its lines.
func commented(outcome state.Outcome, comment value.Value) state.Result {
	res := state.Result{Outcome: outcome, Comment: value.Str(comment)}
	if lines, ok := value.Items(comment); ok {
		res.Comment = strings.Join(state.Texts(lines), "\n")
	} else if _, ok := comment.(string); !ok {
		res.Extra = value.DictOf("comment", comment)
	}
	return res
}

func pretended() *value.Dict {
	return value.DictOf("testing", value.DictOf("old", "Unchanged", "new", "Something pretended to change"))
}

// pretend returns a state with a fixed outcome. A dry run says what it would be, if that is not empty.
func pretend(outcome state.Outcome, changes bool, wouldBe string) state.Body {
	return func(_ context.Context, c *state.Call) (state.Result, error) {
		comment, given := c.Keywords.Field("comment")
		switch {
		case c.Test() && wouldBe != "":
			comment = "If we weren't testing, this would be " + wouldBe
		case given:
		case outcome == state.Failed:
			comment = "Failure!"
		default:
			comment = "Success!"
		}
		res := commented(outcome, comment)
		if changes {
			if res.Changes = pretended(); c.Test() {
				res.Outcome = state.Pending
			}
		}
		return res, nil
	}
}

func notify(_ context.Context, c *state.Call) (state.Result, error) {
	if !value.Truthy(c.Value("text")) {
		return state.Fail("Missing required argument text."), nil
	}
	return commented(state.Succeeded, c.Value("text")), nil
}

func configurable(_ context.Context, c *state.Call) (state.Result, error) {
	changes, err := choose(c, "changes")
	if err != nil {
		return state.Result{}, err
	}
	succeeds, err := choose(c, "result")
	if err != nil {
		return state.Result{}, err
	}
	outcome, comment := state.OutcomeOf(succeeds), c.Value("comment")
	if c.Test() {
		switch {
		case c.Flag("allow_test_mode_failure") && c.Value("result") == false:
		case c.Value("changes") == false:
			outcome = state.Succeeded
		default:
			outcome = state.Pending
		}
		if !value.Truthy(comment) {
			comment = "This is a test"
		}
	}
	res := commented(outcome, comment)
	if changes {
		res.Changes = pretended()
	}
	if warnings := c.Value("warnings"); warnings != nil {
		res.Extra = res.Extra.Clone()
		res.Extra.Set("warnings", value.NewList(state.ListOf(warnings)...))
	}
	return res, nil
}

func choose(c *state.Call, option string) (bool, error) {
	if fixed, ok := c.Value(option).(bool); ok {
		return fixed, nil
	}
	if strings.EqualFold(value.Str(c.Value(option)), "random") {
		return rand.IntN(2) == 0, nil
	}
	return false, fmt.Errorf("You have specified the state option '%s' with invalid arguments. It must be either True, False, or 'Random'", option)
}

// react names the watched states that changed. The state's own result, comment and changes win.
func react(c *state.Call, params call.Params) state.Result {
	argument := func(name string, byDefault value.Value) value.Value {
		if params.Index(name) >= 0 && c.Given(name) {
			return c.Value(name)
		}
		if v, ok := c.Keywords.Field(name); ok {
			return v
		}
		return byDefault
	}
	res := commented(state.OutcomeOf(argument("result", true)), argument("comment", "Watch statement fired."))
	if res.Changes, _ = argument("changes", nil).(*value.Dict); res.Changes == nil {
		res.Changes = value.DictOf("Requisites with changes", value.ListOf(c.Watched))
	}
	return res
}
