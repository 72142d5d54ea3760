package napalm

import (
	"context"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/junos"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

func junosCalls() []call.Func {
	funcs := []call.Func{
		{
			Name: "napalm.junos_rpc", Doc: "Send an RPC to Junos, as junos.rpc does, and return its reply under out.",
			Params: call.Params{call.Text("cmd").Or(nil), call.Text("dest").Or(nil), call.Text("format").Or(nil), call.Keywords},
			Run:    junosRPC,
		},
		{
			Name: "napalm.junos_cli", Doc: "Run a command on Junos, as junos.cli does.",
			Params: call.Params{call.Text("command"), call.Text("format").Or(nil), call.Number("dev_timeout").Or(nil), call.Text("dest").Or(nil), call.Keywords},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return j.Call(ctx, "junos.cli", []value.Value{a.Value("command"), a.Value("format"), a.Value("dest"), a.Value("dev_timeout")}, a.Keywords)
			},
		},
		{
			Name: "napalm.junos_facts", Doc: "Return the facts that PyEZ gathers from Junos.",
			Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
				return netjob.Read(ctx, j, "junos_facts", (*junos.Driver).PyEZFacts)
			},
		},
		{
			Name: "napalm.junos_commit", Doc: "Commit the held candidate on Junos, as junos.commit does.",
			Params: call.Params{call.Keywords},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return j.Call(ctx, "junos.commit", nil, a.Keywords)
			},
		},
		{
			Name: "napalm.junos_call", Doc: "Call a function of the junos module by name.",
			Params: call.Params{call.Text("fun"), call.Rest, call.Keywords},
			Holds: func(j *call.Job, given *value.Dict) bool {
				return j.Funcs.Find(inJunos(value.Str(given.At("fun")))).HoldsWith(j, nil, given)
			},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				name := inJunos(a.Text("fun"))
				if j.Funcs.Find(name) == nil && call.Instead(name) == "" {
					return netjob.Refusal(a.Text("fun") + " is not a valid function"), nil
				}
				return j.Call(ctx, name, a.Rest, a.Keywords)
			},
		},
	}
	for i, f := range funcs {
		funcs[i].Supports = drivers.Supports[*junos.Driver]
		funcs[i].Run = func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			if !drivers.Supports[*junos.Driver](netjob.Platform(j)) {
				return netjob.Refusal("This function is only available on Junos"), nil
			}
			return f.Run(ctx, j, a)
		}
	}
	return funcs
}

func inJunos(fun string) string { return "junos." + strings.TrimPrefix(fun, "junos.") }

func junosRPC(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	returned, err := j.Call(ctx, "junos.rpc", []value.Value{a.Value("cmd"), a.Value("dest"), a.Value("format")}, a.Keywords)
	reply, _ := returned.(*value.Dict)
	if err != nil {
		return nil, err
	} else if reply.At("out") != true {
		return netjob.Refusal(value.Str(reply.At("message"))), nil
	}
	return netjob.Success(reply.At("rpc_reply")), nil
}
