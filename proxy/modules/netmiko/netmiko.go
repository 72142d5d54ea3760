// Package netmiko is the module that types at the command line of a netmiko proxy's device, and its forms for a NAPALM proxy.
package netmiko

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/netmiko"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// Funcs returns the module's functions, and those of napalm that are built on them.
func Funcs() []call.Func {
	funcs := functions()
	for i, fn := range funcs {
		funcs[i].Supports = drivers.Supports[*netmiko.Driver]
		funcs[i].Run = func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			// Elsewhere, Salt would log in to whatever device the keywords or the netmiko pillar name.
			if !isNetmiko(j) {
				return nil, fmt.Errorf("%s needs proxytype netmiko; on a NAPALM proxy, use napalm.netmiko_commands or napalm.netmiko_config", fn.Name)
			}
			return fn.Run(ctx, j, a)
		}
	}
	return append(funcs, napalmForms()...)
}

func isNetmiko(j *call.Job) bool { return drivers.Supports[*netmiko.Driver](netjob.Platform(j)) }

func functions() []call.Func {
	file, rendering := netjob.RawConfigParams()
	return []call.Func{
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
			Run: sendConfig,
		},
		{
			Name: "netmiko.commit", Doc: "Commit what was typed, on a platform that has a commit, and leave configuration mode.",
			Params: call.Params{
				call.Text("comment").Or(nil), call.Text("label").Or(nil), call.Flag("check", false), call.Flag("confirm", false),
				call.Int("confirm_delay").Or(nil), call.Flag("and_quit", false), call.Keywords,
			},
			Run: commit,
		},
		{
			Name: "netmiko.enter_config_mode", Doc: "Enter configuration mode.",
			Params: call.Params{call.Keywords},
			Run:    changeMode("config_mode", true),
		},
		{
			Name: "netmiko.exit_config_mode", Doc: "Leave configuration mode.",
			Params: call.Params{call.Keywords},
			Run:    changeMode("exit_config_mode", false),
		},
		{
			Name: "netmiko.call",
			Doc: "Call one of netmiko's methods: send_command, send_command_timing, send_config_set, commit, save_config, enable, find_prompt, " +
				"config_mode, check_config_mode or exit_config_mode.",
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
}

func sendCommand(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if err := netjob.CheckNetmikoKeywords(a.Keywords); err != nil {
		return nil, err
	}
	const longest = 24 * 60 * 60
	wait, err := call.Params{call.Number("read_timeout").Or(nil), call.Keywords}.Bind(nil, a.Keywords)
	if err != nil {
		return nil, err
	}
	command, patience := a.Text("command_string"), time.Duration(min(wait.Number("read_timeout"), longest)*float64(time.Second))
	return netjob.Send(ctx, j, "send_command", []string{command}, func(d drivers.CLI, ctx context.Context) (string, error) {
		if patient, ok := d.(*netmiko.Driver); ok {
			return patient.PatientCLI(ctx, command, patience)
		}
		return d.CLI(ctx, command)
	})
}

func sendConfig(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	// The first two do nothing in netmiko either, and the others only help it to find the prompt.
	for _, name := range []string{"strip_prompt", "strip_command", "terminator", "bypass_commands"} {
		a.Keywords.Delete(name)
	}
	if enter, _ := a.Keywords.Delete("enter_config_mode"); enter != nil && !value.Truthy(enter) {
		if inside, err := callMethod(ctx, j, "check_config_mode", nil, nil); err != nil {
			return nil, err
		} else if inside != true {
			return nil, errors.New("with enter_config_mode=False the session must be in configuration mode; give other commands to netmiko.send_command")
		}
	}
	return netjob.TypeConfig(ctx, j, a, a.Value("config_commands"))
}

func commit(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	if err := netjob.CheckNetmikoKeywords(a.Keywords); err != nil {
		return nil, err
	}
	o := netmiko.CommitOptions{
		Comment: a.Text("comment"), Label: a.Text("label"), Check: a.Flag("check"), Confirm: a.Flag("confirm"), Minutes: a.Int("confirm_delay"),
	}
	return netjob.Reconfigure(ctx, j, "commit", func(d *netmiko.Driver, ctx context.Context) (string, error) { return d.CommitWith(ctx, o) })
}

func changeMode(method string, configure bool) netjob.Body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		if err := netjob.CheckNetmikoKeywords(a.Keywords); err != nil {
			return nil, err
		}
		take := netjob.Alter[*netmiko.Driver, string]
		if configure {
			take = netjob.Reconfigure
		}
		return take(ctx, j, method, func(d *netmiko.Driver, ctx context.Context) (string, error) { return d.SendConfig(ctx, nil, configure) })
	}
}
