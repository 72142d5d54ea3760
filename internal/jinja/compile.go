package jinja

import (
	"fmt"
	"slices"

	"saltgate/internal/jinja/py"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/value"
)

// maxShared bounds the variables that all of a template's includes and imports
// with context pass on, which is the product of two things that grow with its size.
const maxShared = 5_000_000

// Template is a compiled template. It is never changed.
type Template struct {
	root   function
	blocks map[string]*block
}

type (
	expression func(*frame) value.Value
	statement  func(*frame) flow
	// assignment stores a value in a target.
	assignment func(*frame, value.Value)
)

// flow is how a statement ended.
type flow uint8

const (
	onward flow = iota
	broke
	continued
)

type compiler struct {
	library *Library
	*Template
	scope *scope
	// conditional is set inside an if, where an unknown filter only fails if it is reached.
	conditional bool
	// captured is the slot of the text that the set or filter block being compiled has captured.
	captured int
	shared   int
}

func compile(source string, options syntax.Options, library *Library) (t *Template, err error) {
	body, err := syntax.Parse(source, options)
	if err != nil {
		return nil, err
	}
	defer syntax.Recover(&err)
	c := &compiler{library: library, Template: &Template{blocks: map[string]*block{}}}
	top := newScope(nil, &c.root)
	top.top, top.muted = true, true
	c.root.body = c.withSelf(top, body)
	return c.Template, nil
}

// within compiles something in a scope, which is never inside an if of its own.
func within[T any](c *compiler, s *scope, compile func() T) T {
	outer, conditional := c.scope, c.conditional
	c.scope, c.conditional = s, false
	compiled := compile()
	c.scope, c.conditional = outer, conditional
	return compiled
}

// scoped compiles a body that enters s.
func (c *compiler) scoped(s *scope, nodes []syntax.Node) statement {
	s.declare(false, nodes...)
	body, starts := within(c, s, func() statement { return c.body(nodes) }), s.starts
	if len(starts) == 0 {
		return body
	}
	return func(f *frame) flow {
		f.begin(starts)
		return body(f)
	}
}

func (c *compiler) body(nodes []syntax.Node) statement {
	type step struct {
		line int
		// A step is text, or else run.
		text string
		run  statement
	}
	steps := make([]step, len(nodes))
	for i, n := range nodes {
		if text, ok := n.(*syntax.Text); ok {
			steps[i] = step{line: n.Line(), text: text.Text}
		} else {
			steps[i] = step{line: n.Line(), run: c.statement(n)}
		}
	}
	muted := c.scope.muted
	return func(f *frame) flow {
		f.spend(len(steps))
		for i := range steps {
			s := &steps[i]
			if f.line = s.line; s.run != nil {
				if ended := s.run(f); ended != onward {
					return ended
				}
			} else if !muted || f.parent == nil {
				f.write(s.text)
			}
		}
		return onward
	}
}

func (c *compiler) statement(node syntax.Node) statement {
	switch n := node.(type) {
	case *syntax.Print:
		x, muted := c.expression(n.X), c.scope.muted
		return func(f *frame) flow {
			if !muted || f.parent == nil {
				f.print(x(f))
			}
			return onward
		}
	case *syntax.Do:
		x := c.expression(n.X)
		return func(f *frame) flow { x(f); return onward }
	case *syntax.Set:
		return assigning(c.target(n.Target), c.expression(n.X))
	case *syntax.Macro:
		return assigning(c.variable(n.Name, true), c.macro(n))
	case *syntax.CallBlock:
		call := c.call(n.Call, c.macro(n.Caller))
		return func(f *frame) flow { f.write(py.Text(call(f))); return onward }
	case *syntax.If:
		return c.ifStatement(n)
	case *syntax.For:
		return c.forStatement(n)
	case *syntax.Jump:
		return c.jump(n)
	case *syntax.Capture:
		return c.capture(n)
	case *syntax.With:
		return c.with(n)
	case *syntax.Block:
		return c.block(n)
	case *syntax.Extends:
		return c.extends(n)
	case *syntax.Include:
		return c.include(n)
	case *syntax.Import:
		return c.importStatement(n)
	}
	panic(fmt.Sprintf("%T is not a statement", node))
}

func assigning(assign assignment, x expression) statement {
	return func(f *frame) flow { assign(f, x(f)); return onward }
}

func (c *compiler) variable(name string, export bool) assignment {
	slot := c.scope.symbols[name].slot
	if !c.scope.top {
		return func(f *frame, v value.Value) { f.slots[slot] = v }
	}
	return func(f *frame, v value.Value) {
		f.slots[slot] = v
		f.vars.assign(name, v, export)
	}
}

func (c *compiler) target(node syntax.Node) assignment {
	switch n := node.(type) {
	case *syntax.Name:
		return c.variable(n.Name, true)
	case *syntax.Field:
		owner, name := c.name(n.Namespace), value.Value(n.Name)
		return func(f *frame, v value.Value) {
			namespace, ok := owner(f).(*py.Namespace)
			if !ok {
				panic(py.Errorf("cannot assign attribute on non-namespace object"))
			}
			namespace.Attrs.Set(name, v)
		}
	}
	var parts []assignment
	for _, item := range node.(*syntax.Tuple).Items {
		parts = append(parts, c.target(item))
	}
	return func(f *frame, v value.Value) {
		for i, item := range py.Unpack(v, len(parts)) {
			parts[i](f, item)
		}
	}
}

func (c *compiler) ifStatement(n *syntax.If) statement {
	type branch struct {
		line int
		test expression
		body statement
	}
	defer func(was bool) { c.conditional = was }(c.conditional)
	c.conditional = true
	var branches []branch
	for i, test := range n.Tests {
		branches = append(branches, branch{test.Line(), c.expression(test), c.body(n.Bodies[i])})
	}
	otherwise := c.body(n.Else)
	return func(f *frame) flow {
		for _, b := range branches {
			if f.line = b.line; value.Truthy(b.test(f)) {
				return b.body(f)
			}
		}
		return otherwise(f)
	}
}

func (c *compiler) capture(n *syntax.Capture) statement {
	s, slot := c.scope.inner(), c.scope.fn.slots
	s.fn.slots++
	assign := func(f *frame, v value.Value) { f.write(py.Text(v)) }
	if n.Target != nil {
		assign, s.muted = c.target(n.Target), false
	}
	s.declare(false, slices.Concat(n.Body, []syntax.Node{n.X})...)
	body := c.scoped(s, n.Body)
	c.captured = slot
	x, line := within(c, s, func() expression { return c.expression(n.X) }), n.Line()
	return func(f *frame) flow {
		start := len(f.out)
		ended := body(f)
		if f.slots[slot] = f.cut(start); ended == onward {
			f.line = line
			assign(f, x(f))
		}
		return ended
	}
}

func (c *compiler) with(n *syntax.With) statement {
	s := c.scope.inner()
	s.parameters(n.Targets...)
	var steps []statement
	for i, target := range n.Targets {
		steps = append(steps, assigning(within(c, s, func() assignment { return c.target(target) }), c.expression(n.Values[i])))
	}
	body := c.scoped(s, n.Body)
	return func(f *frame) flow {
		for _, step := range steps {
			step(f)
		}
		return body(f)
	}
}

// locals returns the variables that a statement passes on with its context.
func (c *compiler) locals(n syntax.Node) []local {
	locals := c.scope.locals()
	if c.shared += len(locals); c.shared > maxShared {
		panic(syntax.Errorf(n.Line(), "the variables that includes and imports pass on are past the limit of %d", maxShared))
	}
	return locals
}
