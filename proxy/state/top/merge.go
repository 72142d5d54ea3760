// Package top reads top files: it merges those of several environments, and
// selects the SLS files that they assign to one minion.
package top

import (
	"errors"
	"fmt"
	"slices"

	"saltgate/internal/value"
)

// File is one rendered top file.
type File struct {
	// Env is the environment that it was found in.
	Env string
	// Data maps environments to targets to lists of SLS names and options. It
	// is empty for an environment with no top file.
	Data *value.Dict
}

// Top is merged top files: environment to target to list.
type Top struct{ sections *value.Dict }

// Merge combines top files by a top_file_merging_strategy: "same", "merge_all"
// or else "merge". Under "same", fallback is the environment (default_top)
// whose file serves those that have none.
func Merge(files []File, strategy, fallback string) (Top, error) {
	t := Top{value.NewDict(0)}
	var err error
	switch strategy {
	case "merge_all":
		for _, file := range files {
			err = errors.Join(err, t.addAll(file, unite))
		}
	case "same":
		for _, file := range files {
			sources := []File{file}
			if !slices.ContainsFunc(files, func(f File) bool { return f.Env == file.Env && f.Data.Len() > 0 }) {
				sources = from(files, fallback)
			}
			for _, source := range sources {
				err = errors.Join(err, t.add(source, file.Env, replace))
			}
		}
	default:
		for _, file := range from(files, "base") {
			err = errors.Join(err, t.addAll(file, replace))
		}
		for _, file := range files {
			if !t.sections.Has(file.Env) {
				err = errors.Join(err, t.add(file, file.Env, replace))
			}
		}
	}
	return t, err
}

func from(files []File, env string) []File {
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Env != env })
}

// A joiner settles what a target gets when two files list it.
type joiner func(earlier, later value.Value) value.Value

func replace(_, later value.Value) value.Value { return later }

// unite keeps the names of both lists, and the last matcher.
func unite(earlier, later value.Value) value.Value {
	first, ok := value.Items(earlier)
	second, ok2 := value.Items(later)
	if !ok || !ok2 {
		return later
	}
	var options, names []value.Value
	for i, item := range slices.Concat(first, second) {
		if _, isOption := item.(*value.Dict); isOption {
			options = []value.Value{item}
		} else if i < len(first) || !value.Contains(names, item) {
			names = append(names, item)
		}
	}
	return value.NewList(append(options, names...)...)
}

func (t Top) addAll(file File, join joiner) (err error) {
	for env := range file.Data.All() {
		if env != "include" {
			err = errors.Join(err, t.add(file, env, join))
		}
	}
	return err
}

// add takes in a file's section for one environment.
func (t Top) add(file File, env value.Value, join joiner) error {
	section, present := file.Data.Get(env)
	if !present {
		return nil
	}
	rules, ok := section.(*value.Dict)
	if !ok {
		return fmt.Errorf("No targets found under '%s' in the top file of saltenv '%s'", value.Str(env), file.Env)
	}
	for target, items := range rules.All() {
		if !t.sections.Has(env) {
			t.sections.Set(env, value.NewDict(rules.Len()))
		}
		merged, _ := t.sections.Get(env)
		if earlier, ok := merged.(*value.Dict).Get(target); ok {
			items = join(earlier, items)
		}
		merged.(*value.Dict).Set(target, items)
	}
	return nil
}

// Faults returns what is wrong with the form of the top files, in Salt's words.
func (t Top) Faults() (faults []string) {
	add := func(format string, args ...any) { faults = append(faults, fmt.Sprintf(format, args...)) }
	for env, rules := range t.sections.All() {
		if name, ok := env.(string); !ok {
			add("Environment %s in top file is not formed as a string", value.Str(env))
		} else if name == "" {
			add("Empty saltenv statement in top file")
		}
		for target, list := range rules.(*value.Dict).All() {
			items, ok := value.Items(list)
			if !ok {
				add("Malformed topfile: state declarations for matcher %s in saltenv %s are not formed as a list (got %s)",
					value.Repr(target), value.Repr(env), value.TypeName(list))
			}
			for _, item := range items {
				if item == "" || item == nil {
					add("Environment %s contains an empty sls index", value.Str(env))
				}
				option, _ := item.(*value.Dict)
				for _, v := range option.All() {
					if !value.Truthy(v) {
						add("Improperly formatted top file matcher in saltenv %s: %s file", value.Str(option), value.Str(v))
					}
				}
			}
		}
	}
	return faults
}
