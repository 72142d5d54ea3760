package jinja

import (
	"fmt"

	"saltgate/internal/jinja/py"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/value"
)

func (c *compiler) jump(n *syntax.Jump) statement {
	if !c.scope.inLoop {
		panic(syntax.Errorf(n.Line(), "break or continue outside a loop"))
	}
	ended := continued
	if n.Break {
		ended = broke
	}
	return func(*frame) flow { return ended }
}

// forLoop is a compiled for statement, without what it loops over.
type forLoop struct {
	line            int
	assign          assignment
	body, otherwise statement
	// accepts is nil unless the loop has an if.
	accepts func(*frame, value.Value) bool
	// slot is that of the variable "loop", or -1 if nothing can read it.
	slot int
	// recursion is nil unless the loop is recursive.
	recursion *function
}

func (c *compiler) forStatement(n *syntax.For) statement {
	iterable, around := c.expression(n.Iter), c.scope
	l := &forLoop{line: n.Line(), slot: -1}
	if n.Recursive {
		l.recursion = &function{}
		around = newScope(around, l.recursion)
		around.muted = c.scope.muted
	}
	s := around.inner()
	s.inLoop = true
	if needsLoopVariable(n) {
		l.slot = s.parameter("loop")
	}
	s.parameters(n.Target)
	l.assign = within(c, s, func() assignment { return c.target(n.Target) })
	l.body, l.otherwise = c.scoped(s, n.Body), c.scoped(around.inner(), n.Else)
	if n.Test != nil {
		l.accepts = c.loopFilter(around.inner(), n)
	}
	if n.Recursive {
		return func(f *frame) flow { l.recurse(f, iterable(f), 0); return onward }
	}
	return func(f *frame) flow { return l.run(f, iterable(f), 0) }
}

func needsLoopVariable(n *syntax.For) bool {
	needed := n.Recursive || reads(n.Body, "loop")
	syntax.Walk(func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Block:
			needed = needed || node.Scoped
		case *syntax.Name:
			if node.Store && node.Name == "loop" {
				panic(syntax.Errorf(node.Line(), "Can't assign to special loop variable in for-loop target"))
			}
		}
		return true
	}, n)
	return needed
}

// loopFilter compiles a loop's if. It has variables of its own, since loop.last makes it run ahead of the body.
func (c *compiler) loopFilter(s *scope, n *syntax.For) func(*frame, value.Value) bool {
	s.parameters(n.Target)
	s.declare(false, n.Test)
	assign := within(c, s, func() assignment { return c.target(n.Target) })
	test, starts := within(c, s, func() expression { return c.expression(n.Test) }), s.starts
	return func(f *frame, item value.Value) bool {
		f.begin(starts)
		assign(f, item)
		return value.Truthy(test(f))
	}
}

func (l *forLoop) recurse(outer *frame, iterable value.Value, depth int) {
	f, caller := outer.open(l.recursion, outer.vars, outer, outer.file)
	f.parent = outer.parent
	l.run(f, iterable, depth)
	f.close(caller)
}

func (l *forLoop) run(f *frame, iterable value.Value, depth int) flow {
	next := py.Iter(iterable)
	if l.accepts != nil {
		next, iterable = l.filtered(f, next), nil
	}
	var state value.Value
	if l.slot >= 0 {
		variable := &loop{code: l, frame: f, iterable: iterable, next: next, depth: depth, index: -1, length: -1}
		next, state = variable.advance, variable
	}
	// Jinja runs the else unless some iteration reached the end of the body.
	completed := false
	for ended := onward; ended != broke; {
		f.line = l.line
		item, ok := next()
		if !ok {
			break
		}
		f.step()
		if l.assign(f, item); state != nil {
			f.slots[l.slot] = state
		}
		ended = l.body(f)
		completed = completed || ended == onward
	}
	if completed {
		return onward
	}
	return l.otherwise(f)
}

func (l *forLoop) filtered(f *frame, next py.Next) py.Next {
	return f.guard(&py.Iterator{Next: func() (value.Value, bool) {
		for {
			if item, ok := next(); !ok || l.accepts(f, item) {
				return item, ok
			}
			f.step()
		}
	}}).Next
}

// loop is the variable of that name.
type loop struct {
	code  *forLoop
	frame *frame
	// iterable is what next draws on, if that may know its length.
	iterable value.Value
	next     py.Next
	// ahead holds the items that have been drawn before their turn.
	ahead                []value.Value
	previous, current    value.Value
	index, length, depth int
	// changed holds the last arguments of loop.changed.
	changed value.Value
}

func (l *loop) advance() (item value.Value, ok bool) {
	if len(l.ahead) > 0 {
		item, l.ahead = l.ahead[0], l.ahead[1:]
	} else if item, ok = l.next(); !ok {
		return nil, false
	}
	l.index++
	l.previous, l.current = l.current, item
	return item, true
}

// draw reads one more item ahead, if there is one.
func (l *loop) draw() bool {
	item, ok := l.next()
	if ok {
		l.ahead = append(l.ahead, item)
		py.CheckItems(len(l.ahead))
	}
	return ok
}

func (l *loop) hasNext() bool { return len(l.ahead) > 0 || l.draw() }

// Len implements py.Sized.
func (l *loop) Len() int {
	if l.length >= 0 {
		return l.length
	}
	if _, generated := l.iterable.(*py.Iterator); !generated && l.iterable != nil {
		l.length = py.Len(l.iterable)
		return l.length
	}
	for more := true; more; {
		more = l.draw()
	}
	l.length = l.index + 1 + len(l.ahead)
	return l.length
}

func (*loop) TypeName() string { return "LoopContext" }

func (l *loop) Repr() string { return fmt.Sprintf("<LoopContext %d/%d>", l.index+1, l.Len()) }

func (l *loop) Attr(name string) (value.Value, bool) {
	switch name {
	case "index":
		return l.index + 1, true
	case "index0":
		return l.index, true
	case "revindex":
		return l.Len() - l.index, true
	case "revindex0":
		return l.Len() - l.index - 1, true
	case "first":
		return l.index == 0, true
	case "last":
		return !l.hasNext(), true
	case "length":
		return l.Len(), true
	case "depth":
		return l.depth + 1, true
	case "depth0":
		return l.depth, true
	case "previtem":
		if l.index == 0 {
			return l.frame.Undefined("there is no previous item"), true
		}
		return l.previous, true
	case "nextitem":
		if !l.hasNext() {
			return l.frame.Undefined("there is no next item"), true
		}
		return l.ahead[0], true
	case "cycle":
		return &py.Func{Name: name, Sig: py.Sig("*args"), Run: l.cycle}, true
	case "changed":
		return &py.Func{Name: name, Sig: py.Sig("*args"), Run: l.hasChanged}, true
	}
	return nil, false
}

func (l *loop) cycle(a py.Args) (value.Value, error) {
	if len(a.Pos) == 0 {
		return nil, py.Errorf("no items for cycling given")
	}
	return a.Pos[l.index%len(a.Pos)], nil
}

func (l *loop) hasChanged(a py.Args) (value.Value, error) {
	if value.Equal(l.changed, value.Tuple(a.Pos)) {
		return false, nil
	}
	l.changed = value.Tuple(a.Pos)
	return true, nil
}

func (l *loop) Call(a py.Args) (value.Value, error) {
	if l.code.recursion == nil {
		return nil, py.Errorf("The loop must have the 'recursive' marker to be called recursively.")
	}
	sig, start := py.Sig("iterable"), len(l.frame.out)
	l.code.recurse(l.frame.outer, sig.Bind("loop", a).Pos[0], l.depth+1)
	return l.frame.cut(start), nil
}
