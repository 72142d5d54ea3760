// Package state says what a state function is: its name, parameters, help and
// body, the call that it gets and the result that it gives. Package compile
// turns SLS files into chunks, and package run runs them.
package state

import (
	"context"
	"strings"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Func is one state function.
type Func struct {
	// Name is "module.function". Aliases are other names for it.
	Name    string
	Aliases []string
	// Doc is the help. Its first sentence stands alone in the reference.
	Doc string
	// Params starts with "name", and is bound by keyword. The state system's own
	// keywords (require, onlyif, test, saltenv...) reach a parameter of that
	// name, but never call.Keywords. Any other that is not listed fails the run.
	Params call.Params
	Run    Body
	// Uses names the execution function whose work the state does without calling
	// it, if any, so that disable_modules stops both.
	Uses string
	// Holds is set for a state that can add to the held candidate.
	Holds call.Holds
	// OnWatch is Salt's mod_watch. It runs, with the same arguments, when a
	// watched state changed and Run itself changed nothing, and for listen.
	// Without it, watch acts as require.
	OnWatch Body
}

// Body does a state's work. An error fails the state, with its text as the comment.
type Body func(ctx context.Context, c *Call) (Result, error)

// Wait is the body of a state that acts only through OnWatch.
func Wait(context.Context, *Call) (Result, error) { return Result{Outcome: Succeeded}, nil }

// Call is one run of one state.
type Call struct {
	// Args are the state's arguments, bound to Func.Params.
	call.Args
	// Job is a scope of this state's own. Its SaltEnv is the state's environment.
	Job *call.Job
	// ID and SLS say where the state was declared. Name is its name as text.
	ID, SLS, Name string
	// Watched lists, for OnWatch, the watched states that changed, each as "module: id".
	Watched []string
	// RequiredFiles lists the names of the file states that this one depends on.
	RequiredFiles []string
}

// Test reports whether the state must only say what it would change.
func (c *Call) Test() bool { return c.Job.DryRun() }

// Invoke runs another state function as part of this state, with the given arguments.
func (c *Call) Invoke(ctx context.Context, fn Func, keywords *value.Dict) (Result, error) {
	args, err := fn.Params.Bind(nil, keywords)
	if err != nil {
		return Result{}, err
	}
	return fn.Run(ctx, &Call{Args: args, Job: c.Job, ID: c.ID, SLS: c.SLS, Name: value.Str(args.Value("name"))})
}

type runningKey struct{}

// Enter returns the context of one state's work.
func Enter(ctx context.Context) context.Context { return context.WithValue(ctx, runningKey{}, true) }

// Entered tells a state's work from the rendering that comes before it.
func Entered(ctx context.Context) bool { return ctx.Value(runningKey{}) != nil }

// ListOf reads an argument that is a list, or one value for a list of one. None is an empty list.
func ListOf(v value.Value) []value.Value {
	if items, ok := value.Items(v); ok || v == nil {
		return items
	}
	return []value.Value{v}
}

// Split reads an argument that is a list, or text with commas.
func Split(v value.Value) []value.Value {
	if items, ok := value.Items(v); ok || v == nil || v == "" {
		return items
	}
	var items []value.Value
	for part := range strings.SplitSeq(value.Str(v), ",") {
		items = append(items, strings.TrimSpace(part))
	}
	return items
}

// Texts returns each value as text.
func Texts(items []value.Value) []string {
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = value.Str(item)
	}
	return list
}

// Sleep waits for a number of seconds, or until the context ends.
func Sleep(ctx context.Context, seconds float64) error {
	select {
	case <-time.After(time.Duration(min(seconds, 1e9) * float64(time.Second))):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Docs describes state functions, under each of their names, for the registry.
func Docs(funcs []Func) []call.StateDoc {
	var docs []call.StateDoc
	for _, fn := range funcs {
		for _, name := range append([]string{fn.Name}, fn.Aliases...) {
			docs = append(docs, call.StateDoc{Name: name, Doc: fn.Doc, Params: fn.Params})
		}
	}
	return docs
}
