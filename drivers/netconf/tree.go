package netconf

import (
	"crypto/sha256"
	"encoding/xml"
	"strings"

	protocol "saltgate/drivers/transport/netconf"
	"saltgate/drivers/xmlreply"
)

// element is a node of configuration, known by what it means and not by its prefixes or indent.
type element struct {
	*xmlreply.Node
	name  xml.Name
	value string
	// operation is that of an edit. Any other instruction, such as where to insert, counts as "other".
	operation string
	inner     []*element
	// digest stands for the name, the value and all that is inside.
	digest [sha256.Size]byte
}

func tree(nodes []*xmlreply.Node) []*element {
	elements := make([]*element, len(nodes))
	for i, n := range nodes {
		e := &element{Node: n, name: xml.Name{Space: n.Namespace(n.Prefix()), Local: n.Name}}
		if n.IsLeaf() {
			e.value = meaning(n, e.name.Space)
		} else {
			e.inner = tree(n.Children)
		}
		e.readAttrs()
		summed := []byte(e.name.Space + "\x00" + e.name.Local + "\x00" + e.value + "\x00")
		for _, child := range e.inner {
			summed = append(summed, child.digest[:]...)
		}
		e.digest, elements[i] = sha256.Sum256(summed), e
	}
	return elements
}

// meaning returns a leaf's value. That of an identity has its module's namespace in place of the prefix.
func meaning(leaf *xmlreply.Node, own string) string {
	text := leaf.Text("")
	prefix, name, qualified := strings.Cut(text, ":")
	switch namespace := leaf.Namespace(prefix); {
	case text == "":
		return ""
	case len(leaf.Children) > 0:
		return leaf.Inner()
	case !qualified || prefix == "" || namespace == "":
		return leaf.Content
	case namespace == own:
		return name
	default:
		return namespace + "\x00" + name
	}
}

func (e *element) readAttrs() {
	for _, attr := range e.Attrs {
		if _, declares := xmlreply.Declares(attr); declares {
			continue
		}
		switch namespace := e.Namespace(attr.Name.Space); {
		case attr.Name.Local == "operation" && (attr.Name.Space == "" || namespace == protocol.Base):
			if e.operation == "" {
				e.operation = attr.Value
			}
		case attr.Name.Space == "":
			e.value += "\x00" + attr.Name.Local + "=" + attr.Value
		case namespace == "urn:ietf:params:xml:ns:yang:1":
			e.operation = "other"
		}
	}
}

// key returns what tells the element from others of its name, or nil. The keys
// of a list's entry come first, so this is the first of them if it is one.
func (e *element) key() *element {
	if len(e.inner) > 0 && e.inner[0].isSetting() {
		return e.inner[0]
	}
	return nil
}

// isSetting reports whether the element is a leaf with a value and no instruction.
func (e *element) isSetting() bool { return e.inner == nil && e.value != "" && e.operation == "" }

// byName groups siblings, and returns their names in order.
func byName(siblings []*element) (names []xml.Name, groups map[xml.Name][]*element) {
	groups = map[xml.Name][]*element{}
	for _, e := range siblings {
		if groups[e.name] == nil {
			names = append(names, e.name)
		}
		groups[e.name] = append(groups[e.name], e)
	}
	return names, groups
}
