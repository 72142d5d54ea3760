package napalm

import (
	"context"
	"errors"
	"fmt"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// method is one of NAPALM's methods that is no getter. Its signature is NAPALM's, not that of the net function that does the work.
type method struct {
	params call.Params
	run    netjob.Body
}

func findMethod(name string) (method, bool) {
	as := func(function string) netjob.Body {
		return func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
			return j.Call(ctx, function, nil, nil)
		}
	}
	candidate := call.Params{call.Text("filename").Or(nil), call.Text("config").Or(nil)}
	m, ok := map[string]method{
		"is_alive":               {nil, as("napalm.alive")},
		"cli":                    {call.Params{call.Any("commands"), call.Text("encoding").Or("text")}, cli},
		"compliance_report":      {call.Params{call.Text("validation_file").Or(nil), call.Any("validation_source").Or(nil)}, validateSource},
		"load_merge_candidate":   {candidate, loadCandidate(false)},
		"load_replace_candidate": {candidate, loadCandidate(true)},
		"compare_config":         {nil, as("net.compare_config")},
		"discard_config":         {nil, as("net.discard_config")},
		"commit_config":          {call.Params{call.Text("message").Or(nil), call.Int("revert_in").Or(nil)}, commitConfig},
		"has_pending_commit":     {nil, hasPendingCommit},
		"confirm_commit":         {nil, confirmCommit},
		"rollback":               {nil, rollback},
	}[name]
	return m, ok
}

func callMethod(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	name := a.Text("method")
	if getter, ok := drivers.FindGetter(name); ok {
		var remarks drivers.Remarks
		typed, err := get(remarks.Listen(ctx), j, getter, a.Rest, a.Keywords)
		return netjob.Remarked(netjob.Reply(j.Output(typed), err), &remarks), nil
	}
	m, ok := findMethod(name)
	if !ok {
		return netjob.Failure(netjob.NotImplemented(j, name)), nil
	}
	return m.call(ctx, j, a.Rest, a.Keywords)
}

func (m method) call(ctx context.Context, j *call.Job, positional []value.Value, keywords *value.Dict) (value.Value, error) {
	args, err := m.params.Bind(positional, keywords)
	if err != nil {
		return netjob.Failure(err), nil
	}
	return m.run(ctx, j, args)
}

// step runs a net function for a method that returns None.
func step(ctx context.Context, j *call.Job, function string, keywords *value.Dict) (value.Value, error) {
	returned, err := j.Call(ctx, function, nil, keywords)
	if reply, _ := returned.(*value.Dict); err == nil && reply.At("result") != true {
		return netjob.Failure(errors.New(value.Str(reply.At("comment")))), nil
	}
	return netjob.Success(nil), err
}

func cli(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	commands, ok := value.Items(a.Value("commands"))
	if !ok {
		return netjob.Failure(errors.New("commands must be a list")), nil
	}
	return j.Call(ctx, "net.cli", commands, value.DictOf("textfsm_parse", false, "cli_kwargs", value.DictOf("encoding", a.Value("encoding"))))
}

// loadsCandidate is the call.Holds of napalm.call.
func loadsCandidate(j *call.Job, given *value.Dict) bool {
	name := given.At("method")
	return (name == "load_merge_candidate" || name == "load_replace_candidate") && netjob.AlwaysHolds(j, given)
}

func loadCandidate(replace bool) netjob.Body {
	return func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		return step(ctx, j, "net.load_config", value.DictOf("filename", a.Value("filename"), "text", a.Value("config"), "commit", false, "replace", replace))
	}
}

func commitConfig(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	keywords := value.DictOf("message", a.Value("message"))
	if a.Value("revert_in") != nil {
		// NAPALM counts seconds, where net.commit takes a bare number for minutes.
		keywords.Set("revert_in", fmt.Sprintf("%ds", a.Int("revert_in")))
	}
	return j.Call(ctx, "net.commit", nil, keywords)
}

// unconfirmed returns the id of our commit that awaits confirmation, or "".
func unconfirmed(ctx context.Context, j *call.Job, method string) (id string, err error) {
	err = netjob.OnDevice[drivers.Configurer](j, method, func(d *devices.Device) (err error) {
		id, err = d.Unconfirmed(ctx)
		return err
	})
	return id, err
}

func hasPendingCommit(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	const name = "has_pending_commit"
	id, err := unconfirmed(ctx, j, name)
	if err != nil || id != "" || !drivers.Supports[drivers.Confirmer](netjob.Platform(j)) {
		return netjob.Reply(id != "", err), nil
	}
	return netjob.Reply(netjob.Read(ctx, j, name, drivers.Confirmer.Pending)), nil
}

func confirmCommit(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	switch id, err := unconfirmed(ctx, j, "confirm_commit"); {
	case err != nil:
		return netjob.Failure(err), nil
	case id == "":
		return netjob.Failure(errors.New("no commit of this minion's awaits confirmation")), nil
	default:
		return step(ctx, j, "net.confirm_commit", value.DictOf("jid", id))
	}
}

// rollback is also NAPALM's way to undo a commit that awaits confirmation.
func rollback(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
	switch id, err := unconfirmed(ctx, j, "rollback"); {
	case err != nil:
		return netjob.Failure(err), nil
	case id == "":
		return step(ctx, j, "net.rollback", nil)
	default:
		return step(ctx, j, "net.cancel_commit", value.DictOf("jid", id))
	}
}

// get runs a getter with Python's arguments.
func get(ctx context.Context, j *call.Job, getter drivers.Getter, positional []value.Value, keywords *value.Dict) (typed any, _ error) {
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
