// Package xmlreply reads a device's XML by local names, since devices differ,
// release by release, in their namespaces.
//
// A value that is there but cannot be read gives zero and is remembered, so
// that a parser checks Err once, at the end.
package xmlreply

import (
	"encoding/xml"
	"strings"
)

// Node is an XML element. A nil *Node reads as empty.
type Node struct {
	// Name is the local name.
	Name string
	// Attrs have their prefix in Name.Space.
	Attrs []xml.Attr
	// Parent is nil for the root.
	Parent   *Node
	Children []*Node
	// Content is the element's own text, decoded and not trimmed.
	Content string

	// A reply has many nodes, so the rest is offsets in its text.
	document     *document
	inner, outer span
	// local is where Name starts.
	local uint32
}

type span struct{ from, to uint32 }

type document struct {
	text    string
	failure error
}

// Inner returns the XML between the element's tags, as it was written.
func (n *Node) Inner() string { return n.document.text[n.inner.from:n.inner.to] }

// Outer is Inner with the tags.
func (n *Node) Outer() string { return n.document.text[n.outer.from:n.outer.to] }

// Prefix returns what stood before the name.
func (n *Node) Prefix() string {
	return strings.TrimSuffix(n.document.text[n.outer.from+1:n.local], ":")
}

// Allows reports whether XML can carry a character.
func Allows(r rune) bool {
	return (r >= ' ' || r == '\t' || r == '\n' || r == '\r') && r != 0xFFFE && r != 0xFFFF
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
	text := strings.TrimSpace(n.Content)
	// A short value that is kept, as a grain is, must not keep the whole reply in memory.
	if len(text) < 4096 {
		return strings.Clone(text)
	}
	return text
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
