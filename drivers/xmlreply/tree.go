package xmlreply

import (
	"encoding/xml"
	"errors"
	"fmt"
	"strings"
)

// builder makes the tree. The open elements share one stack for their children, and one for their text after its first piece.
type builder struct {
	*document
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
	// name is as it was written, with any prefix.
	name  string
	attrs []xml.Attr
	from  int
}

// opened is an element, and where its parts begin on the stacks.
type opened struct {
	*Node
	name              string
	children, content int
}

func (b *builder) start(to int) error {
	t := &b.tag
	if len(b.open) > maxDepth {
		return fmt.Errorf("it is nested past the limit of %d levels", maxDepth)
	}
	if len(b.spare) == 0 {
		b.spare = make([]Node, min(b.expected/2+1, batch))
	}
	n := &b.spare[0]
	b.spare = b.spare[1:]
	n.Name, n.Attrs, n.Parent, n.document = nameOf(t.name).Local, t.attrs, b.open[len(b.open)-1].Node, b.document
	n.outer.from, n.inner.from, n.local = uint32(t.from), uint32(to), uint32(t.from+len("<")+len(t.name)-len(n.Name))
	b.children = append(b.children, n)
	b.open = append(b.open, opened{n, t.name, len(b.children), len(b.content)})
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

func (b *builder) end(name string, from, to int) error {
	top := &b.open[len(b.open)-1]
	if len(b.open) == 1 || name != top.name {
		return fmt.Errorf("<%s> is closed by </%s>", top.name, name)
	}
	top.inner.to, top.outer.to = uint32(from), uint32(to)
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
