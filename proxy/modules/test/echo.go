package test

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

func arguments() []call.Func {
	same := func(name, doc, param string) call.Func {
		return call.Func{Name: name, Doc: doc, Params: call.Params{call.Any(param)},
			Run: call.Pure(func(a call.Args) (value.Value, error) { return a.Value(param), nil })}
	}
	shown := func(name, doc string, show func(value.Value) value.Value) call.Func {
		return call.Func{Name: name, Doc: doc, Params: call.Params{call.Rest, call.Keywords},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return value.DictOf("args", show(value.Tuple(a.Rest)), "kwargs", show(j.KeywordsOf(name, a))), nil
			}}
	}
	return []call.Func{
		same("test.echo", "Return text.", "text"),
		same("test.outputter", "Return data, to try an outputter on it.", "data"),
		shown("test.arg", "Return the arguments, with the job's details among the keywords.", func(v value.Value) value.Value { return v }),
		shown("test.arg_repr", "Return the arguments as Python prints them.", func(v value.Value) value.Value { return value.Repr(v) }),
		shown("test.arg_type", "Return the arguments' types.", classes),
		{
			Name: "test.arg_clean", Doc: "Return the arguments, without the job's details.",
			Params: call.Params{call.Rest, call.Keywords},
			Run: call.Pure(func(a call.Args) (value.Value, error) {
				return value.DictOf("args", value.Tuple(a.Rest), "kwargs", a.Keywords), nil
			}),
		}, {
			Name: "test.kwarg", Doc: "Return the keyword arguments, with the job's details.",
			Params: call.Params{call.Keywords},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return j.KeywordsOf("test.kwarg", a), nil
			},
		},
	}
}

// classes replaces each element of a tuple, or each value of a dict, with its type.
func classes(v value.Value) value.Value {
	class := func(v value.Value) string { return "<class '" + value.TypeName(v) + "'>" }
	if keywords, ok := v.(*value.Dict); ok {
		byName := value.NewDict(keywords.Len())
		for name, arg := range keywords.All() {
			byName.Set(name, class(arg))
		}
		return byName
	}
	list := value.NewList()
	for _, arg := range v.(value.Tuple) {
		list.Append(class(arg))
	}
	return list
}

func failures() []call.Func {
	return []call.Func{{
		Name: "test.retcode", Doc: "Return True, with code as the job's return code.",
		Params: call.Params{call.Int("code").Or(42)},
		Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
			j.Retcode = a.Int("code")
			return true, nil
		},
	}, {
		Name: "test.exception", Doc: "Fail with message.",
		Params: call.Params{call.Text("message").Or("Test Exception")},
		Run:    call.Pure(func(a call.Args) (value.Value, error) { return nil, errors.New("Exception: " + a.Text("message")) }),
	}, {
		Name: "test.assertion", Doc: "Fail unless assertion is true.",
		Params: call.Params{call.Any("assertion")},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			if !value.Truthy(a.Value("assertion")) {
				return nil, errors.New("AssertionError")
			}
			return nil, nil
		}),
	}, {
		Name: "test.raise_exception", Doc: "Fail as the named Python or Salt exception would. Return False if name is not one.",
		Params: call.Params{call.Text("name"), call.Rest, call.Keywords},
		Run:    call.Pure(raise),
	}, {
		Name: "test.try", Doc: "Call a function with keyword arguments, and return None if it fails.",
		Params: call.Params{call.Text("module"), call.Flag("return_try_exception", false), call.Keywords},
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			result, err := j.Call(ctx, a.Text("module"), nil, a.Keywords)
			switch {
			case err == nil:
				return result, nil
			case a.Flag("return_try_exception"):
				return err.Error(), context.Cause(ctx)
			}
			return nil, context.Cause(ctx)
		},
	}}
}

func raise(a call.Args) (value.Value, error) {
	name, message := a.Text("name"), ""
	if len(a.Rest) > 0 {
		message = value.Str(a.Rest[0])
	}
	switch {
	case name == "salt.exceptions.CommandExecutionError":
		return nil, errors.New(message)
	case name == "salt.exceptions.SaltInvocationError":
		return nil, call.InvalidError(message)
	case name == "TypeError":
		return nil, call.BindError(message)
	case strings.HasSuffix(name, "Error"), strings.HasSuffix(name, "Exception"):
		return nil, fmt.Errorf("%s: %s", name, message)
	}
	return false, nil
}
