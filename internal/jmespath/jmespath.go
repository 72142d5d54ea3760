// Package jmespath answers JMESPath queries on the value model.
//
// The Go libraries work on maps and floats, so they would shuffle the order of
// a mapping's values from run to run, and turn VLAN 10 into 10.0.
package jmespath

import (
	"fmt"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

const (
	maxTokens = 2000
	// maxSteps is the most elements that one query visits.
	maxSteps = 5_000_000
	// Operators that bind less tightly than this end a projection.
	projectionPower = 10
)

// Search evaluates the expression on data. The result shares data's values.
func Search(expression string, data value.Value) (result value.Value, err error) {
	defer value.Recover(&err)
	p := parser{tokens: lex(expression)}
	q := p.expression(0)
	p.expect(endToken)
	return q(data), nil
}

func fail(format string, args ...any) {
	panic(value.Fault("JMESPath: " + fmt.Sprintf(format, args...)))
}

// A query is a compiled expression. It fails by panicking with a value.Fault.
type query func(current value.Value) value.Value

func identity(v value.Value) value.Value { return v }

func then(first, second query) query {
	return func(v value.Value) value.Value { return second(first(v)) }
}

// parser compiles tokens by precedence climbing. The queries that it builds
// count their work in steps, so each is run once.
type parser struct {
	tokens []token
	steps  int
}

func (p *parser) spend(steps int) {
	if p.steps += steps; p.steps > maxSteps {
		fail("the query went past the limit of %d elements", maxSteps)
	}
}

func power(kind string) int {
	switch kind {
	case "|":
		return 1
	case "||":
		return 2
	case "&&":
		return 3
	case "==", "!=", "<", "<=", ">", ">=":
		return 5
	case "[]":
		return 9
	case "*":
		return 20
	case "[?":
		return 21
	case ".":
		return 40
	case "!":
		return 45
	case "[":
		return 55
	}
	return 0
}

func (p *parser) peek(ahead int) string { return p.tokens[min(ahead, len(p.tokens)-1)].kind }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endToken {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(kind string) bool { return p.peek(0) == kind && p.next().kind == kind }

func (p *parser) expect(kind string) {
	if !p.accept(kind) {
		fail("expected %s, got %s", kind, p.peek(0))
	}
}

func (p *parser) expression(above int) query {
	left := p.operand(p.next())
	for power(p.peek(0)) > above {
		left = p.operator(p.next().kind, left)
	}
	return left
}

func (p *parser) operand(t token) query {
	switch t.kind {
	case literalToken:
		return func(value.Value) value.Value { return t.value }
	case nameToken, quotedToken:
		if t.kind == nameToken && p.accept("(") {
			return p.call(t.value.(string))
		}
		return func(v value.Value) value.Value {
			d, _ := v.(*value.Dict)
			return d.At(t.value.(string))
		}
	case "@":
		return identity
	case "*":
		return then(valuesOf, p.projection(power("*")))
	case "!":
		inner := p.expression(power("!"))
		return func(v value.Value) value.Value { return !truthy(inner(v)) }
	case "(":
		inner := p.expression(0)
		p.expect(")")
		return inner
	case "{":
		return p.selectMapping()
	case "[":
		if p.peek(0) != numberToken && p.peek(0) != ":" && (p.peek(0) != "*" || p.peek(1) != "]") {
			return p.selectList()
		}
	}
	if t.kind != "[" && t.kind != "[]" && t.kind != "[?" {
		fail("unexpected %s", t.kind)
	}
	return p.operator(t.kind, identity)
}

func (p *parser) operator(kind string, left query) query {
	switch kind {
	case ".":
		if p.accept("*") {
			return then(left, then(valuesOf, p.projection(power("."))))
		}
		return then(left, p.afterDot(power(".")))
	case "[":
		return then(left, p.subscript())
	case "[]":
		return then(left, then(p.flatten, p.projection(power(kind))))
	case "[?":
		return then(left, p.filter())
	case "*", "!":
		fail("unexpected %s", kind)
	}
	right := p.expression(power(kind))
	switch kind {
	case "|":
		return then(left, right)
	case "||", "&&":
		return func(v value.Value) value.Value {
			if first := left(v); truthy(first) == (kind == "||") {
				return first
			}
			return right(v)
		}
	}
	return func(v value.Value) value.Value { return compare(kind, left(v), right(v)) }
}

func (p *parser) afterDot(above int) query {
	switch {
	case p.accept("["):
		return p.selectList()
	case p.accept("{"):
		return p.selectMapping()
	case p.peek(0) != nameToken && p.peek(0) != quotedToken && p.peek(0) != "*":
		fail("unexpected %s after a dot", p.peek(0))
	}
	return p.expression(above)
}

// projection reads the rest of a projection, and applies it to each element of a list.
func (p *parser) projection(above int) query {
	each := query(identity)
	switch kind := p.peek(0); {
	case power(kind) < projectionPower:
	case kind == "[" || kind == "[?":
		each = p.expression(above)
	default:
		p.expect(".")
		each = p.afterDot(above)
	}
	return p.onList(func(item value.Value, out *value.List) {
		if v := each(item); v != nil {
			out.Append(v)
		}
	})
}

// onList builds a list from a list's elements. For anything else it gives null.
func (p *parser) onList(add func(item value.Value, out *value.List)) query {
	return func(v value.Value) value.Value {
		items, ok := value.Items(v)
		if !ok {
			return nil
		}
		p.spend(len(items))
		out := value.NewList()
		for _, item := range items {
			add(item, out)
		}
		return out
	}
}

func (p *parser) flatten(v value.Value) value.Value {
	return p.onList(func(item value.Value, out *value.List) {
		inner, ok := value.Items(item)
		if !ok {
			inner = []value.Value{item}
		}
		p.spend(len(inner))
		out.Append(inner...)
	})(v)
}

func (p *parser) filter() query {
	condition := p.expression(0)
	p.expect("]")
	keep := p.onList(func(item value.Value, out *value.List) {
		if truthy(condition(item)) {
			out.Append(item)
		}
	})
	return then(keep, p.projection(power("[?")))
}

// subscript reads [*], [n] or a slice, after the opening bracket.
func (p *parser) subscript() query {
	if p.accept("*") {
		p.expect("]")
		return p.projection(power("*"))
	}
	var bounds [3]value.Value
	colons := 0
	for more := true; more; colons++ {
		if p.peek(0) == numberToken {
			bounds[colons] = p.next().value
		}
		more = colons < 2 && p.accept(":")
	}
	p.expect("]")
	pick := func(v value.Value) value.Value {
		if _, ok := value.Items(v); !ok {
			return nil
		}
		if colons > 1 {
			return py.Slice(v, bounds[0], bounds[1], bounds[2])
		}
		item, _ := py.Item(v, bounds[0])
		return item
	}
	if colons > 1 {
		return then(pick, p.projection(power("*")))
	}
	if bounds[0] == nil {
		fail("expected an index")
	}
	return pick
}

func (p *parser) selectList() query {
	var parts []query
	for more := true; more; more = p.accept(",") {
		parts = append(parts, p.expression(0))
	}
	p.expect("]")
	return func(v value.Value) value.Value {
		if v == nil {
			return nil
		}
		out := value.NewList()
		for _, part := range parts {
			out.Append(part(v))
		}
		return out
	}
}

func (p *parser) selectMapping() query {
	var keys []value.Value
	var parts []query
	for more := true; more; more = p.accept(",") {
		key := p.next()
		if key.kind != nameToken && key.kind != quotedToken {
			fail("expected a name, got %s", key.kind)
		}
		p.expect(":")
		keys, parts = append(keys, key.value), append(parts, p.expression(0))
	}
	p.expect("}")
	return func(v value.Value) value.Value {
		if v == nil {
			return nil
		}
		out := value.NewDict(len(keys))
		for i, part := range parts {
			out.Set(keys[i], part(v))
		}
		return out
	}
}
