// Package match is Salt's match module: target expressions, tried on this minion.
package match

import (
	"cmp"
	"context"
	"errors"

	"saltgate/internal/lookup"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/target"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	id, kind := call.Text("minion_id").Or(nil), call.Text("tgt_type").Or("compound")
	merge, mergeLists := call.Any("merge").Or(nil), call.Flag("merge_lists", false)
	delimiter := call.Text("delimiter").Or(":")
	return []call.Func{
		matcher("compound", "a compound expression", id),
		matcher("glob", "a glob on its id", id),
		matcher("list", "a list of ids", id),
		matcher("pcre", "a regular expression on its id", id),
		matcher("grain", "a grain's path and glob", delimiter),
		matcher("grain_pcre", "a grain's path and regular expression", delimiter),
		matcher("pillar", "a pillar path and glob", delimiter),
		matcher("pillar_pcre", "a pillar path and regular expression", delimiter),
		matcher("ipcidr", "an address or a network"),
		{
			Name: "match.filter_by", Doc: "Return the first entry of lookup whose key is a target that matches, or else the entry named default.",
			Params: call.Params{call.Dict("lookup"), kind, id, merge, mergeLists, call.Any("default").Or("default")},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				fallback, _ := a.Dict("lookup").Get(a.Value("default"))
				return firstMatch(j, a, a.Dict("lookup"), fallback)
			},
		}, {
			Name: "match.ifelse", Doc: "Take targets and values in turn, then a last value: return the value after the first target that matches, or the last.",
			Params: call.Params{call.Rest, kind, id, merge, mergeLists},
			Run:    ifElse,
		}, {
			Name: "match.search_by", Doc: "Return the keys of lookup whose list of targets has one that matches, or None.",
			Params: call.Params{call.Dict("lookup"), kind, id},
			Run:    searchBy,
		},
	}
}

func matcher(kind, what string, extra ...call.Param) call.Func {
	params := append(call.Params{call.Any("tgt")}, extra...)
	return call.Func{
		Name: "match." + kind, Doc: "Return whether the minion matches " + what + ".", Params: params,
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			text := func(name string) string {
				if params.Index(name) < 0 {
					return ""
				}
				return a.Text(name)
			}
			return matches(j, a.Value("tgt"), kind, text("minion_id"), text("delimiter"))
		},
	}
}

// matches is false for a malformed target, as in Salt, but fails for one that
// Salt could have answered.
func matches(j *call.Job, tgt value.Value, kind, id, delimiter string) (bool, error) {
	nodegroups, _ := j.Opt("nodegroups").(*value.Dict)
	t, err := target.Compile(tgt, kind, target.Options{Delimiter: delimiter, Nodegroups: nodegroups})
	if errors.Is(err, errors.ErrUnsupported) {
		return false, err
	} else if err != nil {
		j.Log().Warn("a target matches nothing", "error", err)
		return false, nil
	}
	matched := t.Match(target.Subject{ID: cmp.Or(id, j.Minion.ID()), Grains: j.Grains(), Pillar: j.Pillar()})
	return matched, t.Err()
}

func matchesAsAsked(j *call.Job, a call.Args, tgt value.Value) (bool, error) {
	if verdict, ok := tgt.(bool); ok {
		return verdict, nil
	}
	return matches(j, tgt, a.Text("tgt_type"), a.Text("minion_id"), "")
}

func firstMatch(j *call.Job, a call.Args, table *value.Dict, fallback value.Value) (value.Value, error) {
	for tgt, entry := range table.All() {
		if matched, err := matchesAsAsked(j, a, tgt); err != nil {
			return nil, err
		} else if matched {
			return lookup.Overlay(entry, a.Value("merge"), a.Flag("merge_lists"))
		}
	}
	return fallback, nil
}

func ifElse(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if len(a.Rest)%2 == 0 {
		return nil, errors.New("The ifelse function must have an odd number of arguments!")
	}
	last := len(a.Rest) - 1
	return firstMatch(j, a, value.DictOf(a.Rest[:last]...), a.Rest[last])
}

func searchBy(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	var found []value.Value
	for key, list := range a.Dict("lookup").All() {
		targets, ok := value.Items(list)
		if !ok {
			return nil, call.Invalid("the targets of %s must be a list", value.Repr(key))
		}
		for _, tgt := range targets {
			if matched, err := matchesAsAsked(j, a, tgt); err != nil {
				return nil, err
			} else if matched {
				found = append(found, key)
			}
		}
	}
	if found == nil {
		return nil, nil
	}
	return value.NewList(found...), nil
}
