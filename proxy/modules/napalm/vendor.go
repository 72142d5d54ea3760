package napalm

import (
	"context"
	"fmt"
	"strings"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/internal/textedit"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

const noRollback = " There is no rollback, and a dry run is refused."

func vendorCalls() []call.Func {
	file, rendering := netjob.RawConfigParams()
	apiConfig := append(call.Params{call.Any("commands").Or(nil), file}, rendering...)
	return []call.Func{
		{
			Name: "napalm.pyeapi_run_commands", Doc: "Run commands over eAPI, and return a list of their results, as data or with encoding=text as text. " +
				"A command may be a mapping of cmd with input or revision.",
			Params: call.Params{
				call.Rest.As("commands"), call.Text("encoding").Or("json"), call.Flag("send_enable", true),
				call.Flag("autoComplete", false), call.Flag("expandAliases", false),
			},
			Supports: drivers.Supports[drivers.CommandAPI],
			Run:      pyeapiRunCommands,
		},
		{
			Name: "napalm.pyeapi_config", Doc: "Send configuration commands over eAPI, and return the diff that they made." + noRollback,
			Params: apiConfig, Supports: drivers.Supports[drivers.CommandAPI],
			Run: rawConfig("pyeapi_config", func(d drivers.CommandAPI, ctx context.Context, lines []string) error {
				_, err := d.RunCommands(ctx, drivers.Batch{Commands: drivers.APICommands(append([]string{"configure terminal"}, lines...)...)})
				return err
			}),
		},
		{
			Name: "napalm.nxos_api_rpc", Doc: "Run commands over NX-API, and return a list of the whole responses.",
			Params:   call.Params{call.Any("commands"), call.Text("method").Or("cli")},
			Supports: drivers.Supports[drivers.JSONRPC],
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				responses, err := runNXAPI(ctx, j, a.Value("commands"), a.Text("method"))
				return value.ListOf(responses), err
			},
		},
		{
			Name: "napalm.nxos_api_show", Doc: "Run commands over NX-API, and return a list of their results, as text or with raw_text=False as data.",
			Params:   call.Params{call.Any("commands"), call.Flag("raw_text", true)},
			Supports: drivers.Supports[drivers.JSONRPC],
			Run:      nxapiShow,
		},
		{
			Name: "napalm.nxos_api_config", Doc: "Send configuration commands over NX-API, and return the diff that they made." + noRollback,
			Params: apiConfig, Supports: drivers.Supports[drivers.JSONRPC],
			Run: rawConfig("nxos_api_config", func(d drivers.JSONRPC, ctx context.Context, lines []string) error {
				responses, err := sendNXAPI(ctx, d, lines, "cli")
				if err != nil {
					return err
				}
				return firstRefusal(responses)
			}),
		},
		{
			Name: "napalm.rpc", Doc: "Run one command through the vendor's own interface, or the function that napalm_rpc_map gives for the os grain.",
			Params:   call.Params{call.Any("command"), call.Keywords},
			Supports: drivers.Supports[drivers.CLI],
			Run:      rpc,
		},
	}
}

func rpc(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	os := value.Str(j.Minion.Grains().At("os"))
	functions := value.DictOf("junos", "napalm.junos_rpc", "eos", "napalm.pyeapi_run_commands", "nxos", "napalm.nxos_api_rpc")
	configured, _ := netjob.Setting(j, "napalm_rpc_map").(*value.Dict)
	functions.Update(configured)
	function, ok := functions.At(os).(string)
	if !ok {
		function = "napalm.netmiko_commands"
	}
	return j.Call(ctx, function, []value.Value{a.Value("command")}, a.Keywords)
}

func pyeapiRunCommands(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	encoding := a.Text("encoding")
	if encoding != "json" && encoding != "text" {
		return nil, call.Invalid("encoding must be json or text")
	}
	b := drivers.Batch{
		Text: encoding == "text", Unprivileged: !a.Flag("send_enable"), AutoComplete: a.Flag("autoComplete"), ExpandAliases: a.Flag("expandAliases"),
	}
	for i, given := range a.Rest {
		command, ok := apiCommand(given)
		if !ok { // The command may hold a secret.
			return nil, call.Invalid("command %d must be text, or a mapping with cmd, and perhaps input as text and revision as a number from 1", i+1)
		}
		b.Commands = append(b.Commands, command)
	}
	results, err := netjob.RunAPI(ctx, j, "pyeapi_run_commands", b)
	if b.Text {
		for i, result := range results {
			results[i], _ = value.LookupKeys(result, "output")
		}
	}
	return value.NewList(results...), err
}

// apiCommand reads a command in either of eAPI's forms.
func apiCommand(given value.Value) (c drivers.APICommand, ok bool) {
	fields, isMapping := given.(*value.Dict)
	if !isMapping {
		fields = value.DictOf("cmd", given)
	}
	a, err := call.Params{call.Text("cmd"), call.Text("input").Or(nil), call.Int("revision").Or(nil)}.Bind(nil, fields)
	if err != nil {
		return c, false
	}
	c = drivers.APICommand{Line: a.Text("cmd"), Revision: a.Int("revision")}
	if a.Value("input") != nil {
		c.Input = new(a.Text("input"))
	}
	return c, a.Value("revision") == nil || c.Revision > 0
}

// rawConfig is a function that sends lines with send, and compares the running configuration before and after.
func rawConfig[API any](method string, send func(d API, ctx context.Context, lines []string) error) netjob.Body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		lines, err := netjob.RawConfig(ctx, j, a, a.Value("commands"))
		if err != nil {
			return nil, err
		}
		return netjob.Reconfigure(ctx, j, method, func(d API, ctx context.Context) (string, error) {
			before, err := netjob.ConfigOf(ctx, any(d).(drivers.Driver), "running")
			if err != nil {
				return "", err
			}
			if err := send(d, ctx, lines); err != nil {
				return "", fmt.Errorf("%w (the commands before it may have been applied)", devices.MaskRefusal(err))
			}
			after, err := netjob.ConfigOf(ctx, any(d).(drivers.Driver), "running")
			if err != nil {
				return "", fmt.Errorf("the commands were applied, but the configuration could not be read afterwards: %w", err)
			}
			return textedit.Diff(withoutHeader(before), withoutHeader(after)), nil
		})
	}
}

// withoutHeader drops the opening comments, which hold the time of asking.
func withoutHeader(config string) string {
	for line := range strings.Lines(config) {
		if strings.TrimSpace(line) != "" && line[0] != '!' {
			break
		}
		config = config[len(line):]
	}
	return config
}

func runNXAPI(ctx context.Context, j *call.Job, given value.Value, method string) ([]*value.Dict, error) {
	commands, err := netjob.Strings(given, "a command")
	if err != nil {
		return nil, err
	}
	return netjob.Send(ctx, j, "nxos_api_rpc", commands, func(d drivers.JSONRPC, ctx context.Context) ([]*value.Dict, error) {
		return sendNXAPI(ctx, d, commands, method)
	})
}

// sendNXAPI returns the responses, each with its command added.
func sendNXAPI(ctx context.Context, d drivers.JSONRPC, commands []string, method string) ([]*value.Dict, error) {
	raw, err := d.JSONRPC(ctx, commands, method)
	if err != nil {
		return nil, err
	}
	decoded, err := netjob.DecodeAll(raw)
	if err != nil {
		return nil, err
	}
	responses := make([]*value.Dict, len(decoded))
	for i, v := range decoded {
		response, ok := v.(*value.Dict)
		if !ok || i >= len(commands) {
			return nil, fmt.Errorf("response %d answers no command", i+1)
		}
		response.Set("command", commands[i])
		responses[i] = response
	}
	return responses, nil
}

func firstRefusal(responses []*value.Dict) error {
	for _, response := range responses {
		if reason, ok := value.LookupKeys(response, "error", "data", "msg"); ok {
			return drivers.Errorf(drivers.ErrRejected, `The command "%s" raised the error "%s".`, response.At("command"), value.Str(reason))
		}
		if value.Truthy(response.At("error")) {
			return drivers.Errorf(drivers.ErrRejected, `Invalid command: "%s".`, response.At("command"))
		}
	}
	return nil
}

func nxapiShow(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	method, key := "cli", "body"
	if a.Flag("raw_text") {
		method, key = "cli_ascii", "msg"
	}
	responses, err := runNXAPI(ctx, j, a.Value("commands"), method)
	if err != nil {
		return nil, err
	}
	results := value.NewList()
	for _, response := range responses {
		if result := response.Sub("result"); result.Len() > 0 {
			results.Append(result.At(key))
		}
	}
	return results, firstRefusal(responses)
}
