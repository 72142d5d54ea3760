// Package netmiko is the module that types at the command line of a netmiko proxy's device.
package netmiko

import (
	"context"
	"fmt"
	"slices"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	file, rendering := netjob.RawConfigParams()
	funcs := []call.Func{
		{
			Name: "netmiko.send_command", Aliases: []string{"netmiko.send_command_timing"},
			Doc:    "Run a command and return what it prints. A dry run takes only commands that read, such as show.",
			Params: call.Params{call.Text("command_string"), call.Keywords},
			Run:    sendCommand,
		},
		{
			Name: "netmiko.send_config",
			Doc:  "Type configuration commands, and return the transcript. There is no diff and no rollback, and a dry run is refused.",
			Params: slices.Concat(call.Params{file, call.Any("config_commands").Or(nil), rendering[0], call.Flag("commit", false)},
				rendering[1:], call.Params{call.Flag("exit_config_mode", true), call.Keywords}),
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return netjob.TypeConfig(ctx, j, a, a.Value("config_commands"))
			},
		},
		{
			Name: "netmiko.commit", Doc: "Commit what was typed, on a platform that has a commit.",
			Params: call.Params{call.Keywords},
			Run:    terminal("commit", drivers.Terminal.SendCommit),
		},
		{
			Name: "netmiko.enter_config_mode", Doc: "Enter configuration mode.",
			Params: call.Params{call.Keywords},
			Run: terminal("config_mode", func(t drivers.Terminal, ctx context.Context) (string, error) {
				return t.SendConfig(ctx, nil, true)
			}),
		},
		{
			Name: "netmiko.exit_config_mode", Doc: "Leave configuration mode.",
			Params: call.Params{call.Keywords},
			Run: terminal("exit_config_mode", func(t drivers.Terminal, ctx context.Context) (string, error) {
				return t.SendConfig(ctx, nil, false)
			}),
		},
		{
			Name: "netmiko.call", Doc: "Call one of netmiko's methods: send_command, send_command_timing, send_config_set, commit, config_mode or exit_config_mode.",
			Params: call.Params{call.Text("method"), call.Rest, call.Keywords},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return callMethod(ctx, j, a.Text("method"), a.Rest, a.Keywords)
			},
		},
		{
			Name: "netmiko.multi_call", Doc: "Call several of the methods of netmiko.call, each given as {name, args, kwargs}, and return a list. It stops at the first that fails.",
			Params: call.Params{call.Rest, call.Keywords},
			Run:    multiCall,
		},
	}
	for i, fn := range funcs {
		funcs[i].Supports = func(p *drivers.Platform) bool { return p.Name == "netmiko" }
		funcs[i].Run = func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			// Elsewhere, Salt would log in to whatever device the keywords or the netmiko pillar name.
			if netjob.Platform(j).Name != "netmiko" {
				return nil, fmt.Errorf("%s needs proxytype netmiko; on a NAPALM proxy, use napalm.netmiko_commands or napalm.netmiko_config", fn.Name)
			}
			return fn.Run(ctx, j, a)
		}
	}
	return funcs
}

func sendCommand(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if err := netjob.CheckNetmikoKeywords(a.Keywords); err != nil {
		return nil, err
	}
	outputs, err := netjob.RunCLI(ctx, j, "send_command", []string{a.Text("command_string")})
	if err != nil {
		return nil, err
	}
	return outputs[0], nil
}

func terminal(method string, step func(drivers.Terminal, context.Context) (string, error)) netjob.Body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		if err := netjob.CheckNetmikoKeywords(a.Keywords); err != nil {
			return nil, err
		}
		return netjob.Alter(ctx, j, method, step)
	}
}

func multiCall(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if err := netjob.CheckNetmikoKeywords(a.Keywords); err != nil {
		return nil, err
	}
	signature := call.Params{call.Text("name"), call.Any("args").Or(value.Tuple{}), call.Dict("kwargs").Or(nil)}
	methods := make([]call.Args, len(a.Rest))
	for i, given := range a.Rest {
		fields, _ := given.(*value.Dict)
		var err error
		if methods[i], err = signature.Bind(nil, fields); err == nil {
			if _, isList := value.Items(methods[i].Value("args")); isList {
				continue
			}
		}
		return nil, call.Invalid("method %d must be a mapping with a name, and perhaps a list args and a mapping kwargs", i+1)
	}
	outputs := make([]value.Value, len(methods))
	for i, m := range methods {
		args, _ := value.Items(m.Value("args"))
		keywords := value.NewDict(0)
		keywords.Update(m.Dict("kwargs"))
		var err error
		if outputs[i], err = callMethod(ctx, j, m.Text("name"), args, keywords); err != nil {
			return nil, fmt.Errorf("method %d failed, after those before it had run: %w", i+1, err)
		}
	}
	return value.NewList(outputs...), nil
}

func callMethod(ctx context.Context, j *call.Job, method string, args []value.Value, keywords *value.Dict) (value.Value, error) {
	switch method {
	case "send_command", "send_command_timing", "commit", "exit_config_mode":
		return j.Call(ctx, "netmiko."+method, args, keywords)
	case "config_mode":
		return j.Call(ctx, "netmiko.enter_config_mode", args, keywords)
	case "send_config_set":
		if len(args) > 1 {
			return nil, call.Invalid("send_config_set takes one list of commands")
		}
		keywords.Set("template_engine", nil)
		return j.Call(ctx, "netmiko.send_config", append([]value.Value{nil}, args...), keywords)
	}
	return nil, fmt.Errorf("netmiko's method %s is not supported", method)
}
