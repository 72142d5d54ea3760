// Package rest is the module that calls a device's JSON API.
package rest

import (
	"context"
	"errors"
	"maps"
	"slices"

	"saltgate/drivers"
	"saltgate/drivers/restapi"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
	"saltgate/proxy/netjob/apijob"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{{
		Name: "rest.request",
		Doc: "Send one request to the device's API, and return {result, comment, out, status, headers}. " +
			"data is sent as JSON, params make the query, and path_params fill each {name} in the path. A dry run takes only requests that read.",
		Params:   slices.Concat(call.Params{call.Text("path").Or(""), call.Text("method").Or("GET"), call.Any("data").Or(nil)}, apijob.RequestParams()),
		Supports: drivers.Supports[restapi.API],
		Run:      request,
	}}
}

func request(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	r, err := apijob.NewRequest(a.Text("method"), a.Text("path"), a)
	if err != nil {
		return nil, err
	}
	if data := a.Value("data"); data != nil {
		if r.Reads() {
			return nil, call.Invalid("a %s takes no data; give a method such as POST, or use params", r.Method)
		}
		if r.Body, _, err = apijob.Encode(data); err != nil {
			return nil, err
		}
	}
	reply, err := apijob.Send[restapi.API](ctx, j, "rest.request", r)
	if errors.Is(err, call.ErrDryRun) {
		return nil, err
	}
	var out value.Value
	if err == nil {
		out, err = content(reply)
	}
	answer, headers := netjob.Reply(out, err), value.NewDict(0)
	answer.Set("status", 0)
	answer.Set("headers", headers)
	if reply != nil {
		answer.Set("status", reply.Status)
		shown := reply.ShownHeaders()
		for _, name := range slices.Sorted(maps.Keys(shown)) {
			headers.Set(name, shown[name])
		}
	}
	return answer, nil
}

func content(reply *restapi.Reply) (value.Value, error) {
	if reply.IsJSON() {
		return reply.JSON()
	}
	if err := reply.Err(); err != nil || reply.Body == "" {
		return nil, err
	}
	return reply.Body, nil
}
