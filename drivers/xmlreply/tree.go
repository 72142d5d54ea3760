package xmlreply

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strings"
)

// builder makes the tree. The open elements share one stack for their children, and one for their text after its first piece.
type builder struct {
	text    string
	failure *error
	// tag is the start tag being read, unless that is an instruction.
	tag         tag
	instruction bool
	// expected is no less than the number of elements.
	expected int
	// spare and lists are allocated in batches, for nodes and for their Children.
	spare    []Node
	lists    []*Node
	open     []opened
	children []*Node
	content  []byte
}

type tag struct {
	name  xml.Name
	attrs []xml.Attr
	from  int
}

// opened is an element, and where its parts begin in the text and on the stacks.
type opened struct {
	*Node
	outer, inner      int
	children, content int
}

func (b *builder) start(t tag, to int) error {
	if len(b.open) > maxDepth {
		return fmt.Errorf("it is nested past the limit of %d levels", maxDepth)
	}
	if len(b.spare) == 0 {
		b.spare = make([]Node, min(b.expected/2+1, batch))
	}
	n := &b.spare[0]
	b.spare = b.spare[1:]
	n.Name, n.Prefix, n.Parent, n.failure = t.name.Local, t.name.Space, b.open[len(b.open)-1].Node, b.failure
	n.Attrs = t.attrs
	b.children = append(b.children, n)
	b.open = append(b.open, opened{n, t.from, to, len(b.children), len(b.content)})
	return nil
}

// add takes a piece of text, unless it is the indent after a child.
func (b *builder) add(text string) {
	switch top := &b.open[len(b.open)-1]; {
	case len(b.children) > top.children && strings.TrimSpace(text) == "":
	case top.Content == "":
		top.Content = text
	default:
		b.content = append(b.content, text...)
	}
}

func (b *builder) end(name xml.Name, from, to int) error {
	top := &b.open[len(b.open)-1]
	if len(b.open) == 1 || name.Local != top.Name || name.Space != top.Prefix {
		return fmt.Errorf("<%s> is closed by </%s>", top.Name, name.Local)
	}
	top.Inner, top.Outer = b.text[top.inner:from], b.text[top.outer:to]
	if more := b.content[top.content:]; len(more) > 0 {
		top.Content += string(more)
	}
	if count := len(b.children) - top.children; count > 0 {
		if len(b.lists) < count {
			b.lists = make([]*Node, max(count, min(b.expected, batch)))
		}
		top.Children, b.lists = b.lists[:count:count], b.lists[count:]
		copy(top.Children, b.children[top.children:])
	}
	b.open, b.children, b.content = b.open[:len(b.open)-1], b.children[:top.children], b.content[:top.content]
	return nil
}

func (b *builder) root() (*Node, error) {
	if len(b.open) > 1 || len(b.children) != 1 {
		return nil, errors.New("the XML is not one whole element")
	}
	b.children[0].Parent = nil
	return b.children[0], nil
}
