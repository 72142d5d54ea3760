// Package state says what a state function is: its name, parameters, help and
// body, the call that it gets and the result that it gives. Package compile
// turns SLS files into chunks, and package run runs them.
package state

import (
	"context"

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
	// name, but never call.Keywords. Any other that is not listed fails the state.
	Params call.Params
	Run    Body
	// OnWatch is Salt's mod_watch. It runs, with the same arguments, when a
	// watched state changed and Run itself changed nothing, and for listen.
	// Without it, watch acts as require.
	OnWatch Body
}

// Body does a state's work. An error fails the state, with its text as the comment.
type Body func(ctx context.Context, c *Call) (Result, error)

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
}

// Test reports whether the state must only say what it would change.
func (c *Call) Test() bool { return c.Job.DryRun() }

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
