package compile

import "saltgate/internal/value"

// Listener is one listen or listen_in: if any of Sources changed, each of
// Targets reacts at the end of the run.
type Listener struct {
	Sources, Targets []*Step
	// Module and Name are the reference that was written. If it means no state,
	// Sources (for listen) or Targets (for listen_in) is empty.
	Module, Name string
}

func (g *graph) listeners(steps []*Step) (listeners []Listener) {
	// The chunks of one declaration listen as one.
	type entry struct {
		own, other reference
		keyword    string
	}
	seen := map[entry]bool{}
	for _, step := range steps {
		for _, keyword := range []string{"listen", "listen_in"} {
			items, _ := value.Items(step.Args.At(keyword))
			for _, item := range items {
				ref := toReference(item)
				e := entry{reference{step.Module, step.ID}, ref, keyword}
				if seen[e] {
					continue
				}
				seen[e] = true
				own, others := g.exactly(e.own), g.matching(ref)
				if len(others) == 0 && ref.module == anyModule {
					continue // as in Salt, a bare name need not exist
				}
				l := Listener{Sources: others, Targets: own, Module: ref.module, Name: ref.name}
				if keyword == "listen_in" {
					l.Sources, l.Targets = own, others
				}
				listeners = append(listeners, l)
			}
		}
	}
	return listeners
}
