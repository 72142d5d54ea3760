package net

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

func cli() call.Func {
	return call.Func{
		Name: "net.cli",
		Doc: "Run commands and return what each prints. With textfsm_parse, each output becomes rows, by textfsm_template, " +
			"textfsm_template_dict or the index under textfsm_path. A dry run takes only commands that read, such as show.",
		Params: call.Params{
			call.Rest.As("commands"), call.Dict("cli_kwargs").Or(nil), call.Flag("textfsm_parse", nil), call.Text("textfsm_template").Or(nil),
			call.Dict("textfsm_template_dict").Or(nil), call.Text("textfsm_path").Or(nil), call.Text("index_file").Or(nil),
			call.Text("platform_grain_name").Or(nil), call.Text("platform_column_name").Or(nil), netjob.SaltEnv().Or(nil),
			call.Any("include_empty").Or(false), call.Any("include_pat").Or(nil), call.Any("exclude_pat").Or(nil),
		},
		Supports: drivers.Supports[drivers.CLI],
		Run:      runCLI,
	}
}

func runCLI(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	commands, err := netjob.Strings(value.Tuple(a.Rest), "a command")
	if err != nil {
		return nil, err
	}
	encoding := "text"
	for key, v := range a.Dict("cli_kwargs").All() {
		if encoding = value.Str(v); key != "encoding" {
			return nil, call.Invalid("cli_kwargs takes only encoding, not %s", value.Str(key))
		}
	}
	outputs, err := runEncoded(ctx, j, commands, encoding)
	if err != nil {
		return netjob.Failure(err), nil
	}
	out := value.NewDict(len(commands))
	for i, command := range commands {
		out.Set(command, outputs[i])
	}
	reply := netjob.Success(out)
	parse := a.Value("textfsm_parse")
	if parse == nil {
		parse = netjob.Setting(j, "napalm_cli_textfsm_parse")
	}
	if encoding == "text" && value.Truthy(parse) {
		reply.Set("comment", parseOutputs(ctx, j, a, out))
	}
	return reply, nil
}

func runEncoded(ctx context.Context, j *call.Job, commands []string, encoding string) ([]value.Value, error) {
	switch {
	case encoding == "text":
		outputs, err := netjob.RunCLI(ctx, j, "cli", commands)
		return value.ListOf(outputs).Items, err
	case encoding == "json" && drivers.Supports[drivers.CommandAPI](netjob.Platform(j)):
		return netjob.RunAPI(ctx, j, "cli", drivers.Batch{Commands: drivers.APICommands(commands...)})
	}
	return nil, fmt.Errorf("%s is not a supported encoding for the %s driver", encoding, netjob.Platform(j).Name)
}

// parseOutputs replaces each output with its rows. One that gives none stays
// text, and the comment that is returned says why.
func parseOutputs(ctx context.Context, j *call.Job, a call.Args, out *value.Dict) string {
	var notes []string
	for command, text := range out.Clone().All() {
		parsed, err := parseOutput(ctx, j, a, command.(string), text.(string))
		reply, _ := parsed.(*value.Dict)
		switch {
		case err != nil:
			notes = append(notes, fmt.Sprintf("Unable to process the output from %s: %v", command, err))
		case reply == nil:
			notes = append(notes, fmt.Sprintf("Unable to process the output from %s.", command))
		case reply.At("result") != true:
			notes = append(notes, fmt.Sprintf("Unable to process the output from %s: %s", command, reply.At("comment")))
		case !value.Truthy(reply.At("out")):
			notes = append(notes, fmt.Sprintf(`Processing "%s" didn't fail, but didn't return anything either. Dumping raw.`, command))
		default:
			out.Set(command, reply.At("out"))
		}
	}
	return strings.Join(notes, "\n")
}

// parseOutput returns the reply of the textfsm module, or nil if no template is configured.
func parseOutput(ctx context.Context, j *call.Job, a call.Args, command, text string) (value.Value, error) {
	templates := a.Dict("textfsm_template_dict")
	if templates.Len() == 0 {
		templates, _ = netjob.Setting(j, "napalm_cli_textfsm_template_dict").(*value.Dict)
	}
	template, _ := templates.At(command).(string)
	template = cmp.Or(template, a.Text("textfsm_template"))
	folder := netjob.TextSetting(j, a.Text("textfsm_path"), "textfsm_path")
	switch {
	// A template that the call names beats a folder that is only configured.
	case folder != "" && (a.Text("textfsm_path") != "" || a.Text("textfsm_template") == ""):
		return j.Call(ctx, "textfsm.index", []value.Value{command}, value.DictOf(
			"output", strings.TrimSpace(text), "textfsm_path", folder, "index_file", a.Value("index_file"),
			"platform_grain_name", cmp.Or(a.Text("platform_grain_name"), "os"),
			"platform_column_name", a.Value("platform_column_name"), "saltenv", a.Value("saltenv"),
		))
	case template != "":
		return j.Call(ctx, "textfsm.extract", []value.Value{template, text}, value.DictOf("saltenv", a.Value("saltenv")))
	}
	return nil, nil
}
