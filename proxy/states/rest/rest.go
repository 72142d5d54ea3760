// Package rest is the state of one resource of a JSON API.
package rest

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"saltgate/drivers/restapi"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob/apijob"
	"saltgate/proxy/state"
)

// Funcs returns the state functions.
func Funcs() []state.Func {
	name, path := call.Text("name"), call.Text("path").Or(nil)
	return []state.Func{
		{
			Name: "rest.managed",
			Doc: "Read the resource at path (or else name), and send data with method unless it holds that already. " +
				"One that is missing is made with PUT, or with POST to create_path. The fields in write_only are sent and not compared.",
			Params: slices.Concat(call.Params{
				name, call.Any("data"), path, call.Text("method").Or(http.MethodPatch),
				call.Text("create_path").Or(nil), call.Text("create_method").Or(nil), call.Any("write_only").Or(nil),
			}, apijob.RequestParams()),
			Uses: "rest.request",
			Run:  managed,
		},
		{
			Name: "rest.absent", Doc: "Delete the resource at path (or else name), if it is there.",
			Params: slices.Concat(call.Params{name, path}, apijob.RequestParams()),
			Uses:   "rest.request",
			Run:    absent,
		},
	}
}

// resource is what a read found.
type resource struct {
	exists bool
	data   value.Value
	etag   string
}

func pathOf(c *state.Call) string { return cmp.Or(c.Text("path"), c.Name) }

func read(ctx context.Context, c *state.Call) (resource, error) {
	r, err := apijob.NewRequest(http.MethodGet, pathOf(c), c.Args)
	if err != nil {
		return resource{}, err
	}
	if !r.Reads() {
		return resource{}, call.Invalid("a state cannot override the method by a header or a parameter")
	}
	reply, err := apijob.Send[restapi.API](ctx, c.Job, "rest.request", r)
	// A page comes from the web server or a proxy in front of the API, and says nothing of the resource.
	if err != nil || (reply.Status == http.StatusNotFound || reply.Status == http.StatusGone) && !reply.IsPage() {
		return resource{}, err
	}
	found := resource{exists: true, etag: reply.Header.Get("ETag")}
	if reply.Status != http.StatusNoContent {
		found.data, err = reply.JSON()
	}
	return found, err
}

func managed(ctx context.Context, c *state.Call) (state.Result, error) {
	if c.Value("data") == nil {
		return state.Fail("data is empty; to remove the resource, use rest.absent"), nil
	}
	body, wanted, err := apijob.Encode(c.Value("data"))
	if err != nil {
		return state.Result{}, err
	}
	compared := without(wanted, state.ListOf(c.Value("write_only")))
	old, err := read(ctx, c)
	if err != nil {
		return state.Result{}, err
	}
	if old.exists && holds(old.data, compared) {
		return state.Succeed("%s is in the correct state", pathOf(c)), nil
	}
	method, path, done := c.Text("method"), pathOf(c), "updated"
	if !old.exists {
		method, done = cmp.Or(c.Text("create_method"), http.MethodPut), "created"
		if c.Text("create_path") != "" {
			method, path = cmp.Or(c.Text("create_method"), http.MethodPost), c.Text("create_path")
		}
	}
	r, err := apijob.NewRequest(method, path, c.Args)
	if err != nil {
		return state.Result{}, err
	}
	if r.Reads() || r.Method == http.MethodDelete {
		return state.Fail("the method %s sets nothing; use PATCH, PUT or POST", r.Method), nil
	}
	r.Body = body
	shown := old.data
	if r.Method == http.MethodPatch { // Any other may drop the fields that data lacks, so those are shown.
		shown = only(old.data, wanted)
	}
	return change{r, old, done, shown, compared, func(now resource) bool { return now.exists && holds(now.data, compared) }}.apply(ctx, c)
}

func absent(ctx context.Context, c *state.Call) (state.Result, error) {
	old, err := read(ctx, c)
	if err != nil {
		return state.Result{}, err
	}
	if !old.exists {
		return state.Succeed("%s is already absent", pathOf(c)), nil
	}
	r, err := apijob.NewRequest(http.MethodDelete, pathOf(c), c.Args)
	if err != nil {
		return state.Result{}, err
	}
	return change{r, old, "deleted", old.data, nil, func(now resource) bool { return !now.exists }}.apply(ctx, c)
}

// change is one write, and how to tell that it worked.
type change struct {
	request restapi.Request
	old     resource
	// done is a word such as "created".
	done          string
	before, after value.Value
	worked        func(resource) bool
}

func (ch change) apply(ctx context.Context, c *state.Call) (state.Result, error) {
	before, after := apijob.Mask(ch.before, ch.after)
	changes := []value.Value{"old", before, "new", after}
	if c.Test() {
		return state.Predict("%s would be %s", pathOf(c), ch.done).With(changes...), nil
	}
	// The device then refuses if somebody changed the resource since it was read. A weak tag never matches.
	if strings.HasPrefix(ch.old.etag, `"`) {
		ch.request.Header.Set("If-Match", ch.old.etag)
	}
	reply, err := apijob.Send[restapi.API](ctx, c.Job, "rest.request", ch.request)
	if err == nil {
		err = reply.Err()
	}
	if err != nil {
		return state.Result{}, err
	}
	if reply.Status == http.StatusAccepted {
		return state.Succeed("The device accepted the request, and %s will be %s later", pathOf(c), ch.done).With(changes...), nil
	}
	now, err := read(ctx, c)
	switch {
	case err != nil:
		return state.Fail("The device accepted the %s, but %s could not be read back: %v", ch.request.Method, pathOf(c), err).With(changes...), nil
	case !ch.worked(now):
		before, after = apijob.Mask(ch.before, only(now.data, ch.after))
		return state.Fail("The device accepted the %s, but %s does not read back as asked. List any field that it never shows in write_only",
			ch.request.Method, pathOf(c)).With("old", before, "new", after), nil
	}
	return state.Succeed("%s was %s", pathOf(c), ch.done).With(changes...), nil
}
