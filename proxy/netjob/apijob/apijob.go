// Package apijob is what the functions and states of REST and RESTCONF devices share.
package apijob

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"

	"saltgate/drivers/restapi"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// Send makes a request of the job's device, whose driver must be an A. Only
// one that reads is sent in a dry run. fun names the call in an error.
func Send[A restapi.API](ctx context.Context, j *call.Job, fun string, r restapi.Request) (*restapi.Reply, error) {
	send := func(api A, ctx context.Context) (*restapi.Reply, error) { return api.Send(ctx, r) }
	if r.Reads() {
		return netjob.Read(ctx, j, fun, send)
	}
	return netjob.Alter(ctx, j, fun, send)
}

// Encode returns data as JSON, and what the device will read that as: with text for keys, and lists for tuples.
func Encode(data value.Value) (body []byte, sent value.Value, err error) {
	text, err := pyjson.Dumps(data, pyjson.Options{EnsureASCII: true})
	if err != nil {
		return nil, nil, call.Invalid("the data cannot be written as JSON: %v", err)
	}
	if body = []byte(text); !json.Valid(body) {
		return nil, nil, call.Invalid("the data holds NaN or an infinity, which JSON lacks")
	}
	sent, err = pyjson.Loads(text)
	return body, sent, err
}

// RequestParams are the parameters that NewRequest reads.
func RequestParams() call.Params {
	return call.Params{call.Dict("params").Or(nil), call.Dict("path_params").Or(nil), call.Dict("headers").Or(nil)}
}

// NewRequest returns a request with no body.
func NewRequest(method, path string, a call.Args) (r restapi.Request, err error) {
	if r.Method, err = restapi.ParseMethod(method); err != nil {
		return r, err
	}
	keys, headers := map[string]string{}, map[string]any{}
	for name, v := range a.Dict("path_params").All() {
		if keys[value.Str(name)], err = urlText(name, v); err != nil {
			return r, err
		}
	}
	if r.Path, err = restapi.Expand(path, keys); err != nil {
		return r, err
	}
	r.Query = url.Values{}
	for name, given := range a.Dict("params").All() {
		items, isList := value.Items(given)
		if !isList {
			items = []value.Value{given}
		}
		for _, item := range items {
			text, err := urlText(name, item)
			if err != nil {
				return r, err
			}
			r.Query.Add(value.Str(name), text)
		}
	}
	for name, v := range a.Dict("headers").All() {
		headers[value.Str(name)] = v
	}
	r.Header, err = restapi.NewHeader(headers)
	return r, err
}

// urlText refuses None: leaving out a filter would widen a request.
func urlText(name, v value.Value) (string, error) {
	switch v := v.(type) {
	case bool:
		return fmt.Sprint(v), nil
	case nil, *value.Dict, *value.List, value.Tuple:
		return "", call.Invalid("the parameter %s must be text or a number, not %s", value.Str(name), value.TypeName(v))
	}
	return value.Str(v), nil
}
