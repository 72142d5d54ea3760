package grains

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/lookup"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// A change is what an editing function decided.
type change struct {
	// grains are the top-level grains to store, if any.
	grains *value.Dict
	// destructive removes those that are None.
	destructive bool
	reply       value.Value
}

// A plan decides a change from its own copy of the grains.
type plan func(grains *value.Dict, a call.Args) change

func editFuncs() []call.Func {
	key, destructive, force := call.Text("key"), call.Flag("destructive", false), call.Flag("force", false)
	refresh := call.Flag("refresh_pillar", true)
	return []call.Func{
		editing("grains.setvals", "Set several grains, and keep them across restarts.",
			call.Params{call.Dict("grains"), destructive, refresh}, func(_ *value.Dict, a call.Args) change {
				return storing(a.Dict("grains"), a.Flag("destructive"))
			}),
		editing("grains.setval", "Set a grain, and keep it across restarts.",
			call.Params{call.Any("key"), call.Any("val"), destructive, refresh}, func(_ *value.Dict, a call.Args) change {
				return storing(value.DictOf(a.Value("key"), a.Value("val")), a.Flag("destructive"))
			}),
		editing("grains.set", "Set the grain at a path. Replacing a list or a mapping takes force.",
			call.Params{key, call.Any("val").Or(""), force, destructive, delimiter()}, func(grains *value.Dict, a call.Args) change {
				return set(grains, a.Text("key"), a.Text("delimiter"), a.Value("val"), a.Flag("force"), a.Flag("destructive"))
			}),
		editing("grains.delval", "Set a grain to None, or with destructive remove it.",
			call.Params{key, destructive, force}, func(grains *value.Dict, a call.Args) change {
				return set(grains, a.Text("key"), ":", nil, a.Flag("force"), a.Flag("destructive"))
			}),
		editing("grains.delkey", "Remove a grain that was set.",
			call.Params{key, force}, func(grains *value.Dict, a call.Args) change {
				return set(grains, a.Text("key"), ":", nil, a.Flag("force"), true)
			}),
		editing("grains.append", "Add to a grain that is a list. With convert, any other grain becomes one first.",
			call.Params{key, call.Any("val"), call.Flag("convert", false), delimiter()}, appendTo),
		editing("grains.remove", "Take a value out of a grain that is a list.",
			call.Params{key, call.Any("val"), delimiter()}, removeFrom),
	}
}

func editing(name, doc string, params call.Params, decide plan) call.Func {
	return call.Func{Name: name, Doc: doc, Params: params, Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		c := decide(j.Minion.Grains().Copy(), a)
		if c.grains == nil {
			return c.reply, nil
		}
		err := j.Minion.EditGrains(func(stored *value.Dict) {
			// Decided again under the minion's lock, so that two jobs lose neither's change.
			c = decide(j.Minion.Grains().Copy(), a)
			for grain, v := range c.grains.Copy().All() {
				if v == nil && c.destructive {
					stored.Delete(grain)
				} else {
					stored.Set(grain, v)
				}
			}
		})
		if err != nil {
			return nil, err
		}
		// Asking for a pillar is also what tells the master the new grains.
		if params.Index("refresh_pillar") < 0 || a.Flag("refresh_pillar") {
			if err := j.Minion.RefreshPillar(ctx); err != nil {
				j.Log().Warn("the grains were set, but the pillar could not be refreshed", "error", err)
			}
		}
		return c.reply, nil
	}}
}

func storing(grains *value.Dict, destructive bool) change { return change{grains, destructive, grains} }

func cutLast(path, delimiter string) (parent, last string, nested bool) {
	i := strings.LastIndex(path, delimiter)
	if i < 0 || delimiter == "" {
		return path, "", false
	}
	return path[:i], path[i+len(delimiter):], true
}

// storingList stores the top-level grain that holds list at path.
func storingList(grains *value.Dict, path, delimiter string, list *value.List) change {
	var v value.Value = list
	for {
		parentPath, last, nested := cutLast(path, delimiter)
		if !nested {
			return storing(value.DictOf(path, v), false)
		}
		parent := lookup.Get(grains, parentPath, value.NewDict(1), delimiter)
		if d, ok := parent.(*value.Dict); ok {
			d.Set(last, v)
		}
		path, v = parentPath, parent
	}
}

func appendTo(grains *value.Dict, a call.Args) change {
	path, val := a.Text("key"), a.Value("val")
	found := lookup.Get(grains, path, value.NewList(), a.Text("delimiter"))
	list, isList := found.(*value.List)
	switch {
	case !isList && !a.Flag("convert"):
		return notAList(path)
	case found == nil:
		list = value.NewList()
	case !isList:
		list = value.NewList(found)
	}
	if value.Contains(list.Items, val) {
		return change{reply: fmt.Sprintf("The val %s was already in the list %s", value.Str(val), path)}
	}
	if more, ok := val.(*value.List); ok {
		list.Append(more.Items...)
	} else {
		list.Append(val)
	}
	return storingList(grains, path, a.Text("delimiter"), list)
}

func removeFrom(grains *value.Dict, a call.Args) change {
	path, val := a.Text("key"), a.Value("val")
	list, isList := lookup.Get(grains, path, value.NewList(), a.Text("delimiter")).(*value.List)
	if !isList {
		return notAList(path)
	}
	i := slices.IndexFunc(list.Items, func(item value.Value) bool { return value.Equal(item, val) })
	if i < 0 {
		return change{reply: fmt.Sprintf("The val %s was not in the list %s", value.Str(val), path)}
	}
	list.Items = slices.Delete(list.Items, i, i+1)
	return storingList(grains, path, a.Text("delimiter"), list)
}

func notAList(path string) change {
	return change{reply: fmt.Sprintf("The key %s is not a valid list", path)}
}

func isNested(v value.Value) bool { return value.TypeName(v) == "dict" || value.TypeName(v) == "list" }

func outcome(result bool, comment string, changes *value.Dict) value.Value {
	return value.DictOf("comment", comment, "changes", changes.Clone(), "result", result)
}

func needsForce(format string, args ...any) change {
	return change{reply: outcome(false, fmt.Sprintf(format, args...)+" Use 'force=True' to overwrite.", nil)}
}

func set(grains *value.Dict, path, delimiter string, val value.Value, force, destructive bool) change {
	old, exists := lookup.Find(grains, path, delimiter)
	switch {
	case exists && value.Equal(old, val) && (val != nil || !destructive):
		return change{reply: outcome(true, "Grain is already set", nil)}
	case force || old == nil:
	case isNested(old):
		return needsForce("The key '%s' exists but is a dict or a list.", path)
	case isNested(val):
		return needsForce("The key '%s' exists and the given value is a dict or a list.", path)
	}
	for {
		parentPath, last, nested := cutLast(path, delimiter)
		if !nested {
			changed := value.DictOf(path, val)
			return change{changed, destructive, outcome(true, "", changed)}
		}
		parent := lookup.Get(grains, parentPath, value.NewDict(1), delimiter)
		switch container := parent.(type) {
		case *value.Dict:
			if val == nil && destructive {
				container.Delete(last)
			} else {
				container.Set(last, val)
			}
		case *value.List:
			setInList(container, last, val)
		default:
			if parent != last && !force {
				return needsForce("The key '%s' value is '%s', which is different from the provided key '%s'.", parentPath, value.Str(parent), last)
			}
			parent = value.DictOf(last, val)
		}
		path, val = parentPath, parent
	}
}

// setInList treats a list of names and one-key mappings as a mapping.
func setInList(list *value.List, key string, val value.Value) {
	found := false
	for i, item := range list.Items {
		if item == key {
			list.Items[i], found = value.DictOf(key, val), true
		} else if d, _ := item.(*value.Dict); d.Has(key) {
			d.Set(key, val)
			found = true
		}
	}
	if !found {
		list.Append(value.DictOf(key, val))
	}
}
