// Package event is Salt's event module: events for the master's bus.
package event

import (
	"context"
	"errors"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	preload := call.Dict("preload").Or(nil)
	return []call.Func{{
		Name: "event.send", Doc: "Fire an event on the master. Its data is the keywords, data, and the grains and pillar that are asked for.",
		Params: call.Params{call.Text("tag"), call.Any("data").Or(nil), preload, call.Any("with_env").Or(false),
			call.Any("with_grains").Or(false), call.Any("with_pillar").Or(false), call.Flag("with_env_opts", false), call.Keywords},
		Run: send,
	}, {
		Name: "event.fire_master", Doc: "Fire an event on the master, with data as it is.",
		Params: call.Params{call.Any("data"), call.Text("tag"), preload},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			return fire(ctx, j, a, a.Value("data"))
		},
	}, {
		Name: "event.fire", Doc: "Fire an event on the minion's own bus. Nothing listens there in saltgate, so it is only logged.",
		Params: call.Params{call.Any("data"), call.Text("tag")},
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			switch tag := a.Text("tag"); tag {
			case "fire_master", "module_refresh", "pillar_refresh", "grains_refresh", "beacons_refresh", "matchers_refresh", "manage_schedule", "manage_beacons":
				return nil, call.Invalid("the tag %s drives a Python minion's internals: call event.send, saltutil, schedule or beacons instead", tag)
			default:
				j.Log().Info("local event", "tag", tag)
				return true, nil
			}
		},
	}}
}

func send(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if value.Truthy(a.Value("with_env")) {
		return nil, errors.New("with_env is not supported: the process's environment belongs to no one minion, and may hold secrets")
	}
	data := value.NewDict(0)
	if wanted := a.Value("with_grains"); value.Truthy(wanted) {
		data.Set("grains", subset(j.Grains(), wanted))
	}
	if wanted := a.Value("with_pillar"); value.Truthy(wanted) {
		data.Set("pillar", subset(j.Pillar(), wanted))
	}
	if a.Flag("with_env_opts") {
		data.Update(value.DictOf("saltenv", j.Opt("saltenv"), "pillarenv", j.Opt("pillarenv")))
	}
	data.Update(j.KeywordsOf("event.send", a))
	own, _ := a.Value("data").(*value.Dict)
	data.Update(own)
	return fire(ctx, j, a, data)
}

// subset keeps the keys that wanted lists, or all if it is not a list.
func subset(all *value.Dict, wanted value.Value) *value.Dict {
	keys, isList := value.Items(wanted)
	kept := value.NewDict(len(keys))
	for key, v := range all.All() {
		if !isList || value.Contains(keys, key) {
			kept.Set(key, v)
		}
	}
	return kept
}

func fire(ctx context.Context, j *call.Job, a call.Args, data value.Value) (value.Value, error) {
	preload := a.Dict("preload")
	if preload.Len() == 0 {
		return true, j.Minion.Master().Event(ctx, a.Text("tag"), data)
	}
	// Minions share a key, so these would let one speak for another.
	for _, reserved := range []string{"id", "cmd", "tok", "nonce", "ts"} {
		if preload.Has(reserved) {
			return nil, call.Invalid("preload cannot set %s", reserved)
		}
	}
	load := value.DictOf("tag", a.Text("tag"), "data", data)
	load.Update(preload)
	_, err := j.Minion.Master().Request(ctx, "_minion_event", load)
	return true, err
}
