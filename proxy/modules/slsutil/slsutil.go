// Package slsutil is Salt's slsutil module, but for slsutil.renderer.
package slsutil

import (
	"slices"
	"strconv"
	"strings"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	strategy, renderer, mergeLists := call.Text("strategy").Or("smart"), call.Text("renderer").Or("yaml"), call.Flag("merge_lists", false)
	return slices.Concat([]call.Func{{
		Name: "slsutil.update", Doc: "Lay upd over dest, in place.",
		Params: call.Params{call.Dict("dest"), call.Dict("upd"), call.Flag("recursive_update", true), mergeLists},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			if a.Flag("recursive_update") {
				a.Dict("dest").Merge(a.Dict("upd"), a.Flag("merge_lists"))
			} else {
				a.Dict("dest").Update(a.Dict("upd"))
			}
			return a.Dict("dest"), nil
		}),
	}, {
		Name: "slsutil.merge", Doc: "Return obj_b laid over obj_a, by the strategy recurse, overwrite or list.",
		Params: call.Params{call.Dict("obj_a"), call.Dict("obj_b"), strategy, renderer, mergeLists},
		Run:    call.Pure(func(a call.Args) (value.Value, error) { return merge(a.Dict("obj_a"), a.Dict("obj_b"), a) }),
	}, {
		Name: "slsutil.merge_all", Doc: "Merge a list of mappings, each over those before it.",
		Params: call.Params{call.Any("lst"), strategy, renderer, mergeLists},
		Run:    call.Pure(mergeAll),
	}, {
		Name: "slsutil.boolstr", Doc: "Return one of two words for a truth value.",
		Params: call.Params{call.Any("value"), call.Any("true").Or("true"), call.Any("false").Or("false")},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			return a.Value(strconv.FormatBool(value.Truthy(a.Value("value")))), nil
		}),
	}, banner()}, serializerFuncs(), treeFuncs())
}

func merge(under, over *value.Dict, a call.Args) (*value.Dict, error) {
	switch strategy := a.Text("strategy"); {
	case strategy == "aggregate", strategy == "smart" && strings.Contains(a.Text("renderer"), "yamlex"):
		return nil, call.Invalid("the strategy aggregate, of the yamlex renderer, is not supported")
	case strategy == "list":
		paired := under.Clone()
		for key, first := range under.All() {
			if second, ok := over.Get(key); ok {
				paired.Set(key, value.NewList(first, second))
			}
		}
		return paired, nil
	case strategy == "overwrite":
		merged := under.Clone()
		merged.Update(over)
		return merged.Copy(), nil
	default:
		return under.Merged(over, a.Flag("merge_lists") && (strategy == "smart" || strategy == "recurse")), nil
	}
}

func mergeAll(a call.Args) (value.Value, error) {
	merged := value.NewDict(0)
	for item := range py.All(a.Value("lst")) {
		over, ok := item.(*value.Dict)
		if !ok {
			return nil, call.Invalid("lst must hold mappings, not %s", value.TypeName(item))
		}
		var err error
		if merged, err = merge(merged, over, a); err != nil {
			return nil, err
		}
	}
	return merged, nil
}
