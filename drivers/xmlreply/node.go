// Package xmlreply reads a device's XML by local names, since devices differ,
// release by release, in their namespaces.
//
// A value that is there but cannot be read gives zero and is remembered, so
// that a parser checks Err once, at the end.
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

// maxDepth is the deepest nesting of elements.
const maxDepth = 200

// Node is an XML element. A nil *Node reads as empty.
type Node struct {
	// Name is the local name, and Prefix what stood before it.
	Name, Prefix string
	// Attrs have their prefix in Name.Space.
	Attrs []xml.Attr
	// Parent is nil for the root.
	Parent   *Node
	Children []*Node
	// Content is the element's own text, decoded and not trimmed.
	Content string
	// Inner is the XML between its tags, and Outer includes them, both as they were written.
	Inner, Outer string

	failure *error
}

// Parse reads a document, and returns its root. Bytes that XML does not allow are replaced.
func Parse(text string) (*Node, error) {
	text = strings.Map(legal, text)
	decoder := xml.NewDecoder(strings.NewReader(text))
	// NETCONF is UTF-8, whatever a device declares.
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil }
	type opened struct {
		*Node
		outer, inner int64
		content      []byte
	}
	open := []opened{{Node: &Node{}}}
	failure := new(error)
	for {
		before := decoder.InputOffset()
		token, err := decoder.RawToken()
		top := &open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if len(open) > maxDepth {
				return nil, fmt.Errorf("the XML is nested past the limit of %d levels", maxDepth)
			}
			child := &Node{Name: token.Name.Local, Prefix: token.Name.Space, Attrs: token.Attr, Parent: top.Node, failure: failure}
			top.Children = append(top.Children, child)
			open = append(open, opened{Node: child, outer: before, inner: decoder.InputOffset()})
		case xml.CharData:
			if len(top.Children) == 0 || len(bytes.TrimSpace(token)) > 0 {
				top.content = append(top.content, token...)
			}
		case xml.EndElement:
			if token.Name.Local != top.Name || token.Name.Space != top.Prefix {
				return nil, fmt.Errorf("the XML is broken: <%s> is closed by </%s>", top.Name, token.Name.Local)
			}
			top.Inner, top.Outer, top.Content = text[top.inner:before], text[top.outer:decoder.InputOffset()], string(top.content)
			open = open[:len(open)-1]
		case nil:
			if !errors.Is(err, io.EOF) {
				return nil, err
			}
			if len(open) > 1 || len(top.Children) != 1 {
				return nil, errors.New("the XML is not one whole element")
			}
			top.Children[0].Parent = nil
			return top.Children[0], nil
		}
	}
}

// Allows reports whether XML can carry a character.
func Allows(r rune) bool {
	return (r >= ' ' || r == '\t' || r == '\n' || r == '\r') && r != 0xFFFE && r != 0xFFFF
}

func legal(r rune) rune {
	if !Allows(r) {
		return utf8.RuneError
	}
	return r
}

// Escape makes text safe inside an element or a quoted attribute.
func Escape(text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text))
	return escaped.String()
}

// Element returns an element that holds text.
func Element(name, text string) string { return "<" + name + ">" + Escape(text) + "</" + name + ">" }

// Find returns the first element at a path of names, such as "a/b", or nil. A
// step "*" is any child, and an empty step, as in "//b" or "a//b", any depth.
func (n *Node) Find(path string) (found *Node) {
	n.walk(strings.TrimPrefix(path, "/"), func(match *Node) bool {
		found = match
		return false
	})
	return found
}

// All returns every element at a path, in the document's order.
func (n *Node) All(path string) (found []*Node) {
	n.walk(strings.TrimPrefix(path, "/"), func(match *Node) bool {
		found = append(found, match)
		return true
	})
	return found
}

func (n *Node) walk(path string, yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	rest, deep := strings.CutPrefix(path, "/")
	step, rest, more := strings.Cut(rest, "/")
	for _, child := range n.Children {
		if step == child.Name || step == "*" {
			if more && !child.walk(rest, yield) || !more && !yield(child) {
				return false
			}
		}
		if deep && !child.walk(path, yield) {
			return false
		}
	}
	return true
}

// Text returns the trimmed text of the first element at a path, or of n itself for "".
func (n *Node) Text(path string) string {
	if path != "" {
		n = n.Find(path)
	}
	if n == nil {
		return ""
	}
	return strings.TrimSpace(n.Content)
}

// Attr returns an attribute by its local name, or "".
func (n *Node) Attr(name string) string {
	if n != nil {
		for _, attr := range n.Attrs {
			if attr.Name.Local == name && attr.Name.Space != "xmlns" {
				return attr.Value
			}
		}
	}
	return ""
}

// Namespace returns what a prefix stands for at n, or the default namespace for "".
func (n *Node) Namespace(prefix string) string {
	for ; n != nil; n = n.Parent {
		for _, attr := range n.Attrs {
			if declared, ok := Declares(attr); ok && declared == prefix {
				return attr.Value
			}
		}
	}
	return ""
}
