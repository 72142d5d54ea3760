package compile

import (
	"cmp"
	"slices"
	"strings"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
)

// maxLinks bounds the pairs of states that requisites may join. Globs and
// "sls:" can join every state to every other.
const maxLinks = 1_000_000

// graph is steps and the requisites between them.
type graph struct {
	// steps are the chunks as declared, then their trials.
	steps []*Step
	byTag map[string]*Step
	// named holds the steps that each reference means, and sorted its entries for globs.
	named  map[reference]*naming
	sorted []*naming
	// globbed holds the steps of each glob that was tried.
	globbed map[reference][]*Step
	links   map[[2]*Step]*Link
}

// naming is the steps that one reference means.
type naming struct {
	reference
	serial int
	steps  []*Step
}

func newGraph(size int) *graph {
	return &graph{byTag: make(map[string]*Step, size), named: make(map[reference]*naming, 2*size), globbed: map[reference][]*Step{}, links: map[[2]*Step]*Link{}}
}

// add takes in a chunk. Of two with one tag, the later wins.
func (g *graph) add(c *Chunk) {
	tag := c.Tag()
	if step := g.byTag[tag]; step != nil {
		step.Chunk = c
		return
	}
	step := &Step{Chunk: c}
	g.steps, g.byTag[tag] = append(g.steps, step), step
	name := value.Str(c.Name)
	for _, ref := range []reference{{c.Module, name}, {c.Module, c.ID}, {anyModule, c.ID}, {anyModule, name}, {slsModule, c.SLS}} {
		g.name(ref, step)
	}
	for _, sls := range c.includedFrom {
		g.name(reference{slsModule, value.Str(sls)}, step)
	}
}

func (g *graph) name(ref reference, step *Step) {
	n := g.named[ref]
	if n == nil {
		n = &naming{reference: ref, serial: len(g.named)}
		g.named[ref] = n
	}
	if len(n.steps) == 0 || n.steps[len(n.steps)-1] != step {
		n.steps = append(n.steps, step)
	}
}

// exactly returns the steps that a reference means, taking no character for a wildcard.
func (g *graph) exactly(ref reference) []*Step {
	if n := g.named[ref]; n != nil {
		return n.steps
	}
	return nil
}

// matching returns the steps that a reference means.
func (g *graph) matching(ref reference) []*Step {
	if !isGlob(ref.name) {
		return g.exactly(ref)
	}
	if _, known := g.globbed[ref]; !known {
		g.globbed[ref] = g.glob(ref)
	}
	return g.globbed[ref]
}

// glob tries a pattern on the names that share its literal start.
func (g *graph) glob(ref reference) []*Step {
	byName := func(n *naming, ref reference) int {
		return cmp.Or(strings.Compare(n.module, ref.module), strings.Compare(n.name, ref.name))
	}
	if g.sorted == nil {
		for _, n := range g.named {
			g.sorted = append(g.sorted, n)
		}
		slices.SortFunc(g.sorted, func(a, b *naming) int { return byName(a, b.reference) })
	}
	start := ref.name[:strings.IndexAny(ref.name, "*?[]")]
	first, _ := slices.BinarySearchFunc(g.sorted, reference{ref.module, start}, byName)
	glob := pyre.CompileGlob(ref.name)
	var found []*naming
	for _, n := range g.sorted[first:] {
		if n.module != ref.module || !strings.HasPrefix(n.name, start) {
			break
		}
		if glob.Match(n.name) {
			found = append(found, n)
		}
	}
	if len(found) == 0 {
		// An ID such as "port[1]" does not match itself.
		return g.exactly(ref)
	}
	slices.SortFunc(found, func(a, b *naming) int { return a.serial - b.serial })
	var steps []*Step
	for _, n := range found {
		steps = append(steps, n.steps...)
	}
	return steps
}

// connect links every step to those that its requisites name.
func (g *graph) connect(disabled []string) error {
	var faults Errors
	for _, step := range slices.Clip(g.steps) {
		g.connectStep(step, disabled, &faults)
		if len(g.links) > maxLinks {
			faults.add("The requisites join more than the limit of %d pairs of states, at state [%s] in SLS [%s]", maxLinks, step.ID, step.SLS)
			break
		}
	}
	return faults.orNil()
}

// connectStep stops at the step's first fault.
func (g *graph) connectStep(step *Step, disabled []string, faults *Errors) {
	for _, req := range requisites {
		if slices.Contains(disabled, req.keyword) {
			continue
		}
		items, isList := value.Items(step.Args.At(req.keyword))
		if !isList && step.Args.Has(req.keyword) {
			faults.add("The %s statement in state '%s' in SLS '%s' needs to be formed as a list", req.keyword, step.ID, step.SLS)
			return
		}
		for _, item := range items {
			module, name, ok := splitReference(item)
			if ok && name == nil {
				continue
			}
			if _, ok := name.(string); !ok {
				faults.add("Requisite [%s: %s] in state [%s] in SLS [%s] must have a string as the value", req.keyword, module, value.Str(step.Name), step.SLS)
				return
			}
			module, _, _ = strings.Cut(module, ".")
			others := g.matching(reference{module, text(name)})
			if len(others) == 0 && (module != slsModule || !isGlob(text(name))) {
				faults.add("Referenced state does not exist for requisite [%s: (%s: %s)] in state [%s] in SLS [%s]", req.keyword, module, name, value.Str(step.Name), step.SLS)
				return
			}
			for _, other := range others {
				g.depend(step, other, req.kind)
			}
		}
	}
}

// depend records one requisite. A prereq splits the other state in two: its
// trial runs before step, and its real run after.
func (g *graph) depend(step, other *Step, kind Requisite) {
	from := other
	if kind == Prereq {
		step.hasPrereq, from = true, g.trialOf(other)
		g.link(from, step, Prereq)
		g.link(step, other, Require)
	}
	if step.trial != nil {
		g.link(from, step.trial, kind)
	}
	g.link(from, step, kind)
}

// trialOf returns the step's trial, which needs what the step does.
func (g *graph) trialOf(step *Step) *Step {
	if step.trial == nil {
		step.trial = &Step{Chunk: step.Chunk, Trial: true}
		g.steps = append(g.steps, step.trial)
		for _, need := range step.Needs {
			if !need.From.Trial {
				g.link(need.From, step.trial, need.Kinds)
			}
		}
	}
	return step.trial
}

func (g *graph) link(from, to *Step, kinds Requisite) {
	link := g.links[[2]*Step{from, to}]
	if link == nil {
		link = &Link{From: from, To: to}
		g.links[[2]*Step{from, to}] = link
		from.Serves, to.Needs = append(from.Serves, link), append(to.Needs, link)
	}
	link.Kinds |= kinds
}
