package syntax

import (
	"strings"

	"saltgate/internal/value"
)

// tuple reads an item, or several with commas and no brackets.
func (p *parser) tuple(item func() Node) Node {
	n := &Tuple{At: p.line()}
	for p.peek().kind != variableEnd && p.peek().kind != blockEnd && !p.at(")") {
		x := item()
		comma := p.skip(",")
		if !comma && n.Items == nil {
			return x
		}
		if n.Items = append(n.Items, x); !comma {
			break
		}
	}
	if n.Items == nil {
		p.fail("Expected an expression, got '%s'", p.peek())
	}
	return n
}

func (p *parser) expression() Node {
	defer p.ascend(p.descend())
	x := p.or()
	for p.skip("if") {
		p.descend()
		n := &Cond{At: At(x.Line()), Then: x, Test: p.or()}
		if p.skip("else") {
			n.Else = p.expression()
		}
		x = n
	}
	return x
}

// binary reads operands with any of ops between them, grouping from the left.
func (p *parser) binary(operand func() Node, ops ...string) Node {
	defer p.ascend(p.depth)
	x := operand()
	for p.at(ops...) {
		p.descend()
		x = &Binary{At(x.Line()), p.next().text, x, operand()}
	}
	return x
}

func (p *parser) or() Node      { return p.binary(p.and, "or") }
func (p *parser) and() Node     { return p.binary(p.not, "and") }
func (p *parser) sum() Node     { return p.binary(p.concat, "+", "-") }
func (p *parser) product() Node { return p.binary(p.power, "*", "/", "//", "%") }
func (p *parser) power() Node   { return p.binary(p.filtered, "**") }

func (p *parser) not() Node {
	if !p.at("not") {
		return p.compare()
	}
	defer p.ascend(p.descend())
	return &Unary{p.line(), p.next().text, p.not()}
}

func (p *parser) compare() Node {
	x := p.sum()
	var ops []string
	var operands []Node
	for {
		switch {
		case p.at("==", "!=", "<", "<=", ">", ">=", "in"):
			ops = append(ops, p.next().text)
		case p.skipBoth("not", "in"):
			ops = append(ops, "not in")
		case ops == nil:
			return x
		default:
			return &Compare{At(x.Line()), ops, append([]Node{x}, operands...)}
		}
		operands = append(operands, p.sum())
	}
}

func (p *parser) concat() Node {
	x := p.product()
	if !p.at("~") {
		return x
	}
	n := &Concat{At(x.Line()), []Node{x}}
	for p.skip("~") {
		n.Items = append(n.Items, p.product())
	}
	return n
}

// filtered reads an operand with its filters and tests, which bind less tightly than a sign.
func (p *parser) filtered() Node {
	defer p.ascend(p.depth)
	for x := p.signed(); ; p.descend() {
		switch {
		case p.skip("|"):
			x = p.filter(x)
		case p.skip("is"):
			x = p.test(x)
		case p.at("("):
			x = &Call{p.line(), x, p.arguments()}
		default:
			return x
		}
	}
}

func (p *parser) signed() Node {
	if !p.at("-", "+") {
		return p.postfix(p.primary())
	}
	defer p.ascend(p.descend())
	return &Unary{p.line(), p.next().text, p.signed()}
}

func constant(name string) (value.Value, bool) {
	switch name {
	case "true", "True":
		return true, true
	case "false", "False":
		return false, true
	}
	return nil, name == "none" || name == "None"
}

func (p *parser) primary() Node {
	defer p.ascend(p.descend())
	t := p.next()
	var items []Node
	switch {
	case t.kind == word:
		if v, ok := constant(t.text); ok {
			return &Const{t.line, v}
		}
		return &Name{At: t.line, Name: t.text}
	case t.kind == number:
		return &Const{t.line, t.number}
	case t.kind == quoted:
		parts := []string{t.text}
		for p.peek().kind == quoted {
			parts = append(parts, p.next().text)
		}
		return &Const{t.line, strings.Join(parts, "")}
	case t.is("("):
		if p.skip(")") {
			return &Tuple{At: t.line}
		}
		x := p.tuple(p.expression)
		p.expect(")")
		return x
	case t.is("["):
		p.separated("]", func() { items = append(items, p.expression()) })
		return &List{t.line, items}
	case t.is("{"):
		p.separated("}", func() {
			key := p.expression()
			p.expect(":")
			items = append(items, key, p.expression())
		})
		return &Dict{t.line, items}
	}
	panic(Errorf(int(t.line), "unexpected '%s'", t))
}

func (p *parser) postfix(x Node) Node {
	defer p.ascend(p.depth)
	for ; ; p.descend() {
		switch at := p.line(); {
		case p.skip("."):
			switch t := p.next(); {
			case t.kind == word:
				x = &Attr{at, x, t.text}
			case t.kind == number && value.TypeName(t.number) == "int":
				x = &Item{at, x, &Const{at, t.number}}
			default:
				p.fail("expected name or number")
			}
		case p.skip("["):
			x = p.subscript(at, x)
		case p.at("("):
			x = &Call{at, x, p.arguments()}
		default:
			return x
		}
	}
}

func (p *parser) subscript(at At, x Node) Node {
	if p.skip("]") {
		return &Item{at, x, &Tuple{At: at}}
	}
	bound := func() Node {
		if p.at(":", "]") {
			return nil
		}
		return p.expression()
	}
	key := bound()
	if p.skip(":") {
		n := &Slice{At: at, X: x, Start: key, Stop: bound()}
		if p.skip(":") {
			n.Step = bound()
		}
		p.expect("]")
		return n
	}
	if p.at(",") {
		keys := &Tuple{at, []Node{key}}
		for key = keys; p.skip(","); {
			keys.Items = append(keys.Items, p.expression())
		}
	}
	p.expect("]")
	return &Item{at, x, key}
}

func (p *parser) arguments() Args {
	a := Args{bracketed: true}
	ensure := func(inOrder bool) {
		if !inOrder || a.StarStar != nil {
			p.fail("invalid syntax for function call expression")
		}
	}
	seen := map[string]bool{}
	p.expect("(")
	p.separated(")", func() {
		switch {
		case p.skip("*"):
			ensure(a.Star == nil)
			a.Star = p.expression()
		case p.skip("**"):
			ensure(true)
			a.StarStar = p.expression()
		case p.peek().kind == word && p.second().is("="):
			ensure(true)
			name := p.name()
			if seen[name] {
				p.fail("keyword argument repeated: %s", name)
			}
			p.next()
			seen[name], a.Names, a.Keywords = true, append(a.Names, name), append(a.Keywords, p.expression())
		default:
			ensure(a.Star == nil && a.Names == nil)
			a.Pos = append(a.Pos, p.expression())
		}
	})
	return a
}

// filter reads a filter's name and arguments.
func (p *parser) filter(x Node) *Filter {
	defer p.ascend(p.depth)
	n := &Filter{At: p.line(), X: x, Name: p.name()}
	for p.skip(".") {
		p.descend()
		n.Name += "." + p.name()
	}
	if p.at("(") {
		n.Args = p.arguments()
	}
	return n
}

// filters reads any number of "|filter" after x.
func (p *parser) filters(x Node) Node {
	defer p.ascend(p.depth)
	for ; p.skip("|"); p.descend() {
		x = p.filter(x)
	}
	return x
}

func (p *parser) test(x Node) Node {
	negated := p.skip("not")
	n := p.filter(x)
	n.Test = true
	next := p.peek().kind
	bare := next == word || next == quoted || next == number || p.at("[", "{")
	if bare && !p.at("else", "or", "and") && !n.bracketed {
		if p.at("is") {
			p.fail("You cannot chain multiple tests with is")
		}
		n.Pos = []Node{p.postfix(p.primary())}
	}
	if negated {
		return &Unary{n.At, "not", n}
	}
	return n
}
