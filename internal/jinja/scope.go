package jinja

import (
	"saltgate/internal/jinja/syntax"
)

// function is code that runs in a frame of its own.
type function struct {
	slots int
	body  statement
}

// address is a slot, in the frame that is hops steps further out.
type address struct{ hops, slot int }

type local struct {
	name string
	address
}

// scope is the variables of a template's top level, or of the body of a loop,
// macro, block, with, set or filter. An if has none of its own.
//
// As in Jinja, all the names that a scope mentions are settled before those of
// the scopes inside it, and each gets its first value when the scope is entered.
type scope struct {
	outer   *scope
	fn      *function
	symbols map[string]*symbol
	// starts gives each variable that is not a parameter its first value.
	starts []start

	// top says that assignments also reach the context, and inLoop that break is allowed.
	top, inLoop bool
	// muted says that there is no output once the template has a parent.
	muted bool
}

type symbol struct {
	slot     int
	assigned bool
}

type start struct {
	slot int
	// The value is that of the name resolve, or that at alias, or else unset.
	resolve string
	alias   *address
}

func newScope(outer *scope, fn *function) *scope {
	return &scope{outer: outer, fn: fn, symbols: map[string]*symbol{}}
}

// inner returns a scope inside s that runs in the same frame.
func (s *scope) inner() *scope {
	inner := newScope(s, s.fn)
	inner.inLoop, inner.muted = s.inLoop, s.muted
	return inner
}

func (s *scope) find(name string) (at address, found bool) {
	for ; s != nil; s = s.outer {
		if sym := s.symbols[name]; sym != nil {
			at.slot = sym.slot
			return at, true
		}
		if s.outer != nil && s.outer.fn != s.fn {
			at.hops++
		}
	}
	return address{}, false
}

func (s *scope) define(name string) *symbol {
	sym := &symbol{slot: s.fn.slots}
	s.fn.slots++
	s.symbols[name] = sym
	return sym
}

// parameter declares a variable that is set before the scope is entered, and returns its slot.
func (s *scope) parameter(name string) int {
	sym := s.symbols[name]
	if sym == nil {
		sym = s.define(name)
	}
	sym.assigned = true
	return sym.slot
}

func (s *scope) parameters(targets ...syntax.Node) {
	syntax.Walk(func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok {
			s.parameter(name.Name)
		}
		return true
	}, targets...)
}

func (s *scope) load(name string) {
	if _, found := s.find(name); !found {
		s.starts = append(s.starts, start{slot: s.define(name).slot, resolve: name})
	}
}

// store declares a variable that is assigned to. Until then it has the value of
// the one that it hides, which is only looked up if the assignment may not happen.
func (s *scope) store(name string, conditional bool) {
	if s.symbols[name] == nil {
		var first start
		if hidden, found := s.find(name); found {
			first.alias = &hidden
		} else if conditional {
			first.resolve = name
		}
		first.slot = s.define(name).slot
		s.starts = append(s.starts, first)
	}
	s.symbols[name].assigned = true
}

// declare settles the names that nodes mention in this scope.
func (s *scope) declare(conditional bool, nodes ...syntax.Node) {
	syntax.Walk(func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Name:
			if n.Store {
				s.store(n.Name, conditional)
			} else {
				s.load(n.Name)
			}
		case *syntax.Field:
			s.load(n.Namespace)
		case *syntax.If:
			for i, test := range n.Tests {
				s.declare(true, test)
				s.declare(true, n.Bodies[i]...)
			}
			s.declare(true, n.Else...)
		case *syntax.Set:
			s.declare(conditional, n.X, n.Target)
		case *syntax.Capture:
			if n.Target == nil {
				s.declare(conditional, n.X)
			}
			s.declare(conditional, n.Target)
		case *syntax.Macro:
			if n.Name != "" {
				s.store(n.Name, conditional)
			}
		case *syntax.Import:
			s.declare(conditional, n.Template)
			for _, name := range n.Targets {
				s.store(name, conditional)
			}
		case *syntax.For:
			s.declare(conditional, n.Iter)
		case *syntax.With:
			s.declare(conditional, n.Values...)
		case *syntax.Block:
		default:
			return true
		}
		return false
	}, nodes...)
}

// locals returns the variables that are assigned to in the scope and around it,
// but for those of the top level, which the context has.
func (s *scope) locals() (locals []local) {
	seen := map[string]bool{}
	for in := s; in != nil && !in.top; in = in.outer {
		for name, sym := range in.symbols {
			if sym.assigned && !seen[name] {
				at, _ := s.find(name)
				seen[name], locals = true, append(locals, local{name, at})
			}
		}
	}
	return locals
}

// begin enters a scope.
func (f *frame) begin(starts []start) {
	for _, s := range starts {
		switch {
		case s.alias != nil:
			f.slots[s.slot] = f.get(*s.alias)
		case s.resolve != "":
			f.slots[s.slot] = f.resolve(s.resolve)
		default:
			f.slots[s.slot] = unset{}
		}
	}
}

// reads reports whether a body reads a special name, such as loop or caller, before any assignment to it.
func reads(body []syntax.Node, special string) (found bool) {
	decided := false
	syntax.Walk(func(n syntax.Node) bool {
		if name, ok := n.(*syntax.Name); ok && name.Name == special && !decided {
			decided, found = true, !name.Store
		}
		_, block := n.(*syntax.Block)
		return !decided && !block
	}, body...)
	return found
}
