package jinja

import (
	"maps"
	"strings"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

// variables is what Jinja calls a context: the names that a template can look
// up while it runs, as opposed to those that live in slots.
type variables struct {
	// inherited come from whatever imported or included the template. The map is never changed.
	inherited map[string]value.Value
	// assigned were set at the top level, and exported are those that an importer can see.
	assigned map[string]value.Value
	exported map[string]bool
	// blocks holds each block's versions, that of the last child first.
	blocks map[string][]placedBlock
}

func newVariables(inherited map[string]value.Value, t *loaded) *variables {
	v := &variables{inherited: inherited}
	v.addBlocks(t)
	return v
}

func (v *variables) assign(name string, val value.Value, export bool) {
	if v.assigned == nil {
		v.assigned, v.exported = map[string]value.Value{}, map[string]bool{}
	}
	v.assigned[name], v.exported[name] = val, export && !strings.HasPrefix(name, "_")
}

// unset fills a slot whose variable has no value.
type unset struct{}

func isUnset(v value.Value) bool {
	_, ok := v.(unset)
	return ok
}

// frame is one run of a template's top level, a macro, a block or a recursive loop.
type frame struct {
	*Runtime
	vars  *variables
	slots []value.Value
	// outer is the frame that the macro or the loop was written in.
	outer *frame
	// file is the name of the template that holds the code.
	file string
	// parent is the template that this one has said it extends.
	parent *loaded
}

// open starts to run a function. The caller passes the place that it was at to close.
func (r *Runtime) open(fn *function, vars *variables, outer *frame, file string) (f *frame, caller place) {
	r.enter()
	r.spend(16 * fn.slots)
	caller, r.file = r.place, file
	return &frame{Runtime: r, vars: vars, slots: make([]value.Value, fn.slots), outer: outer, file: file}, caller
}

func (f *frame) close(caller place) {
	f.place = caller
	f.leave()
}

func (f *frame) get(at address) value.Value {
	for range at.hops {
		f = f.outer
	}
	return f.slots[at.slot]
}

// resolve looks a name up outside the slots.
func (f *frame) resolve(name string) value.Value {
	v, ok := f.vars.assigned[name]
	if !ok {
		v, ok = f.vars.inherited[name]
	}
	if !ok && f.env.Lookup != nil {
		v, ok = f.env.Lookup(f.Runtime, name)
	}
	if !ok {
		v, ok = f.Library().Globals[name]
	}
	if !ok {
		return unset{}
	}
	return v
}

func (f *frame) undefined(name string) value.Value {
	return &py.Undefined{Strict: !f.env.Lenient, Name: name}
}

// visible returns what a template that is given this one's context inherits.
func (f *frame) visible(locals []local) map[string]value.Value {
	all := make(map[string]value.Value, len(f.vars.inherited)+len(f.vars.assigned)+len(locals))
	maps.Copy(all, f.vars.inherited)
	maps.Copy(all, f.vars.assigned)
	for _, l := range locals {
		if v := f.get(l.address); !isUnset(v) {
			all[l.name] = v
		}
	}
	f.spend(stepBytes * len(all))
	return all
}
