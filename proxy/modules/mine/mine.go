// Package mine is Salt's mine module.
package mine

import (
	"context"
	"errors"
	"fmt"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{{
		Name:   "mine.update",
		Doc:    "Run the minion's `mine_functions`, or the given ones, and send the results to the master. One that fails keeps its old result.",
		Params: call.Params{call.Flag("clear", false), call.Any("mine_functions").Or(nil)},
		Run:    update,
	}, {
		Name:   "mine.send",
		Doc:    "Run one function and send its result to the mine. `mine_function` names the function when `name` is an alias.",
		Params: call.Params{call.Text("name"), call.Rest, call.Keywords},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			result, err := read(a.Text("name"), value.Tuple{a.Keywords}).with(a.Rest).run(ctx, j)
			if err != nil {
				j.Log().Error("a mine function failed", "error", err)
				return false, nil
			}
			return send(ctx, j, "_mine", value.DictOf("data", value.DictOf(a.Text("name"), result), "clear", false))
		},
	}, {
		Name:   "mine.get",
		Doc:    "Return what the targeted minions have sent to the mine for one function, or for several.",
		Params: call.Params{call.Any("tgt"), call.Any("fun"), call.Text("tgt_type").Or("glob"), call.Flag("exclude_minion", false)},
		Run:    get,
	}, {
		Name:   "mine.delete",
		Doc:    "Remove one of this minion's functions from the mine.",
		Params: call.Params{call.Text("fun")},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			return send(ctx, j, "_mine_delete", value.DictOf("fun", a.Text("fun")))
		},
	}, {
		Name: "mine.flush",
		Doc:  "Remove all of this minion's data from the mine.",
		Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
			return send(ctx, j, "_mine_flush", value.NewDict(0))
		},
	}, {
		Name: "mine.valid",
		Doc:  "List the `mine_functions` that exist.",
		Run:  valid,
	}}
}

// function is one entry of mine_functions.
type function struct {
	name             string
	args             []value.Value
	kwargs           *value.Dict
	allow, allowType value.Value
}

// read takes an entry: a mapping of keywords, or a list of arguments and such mappings.
func read(alias string, entry value.Value) function {
	f := function{name: alias, kwargs: value.NewDict(0)}
	items, _ := value.Items(entry)
	if keywords, ok := entry.(*value.Dict); ok {
		items = []value.Value{keywords}
	}
	for _, item := range items {
		if keywords, ok := item.(*value.Dict); ok {
			f.kwargs.Update(keywords)
		} else {
			f.args = append(f.args, item)
		}
	}
	if name, _ := f.kwargs.Delete("mine_function"); value.Truthy(name) {
		f.name = value.Str(name)
	}
	f.allow, _ = f.kwargs.Delete("allow_tgt")
	f.allowType, _ = f.kwargs.Delete("allow_tgt_type")
	return f
}

func (f function) with(args []value.Value) function {
	f.args = args
	return f
}

// run returns the function's result, in the wrapping by which the master limits who may read it.
func (f function) run(ctx context.Context, j *call.Job) (value.Value, error) {
	result, err := j.Fork().Call(ctx, f.name, f.args, f.kwargs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	// This is how a getter fails, and other minions' templates would take its empty "out" for the truth.
	if reply, _ := result.(*value.Dict); reply.Has("out") && reply.At("result") == false {
		return nil, fmt.Errorf("%s: %s", f.name, value.Str(reply.At("comment")))
	}
	if !value.Truthy(f.allow) {
		return result, nil
	}
	guarded := value.DictOf("__data__", result, "__saltmine_acl__", 1, "allow_tgt", f.allow)
	if value.Truthy(f.allowType) {
		guarded.Set("allow_tgt_type", f.allowType)
	}
	return guarded, nil
}

// configured returns mine_functions from the pillar, with the configuration's laid over them.
func configured(j *call.Job) *value.Dict {
	all := byAlias(j.Minion.Pillar().At("mine_functions")).Clone()
	all.Update(byAlias(j.Opt("mine_functions")))
	return all.Copy()
}

func byAlias(functions value.Value) *value.Dict {
	if entries, ok := functions.(*value.Dict); ok {
		return entries
	}
	entries := value.NewDict(0)
	names, _ := value.Items(functions)
	for _, name := range names {
		if entry, ok := name.(*value.Dict); ok {
			entries.Update(entry)
		} else {
			entries.Set(name, value.NewDict(0))
		}
	}
	return entries
}

func update(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	entries := byAlias(a.Value("mine_functions"))
	if entries.Len() == 0 {
		entries = configured(j)
	}
	if entries.Len() == 0 {
		return nil, nil
	}
	results := value.NewDict(entries.Len())
	for alias, entry := range entries.All() {
		if result, err := read(value.Str(alias), entry).run(ctx, j); err != nil {
			j.Log().Error("a mine function failed", "error", err)
		} else {
			results.Set(alias, result)
		}
	}
	return send(ctx, j, "_mine", value.DictOf("data", results, "clear", a.Flag("clear")))
}

func send(ctx context.Context, j *call.Job, cmd string, fields *value.Dict) (value.Value, error) {
	_, err := j.Minion.Master().Request(ctx, cmd, fields)
	return true, err
}

func get(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	reply, err := j.Minion.Master().Request(ctx, "_mine_get", value.DictOf("tgt", a.Value("tgt"), "fun", a.Value("fun"), "tgt_type", a.Text("tgt_type")))
	if err != nil {
		return nil, err
	}
	found, ok := reply.(*value.Dict)
	if !ok {
		return nil, errors.New("the master could not read its mine; see its log")
	}
	if a.Flag("exclude_minion") {
		found.Delete(j.Minion.ID())
	}
	return found, nil
}

func valid(_ context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	entries := configured(j)
	if entries.Len() == 0 {
		return nil, nil
	}
	for alias, entry := range entries.Clone().All() {
		switch f := read(value.Str(alias), entry); {
		case j.Funcs.Find(f.name) == nil:
			entries.Delete(alias)
		case f.name != alias:
			for key, v := range f.kwargs.All() {
				f.args = append(f.args, value.DictOf(key, v))
			}
			entries.Set(alias, value.DictOf(f.name, value.NewList(f.args...)))
		}
	}
	return entries, nil
}
