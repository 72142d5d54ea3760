// Package beacons is Salt's beacons module.
package beacons

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pmezard/go-difflib/difflib"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy/beacon"
	"saltgate/proxy/call"
	"saltgate/proxy/config"
)

var (
	bare    = call.Params{call.Keywords}
	named   = call.Params{call.Text("name"), call.Keywords}
	defined = call.Params{call.Text("name"), call.Any("beacon_data"), call.Keywords}
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return append(switches(), []call.Func{
		{
			Name: "beacons.list", Doc: "List the minion's beacons.",
			Params: call.Params{call.Flag("return_yaml", true), call.Flag("include_pillar", true), call.Flag("include_opts", true), call.Keywords},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return listing(a, j.Minion.Beacons().List(a.Flag("include_opts"), a.Flag("include_pillar")))
			},
		},
		{
			Name: "beacons.list_available", Doc: "List the kinds of beacon.", Params: call.Params{call.Flag("return_yaml", true), call.Keywords},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				names := value.NewList()
				for _, kind := range j.Minion.Beacons().Kinds {
					names.Append(kind.Name)
				}
				return listing(a, names)
			},
		},
		{Name: "beacons.add", Doc: "Add a beacon. It lasts until a restart, unless `beacons.save` follows.", Params: defined, Run: add},
		{Name: "beacons.modify", Doc: "Replace a beacon's definition.", Params: defined, Run: modify},
		{
			Name: "beacons.delete", Doc: "Delete a beacon.", Params: named,
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				name := a.Text("name")
				if call.Testing(j, a) {
					return call.Report(true, "Beacon: %s would be deleted.", name), nil
				}
				return edit(j, name, "delete", call.Report(true, "Deleted beacon: %s.", name), func(own *value.Dict) { own.Delete(name) })
			},
		},
		{
			Name: "beacons.save", Doc: "Save the beacons that are not in the pillar.", Params: bare,
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				if call.Testing(j, a) {
					return call.Report(true, "Beacons would be saved."), nil
				}
				path := j.Minion.Config().SavedPath(j.Minion.ID(), config.Beacons)
				return call.Report(true, "Beacons saved to %s.", path), j.Minion.Beacons().Save()
			},
		},
		{
			Name: "beacons.reset", Doc: "Make every beacon forget what it has seen.", Params: bare,
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				if call.Testing(j, a) {
					return call.Report(true, "Beacons would be reset."), nil
				}
				j.Minion.Beacons().Reset()
				return call.Report(true, "Beacon configuration reset."), nil
			},
		},
	}...)
}

func listing(a call.Args, beacons value.Value) (value.Value, error) {
	if a.Flag("return_yaml") {
		return yaml.Dump(value.DictOf("beacons", beacons), yaml.DumpOptions{Layout: yaml.Block})
	}
	return beacons, nil
}

// edit changes the minion's own beacons and reports done, unless the named one is the pillar's.
func edit(j *call.Job, name, verb string, done *value.Dict, change func(own *value.Dict)) (value.Value, error) {
	if name != "" && j.Minion.Beacons().List(false, true).Has(name) {
		return call.Report(false, "Cannot %s beacon item %s, it is configured in pillar.", verb, name), nil
	}
	return done, j.Minion.Beacons().Edit(false, func(own *value.Dict) error {
		change(own)
		return nil
	})
}

// invalid returns the report that refuses a definition, or nil.
func invalid(j *call.Job, a call.Args, doing string) *value.Dict {
	err := j.Minion.Beacons().Check(a.Text("name"), a.Value("beacon_data"))
	if _, unknown := errors.AsType[beacon.UnavailableError](err); unknown {
		return call.Report(false, "%v", err)
	}
	if err != nil {
		return call.Report(false, "Beacon %s configuration invalid, not %s.\n%v", a.Text("name"), doing, err)
	}
	return nil
}

func add(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	name := a.Text("name")
	switch refusal := invalid(j, a, "adding"); {
	case j.Minion.Beacons().List(true, true).Has(name):
		return call.Report(true, "Beacon %s is already configured.", name), nil
	case refusal != nil:
		return refusal, nil
	case call.Testing(j, a):
		return call.Report(true, "Beacon: %s would be added.", name), nil
	}
	return edit(j, name, "add", call.Report(true, "Added beacon: %s.", name), func(own *value.Dict) { own.Set(name, a.Value("beacon_data")) })
}

func modify(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	name, def := a.Text("name"), a.Value("beacon_data")
	current, exists := j.Minion.Beacons().List(true, true).Field(name)
	switch refusal := invalid(j, a, "modifying"); {
	case !exists:
		return call.Report(true, "Beacon %s is not configured.", name), nil
	case refusal != nil:
		return refusal, nil
	case value.Equal(current, def):
		return call.Report(true, "Job %s in correct state", name), nil
	case call.Testing(j, a):
		return call.Report(true, "Beacon: %s would be modified.", name), nil
	}
	diff, err := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: lines(current), B: lines(def), Context: 3})
	if err != nil {
		return nil, err
	}
	done := call.Report(true, "Modified beacon: %s.", name)
	done.Set("changes", value.DictOf("diff", "--- \n+++ \n"+diff))
	return edit(j, name, "modify", done, func(own *value.Dict) { own.Set(name, def) })
}

func lines(def value.Value) (text []string) {
	options, _ := beacon.Options(def)
	for _, o := range options {
		text = append(text, o.Name+":"+value.Str(o.Value)+"\n")
	}
	return text
}

// switches returns the functions that turn all beacons, or one, on and off.
func switches() (funcs []call.Func) {
	for _, verb := range []string{"Enable", "Disable"} {
		on, lower := verb == "Enable", strings.ToLower(verb)
		funcs = append(funcs, call.Func{
			Name: "beacons." + lower, Doc: verb + " all beacons.", Params: bare,
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				if call.Testing(j, a) {
					return call.Report(true, "Beacons would be %sd.", lower), nil
				}
				return edit(j, "", lower, call.Report(true, "%sd beacons on minion.", verb), func(own *value.Dict) { own.Set("enabled", on) })
			},
		}, call.Func{
			Name: "beacons." + lower + "_beacon", Doc: verb + " one beacon.", Params: named,
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				name := a.Text("name")
				switch {
				case !j.Minion.Beacons().List(true, true).Has(name):
					return call.Report(false, "Beacon %s is not currently configured.", name), nil
				case call.Testing(j, a):
					return call.Report(true, "Beacon %s would be %sd.", name, lower), nil
				}
				return edit(j, name, lower, call.Report(true, "%sd beacon %s on minion.", verb, name), func(own *value.Dict) {
					own.Set(name, switched(own.At(name), on))
				})
			},
		})
	}
	return funcs
}

// switched returns a definition with its "enabled" option set.
func switched(def value.Value, on bool) value.Value {
	items, _ := value.Items(def)
	items = slices.DeleteFunc(items, func(item value.Value) bool {
		option, _ := item.(*value.Dict)
		_, had := option.Delete("enabled")
		return had && option.Len() == 0
	})
	return value.NewList(append(items, value.DictOf("enabled", on))...)
}
