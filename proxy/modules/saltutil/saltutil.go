// Package saltutil is Salt's saltutil module: a minion's jobs, and refreshing what it knows.
package saltutil

import (
	"context"
	"slices"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// syncKinds are the kinds of custom Python that Salt syncs.
var syncKinds = []string{
	"clouds", "beacons", "modules", "states", "sdb", "grains", "renderers", "returners", "output", "utils",
	"log_handlers", "executors", "proxymodules", "engines", "thorium", "serializers", "matchers", "resources",
}

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return slices.Concat(jobFuncs(), syncFuncs(), []call.Func{{
		Name: "saltutil.refresh_pillar", Aliases: []string{"saltutil.pillar_refresh"},
		Doc:    "Fetch the pillar and apply it before returning. A broken one is an error, and leaves the old one in place.",
		Params: call.Params{call.Flag("wait", false), call.Number("timeout").Or(30), call.Flag("clean_cache", true)},
		Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
			return true, refreshPillar(ctx, j)
		},
	}, {
		Name:   "saltutil.refresh_grains",
		Doc:    "Read the grains again, the device's too, and then the pillar. A device that is down keeps its last facts.",
		Params: call.Params{call.Flag("refresh_pillar", true), call.Flag("clean_pillar_cache", false)},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			if err := j.Minion.RefreshGrains(ctx); err != nil || !a.Flag("refresh_pillar") {
				return true, err
			}
			return true, refreshPillar(ctx, j)
		},
	}, {
		Name: "saltutil.refresh_modules", Aliases: []string{"saltutil.refresh_matchers", "saltutil.refresh_beacons", "sys.reload_modules"},
		Doc:    "Return True: saltgate's modules are built in.",
		Params: call.Params{call.Keywords},
		Run:    func(context.Context, *call.Job, call.Args) (value.Value, error) { return true, nil },
	}, {
		Name: "saltutil.clear_cache",
		Doc:  "Return True: files are checked against the master for every job, so none can be stale.",
		Run:  func(context.Context, *call.Job, call.Args) (value.Value, error) { return true, nil },
	}})
}

// refreshPillar does nothing in a dry run: a new pillar can bring a scheduled job that starts at once, and commits.
func refreshPillar(ctx context.Context, j *call.Job) error {
	if j.DryRun() {
		return nil
	}
	return j.Minion.RefreshPillar(ctx)
}

func syncFuncs() []call.Func {
	sync := func(kind, doc string, refreshes bool, synced func() value.Value) call.Func {
		return call.Func{
			Name: "saltutil.sync_" + kind, Doc: doc,
			Params: call.Params{
				call.Any("saltenv").Or(nil), call.Flag("refresh", true), call.Any("extmod_whitelist").Or(nil),
				call.Any("extmod_blacklist").Or(nil), call.Flag("clean_pillar_cache", false),
			},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				if !refreshes || !a.Flag("refresh") {
					return synced(), nil
				}
				return synced(), refreshPillar(ctx, j)
			},
		}
	}
	funcs := []call.Func{sync("all", "Refresh the pillar. Nothing is synced, since saltgate runs no custom Python.", true, func() value.Value {
		synced := value.NewDict(len(syncKinds))
		for _, kind := range syncKinds {
			synced.Set(kind, value.NewList())
		}
		return synced
	})}
	for _, kind := range syncKinds {
		fn := sync(kind, "Sync nothing, since saltgate runs no custom Python.", kind == "grains", func() value.Value { return value.NewList() })
		if kind == "output" {
			fn.Aliases = []string{"saltutil.sync_outputters"}
		}
		funcs = append(funcs, fn)
	}
	return funcs
}
