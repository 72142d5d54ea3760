package py

import (
	"fmt"
	"math/big"

	"saltgate/internal/value"
)

// Range is Python's range.
type Range struct{ Start, Stop, Step int }

// NewRange returns range(start, stop, step), within the limit on its length.
func NewRange(start, stop, step Value) Range {
	number := func(v Value) int {
		if _, huge := v.(*big.Int); huge || Index(v) > 1<<60 || Index(v) < -1<<60 {
			panic(Errorf("a range's numbers are past the limit of 2**60"))
		}
		return Index(v)
	}
	r := Range{number(start), number(stop), number(step)}
	if r.Step == 0 {
		panic(Errorf("range() arg 3 must not be zero"))
	}
	if r.Len() > MaxRange {
		panic(Errorf("Range too big: it is past the limit of %d numbers", MaxRange))
	}
	return r
}

// TypeName implements value.Object.
func (Range) TypeName() string { return "range" }

// Repr implements value.Object.
func (r Range) Repr() string {
	if r.Step == 1 {
		return fmt.Sprintf("range(%d, %d)", r.Start, r.Stop)
	}
	return fmt.Sprintf("range(%d, %d, %d)", r.Start, r.Stop, r.Step)
}

// Truthy implements value.Truther.
func (r Range) Truthy() bool { return r.Len() > 0 }

// Len implements Sized.
func (r Range) Len() int {
	if r.Step < 0 {
		return max(0, (r.Start-r.Stop-r.Step-1)/-r.Step)
	}
	return max(0, (r.Stop-r.Start+r.Step-1)/r.Step)
}

// Iter implements Iterable.
func (r Range) Iter() Next {
	next, left := r.Start-r.Step, r.Len()
	return func() (Value, bool) {
		if left == 0 {
			return nil, false
		}
		next, left = next+r.Step, left-1
		return next, true
	}
}

// Item implements Indexer.
func (r Range) Item(key Value) (Value, bool) {
	i, ok := position(key, r.Len())
	return r.Start + i*r.Step, ok
}

// Contains implements Container.
func (r Range) Contains(v Value) bool {
	n, ok := v.(int)
	if !ok {
		return search(r, v)
	}
	within := r.Start <= n && n < r.Stop && r.Step > 0 || r.Stop < n && n <= r.Start && r.Step < 0
	return within && (n-r.Start)%r.Step == 0
}

// Attr implements Attributer.
func (r Range) Attr(name string) (Value, bool) {
	n, ok := map[string]int{"start": r.Start, "stop": r.Stop, "step": r.Step}[name]
	return n, ok
}

// Namespace is Jinja's namespace(): the one thing whose attributes a template can set.
type Namespace struct{ Attrs *value.Dict }

// TypeName implements value.Object.
func (*Namespace) TypeName() string { return "Namespace" }

// Repr implements value.Object.
func (n *Namespace) Repr() string { return "<Namespace " + reprHeld(n) + ">" }

// Attr implements Attributer.
func (n *Namespace) Attr(name string) (Value, bool) { return n.Attrs.Field(name) }

func (n *Namespace) held() Value { return n.Attrs }

// Group is one result of the groupby filter: a pair whose parts also have names.
type Group struct {
	Grouper Value
	List    *value.List
}

// TypeName implements value.Object.
func (*Group) TypeName() string { return "_GroupTuple" }

// Repr implements value.Object.
func (g *Group) Repr() string { return reprHeld(g) }

// Plain implements value.Wrapper.
func (g *Group) Plain() Value { return value.Tuple{g.Grouper, g.List} }

// Len implements Sized.
func (*Group) Len() int { return 2 }

// Iter implements Iterable.
func (g *Group) Iter() Next { return Iter(g.Plain()) }

// Attr implements Attributer.
func (g *Group) Attr(name string) (Value, bool) {
	if name == "grouper" {
		return g.Grouper, true
	}
	return g.List, name == "list"
}

func (g *Group) held() Value { return g.Plain() }

// bare returns a Group as its tuple, and any other value as it is.
func bare(v Value) Value {
	if g, ok := v.(*Group); ok {
		return g.Plain()
	}
	return v
}

// holder is an object whose Repr shows other values.
type holder interface{ held() Value }

// reprHeld is the Repr of what h holds. value.Repr starts afresh inside each
// object, so it would not notice objects that hold each other without end.
func reprHeld(h holder) string {
	count := 0
	var check func(v Value, depth int)
	check = func(v Value, depth int) {
		count++
		checkWalk(count, depth)
		items, _ := value.Items(v)
		switch v := v.(type) {
		case holder:
			items = []Value{v.held()}
		case *value.Dict:
			for key, item := range v.All() {
				items = append(items, key, item)
			}
		}
		for _, item := range items {
			check(item, depth+1)
		}
	}
	check(h, 0)
	return value.Repr(h.held())
}
