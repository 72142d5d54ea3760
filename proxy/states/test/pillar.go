package test

import (
	"context"
	"fmt"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
)

// pillarChecks are check_pillar's parameters, with the type that each wants and how Salt writes it.
var pillarChecks = [...]struct{ param, typeName, shown string }{
	{"present", "", "None"},
	{"boolean", "bool", "<class 'bool'>"},
	{"integer", "int", "<class 'int'>"},
	{"string", "str", "(<class 'str'>,)"},
	{"listing", "list", "<class 'list'>"},
	{"dictionary", "dict", "<class 'dict'>"},
}

func checkPillar() state.Func {
	params := call.Params{call.Any("name")}
	for _, check := range pillarChecks {
		params = append(params, call.Any(check.param).Or(nil))
	}
	return state.Func{
		Name: "test.check_pillar", Doc: "Fail unless the listed pillar keys are present, and of the type that they are listed under.",
		Params: append(params, call.Flag("verbose", false)), Run: runPillarChecks,
	}
}

func runPillarChecks(_ context.Context, c *state.Call) (state.Result, error) {
	failed, passed := value.NewDict(0), value.NewDict(0)
	for _, check := range pillarChecks {
		for _, key := range state.Texts(state.ListOf(c.Value(check.param))) {
			v, _ := value.Lookup(c.Job.Pillar(), key, ":")
			switch found := value.TypeName(v); {
			case v == nil:
				failed.Set(key, fmt.Sprintf("Pillar key \"%s\" is missing.\n", key))
			case check.typeName == "" || found == check.typeName || found == "bool" && check.typeName == "int":
				passed.Set(key, fmt.Sprintf("- %s (%s)\n", key, check.shown))
			default:
				failed.Set(key, fmt.Sprintf("Pillar key \"%s\" is not %s.\n", key, check.shown))
			}
		}
	}
	if failed.Len()+passed.Len() == 0 {
		return state.Fail("Missing required argument text."), nil
	}
	res := state.Result{Outcome: state.OutcomeOf(failed.Len() == 0)}
	for _, line := range failed.All() {
		res.Comment += line.(string)
	}
	if c.Flag("verbose") && passed.Len() > 0 {
		res.Comment += "Those keys passed the check:\n"
		for _, line := range passed.All() {
			res.Comment += line.(string)
		}
	}
	return res, nil
}
