package netjob

import (
	"context"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Get runs a getter, and returns its typed result.
func Get(ctx context.Context, j *call.Job, getter drivers.Getter, args map[string]any) (any, error) {
	if !getter.SupportedBy(Platform(j)) {
		return nil, NotImplemented(j, getter.Name)
	}
	if err := getter.Check(args); err != nil {
		return nil, err
	}
	return Read(ctx, j, getter.Name, func(d drivers.Driver, ctx context.Context) (any, error) {
		return getter.Call(ctx, d, args)
	})
}

// Reading is a function that returns what one getter finds.
type Reading struct {
	Name   string
	Doc    string
	Params call.Params
	// Getter is NAPALM's name for it.
	Getter string
	// Pass gives the getter's argument for each parameter that goes to it.
	Pass map[string]string
	// Shape, if set, makes the function's output of the getter's, which it opens with value.Plain.
	Shape func(out value.Value, a call.Args) value.Value
}

// Func returns the function.
func (r Reading) Func() call.Func {
	getter, ok := drivers.FindGetter(r.Getter)
	if !ok {
		panic("no getter is named " + r.Getter)
	}
	return call.Func{
		Name: r.Name, Doc: r.Doc, Params: r.Params, Supports: getter.SupportedBy,
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			args := make(map[string]any, len(r.Pass))
			for param, name := range r.Pass {
				args[name] = a.Value(param)
			}
			var remarks drivers.Remarks
			typed, err := Get(remarks.Listen(ctx), j, getter, args)
			out := j.Output(typed)
			if err == nil && r.Shape != nil {
				out = r.Shape(out, a)
			}
			return Remarked(Reply(out, err), &remarks), nil
		},
	}
}

// Remarked makes a getter's remarks the comment of a reply that has none.
func Remarked(reply *value.Dict, remarks *drivers.Remarks) *value.Dict {
	if reply.At("comment") == "" {
		reply.Set("comment", remarks.String())
	}
	return reply
}

// Where is a Shape that keeps the rows whose columns equal the arguments that
// are set. columns gives the column for each parameter.
func Where(columns map[string]string) func(value.Value, call.Args) value.Value {
	return func(out value.Value, a call.Args) value.Value {
		for param, column := range columns {
			if want := a.Value(param); value.Truthy(want) {
				out = value.Plain(out)
				rows := out.(*value.List)
				rows.Items = slices.DeleteFunc(rows.Items, func(row value.Value) bool {
					return !value.Equal(row.(*value.Dict).At(column), want)
				})
			}
		}
		return out
	}
}

// AlsoAs gives each function its name in another module too, as napalm_net is another name for net.
func AlsoAs(module string, funcs ...call.Func) []call.Func {
	for i, fn := range funcs {
		funcs[i].Aliases = append(funcs[i].Aliases, module+strings.TrimPrefix(fn.Name, call.Module(fn.Name)))
	}
	return funcs
}
