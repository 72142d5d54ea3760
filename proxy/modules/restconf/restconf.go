// Package restconf is the module of a RESTCONF device.
package restconf

import (
	"context"
	"errors"
	"net/http"

	"saltgate/drivers"
	"saltgate/drivers/restapi"
	"saltgate/drivers/restconf"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob/apijob"
)

const capabilities = "restconf/data/ietf-restconf-monitoring:restconf-state/capabilities/capability"

// Funcs returns the module's functions.
func Funcs() []call.Func {
	funcs := []call.Func{
		{
			Name: "restconf.info", Doc: "Return the server's capabilities, as restconf.get_data would.",
			Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
				return request(ctx, j, "restconf.info", restapi.Request{Method: http.MethodGet, Path: capabilities})
			},
		},
		{
			Name: "restconf.get_data", Doc: "Read a path, and return status, body and dict, or after a failure status, error and any body.",
			Params: call.Params{call.Text("path")},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return request(ctx, j, "restconf.get_data", restapi.Request{Method: http.MethodGet, Path: a.Text("path")})
			},
		},
		{
			Name: "restconf.set_data", Doc: "Send a payload to a path, with a method such as PUT or PATCH. Text is sent as it is. A dry run is refused.",
			Params: call.Params{call.Text("path"), call.Text("method"), call.Any("dict_payload")},
			Run:    setData,
		},
		{
			Name: "restconf.path_check", Doc: "Return the first of two paths that has data, and that data.",
			Params: call.Params{call.Text("primary_path"), call.Text("init_path").Or(nil)},
			Run:    pathCheck,
		},
	}
	for i := range funcs {
		funcs[i].Supports = drivers.Supports[*restconf.Driver]
	}
	return funcs
}

func setData(ctx context.Context, j *call.Job, a call.Args) (_ value.Value, err error) {
	r := restapi.Request{Path: a.Text("path")}
	if r.Method, err = restapi.ParseMethod(a.Text("method")); err != nil {
		return nil, err
	}
	switch payload := a.Value("dict_payload").(type) {
	case nil:
	case string:
		r.Body = []byte(payload)
	default:
		if r.Body, _, err = apijob.Encode(payload); err != nil {
			return nil, err
		}
	}
	return request(ctx, j, "restconf.set_data", r)
}

// request answers in the shape of Salt's http.query.
func request(ctx context.Context, j *call.Job, fun string, r restapi.Request) (value.Value, error) {
	reply, err := apijob.Send[*restconf.Driver](ctx, j, fun, r)
	if errors.Is(err, call.ErrDryRun) || errors.Is(err, drivers.ErrUnsupported) {
		return nil, err
	}
	answer := value.DictOf("status", 0)
	if reply != nil {
		answer = value.DictOf("body", reply.Body, "status", reply.Status)
	}
	switch {
	case err != nil:
	case !reply.OK():
		text := reply.StatusLine()
		if caveat := reply.Caveat(); caveat != "" {
			text += "; " + caveat
		}
		err = errors.New(text)
	case reply.IsJSON():
		var data value.Value
		if data, err = reply.JSON(); err == nil {
			answer.Set("dict", data)
		}
	default:
		answer.Set("text", reply.Body)
		err = reply.Err()
	}
	if err != nil {
		answer.Set("error", err.Error())
		// That a path has no data is an answer, which templates ask for.
		if reply == nil || !r.Reads() || !restconf.Absent(reply) {
			j.Retcode = 1
		}
	}
	return answer, nil
}

func pathCheck(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	found, err := apijob.Find(ctx, j, a.Text("primary_path"), a.Text("init_path"))
	switch {
	case err != nil:
		return call.Report(false, "%v", err), nil
	case found == nil:
		return value.DictOf("result", false), nil
	}
	// The last key is spelt as Salt spells it.
	return value.DictOf("result", true, "path_used", found.Role, "request_path", found.Path, "request_restponse", found.Data), nil
}
