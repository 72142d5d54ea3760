// Package schedule is Salt's schedule module.
package schedule

import (
	"context"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy/call"
	"saltgate/proxy/config"
	"saltgate/proxy/schedule"
)

// Funcs returns the module's functions.
func Funcs() []call.Func { return slices.Concat(readers(), editors(), switches(), turns()) }

func readers() []call.Func {
	return []call.Func{{
		Name: "schedule.list",
		Doc:  "List the scheduled jobs. `where` is `opts` or `pillar`; `show_all` adds the minion's own upkeep.",
		Params: call.Params{
			call.Flag("show_all", false), call.Flag("show_disabled", true), call.Text("where").Or(nil),
			call.Flag("return_yaml", true), call.Flag("offline", false),
		},
		Run: list,
	}, {
		Name:   "schedule.is_enabled",
		Doc:    "Return a job's definition, or with no name whether the schedule is on.",
		Params: call.Params{call.Text("name").Or(nil)},
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			all := Listed(j)
			if a.Text("name") == "" {
				return schedule.Enabled(all), nil
			}
			return all.Sub(a.Text("name")).Clone(), nil
		},
	}, {
		Name:   "schedule.show_next_fire_time",
		Doc:    "Say when a job runs next.",
		Params: call.Params{call.Text("name"), call.Keywords},
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			status := j.Minion.Schedule().Status(a.Text("name"), schedule.TimeFormat)
			return value.DictOf("result", true, "next_fire_time", status.At("_next_fire_time")), nil
		},
	}, {
		Name:   "schedule.job_status",
		Doc:    "Return a job's definition with its last run, its next, and why it was last skipped.",
		Params: call.Params{call.Text("name"), call.Text("time_fmt").Or(schedule.TimeFormat)},
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			status := Listed(j).Sub(a.Text("name")).Clone()
			status.Update(j.Minion.Schedule().Status(a.Text("name"), a.Text("time_fmt")))
			return status, nil
		},
	}}
}

// Listed returns all of a minion's jobs, as schedule.list shows them.
func Listed(j *call.Job) *value.Dict { return shown(j.Minion.Schedule().List(true, true)) }

// shown completes each job, and drops what is no part of its definition.
func shown(all *value.Dict) *value.Dict {
	for name, v := range all.All() {
		def, ok := v.(*value.Dict)
		if !ok || slices.Contains(schedule.Settings, value.Str(name)) {
			continue
		}
		def.Set("enabled", schedule.Enabled(def))
		def.Update(value.DictOf("name", name, "jid_include", valueOr(def, "jid_include", true), "maxrunning", valueOr(def, "maxrunning", 1)))
		for _, key := range def.Keys() {
			if text := value.Str(key); def.At(text) == nil || strings.HasPrefix(text, "_") || strings.HasSuffix(text, "_explicit") || text == "run" {
				def.Delete(key)
			}
		}
	}
	return all
}

func valueOr(d *value.Dict, key string, otherwise value.Value) value.Value {
	if v, ok := d.Field(key); ok {
		return v
	}
	return otherwise
}

func list(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
	where := a.Text("where")
	all := j.Minion.Schedule().List(where != "pillar", where != "opts")
	if where != "pillar" {
		all.Update(j.Minion.Schedule().BuiltIn())
	}
	for _, name := range shown(all).Keys() {
		text := value.Str(name)
		if strings.HasPrefix(text, "__") && !a.Flag("show_all") || !schedule.Enabled(all.Sub(text)) && !a.Flag("show_disabled") {
			all.Delete(name)
		}
	}
	if !a.Flag("return_yaml") {
		return all, nil
	}
	saved, err := j.Minion.Config().ReadSaved(j.Minion.ID(), config.Schedule)
	if err != nil {
		return nil, err
	}
	for name, v := range all.All() {
		if def, ok := v.(*value.Dict); ok {
			def.Set("saved", saved.Sub("schedule").Has(name))
		}
	}
	return yaml.Dump(value.DictOf("schedule", all), yaml.DumpOptions{Layout: yaml.Block})
}
