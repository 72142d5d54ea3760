package netjob

import (
	"context"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// CheckNetmikoKeywords lets through netmiko's keywords that cannot change a
// result here. Any other is refused, those that name another device among them.
func CheckNetmikoKeywords(keywords *value.Dict) error {
	for key, v := range keywords.All() {
		switch key {
		case "delay_factor", "max_loops", "read_timeout", "last_read", "cmd_verify", "auto_find_prompt", "normalize":
		case "strip_prompt", "strip_command":
			if !value.Truthy(v) {
				return call.Invalid("%s=False is not supported", key)
			}
		default:
			if v != nil && v != false {
				return call.Invalid("the keyword %s is not supported; a call reaches only its own minion's device, as its pillar says", value.Str(key))
			}
		}
	}
	return nil
}

// TypeConfig types the lines of RawConfig in configuration mode, and returns
// the transcript. The function must also take commit, exit_config_mode and Keywords.
func TypeConfig(ctx context.Context, j *call.Job, a call.Args, commands value.Value) (value.Value, error) {
	if err := CheckNetmikoKeywords(a.Keywords); err != nil {
		return nil, err
	}
	lines, err := RawConfig(ctx, j, a, commands)
	if err != nil {
		return nil, err
	}
	commit := a.Flag("commit")
	return Reconfigure(ctx, j, "send_config_set", func(t drivers.Terminal, ctx context.Context) (string, error) {
		if commit && !t.CanCommit() {
			return "", drivers.Errorf(drivers.ErrUnsupported, "this platform has no commit, so nothing was sent; leave out commit=True")
		}
		stay := !a.Flag("exit_config_mode")
		if candidate, ok := t.(drivers.SessionCandidate); ok && !a.Given("exit_config_mode") {
			stay = candidate.StaysConfiguring()
		}
		typed, err := t.SendConfig(ctx, lines, commit || stay)
		if err != nil || !commit {
			return typed, devices.MaskRefusal(err)
		}
		committed, err := t.SendCommit(ctx)
		return typed + committed, err
	})
}
