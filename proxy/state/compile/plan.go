package compile

import (
	"slices"

	"saltgate/internal/value"
)

// Plan is chunks in the order that they run.
type Plan struct {
	// Steps come after all that they depend on.
	Steps []*Step
	// Listeners are in the order that they would fire.
	Listeners []Listener
}

// Step is one turn of a chunk.
type Step struct {
	*Chunk
	// Trial marks a dry run of the chunk, for the states that have it as a
	// prereq. A later step runs it for real.
	Trial bool
	// Needs are the steps that it depends on, and Serves those that depend on it.
	Needs, Serves []*Link

	// rank, label and waiting are for sorting.
	rank    float64
	label   string
	waiting int
}

// Link is all the requisites that one step has on another.
type Link struct {
	From, To *Step
	Kinds    Requisite
}

// Options says how to plan.
type Options struct {
	// Watches reports whether a "module.function" reacts to watched changes.
	Watches func(function string) bool
	// Disabled lists the requisite keywords to ignore.
	Disabled []string
	// AsWritten leaves out extend, exclude, use and the _in requisites.
	AsWritten bool
}

// Build checks high data and orders its chunks. What is wrong comes as Errors.
func Build(high *value.Dict, opts Options) (*Plan, error) {
	d := declare(high)
	if !opts.AsWritten {
		d.extend()
	}
	if d.checkFunctions(); d.faults != nil {
		return nil, d.faults
	}
	for _, b := range d.blocks {
		for _, dc := range b.decls {
			for _, keyword := range opts.Disabled {
				dc.args.Delete(keyword)
			}
		}
	}
	if !opts.AsWritten {
		d.invert()
		d.exclude()
	}
	g := newGraph(len(d.blocks))
	for _, b := range d.blocks {
		for _, dc := range b.decls {
			for _, c := range dc.chunks(&d.faults) {
				if (c.Args.Has("watch") || c.Args.Has("watch_any")) && !opts.Watches(c.Function()) {
					c.requireInsteadOfWatch()
				}
				g.add(c)
			}
		}
	}
	if d.faults != nil {
		return nil, d.faults
	}
	if err := g.connect(opts.Disabled); err != nil {
		return nil, err
	}
	steps, err := g.sort()
	if err != nil {
		return nil, err
	}
	return &Plan{Steps: steps, Listeners: g.listeners(steps)}, nil
}

// Only returns the plan of one ID and what it depends on, with no listeners.
func (p *Plan) Only(id string) *Plan {
	type visit struct {
		step *Step
		next int
	}
	var steps []*Step
	seen := map[*Step]bool{}
	for _, root := range p.Steps {
		if root.ID != id || seen[root] {
			continue
		}
		seen[root] = true
		for path := []visit{{step: root}}; len(path) > 0; {
			at := &path[len(path)-1]
			if at.next == len(at.step.Needs) {
				steps, path = append(steps, at.step), slices.Delete(path, len(path)-1, len(path))
				continue
			}
			need := at.step.Needs[at.next].From
			if at.next++; !seen[need] {
				seen[need] = true
				path = append(path, visit{step: need})
			}
		}
	}
	return &Plan{Steps: steps}
}
