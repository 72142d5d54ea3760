package netmiko

import (
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// napalmForms reach a NAPALM proxy's device through the session that its driver has, if that
// is one to type in, and otherwise over a login that lasts for the call.
func napalmForms() []call.Func {
	file, rendering := netjob.RawConfigParams()
	config := slices.Concat(rendering, call.Params{call.Flag("commit", false), call.Flag("exit_config_mode", true)})
	funcs := []call.Func{
		{
			Name: "napalm.netmiko_commands", Doc: "Run commands, and return a list of what they print.",
			Params:   call.Params{call.Rest.As("commands"), call.Keywords},
			Supports: drivers.Supports[drivers.CLI],
			Run:      netmikoCommands,
		},
		{
			Name: "napalm.netmiko_config", Doc: "Type configuration commands, and return the transcript. There is no rollback, and a dry run is refused.",
			Params: slices.Concat(call.Params{call.Rest.As("config_commands"), file}, config, call.Params{call.Keywords}),
			Supports: func(p *drivers.Platform) bool {
				return drivers.Supports[drivers.Terminal](p) || drivers.Supports[drivers.SideLogin](p)
			},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				for _, p := range config {
					if a.Given(p.Name) {
						a.Keywords.Set(p.Name, a.Value(p.Name))
					}
				}
				return invoke(ctx, j, "netmiko.send_config", []value.Value{a.Value("config_file"), value.Tuple(a.Rest)}, a.Keywords)
			},
		},
		{
			Name: "napalm.netmiko_fun", Doc: "Call a function of the netmiko module by name, such as send_command or send_config.",
			Params:   call.Params{call.Text("fun"), call.Rest, call.Keywords},
			Supports: drivers.Supports[drivers.CLI],
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return invoke(ctx, j, "netmiko."+strings.TrimPrefix(a.Text("fun"), "netmiko."), a.Rest, a.Keywords)
			},
		},
		{
			Name: "napalm.netmiko_call", Doc: "Call one of netmiko's methods: send_command, send_command_timing or send_config_set, and on eos, junos and nxos the rest of netmiko.call's.",
			Params:   call.Params{call.Text("method"), call.Rest, call.Keywords},
			Supports: drivers.Supports[drivers.CLI],
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return callMethod(ctx, j, a.Text("method"), a.Rest, a.Keywords)
			},
		},
		{
			Name: "napalm.netmiko_multi_call", Doc: "Call several of the methods of napalm.netmiko_call, as netmiko.multi_call does.",
			Params:   call.Params{call.Rest.As("methods"), call.Keywords},
			Supports: drivers.Supports[drivers.CLI],
			Run:      multiCall,
		},
	}
	for i, fn := range funcs {
		funcs[i].Run = netjob.AtTerminal(fn.Run)
	}
	return funcs
}

func netmikoCommands(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if err := netjob.CheckNetmikoKeywords(a.Keywords); err != nil {
		return nil, err
	}
	commands, err := netjob.Strings(value.Tuple(a.Rest), "a command")
	if err != nil {
		return nil, err
	}
	outputs, err := netjob.RunCLI(ctx, j, "netmiko_commands", commands)
	return value.ListOf(outputs), err
}
