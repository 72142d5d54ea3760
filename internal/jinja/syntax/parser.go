package syntax

import (
	"slices"
	"strings"
)

// Parse returns a template's statements. The error for a mistake in it is an *Error.
func Parse(source string, o Options) (body []Node, err error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	defer Recover(&err)
	p := &parser{tokens: lex(source, o)}
	return p.statements("", nil), nil
}

type parser struct {
	// tokens are those not yet read. The last, endOfFile, is never consumed.
	tokens []token
	depth  int
}

func (t token) String() string {
	switch t.kind {
	case word, operator:
		return t.text
	case number:
		return "number"
	case quoted:
		return "string"
	case blockEnd:
		return "end of statement block"
	case variableEnd:
		return "end of print statement"
	}
	return "end of template"
}

// is reports whether the token is that word or operator.
func (t token) is(text string) bool { return t.text == text && (t.kind == word || t.kind == operator) }

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) second() token { return p.tokens[min(1, len(p.tokens)-1)] }

func (p *parser) line() At { return p.tokens[0].line }

func (p *parser) at(texts ...string) bool { return slices.ContainsFunc(texts, p.peek().is) }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != endOfFile {
		p.tokens = p.tokens[1:]
	}
	return t
}

// skip consumes a word or an operator, if it comes next.
func (p *parser) skip(text string) bool {
	found := p.at(text)
	if found {
		p.next()
	}
	return found
}

// skipBoth consumes two words, if both come next.
func (p *parser) skipBoth(first, second string) bool {
	return p.second().is(second) && p.skip(first) && p.skip(second)
}

func (p *parser) fail(format string, args ...any) { panic(Errorf(int(p.line()), format, args...)) }

func (p *parser) expected(what string) {
	if p.peek().kind == endOfFile {
		p.fail("unexpected end of template, expected '%s'.", what)
	}
	p.fail("expected token '%s', got '%s'", what, p.peek())
}

func (p *parser) expect(text string) {
	if !p.skip(text) {
		p.expected(text)
	}
}

func (p *parser) expectEnd(end kind) {
	if p.peek().kind != end {
		p.expected(token{kind: end}.String())
	}
	p.next()
}

func (p *parser) name() string {
	if p.peek().kind != word {
		p.expected("name")
	}
	return p.next().text
}

// descend counts one level of the tree, and returns the depth to go back to.
// Everything that later walks the tree recurses, and relies on this limit.
func (p *parser) descend() int {
	if p.depth++; p.depth > MaxDepth {
		p.fail("the template is nested past the limit of %d levels", MaxDepth)
	}
	return p.depth - 1
}

func (p *parser) ascend(depth int) { p.depth = depth }

// statements reads up to one of the tags in ends, whose name it leaves unread.
func (p *parser) statements(opened string, ends []string) (body []Node) {
	defer p.ascend(p.descend())
	hint := func() string {
		if opened == "" {
			return ""
		}
		return " Jinja was looking for the following tags: '" + strings.Join(ends, "' or '") +
			"'. The innermost block that needs to be closed is '" + opened + "'."
	}
	for {
		switch t := p.next(); t.kind {
		case data:
			body = append(body, &Text{t.line, t.text})
		case variableBegin:
			body = append(body, &Print{p.line(), p.tuple(p.expression)})
			p.expectEnd(variableEnd)
		case blockBegin:
			if p.at(ends...) {
				return body
			}
			if p.peek().kind != word {
				p.fail("tag name expected")
			}
			tag := p.next()
			nodes, known := p.statement(tag)
			if !known {
				panic(Errorf(int(tag.line), "Encountered unknown tag '%s'.%s", tag.text, hint()))
			}
			body = append(body, nodes...)
			p.expectEnd(blockEnd)
		default:
			if opened != "" {
				p.fail("Unexpected end of template.%s", hint())
			}
			return body
		}
	}
}

// body finishes a tag and reads what it encloses. It returns the name of the tag that ended that.
func (p *parser) body(opened string, ends ...string) (body []Node, end string) {
	p.skip(":")
	p.expectEnd(blockEnd)
	body = p.statements(opened, ends)
	return body, p.next().text
}

// enclosed is body for a tag that only "end" and its own name can end.
func (p *parser) enclosed(opened string) []Node {
	body, _ := p.body(opened, "end"+opened)
	return body
}

// separated reads a list with commas, up to and including closing.
func (p *parser) separated(closing string, item func()) {
	for first := true; !p.skip(closing); first = false {
		if !first {
			if p.expect(","); p.skip(closing) {
				return
			}
		}
		item()
	}
}

// untilEnd reads a list with commas, up to the end of the tag.
func (p *parser) untilEnd(item func()) {
	for first := true; p.peek().kind != blockEnd; first = false {
		if !first {
			p.expect(",")
		}
		item()
	}
}
