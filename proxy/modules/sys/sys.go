// Package sys is Salt's sys module, which describes the others.
package sys

import (
	"context"
	"slices"
	"strings"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	functions := func(j *call.Job) (all []call.StateDoc) {
		for name, fn := range j.Funcs.All() {
			if j.Minion.Config().Allows(name) {
				all = append(all, call.StateDoc{Name: name, Doc: fn.Doc, Params: fn.Params})
			}
		}
		return all
	}
	states := func(j *call.Job) []call.StateDoc { return j.Funcs.States() }
	return slices.Concat(describers("", "execution", functions), describers("state_", "state", states), []call.Func{{
		Name: "sys.list_renderers", Doc: "List the renderers.", Params: call.Params{call.Rest},
		Run: func(_ context.Context, _ *call.Job, a call.Args) (value.Value, error) {
			return value.ListOf(slices.DeleteFunc([]string{"jinja", "json", "yaml"}, func(name string) bool { return !wanted(name, a.Rest) })), nil
		},
	}})
}

// describers returns the four functions that describe one kind of function.
func describers(infix, kind string, all func(*call.Job) []call.StateDoc) []call.Func {
	describer := func(name, doc string, params call.Params, describe func([]call.StateDoc) value.Value) call.Func {
		return call.Func{
			Name: "sys." + name, Doc: strings.Replace(doc, "KIND", kind, 1) + " Arguments narrow it, by module, function or glob.", Params: params,
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				patterns := a.Rest
				if !params.HasRest() && a.Text("module") != "" {
					patterns = []value.Value{a.Text("module")}
				}
				return describe(slices.DeleteFunc(slices.Clone(all(j)), func(fn call.StateDoc) bool { return !wanted(fn.Name, patterns) })), nil
			},
		}
	}
	several := call.Params{call.Rest}
	return []call.Func{
		describer(infix+"doc", "Return the help of the KIND functions.", several, byName(help)),
		describer(infix+"argspec", "Return the parameters of the KIND functions.", call.Params{call.Text("module").Or("")}, byName(argspec)),
		describer("list_"+infix+"functions", "List the KIND functions.", several, names(func(name string) string { return name })),
		describer("list_"+infix+"modules", "List the KIND modules.", several, names(call.Module)),
	}
}

func wanted(name string, patterns []value.Value) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern value.Value) bool {
		text := value.Str(pattern)
		return pyre.Fnmatch(name, text) || call.Module(name) == strings.TrimSuffix(text, ".")
	})
}

func names(part func(name string) string) func([]call.StateDoc) value.Value {
	return func(funcs []call.StateDoc) value.Value {
		list := make([]string, len(funcs))
		for i, fn := range funcs {
			list[i] = part(fn.Name)
		}
		slices.Sort(list)
		return value.ListOf(slices.Compact(list))
	}
}

func byName(describe func(call.StateDoc) value.Value) func([]call.StateDoc) value.Value {
	return func(funcs []call.StateDoc) value.Value {
		described := value.NewDict(len(funcs))
		for _, fn := range funcs {
			described.Set(fn.Name, describe(fn))
		}
		return described
	}
}

func help(fn call.StateDoc) value.Value {
	return fn.Name + "(" + fn.Params.String() + ")\n\n" + fn.Doc + "\n"
}

// argspec follows Python's, where whatever is absent is None.
func argspec(fn call.StateDoc) value.Value {
	args, defaults := value.NewList(), value.NewList()
	for _, p := range fn.Params {
		if p.Named() {
			args.Append(p.Name)
		}
		if p.Optional {
			defaults.Append(value.Copy(p.Default))
		}
	}
	spec := value.DictOf("args", args, "varargs", fn.Params.HasRest(), "kwargs", fn.Params.HasKeywords(), "defaults", defaults,
		"posonlyargs", nil, "kwonlyargs", nil, "kwonlydefaults", nil)
	for key, v := range spec.All() {
		if !value.Truthy(v) {
			spec.Set(key, nil)
		}
	}
	return spec
}
