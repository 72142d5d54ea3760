package grains

import (
	"context"
	"fmt"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/state"
)

func (g grain) notAList() (state.Result, error) {
	return state.Fail("Grain %s is not a valid list", g.path), nil
}

// wanted returns the state's values: those of a list, or the one.
func (g grain) wanted() []value.Value {
	if items, ok := value.Items(g.Value("value")); ok {
		return items
	}
	return []value.Value{g.Value("value")}
}

func listPresent(ctx context.Context, g grain) (state.Result, error) {
	have, isList := value.Items(g.current)
	if !isList && value.Truthy(g.current) {
		return g.notAList()
	}
	var missing, there []value.Value
	for _, v := range g.wanted() {
		if value.Contains(have, v) || value.Contains(missing, v) {
			there = append(there, v)
		} else {
			missing = append(missing, v)
		}
	}
	added := g.Value("value")
	if _, several := value.Items(added); several && missing != nil {
		added = value.NewList(missing...)
	}
	switch {
	case missing == nil:
		return state.Succeed("Value %s is already in grain %s (or pending)", value.Str(added), g.path), nil
	case g.Test() && len(have) > 0:
		return state.Predict("Value %s is set to be appended to grain %s", value.Str(added), g.path).With("new", g.current), nil
	case g.Test() && g.exists:
		return state.Predict("Grain %s is set to be added", g.path).With("new", g.current), nil
	case g.Test():
		return state.Predict("Grain %s is set to be added", g.path).With("new", ""), nil
	}
	returned, err := g.call(ctx, "append", added)
	if refusal, ok := returned.(string); ok {
		return state.Fail("Failed append value %s to grain %s: %s", value.Str(added), g.path, refusal), nil
	}
	note := ""
	if there != nil {
		note = fmt.Sprintf("Removed value %s from update due to value found in \"%s\" (or pending).\n", value.Str(value.NewList(there...)), g.path)
	}
	return state.Succeed("%sAppend value %s to grain %s", note, value.Str(added), g.path).With("new", returned), err
}

func listAbsent(ctx context.Context, g grain) (state.Result, error) {
	have, isList := value.Items(g.current)
	if !value.Truthy(g.current) {
		return state.Succeed("Grain %s does not exist", g.path), nil
	} else if !isList {
		return g.notAList()
	}
	res := state.Result{Outcome: state.Succeeded}
	var lines []string
	deleted := value.NewList()
	for _, v := range g.wanted() {
		format := "Value %s is absent from grain %s"
		if value.Contains(have, v) {
			deleted.Append(v)
			if res = res.With("deleted", deleted); g.Test() {
				res.Outcome, format = state.Pending, "Value %s in grain %s is set to be deleted"
			} else if _, err := g.call(ctx, "remove", v); err != nil {
				return res, err
			} else {
				format = "Value %s was deleted from grain %s"
			}
		}
		lines = append(lines, fmt.Sprintf(format, value.Str(v), g.path))
	}
	res.Comment = strings.Join(lines, "\n")
	return res, nil
}

func appendTo(ctx context.Context, g grain) (state.Result, error) {
	added := g.Value("value")
	have, isList := value.Items(g.current)
	switch shown := value.Str(added); {
	case !g.exists:
		return state.Fail("Grain %s does not exist", g.path), nil
	case !isList && !g.Flag("convert"):
		return g.notAList()
	case value.Contains(have, added):
		return state.Succeed("Value %s is already in the list for grain %s", shown, g.path), nil
	case g.Test() && isList:
		return state.Predict("Value %s in grain %s is set to be added", shown, g.path).With("added", added), nil
	case g.Test():
		return state.Predict("Grain %s is set to be converted to list and value %s will be added", g.path, shown).With("added", added), nil
	}
	_, err := g.call(ctx, "append", added, "convert", true)
	return state.Succeed("Value %s was added to grain %s", value.Str(added), g.path).With("added", added), err
}
