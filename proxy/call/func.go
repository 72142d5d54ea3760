// Package call says what a Salt function is: its name, parameters, help and
// body, the table that holds it, and the job that it runs in.
package call

import (
	"context"
	"iter"
	"maps"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
)

// Func is one execution function.
type Func struct {
	// Name is "module.function". Aliases are other names for it.
	Name    string
	Aliases []string
	// Doc is the help. Its first sentence stands alone in the reference.
	Doc    string
	Params Params
	// Outputter is the return's "out", such as "highstate". It is usually empty.
	Outputter string
	// Supports says whether the function works on a platform, for the support
	// matrix. It is nil for a function that needs no device.
	Supports func(*drivers.Platform) bool
	// Holds is set for a function that can add to the held candidate.
	Holds Holds
	Run   func(ctx context.Context, j *Job, a Args) (value.Value, error)
}

// Registry is the table of functions. It does not change once built.
type Registry struct {
	funcs  map[string]*Func
	states []StateDoc
	// builtin holds "_modules/NAME" and "_states/NAME" for each module that we have.
	builtin map[string]bool
}

// StateDoc describes a state function, for sys.* and the reference.
type StateDoc struct {
	Name, Doc string
	Params    Params
}

// NewRegistry returns the table of the given state functions and modules.
func NewRegistry(states []StateDoc, modules ...[]Func) *Registry {
	r := &Registry{funcs: map[string]*Func{}, builtin: map[string]bool{}}
	r.states = slices.SortedFunc(slices.Values(states), func(a, b StateDoc) int { return strings.Compare(a.Name, b.Name) })
	for _, state := range states {
		r.builtin[StatesDir+"/"+Module(state.Name)] = true
	}
	for _, fn := range slices.Concat(modules...) {
		for _, name := range append([]string{fn.Name}, fn.Aliases...) {
			if r.funcs[name] != nil {
				panic("two functions are named " + name)
			}
			r.funcs[name] = &fn
			r.builtin[ModulesDir+"/"+Module(name)] = true
		}
	}
	return r
}

// Find returns the function of that name, or nil.
func (r *Registry) Find(name string) *Func { return r.funcs[name] }

// All yields every name, aliases too, in order, with its function.
func (r *Registry) All() iter.Seq2[string, *Func] {
	return func(yield func(string, *Func) bool) {
		for _, name := range slices.Sorted(maps.Keys(r.funcs)) {
			if !yield(name, r.funcs[name]) {
				return
			}
		}
	}
}

// States returns the state functions, in order.
func (r *Registry) States() []StateDoc { return r.states }

// Module returns the "module" of "module.function".
func Module(name string) string {
	module, _, _ := strings.Cut(name, ".")
	return module
}
