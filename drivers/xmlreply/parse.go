package xmlreply

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

const (
	// maxDepth is the deepest nesting of elements.
	maxDepth = 200
	// maxElements bounds memory, since an element takes forty times its shortest text.
	maxElements = 5_000_000
	// batch is how many nodes are allocated at once.
	batch = 128
)

// Parse reads a document, and returns its root. Bytes that XML does not allow are replaced.
func Parse(text string) (*Node, error) {
	b := builder{expected: strings.Count(text, "<") - strings.Count(text, "</"), open: []opened{{Node: &Node{}}}, failure: new(error)}
	if b.expected > maxElements {
		return nil, fmt.Errorf("the XML is past the limit of %d million elements", maxElements/1_000_000)
	}
	b.text = strings.Map(legal, text)
	decoder := xml.NewDecoder(strings.NewReader(b.text))
	// NETCONF is UTF-8, whatever a device declares.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	for {
		from := decoder.InputOffset()
		token, err := decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			err = b.start(token, from, decoder.InputOffset())
		case xml.CharData:
			if len(b.children) == b.open[len(b.open)-1].children || len(bytes.TrimSpace(token)) > 0 {
				b.content = append(b.content, token...)
			}
		case xml.EndElement:
			err = b.end(token, from, decoder.InputOffset())
		}
		if errors.Is(err, io.EOF) {
			return b.root()
		} else if err != nil {
			return nil, err
		}
	}
}

func legal(r rune) rune {
	if !Allows(r) {
		return utf8.RuneError
	}
	return r
}

// builder makes the tree. The open elements share one stack for their children and one for their text.
type builder struct {
	text     string
	failure  *error
	expected int
	spare    []Node
	open     []opened
	children []*Node
	content  []byte
}

// opened is an element, and where its parts begin in the text and on the stacks.
type opened struct {
	*Node
	outer, inner      int64
	children, content int
}

func (b *builder) start(tag xml.StartElement, from, to int64) error {
	if len(b.open) > maxDepth {
		return fmt.Errorf("the XML is nested past the limit of %d levels", maxDepth)
	}
	if len(b.spare) == 0 {
		b.spare = make([]Node, min(max(b.expected, 1), batch))
	}
	n := &b.spare[0]
	b.spare = b.spare[1:]
	n.Name, n.Prefix, n.Attrs, n.Parent, n.failure = tag.Name.Local, tag.Name.Space, tag.Attr, b.open[len(b.open)-1].Node, b.failure
	b.children = append(b.children, n)
	b.open = append(b.open, opened{n, from, to, len(b.children), len(b.content)})
	return nil
}

func (b *builder) end(tag xml.EndElement, from, to int64) error {
	top := b.open[len(b.open)-1]
	if tag.Name.Local != top.Name || tag.Name.Space != top.Prefix {
		return fmt.Errorf("the XML is broken: <%s> is closed by </%s>", top.Name, tag.Name.Local)
	}
	top.Inner, top.Outer, top.Content = b.text[top.inner:from], b.text[top.outer:to], string(b.content[top.content:])
	top.Children = append(top.Children, b.children[top.children:]...)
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
