package xmlreply

import (
	"encoding/xml"
	"slices"
	"strings"
)

var (
	textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")
	attrEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "\r", "&#13;", "\n", "&#10;", "\t", "&#9;")
)

// EscapeLines is Escape for an element's text only. It leaves line ends and quotes as they are.
func EscapeLines(text string) string { return textEscaper.Replace(text) }

// Nest puts XML inside the elements of a path such as "a/b". The first is in the namespace, unless that is "".
func Nest(namespace, path string, inner ...string) string {
	name, rest, deeper := strings.Cut(path, "/")
	start, body := "<"+name, strings.Join(inner, "")
	if namespace != "" {
		start += ` xmlns="` + Escape(namespace) + `"`
	}
	if deeper {
		body = Nest("", rest, body)
	}
	if body == "" {
		return start + "/>"
	}
	return start + ">" + body + "</" + name + ">"
}

// Format prints an element as a document of its own, indented as lxml does it,
// with the namespaces that it inherits and without comments.
func (n *Node) Format() string {
	var out strings.Builder
	if n != nil {
		out.Grow(len(n.Outer()))
		n.format(&out, n.OwnAttrs(), 0)
	}
	return out.String()
}

func (n *Node) format(out *strings.Builder, attrs []xml.Attr, depth int) {
	indent := strings.Repeat("  ", depth)
	out.WriteString(indent)
	if n.IsLeaf() {
		out.WriteString(n.Leaf(attrs))
	} else {
		out.WriteString(n.StartTag(attrs))
		out.WriteByte('\n')
		for _, child := range n.Children {
			child.format(out, child.Attrs, depth+1)
		}
		out.WriteString(indent)
		out.WriteString(n.EndTag())
	}
	out.WriteByte('\n')
}

// IsLeaf reports whether the element has text of its own, or nothing at all.
func (n *Node) IsLeaf() bool { return len(n.Children) == 0 || strings.TrimSpace(n.Content) != "" }

// Leaf prints the whole element unindented, with the given attributes.
func (n *Node) Leaf(attrs []xml.Attr) string {
	start := n.StartTag(attrs)
	switch {
	case len(n.Children) > 0:
		return start + n.Inner() + n.EndTag()
	case n.Content == "":
		return start[:len(start)-1] + "/>"
	}
	return start + EscapeLines(n.Content) + n.EndTag()
}

// StartTag prints it with the given attributes.
func (n *Node) StartTag(attrs []xml.Attr) string {
	var listed strings.Builder
	for _, attr := range attrs {
		listed.WriteString(" " + qualified(attr.Name.Space, attr.Name.Local) + `="` + attrEscaper.Replace(attr.Value) + `"`)
	}
	return "<" + qualified(n.Prefix(), n.Name) + listed.String() + ">"
}

// EndTag prints it.
func (n *Node) EndTag() string { return "</" + qualified(n.Prefix(), n.Name) + ">" }

func qualified(prefix, name string) string {
	if prefix == "" {
		return name
	}
	return prefix + ":" + name
}

// Declares returns the prefix for which an attribute declares a namespace, if it does.
func Declares(attr xml.Attr) (prefix string, ok bool) {
	if attr.Name.Space == "xmlns" {
		return attr.Name.Local, true
	}
	return "", attr.Name == xml.Name{Local: "xmlns"}
}

// OwnAttrs returns the attributes that the element needs to stand alone: its own, and the declarations that it inherits.
func (n *Node) OwnAttrs() []xml.Attr {
	attrs := slices.Clone(n.Attrs)
	inherit := func(wanted func(prefix string) bool) {
		for outer := n.Parent; outer != nil; outer = outer.Parent {
			for _, attr := range outer.Attrs {
				prefix, ok := Declares(attr)
				if ok && wanted(prefix) && !slices.ContainsFunc(attrs, func(a xml.Attr) bool { return a.Name == attr.Name }) {
					attrs = append(attrs, attr)
				}
			}
		}
	}
	inherit(func(prefix string) bool { return prefix == n.Prefix() })
	inherit(func(string) bool { return true })
	return attrs
}

// FormatAll is Format for each of the elements.
func FormatAll(nodes []*Node) string {
	var out strings.Builder
	for _, n := range nodes {
		out.WriteString(n.Format())
	}
	return out.String()
}
