package jinja

import (
	"fmt"

	"saltgate/internal/jinja/py"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/value"
)

func constant(v value.Value) expression { return func(*frame) value.Value { return v } }

func (c *compiler) expression(node syntax.Node) expression {
	switch n := node.(type) {
	case nil:
		return constant(nil)
	case *syntax.Const:
		return constant(n.Value)
	case *syntax.Name:
		return c.name(n.Name)
	case *syntax.Captured:
		slot := c.captured
		return func(f *frame) value.Value { return f.slots[slot] }
	case *syntax.Tuple:
		items := c.expressions(n.Items)
		return func(f *frame) value.Value { return value.Tuple(f.evaluate(items)) }
	case *syntax.List:
		items := c.expressions(n.Items)
		return func(f *frame) value.Value { return value.NewList(f.evaluate(items)...) }
	case *syntax.Dict:
		items := c.expressions(n.Items)
		return func(f *frame) value.Value { return value.DictOf(f.evaluate(items)...) }
	case *syntax.Concat:
		return c.concat(n)
	case *syntax.Unary:
		return c.unary(n)
	case *syntax.Binary:
		return c.binary(n)
	case *syntax.Compare:
		return c.compare(n)
	case *syntax.Cond:
		return c.cond(n)
	case *syntax.Attr:
		return c.attr(n)
	case *syntax.Item:
		x, key := c.expression(n.X), c.expression(n.Key)
		return func(f *frame) value.Value { return f.Subscript(x(f), key(f)) }
	case *syntax.Slice:
		x, start, stop, step := c.expression(n.X), c.expression(n.Start), c.expression(n.Stop), c.expression(n.Step)
		return func(f *frame) value.Value { return f.made(py.Slice(x(f), start(f), stop(f), step(f))) }
	case *syntax.Call:
		return c.call(n, nil)
	case *syntax.Filter:
		return c.filter(n)
	case *syntax.Macro:
		return c.macro(n)
	}
	panic(fmt.Sprintf("%T is not an expression", node))
}

func (c *compiler) expressions(nodes []syntax.Node) []expression {
	compiled := make([]expression, len(nodes))
	for i, n := range nodes {
		compiled[i] = c.expression(n)
	}
	return compiled
}

func (f *frame) evaluate(items []expression) []value.Value {
	f.spend(16 * len(items))
	values := make([]value.Value, len(items))
	for i, item := range items {
		values[i] = item(f)
	}
	return values
}

func (c *compiler) name(name string) expression {
	at, _ := c.scope.find(name)
	return func(f *frame) value.Value {
		if v := f.get(at); !isUnset(v) {
			return v
		}
		return f.undefined(name)
	}
}

func (c *compiler) attr(n *syntax.Attr) expression {
	x, name, key := c.expression(n.X), n.Name, value.Value(n.Name)
	isItem := !py.IsDictMethod(name)
	return func(f *frame) value.Value {
		owner := x(f)
		var v value.Value
		var found bool
		if d, ok := owner.(*value.Dict); ok && isItem {
			v, found = d.Field(name)
		} else {
			v, found = py.Dot(owner, name)
		}
		if !found {
			return f.Missing(owner, key)
		}
		return v
	}
}

func (c *compiler) concat(n *syntax.Concat) expression {
	items := c.expressions(n.Items)
	return func(f *frame) value.Value { return f.made(py.Join("", f.evaluate(items), value.Str)) }
}

func (c *compiler) unary(n *syntax.Unary) expression {
	x, negative := c.expression(n.X), n.Op == "-"
	if n.Op == "not" {
		return func(f *frame) value.Value { return !value.Truthy(x(f)) }
	}
	return func(f *frame) value.Value { return py.Signed(x(f), negative) }
}

func (c *compiler) binary(n *syntax.Binary) expression {
	x, y := c.expression(n.X), c.expression(n.Y)
	if n.Op == "and" || n.Op == "or" {
		decisive := n.Op == "or"
		return func(f *frame) value.Value {
			if v := x(f); value.Truthy(v) == decisive {
				return v
			}
			return y(f)
		}
	}
	op := py.OpOf(n.Op)
	if op == py.Pow && isConstant(n.X) && !isConstant(n.Y) {
		// Jinja2 hands Python a constant base without brackets, so its sign applies last.
		return func(f *frame) value.Value {
			base := x(f)
			if py.IsNumber(base) && value.Str(base)[0] == '-' {
				return py.Signed(py.Binary(op, py.Signed(base, true), y(f)), true)
			}
			return py.Binary(op, base, y(f))
		}
	}
	return func(f *frame) value.Value { return f.made(py.Binary(op, x(f), y(f))) }
}

func isConstant(x syntax.Node) bool {
	constant := true
	syntax.Walk(func(n syntax.Node) bool {
		switch n.(type) {
		case *syntax.Name, *syntax.Call:
			constant = false
		}
		return constant
	}, x)
	return constant
}

func (c *compiler) compare(n *syntax.Compare) expression {
	operands := c.expressions(n.Operands)
	var tests []func(a, b value.Value) bool
	for _, op := range n.Ops {
		tests = append(tests, py.Comparison(op))
	}
	return func(f *frame) value.Value {
		left := operands[0](f)
		for i, test := range tests {
			right := operands[i+1](f)
			if !test(left, right) {
				return false
			}
			left = right
		}
		return true
	}
}

func (c *compiler) cond(n *syntax.Cond) expression {
	defer func(was bool) { c.conditional = was }(c.conditional)
	c.conditional = true
	test, then, otherwise := c.expression(n.Test), c.expression(n.Then), c.expression(n.Else)
	if n.Else == nil {
		// This is the one undefined value that even a strict environment can print.
		otherwise = constant(&py.Undefined{
			Hint: fmt.Sprintf("the inline if-expression on line %d evaluated to false and no else section was defined.", n.Line()),
		})
	}
	return func(f *frame) value.Value {
		if value.Truthy(test(f)) {
			return then(f)
		}
		return otherwise(f)
	}
}
