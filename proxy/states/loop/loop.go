// Package loop is Salt's loop states, which wait for a function to give an answer.
package loop

import (
	"context"
	"fmt"
	"strings"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
	"saltgate/proxy/target"
)

// shortestPeriod keeps "period: 0" from spinning, in seconds.
const shortestPeriod = 0.01

// Funcs returns the module's functions.
func Funcs() []state.Func {
	return []state.Func{{
		Name: "loop.until_no_eval",
		Doc:  "Call the function name every period seconds until its return compares with expected, or timeout seconds have passed.",
		Params: call.Params{
			call.Text("name"), call.Any("expected"), call.Text("compare_operator").Or("eq"), call.Number("timeout").Or(60),
			call.Number("period").Or(1), call.Number("init_wait").Or(0), call.Any("args").Or(nil), call.Dict("kwargs").Or(nil),
		},
		Run: until,
	}}
}

func until(ctx context.Context, c *state.Call) (state.Result, error) {
	expected := c.Value("expected")
	compare := comparison(ctx, c.Job, c.Text("compare_operator"))
	switch {
	case c.Job.Funcs.Find(c.Name) == nil:
		return state.Fail(`Module.function "%s" is unavailable.`, c.Name), nil
	case compare == nil:
		return state.Fail(`Invalid operator "%s" supplied.`, c.Text("compare_operator")), nil
	case c.Test():
		return state.Predict(`Would have waited for "%s" to produce "%s".`, c.Name, value.Str(expected)), nil
	}
	err := state.Sleep(ctx, c.Number("init_wait"))
	attempts := 0
	for start := time.Now(); err == nil && time.Since(start).Seconds() < c.Number("timeout"); {
		attempts++
		returned, failure := c.Job.Call(ctx, c.Name, state.ListOf(value.Copy(c.Value("args"))), c.Dict("kwargs").Copy())
		if failure != nil {
			return state.Fail("Exception occurred while executing %s: %v", c.Name, failure), nil
		}
		if holds, err := compare(returned, expected); holds || err != nil {
			return state.Succeed("Call provided the expected results in %d attempts", attempts), err
		}
		err = state.Sleep(ctx, max(c.Number("period"), shortestPeriod))
	}
	return state.Fail("Call did not produce the expected result after %d attempts", attempts), err
}

type comparer func(returned, expected value.Value) (bool, error)

// comparison returns one of Python's operators, data.subdict_match or an execution function; otherwise nil.
func comparison(ctx context.Context, j *call.Job, name string) comparer {
	ordered := func(holds func(order int) bool) comparer {
		return func(a, b value.Value) (bool, error) {
			order, err := value.Compare(a, b)
			return holds(order), err
		}
	}
	switch name {
	case "eq", "ne", "is_", "is_not":
		return func(a, b value.Value) (bool, error) {
			same := value.Equal(a, b) && (!strings.HasPrefix(name, "is") || value.TypeName(a) == value.TypeName(b))
			return same == (name == "eq" || name == "is_"), nil
		}
	case "lt":
		return ordered(func(order int) bool { return order < 0 })
	case "le":
		return ordered(func(order int) bool { return order <= 0 })
	case "gt":
		return ordered(func(order int) bool { return order > 0 })
	case "ge":
		return ordered(func(order int) bool { return order >= 0 })
	case "contains":
		return contains
	case "data.subdict_match":
		return subdictMatch
	}
	if j.Funcs.Find(name) == nil {
		return nil
	}
	return func(a, b value.Value) (bool, error) {
		verdict, err := j.Call(ctx, name, []value.Value{a, b}, nil)
		return value.Truthy(verdict), err
	}
}

func contains(returned, item value.Value) (bool, error) {
	if items, ok := value.Items(returned); ok {
		return value.Contains(items, item), nil
	}
	if d, ok := returned.(*value.Dict); ok {
		return d.Has(item), nil
	}
	text, ok := returned.(string)
	part, ok2 := item.(string)
	if !ok || !ok2 {
		return false, fmt.Errorf("a %s cannot contain a %s", value.TypeName(returned), value.TypeName(item))
	}
	return strings.Contains(text, part), nil
}

// subdictMatch tries a pattern such as "peers:*:is_up:True" on a mapping, as a grain target would.
func subdictMatch(returned, pattern value.Value) (bool, error) {
	data, _ := returned.(*value.Dict)
	tgt, err := target.Compile(pattern, "grain", target.Options{})
	if err != nil {
		return false, err
	}
	return tgt.Match(target.Subject{Grains: data}), tgt.Err()
}
