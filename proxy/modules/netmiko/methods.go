package netmiko

import (
	"context"
	"fmt"
	"slices"

	"saltgate/drivers"
	"saltgate/drivers/netmiko"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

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
	edits := slices.ContainsFunc(methods, func(m call.Args) bool {
		return slices.Contains([]string{"config_mode", "send_config_set", "commit", "save_config"}, m.Text("name"))
	})
	return netjob.OneLogin(ctx, j, "multi_call", edits, func(ctx context.Context) (value.Value, error) { return callEach(ctx, j, methods) })
}

func callEach(ctx context.Context, j *call.Job, methods []call.Args) (value.Value, error) {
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
	take := netjob.Read[*netmiko.Driver, value.Value]
	var work func(*netmiko.Driver, context.Context) (value.Value, error)
	switch method {
	case "send_command", "send_command_timing", "commit", "exit_config_mode":
		return invoke(ctx, j, "netmiko."+method, args, keywords)
	case "send_command_expect":
		return invoke(ctx, j, "netmiko.send_command", args, keywords)
	case "config_mode":
		return invoke(ctx, j, "netmiko.enter_config_mode", args, keywords)
	case "send_config_set":
		if len(args) > 1 {
			return nil, call.Invalid("send_config_set takes one list of commands")
		}
		keywords.Set("template_engine", nil)
		return invoke(ctx, j, "netmiko.send_config", append([]value.Value{nil}, args...), keywords)
	case "check_config_mode":
		work = func(d *netmiko.Driver, _ context.Context) (value.Value, error) { return d.Configuring(), nil }
	case "find_prompt":
		work = func(d *netmiko.Driver, _ context.Context) (value.Value, error) { return d.Prompt(), nil }
	case "enable":
		work = func(d *netmiko.Driver, ctx context.Context) (value.Value, error) { return d.Enable(ctx) }
	case "save_config":
		take, work = netjob.Reconfigure, func(d *netmiko.Driver, ctx context.Context) (value.Value, error) { return d.SaveConfig(ctx) }
	default:
		return nil, fmt.Errorf("netmiko's method %s is not supported", method)
	}
	if len(args) > 0 {
		return nil, call.Invalid("%s takes no arguments here", method)
	}
	if err := netjob.CheckNetmikoKeywords(keywords); err != nil {
		return nil, err
	}
	return take(ctx, j, method, work)
}

// invoke runs one of the module's functions on any proxy type.
func invoke(ctx context.Context, j *call.Job, name string, args []value.Value, keywords *value.Dict) (value.Value, error) {
	funcs := functions()
	at := slices.IndexFunc(funcs, func(f call.Func) bool { return f.Name == name || slices.Contains(f.Aliases, name) })
	if isNetmiko(j) || at < 0 {
		return j.Call(ctx, name, args, keywords)
	}
	// Salt would type in a session of its own. One that is NAPALM's too must not be left in configuration mode.
	if !drivers.Supports[drivers.SideLogin](netjob.Platform(j)) {
		keywords.Delete("exit_config_mode")
	}
	bound, err := funcs[at].Params.Bind(args, keywords)
	if err != nil {
		return nil, err
	}
	return funcs[at].Run(ctx, j, bound)
}
