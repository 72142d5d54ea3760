// Package restconf is the state of the data at a RESTCONF path.
package restconf

import (
	"context"
	"net/http"
	"strings"

	"saltgate/drivers/restapi"
	"saltgate/drivers/restconf"
	"saltgate/internal/textedit"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob/apijob"
	"saltgate/proxy/state"
)

// Funcs returns the state functions.
func Funcs() []state.Func {
	return []state.Func{{
		Name: "restconf.config_manage",
		Doc: "Send config to path with method, unless the device holds it already. " +
			"If path has no data, init_config (or else config) goes to init_path with init_method.",
		Params: call.Params{
			call.Text("name"), call.Text("path"), call.Text("method"), call.Dict("config"),
			call.Text("init_path").Or(nil), call.Text("init_method").Or(http.MethodPatch), call.Dict("init_config").Or(nil),
		},
		Uses: "restconf.set_data",
		Run:  configManage,
	}}
}

func configManage(ctx context.Context, c *state.Call) (state.Result, error) {
	if c.Text("path") == "" {
		return state.Fail("CRITICAL: path must not be blank"), nil
	}
	r, wanted, err := write(c.Text("path"), c.Text("method"), c.Dict("config"))
	if err != nil {
		return state.Result{}, err
	}
	deleting, initPath := r.Method == http.MethodDelete, c.Text("init_path")
	if deleting {
		initPath = ""
	}
	found, err := apijob.Find(ctx, c.Job, r.Path, initPath)
	switch {
	case err != nil:
		return state.Fail("RESTCONF could not read the config, so nothing was sent: %v", err), nil
	case found == nil && deleting:
		return state.Succeed("Config is already absent"), nil
	case found == nil:
		return state.Fail("RESTCONF could not find a working PATH to get initial config"), nil
	case found.Role == "init":
		config := c.Dict("init_config")
		if config == nil {
			config = c.Dict("config")
		}
		found.Data = value.NewDict(0)
		if r, wanted, err = write(initPath, c.Text("init_method"), config); err != nil {
			return state.Result{}, err
		}
	}
	if r.Method != http.MethodDelete && holds(found.Data, wanted, r.Method == http.MethodPatch) {
		return state.Succeed("Config is already set"), nil
	}
	changed, err := diff(found.Data, wanted)
	if err != nil {
		return state.Result{}, err
	}
	result := send(ctx, c, r)
	if result.Outcome == state.Failed {
		return result, nil
	}
	return result.With("changed", changed, "rest_method_path", found.Role), nil
}

// write returns a request, and the data that it asks for.
func write(path, method string, config *value.Dict) (r restapi.Request, wanted value.Value, err error) {
	r.Path = path
	if r.Method, err = restapi.ParseMethod(method); err != nil {
		return r, nil, err
	}
	switch {
	case r.Reads():
		return r, nil, call.Invalid("the method %s sets nothing; use PUT, PATCH, POST or DELETE", r.Method)
	case r.Method == http.MethodDelete:
		return r, value.NewDict(0), nil
	}
	r.Body, wanted, err = apijob.Encode(config)
	return r, wanted, err
}

func send(ctx context.Context, c *state.Call, r restapi.Request) state.Result {
	done := "added"
	if r.Method == http.MethodDelete {
		done = "removed"
	}
	if c.Test() {
		return state.Predict("Config will be %s", done)
	}
	const failed = "failed to add / modify config."
	reply, err := apijob.Send[*restconf.Driver](ctx, c.Job, "restconf.set_data", r)
	switch {
	case err != nil:
		return state.Fail("%s %v", failed, err)
	case reply.Err() == nil:
		return state.Succeed("Successfully %s config", done)
	}
	why := reply.Body
	if len(reply.Faults()) == 0 || reply.Caveat() != "" {
		why = reply.Err().Error()
	}
	return state.Fail("%s API Statuscode: %d, API Response: %.8000s, URI: %s", failed, reply.Status, why, r.Path)
}

// diff compares the two as YAML, in the layout of Salt's state.
func diff(before, after value.Value) (string, error) {
	var texts [2]strings.Builder
	before, after = apijob.Mask(before, after)
	for i, data := range []value.Value{before, after} {
		text, err := yaml.Dump(data, yaml.DumpOptions{Layout: yaml.Block, ASCII: true})
		if err != nil {
			return "", err
		}
		for line := range strings.Lines(text) {
			texts[i].WriteString(" " + line)
		}
	}
	changed := strings.Replace(textedit.Diff(texts[0].String(), texts[1].String()), "--- \n+++ \n", "--- before\n+++ after\n", 1)
	return strings.TrimSuffix(changed, "\n"), nil
}
