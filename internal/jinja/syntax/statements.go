package syntax

import (
	"slices"
	"strings"

	"saltgate/internal/jinja/py"
)

// statement reads the rest of the statement that tag names, but for its last "%}".
func (p *parser) statement(tag token) (nodes []Node, known bool) {
	var n Node
	switch at := tag.line; tag.text {
	case "if":
		n = p.ifStatement(at)
	case "for":
		n = p.forStatement(at)
	case "break", "continue":
		n = &Jump{at, tag.text == "break"}
	case "set":
		n = p.setStatement(at)
	case "do":
		n = &Do{at, p.tuple(p.expression)}
	case "print":
		p.untilEnd(func() { nodes = append(nodes, &Print{at, p.expression()}) })
		return nodes, true
	case "filter":
		n = &Capture{At: at, X: p.filters(p.filter(&Captured{at})), Body: p.enclosed("filter")}
	case "with":
		n = p.withStatement(at)
	case "autoescape":
		if on, ok := p.expression().(*Const); !ok || on.Value != false {
			p.fail("autoescape is not supported: use the escape filter")
		}
		n = &With{At: at, Body: p.enclosed("autoescape")}
	case "macro":
		m := &Macro{At: at, Name: p.variable().Name}
		p.signature(m)
		m.Body, n = p.enclosed("macro"), m
	case "call":
		n = p.callStatement(at)
	case "block":
		n = p.blockStatement(at)
	case "extends":
		n = &Extends{at, p.expression()}
	case "include":
		include := &Include{At: at, Template: p.expression(), IgnoreMissing: p.skipBoth("ignore", "missing"), WithContext: true}
		p.contextModifier(&include.WithContext)
		n = include
	case "import":
		n = p.importStatement(at)
	case "from":
		n = p.fromStatement(at)
	default:
		return p.saltStatement(tag)
	}
	return []Node{n}, true
}

// saltStatement reads one of Salt's tags, as the plain statements that it stands for.
func (p *parser) saltStatement(tag token) (nodes []Node, known bool) {
	_, format, _ := strings.Cut(tag.text, "_")
	at := tag.line
	switch tag.text {
	case "load_yaml", "load_json", "load_text":
		p.expect("as")
		target := p.target(p.primary)
		body, _ := p.body(tag.text, "endload")
		text := &Call{At: at, Fn: &Macro{At: at, Body: body}}
		return []Node{&Set{at, target, &Filter{At: at, X: text, Name: tag.text}}}, true
	case "import_yaml", "import_json", "import_text":
		n := p.importStatement(at)
		loaded := &Filter{At: at, X: &Name{At: at, Name: n.Targets[0]}, Name: "load_" + format}
		return []Node{n, &Set{at, &Name{at, n.Targets[0], true}, loaded}}, true
	case "profile":
		p.expect("as")
		label := &Do{at, p.expression()}
		return append([]Node{label}, p.enclosed("profile")...), true
	}
	return nil, false
}

func (p *parser) ifStatement(at At) Node {
	n := &If{At: at}
	for {
		n.Tests = append(n.Tests, p.tuple(p.or))
		body, end := p.body("if", "elif", "else", "endif")
		n.Bodies = append(n.Bodies, body)
		if end == "else" {
			n.Else = p.enclosed("if")
		}
		if end != "elif" {
			return n
		}
	}
}

func (p *parser) forStatement(at At) Node {
	n := &For{At: at, Target: p.target(p.primary)}
	p.expect("in")
	n.Iter = p.tuple(p.or)
	if p.skip("if") {
		n.Test = p.expression()
	}
	n.Recursive = p.skip("recursive")
	var end string
	if n.Body, end = p.body("for", "endfor", "else"); end == "else" {
		n.Else = p.enclosed("for")
	}
	return n
}

func (p *parser) setStatement(at At) Node {
	target := p.target(func() Node {
		n := p.primary()
		if name, ok := n.(*Name); ok && p.skip(".") {
			return &Field{name.At, name.Name, p.name()}
		}
		return n
	})
	if p.skip("=") {
		return &Set{at, target, p.tuple(p.expression)}
	}
	return &Capture{at, target, p.filters(&Captured{at}), p.enclosed("set")}
}

func (p *parser) withStatement(at At) Node {
	n := &With{At: at}
	p.untilEnd(func() {
		n.Targets = append(n.Targets, p.target(p.primary))
		p.expect("=")
		n.Values = append(n.Values, p.expression())
	})
	n.Body = p.enclosed("with")
	return n
}

// target reads what is assigned to: an item, or a tuple of them.
func (p *parser) target(item func() Node) Node {
	target := p.tuple(item)
	Walk(func(n Node) bool {
		switch n := n.(type) {
		case *Name:
			n.Store = true
		case *Tuple, *Field:
		default:
			p.fail("can only assign to names")
		}
		return true
	}, target)
	return target
}

// variable reads a name that is being defined.
func (p *parser) variable() *Name {
	n := &Name{p.line(), p.name(), true}
	if _, reserved := constant(n.Name); reserved {
		p.fail("can't assign to '%s'", n.Name)
	}
	return n
}

func (p *parser) signature(m *Macro) {
	p.expect("(")
	seen := map[string]bool{}
	for !p.skip(")") {
		if len(m.Params) > 0 {
			p.expect(",")
		}
		param := p.variable()
		if seen[param.Name] {
			p.fail("duplicate argument '%s' in macro definition", param.Name)
		}
		seen[param.Name], m.Params = true, append(m.Params, param)
		if p.skip("=") {
			m.Defaults = append(m.Defaults, p.expression())
		} else if len(m.Defaults) > 0 {
			p.fail("non-default argument follows default argument")
		}
	}
}

func (p *parser) callStatement(at At) Node {
	caller := &Macro{At: at}
	if p.at("(") {
		p.signature(caller)
	}
	call, ok := p.expression().(*Call)
	if !ok {
		p.fail("expected call")
	}
	caller.Body = p.enclosed("call")
	return &CallBlock{at, call, caller}
}

func (p *parser) blockStatement(at At) Node {
	n := &Block{At: at, Name: p.name(), Scoped: p.skip("scoped"), Required: p.skip("required")}
	if p.at("-") {
		p.fail("Block names in Jinja have to be valid Python identifiers and may not contain hyphens, use an underscore instead.")
	}
	n.Body = p.enclosed("block")
	hasContent := func(n Node) bool {
		text, ok := n.(*Text)
		return !ok || strings.TrimFunc(text.Text, py.IsSpace) != ""
	}
	if n.Required && slices.ContainsFunc(n.Body, hasContent) {
		p.fail("Required blocks can only contain comments or whitespace")
	}
	p.skip(n.Name)
	return n
}

// contextModifier reads "with context" or "without context", if one comes next.
func (p *parser) contextModifier(with *bool) bool {
	switch {
	case p.skipBoth("with", "context"):
		*with = true
	case p.skipBoth("without", "context"):
		*with = false
	default:
		return false
	}
	return true
}

func (p *parser) importStatement(at At) *Import {
	n := &Import{At: at, Template: p.expression()}
	p.expect("as")
	n.Targets = []string{p.variable().Name}
	p.contextModifier(&n.WithContext)
	return n
}

func (p *parser) fromStatement(at At) Node {
	n := &Import{At: at, Template: p.expression(), Names: []string{}}
	p.expect("import")
	for !p.contextModifier(&n.WithContext) {
		name := p.variable().Name
		if strings.HasPrefix(name, "_") {
			p.fail("names starting with an underline can not be imported")
		}
		n.Names = append(n.Names, name)
		if p.skip("as") {
			name = p.variable().Name
		}
		n.Targets = append(n.Targets, name)
		if p.contextModifier(&n.WithContext) || !p.skip(",") {
			break
		}
	}
	return n
}
