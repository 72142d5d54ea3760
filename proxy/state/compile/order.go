package compile

import (
	"cmp"
	"container/heap"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"saltgate/internal/value"
)

// lastOffset is how far past all numbered states "order: last" goes.
const lastOffset = 1_000_000

// sort returns the steps with each after those that it needs. Among those that
// are ready, Salt takes the lowest order, counting that of the states that wait for it.
func (g *graph) sort() ([]*Step, error) {
	unnumbered := g.readOrders()
	ready := make(queue, 0, len(g.steps))
	release := func(step *Step) {
		step.settle(unnumbered)
		heap.Push(&ready, step)
	}
	for _, step := range g.steps {
		if step.waiting = len(step.Needs); step.waiting == 0 {
			release(step)
		}
	}
	sorted := make([]*Step, 0, len(g.steps))
	for len(ready) > 0 {
		step := heap.Pop(&ready).(*Step)
		sorted = append(sorted, step)
		for _, link := range step.Serves {
			if link.To.waiting--; link.To.waiting == 0 {
				release(link.To)
			}
		}
	}
	if len(sorted) < len(g.steps) {
		return nil, Errors{"Recursive requisites were found: " + g.describeCycle()}
	}
	return sorted, nil
}

// readOrders turns each "order" into a number, and returns that of a state with none.
func (g *graph) readOrders() float64 {
	unnumbered := 1
	for _, step := range g.steps {
		if n, ok := step.Args.At("order").(int); ok && n >= unnumbered && !step.Trial {
			unnumbered = n + 100
		}
	}
	for _, step := range g.steps {
		step.order = float64(unnumbered)
		switch order := step.Args.At("order").(type) {
		case int:
			step.order = float64(order)
		case float64:
			step.order = order
		case string:
			switch order {
			case "first":
				step.order = 0
			case "last":
				step.order += lastOffset
			}
		}
	}
	return float64(unnumbered)
}

// settle works out the step's place among those that are ready.
func (s *Step) settle(unnumbered float64) {
	if !s.settled {
		s.settled = true
		if s.order += float64(s.position) / 10000; s.order < 0 {
			s.order += unnumbered + lastOffset
		}
	}
	s.rank, s.label = s.order, s.Module+value.Str(s.Name)+s.Fun
	strongest := 0
	for _, link := range s.Serves {
		if strength := bits.Len16(uint16(link.Kinds)); strength >= strongest {
			if strongest = strength; link.To.settled || link.To.Args.Has("order") {
				s.rank = min(s.rank, link.To.order)
			}
		}
	}
}

// queue is a heap of the steps that are ready.
type queue []*Step

func (q queue) Len() int      { return len(q) }
func (q queue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)   { *q = append(*q, x.(*Step)) }

func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

func (q queue) Less(i, j int) bool {
	a, b := q[i], q[j]
	if by := cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.order, b.order), strings.Compare(a.label, b.label)); by != 0 {
		return by < 0
	}
	return a.Tag() < b.Tag()
}

// describeCycle names the links of one cycle, once sorting has stalled. Each
// step that still waits needs another that does, so following those must loop.
func (g *graph) describeCycle() string {
	step := g.steps[slices.IndexFunc(g.steps, func(s *Step) bool { return s.waiting > 0 })]
	var path []*Link
	reached := map[*Step]int{}
	for {
		if _, again := reached[step]; again {
			break
		}
		reached[step] = len(path)
		link := step.Needs[slices.IndexFunc(step.Needs, func(l *Link) bool { return l.From.waiting > 0 })]
		path, step = append(path, link), link.From
	}
	var parts []string
	for _, link := range slices.Backward(path[reached[step]:]) {
		keyword := link.Kinds.keyword()
		if keyword == "require" && !link.To.Args.Has(keyword) {
			keyword = "prereq"
		}
		parts = append(parts, fmt.Sprintf("(%s, '%s', %s)", link.To.describe(), keyword, link.From.describe()))
	}
	return strings.Join(parts, ", ")
}

func (c *Chunk) describe() string {
	d := value.DictOf("SLS", c.SLS, "ID", c.ID)
	if c.Name != c.ID {
		d.Set("NAME", c.Name)
	}
	return value.Str(d)
}
