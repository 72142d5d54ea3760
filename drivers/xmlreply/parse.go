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
	b := &builder{expected: strings.Count(text, "<"), open: []opened{{Node: &Node{}}}, failure: new(error)}
	if b.expected > maxElements && b.expected-strings.Count(text, "</") > maxElements {
		return nil, fmt.Errorf("the XML is past the limit of %d million elements", maxElements/1_000_000)
	}
	b.text = legal(text)
	decoder := xml.NewDecoder(strings.NewReader(b.text))
	// NETCONF is UTF-8, whatever a device declares.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	for {
		from := int(decoder.InputOffset())
		token, err := decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			err = b.start(token.Name, token.Attr, from, int(decoder.InputOffset()))
		case xml.CharData:
			b.add(token, b.text[from:decoder.InputOffset()])
		case xml.EndElement:
			err = b.end(token.Name, from, int(decoder.InputOffset()))
		}
		if errors.Is(err, io.EOF) {
			return b.root()
		} else if err != nil {
			return nil, err
		}
	}
}

// legal replaces the bytes that XML does not allow.
func legal(text string) string {
	return strings.Map(func(r rune) rune {
		if !Allows(r) {
			return utf8.RuneError
		}
		return r
	}, text)
}

// builder makes the tree. The open elements share one stack for their children, and one for their text after its first piece.
type builder struct {
	text    string
	failure *error
	// expected is no less than the number of elements.
	expected int
	// spare and lists are allocated in batches, for nodes and for their Children.
	spare    []Node
	lists    []*Node
	open     []opened
	children []*Node
	content  []byte
}

// opened is an element, and where its parts begin in the text and on the stacks.
type opened struct {
	*Node
	outer, inner      int
	children, content int
}

func (b *builder) start(name xml.Name, attrs []xml.Attr, from, to int) error {
	if len(b.open) > maxDepth {
		return fmt.Errorf("the XML is nested past the limit of %d levels", maxDepth)
	}
	if len(b.spare) == 0 {
		b.spare = make([]Node, min(b.expected/2+1, batch))
	}
	n := &b.spare[0]
	b.spare = b.spare[1:]
	n.Name, n.Prefix, n.Parent, n.failure = name.Local, name.Space, b.open[len(b.open)-1].Node, b.failure
	if len(attrs) > 0 {
		n.Attrs = attrs
	}
	b.children = append(b.children, n)
	b.open = append(b.open, opened{n, from, to, len(b.children), len(b.content)})
	return nil
}

// add takes a piece of text, unless it is the indent after a child. Where decoding changed nothing, the reply's memory is shared.
func (b *builder) add(text []byte, written string) {
	switch top := &b.open[len(b.open)-1]; {
	case len(b.children) > top.children && len(bytes.TrimSpace(text)) == 0:
	case top.Content == "" && string(text) == written:
		top.Content = written
	case top.Content == "":
		top.Content = string(text)
	default:
		b.content = append(b.content, text...)
	}
}

func (b *builder) end(name xml.Name, from, to int) error {
	top := &b.open[len(b.open)-1]
	if name.Local != top.Name || name.Space != top.Prefix {
		return fmt.Errorf("the XML is broken: <%s> is closed by </%s>", top.Name, name.Local)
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
