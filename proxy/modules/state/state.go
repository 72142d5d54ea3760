// Package state is Salt's state module: it applies SLS files, and shows what they compile to.
package state

import (
	"sync"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
	"saltgate/proxy/state/run"
	"saltgate/proxy/states"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	funcs := []call.Func{
		{Name: "state.running", Doc: "Describe the minion's other state jobs.", Params: call.Params{call.Flag("concurrent", false)}, Run: running},
		{Name: "state.disable", Doc: "Turn off SLS files, state functions or \"highstate\" on this minion.", Params: call.Params{call.Any("states")}, Run: toggle(true)},
		{Name: "state.enable", Doc: "Turn on what state.disable turned off.", Params: call.Params{call.Any("states")}, Run: toggle(false)},
		{Name: "state.list_disabled", Doc: "List what state.disable has turned off.", Run: listDisabled},
		{
			Name: "state.clear_cache", Doc: "Return the cache files removed, which is none: compiled states are never kept on disk.",
			Run: call.Pure(func(call.Args) (value.Value, error) { return value.NewList(), nil }),
		},
	}
	table := sync.OnceValue(func() run.Table { return run.NewTable(states.All()) })
	for _, sp := range append(appliers(), viewers()...) {
		funcs = append(funcs, sp.function(table))
	}
	return funcs
}

func optional(names ...string) (params call.Params) {
	for _, name := range names {
		params = append(params, call.Any(name).Or(nil))
	}
	return params
}

// first puts required parameters before optional ones of the given names.
func first(required call.Params, names ...string) call.Params {
	return append(required, optional(names...)...)
}

func appliers() []spec {
	mods := call.Any("mods")
	noMods := func(a call.Args) bool { return len(state.Split(a.Value("mods"))) == 0 }
	specs := []spec{{
		name: "state.apply", params: optional("mods", "test", "exclude", "whitelist"), allEnvs: noMods, body: applyEither,
		doc: "Apply SLS files, or with none the highstate. test=True makes it a dry run, and pillar= lays values over the fresh pillar.",
	}, {
		name: "state.test", params: optional("mods", "test", "exclude", "whitelist"), allEnvs: noMods, dry: true, body: applyEither,
		doc: "Do a dry run of state.apply.",
	}, {
		name: "state.highstate", params: optional("test", "queue", "exclude", "whitelist"), allEnvs: always, body: applyHighstate,
		doc: "Apply all that the top file assigns to this minion.",
	}, {
		name: "state.top", params: first(call.Params{call.Text("topfn")}, "test", "queue", "exclude", "whitelist"), allEnvs: always, body: applyNamedTop,
		doc: "Apply all that another top file assigns to this minion.",
	}, {
		name: "state.sls", params: first(call.Params{mods}, "test", "exclude", "queue"), body: applySLS,
		doc: "Apply SLS files, given as a list or with commas.",
	}, {
		name: "state.sls_id", params: call.Params{call.Text("id_"), mods}, body: applyID,
		doc: "Apply one ID of the given SLS files, and what it depends on.",
	}, {
		name: "state.template", params: first(call.Params{call.Text("tem")}, "queue"), allEnvs: always, body: applyLocalFile,
		doc: "Apply an SLS file from the minion's own folders.",
	}, {
		name: "state.template_str", params: first(call.Params{call.Text("tem")}, "queue"), allEnvs: always, standalone: true, body: applyText,
		doc: "Apply the text of an SLS file.",
	}, {
		name: "state.single", params: call.Params{call.Text("fun"), call.Text("name"), call.Keywords}, allEnvs: always, standalone: true, body: applySingle,
		doc: "Run one state function with the given arguments.",
	}, {
		name: "state.high", params: call.Params{call.Dict("data")}, allEnvs: always, standalone: true, plain: true, body: applyData,
		doc: "Apply high data, such as state.show_sls returns.",
	}, {
		name: "state.low", params: first(call.Params{call.Dict("data")}, "queue"), allEnvs: always, standalone: true, plain: true, body: applyLow,
		doc: "Run one chunk of low data: state, fun, name and the arguments.",
	}}
	for i := range specs {
		specs[i].applies = true
	}
	return specs
}

func viewers() []spec {
	mods := call.Any("mods")
	return []spec{
		{name: "state.show_sls", params: call.Params{mods}, body: showSLS, doc: "Return the high data of SLS files."},
		{name: "state.show_low_sls", params: call.Params{mods}, body: showLowSLS, doc: "Return the chunks of SLS files, before extend and the _in requisites."},
		{name: "state.sls_exists", params: call.Params{mods}, body: slsExists, doc: "Report whether SLS files exist and compile."},
		{name: "state.id_exists", params: call.Params{call.Any("ids"), mods}, body: idExists, doc: "Report whether SLS files declare all the given IDs."},
		{name: "state.show_top", params: optional("queue"), allEnvs: always, body: showTop, doc: "Return what the top file assigns to this minion."},
		{name: "state.show_highstate", params: optional("queue"), allEnvs: always, body: showHighstate, doc: "Return the high data of the highstate."},
		{name: "state.show_lowstate", params: optional("queue"), allEnvs: always, body: showLowstate, doc: "Return the chunks of the highstate, in the order that they run."},
		{name: "state.show_state_usage", params: optional("queue"), allEnvs: always, body: showUsage, doc: "Return which SLS files of each environment the top file assigns to this minion, and which not."},
		{name: "state.show_states", params: optional("queue"), allEnvs: always, body: showStates, doc: "Return the SLS files whose states the highstate runs."},
	}
}
