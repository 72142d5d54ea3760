// Package napalm is the module that calls NAPALM's methods by name, and each vendor's own interface.
package napalm

import (
	"context"
	"fmt"
	"slices"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return slices.Concat([]call.Func{
		{
			Name: "napalm.alive", Doc: "Report whether the device answers.",
			Supports: drivers.Supports[drivers.Driver],
			Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
				return netjob.Success(value.DictOf("is_alive", j.Minion.Ping(ctx))), nil
			},
		},
		{
			Name: "napalm.reconnect", Doc: "Log in again if the session is over, or with force even if it is not.",
			Params:   call.Params{call.Flag("force", false)},
			Supports: drivers.Supports[drivers.Driver],
			Run:      reconnect,
		},
		{
			Name: "napalm.call", Doc: "Call one of NAPALM's methods: any getter, cli, is_alive, or a step of a configuration change.",
			Params:   call.Params{call.Text("method"), call.Rest, call.Keywords},
			Supports: drivers.Supports[drivers.Driver],
			Run:      callMethod,
		},
		{
			Name: "napalm.compliance_report", Doc: "Compare what getters return with a NAPALM validation file, which is rendered first.",
			Params:   call.Params{call.Text("filepath").Or(nil), call.Text("string").Or(nil), call.Text("renderer").Or("jinja|yaml"), call.Keywords},
			Supports: drivers.Supports[drivers.FactsGetter],
			Run:      complianceReport,
		},
	}, vendorCalls(), junosCalls(), fileCopies(), configHelpers())
}

func reconnect(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	reply := netjob.Success(nil)
	if !a.Flag("force") && j.Minion.Ping(ctx) {
		reply.Set("comment", "Already alive.")
		return reply, nil
	}
	if err := netjob.OnDevice[drivers.Driver](j, "open", func(d *devices.Device) error { return d.Reconnect(ctx) }); err != nil {
		return netjob.Refusal(err.Error()), nil
	}
	reply.Set("comment", "Connection restarted!")
	return reply, nil
}

func callMethod(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	method := a.Text("method")
	if getter, ok := drivers.FindGetter(method); ok {
		var remarks drivers.Remarks
		return netjob.Remarked(netjob.Reply(get(remarks.Listen(ctx), j, getter, a.Rest, a.Keywords)), &remarks), nil
	}
	switch method {
	case "is_alive":
		return j.Call(ctx, "napalm.alive", a.Rest, a.Keywords)
	case "compare_config", "discard_config", "rollback":
		return j.Call(ctx, "net."+method, a.Rest, a.Keywords)
	case "commit_config":
		return j.Call(ctx, "net.commit", a.Rest, a.Keywords)
	case "load_merge_candidate", "load_replace_candidate":
		args, err := call.Params{call.Text("filename").Or(nil), call.Text("config").Or(nil)}.Bind(a.Rest, a.Keywords)
		if err != nil {
			return nil, err
		}
		return j.Call(ctx, "net.load_config", []value.Value{args.Value("filename"), args.Value("config")},
			value.DictOf("commit", false, "replace", method == "load_replace_candidate"))
	case "cli":
		args, err := call.Params{call.Any("commands"), call.Text("encoding").Or("text")}.Bind(a.Rest, a.Keywords)
		if err != nil {
			return nil, err
		}
		commands, ok := value.Items(args.Value("commands"))
		if !ok {
			return nil, call.Invalid("commands must be a list")
		}
		return j.Call(ctx, "net.cli", commands, value.DictOf("textfsm_parse", false, "cli_kwargs", value.DictOf("encoding", args.Value("encoding"))))
	}
	return netjob.Failure(netjob.NotImplemented(j, method)), nil
}

// get runs a getter with Python's arguments.
func get(ctx context.Context, j *call.Job, getter drivers.Getter, positional []value.Value, keywords *value.Dict) (value.Value, error) {
	if len(positional) > len(getter.Params) {
		return nil, fmt.Errorf("%s takes at most %d arguments", getter.Name, len(getter.Params))
	}
	args := map[string]any{}
	for key, v := range keywords.All() {
		args[value.Str(key)] = v
	}
	for i, v := range positional {
		name := getter.Params[i].Name
		if _, twice := args[name]; twice {
			return nil, fmt.Errorf("%s got multiple values for argument '%s'", getter.Name, name)
		}
		args[name] = v
	}
	return netjob.Get(ctx, j, getter, args)
}
