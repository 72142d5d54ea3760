// Package junos is the states of Salt's junos proxy type. Each runs the function of the same name.
package junos

import (
	"context"
	"errors"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
	"saltgate/proxy/state"
)

// Funcs returns the state functions.
func Funcs() []state.Func {
	load := wrap("load", "Add the file that name gives to the held candidate.", "path")
	load.Holds = netjob.AlwaysHolds
	return []state.Func{
		wrap("cli", "Run the operational command that name gives.", "command"),
		wrap("commit", "Commit the held candidate.", ""),
		wrap("commit_check", "Have the device check the held candidate.", ""),
		wrap("diff", "Compare the candidate with the configuration of d_id commits ago.", ""),
		wrap("install_config", "Load and commit the file that name gives.", "path"),
		load,
		wrap("lock", "Lock the configuration.", ""),
		wrap("rollback", "Commit the configuration of d_id commits ago.", ""),
		wrap("rpc", "Send the RPC that name gives.", "cmd"),
		wrap("set_hostname", "Set the host name to name.", "hostname"),
		wrap("unlock", "Unlock the configuration.", ""),
	}
}

// wrap passes the state's name as the parameter nameAs, if any, and its other arguments as they are.
func wrap(function, doc, nameAs string) state.Func {
	function = "junos." + function
	return state.Func{
		Name: function, Doc: doc, Params: call.Params{call.Text("name"), call.Keywords},
		Run: func(ctx context.Context, c *state.Call) (state.Result, error) {
			keywords := c.Keywords.Clone()
			if nameAs != "" {
				keywords.Set(nameAs, c.Name)
			}
			returned, err := c.Job.Call(ctx, function, nil, keywords)
			if errors.Is(err, call.ErrDryRun) {
				return state.Predict("%s would be run.", function), nil
			}
			reply, _ := returned.(*value.Dict)
			return resultOf(reply), err
		},
	}
}

// resultOf gives the whole reply as the changes, as Salt does, unless nothing changed.
func resultOf(reply *value.Dict) state.Result {
	switch text := value.Str(reply.At("message")); {
	case reply.At("out") != true:
		return state.Result{Comment: text, Changes: reply}
	case reply.Has("already_configured"):
		return state.Succeed("%s", text)
	case reply.Has("diff"):
		return state.Result{Outcome: state.Pending, Changes: reply}
	}
	return state.Result{Outcome: state.Succeeded, Changes: reply}
}
