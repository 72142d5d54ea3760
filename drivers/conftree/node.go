package conftree

import (
	"iter"
	"slices"
	"strings"
)

// Node is a statement and those under it. The zero value is an empty root.
// Only reading methods may be called on one node at the same time.
type Node struct {
	text                    string
	parent                  *Node
	first, last, prev, next *Node
	count                   int
	// index is nil while there are few children.
	index *index
}

type index struct {
	byText map[string]*Node
	// byPrefix lists the children that begin with each run of whole words. It
	// is built when first needed, and may still list removed children.
	byPrefix map[string][]*Node
}

const fewChildren = 16

// Text returns the statement, which is "" for a root.
func (n *Node) Text() string { return n.text }

// Parent returns the enclosing node, or nil for a root.
func (n *Node) Parent() *Node { return n.parent }

// Len returns the number of children.
func (n *Node) Len() int { return n.count }

// Children yields the children in order. The one in hand may be removed.
func (n *Node) Children() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for child := n.first; child != nil; {
			next := child.next
			if !yield(child) {
				return
			}
			child = next
		}
	}
}

// Child returns the child with that text, or nil.
func (n *Node) Child(text string) *Node {
	if n.index != nil {
		return n.index.byText[text]
	}
	for child := n.first; child != nil; child = child.next {
		if child.text == text {
			return child
		}
	}
	return nil
}

// Value returns the rest of the first child that begins with the given words.
func (n *Node) Value(words string) (string, bool) {
	for child := n.first; child != nil; child = child.next {
		if beginsWith(child.text, words) {
			return strings.TrimLeft(child.text[len(words):], " \n"), true
		}
	}
	return "", false
}

// ValueOr is Value for a setting that has a default.
func (n *Node) ValueOr(words, usual string) string {
	if text, ok := n.Value(words); ok {
		return text
	}
	return usual
}

// Under yields the children that begin with the given words and go on, by the rest of their text.
func (n *Node) Under(words string) iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		prefix := words + " "
		for child := range n.Children() {
			if rest, ok := strings.CutPrefix(child.text, prefix); ok && !yield(rest, child) {
				return
			}
		}
	}
}

// Add returns the child with that text, which it appends if there is none.
func (n *Node) Add(text string) *Node {
	if child := n.Child(text); child != nil {
		return child
	}
	return n.insert(text, n.last)
}

func (n *Node) insert(text string, after *Node) *Node {
	child := &Node{text: text, parent: n, prev: after}
	if after == nil {
		child.next, n.first = n.first, child
	} else {
		child.next, after.next = after.next, child
	}
	if child.next == nil {
		n.last = child
	} else {
		child.next.prev = child
	}
	n.count++
	if n.index != nil {
		n.index.add(child)
	} else if n.count > fewChildren {
		n.index = &index{byText: make(map[string]*Node)}
		for c := range n.Children() {
			n.index.add(c)
		}
	}
	return child
}

func (x *index) add(child *Node) {
	x.byText[child.text] = child
	if x.byPrefix == nil {
		return
	}
	// No command is identified by more words than this, and the bound keeps a long line linear.
	const mostWords = 16
	text := child.text + " "
	for end, words := 0, 0; end < len(text) && words < mostWords; end++ {
		if text[end] == ' ' || text[end] == '\n' {
			x.byPrefix[text[:end]] = append(x.byPrefix[text[:end]], child)
			words++
		}
	}
}

// Remove takes the node, and all under it, out of its parent.
func (n *Node) Remove() {
	p := n.parent
	if n.prev == nil {
		p.first = n.next
	} else {
		n.prev.next = n.next
	}
	if n.next == nil {
		p.last = n.prev
	} else {
		n.next.prev = n.prev
	}
	if p.index != nil {
		delete(p.index.byText, n.text)
	}
	p.count--
	n.parent, n.prev, n.next = nil, nil, nil
}

// beginning returns the children that begin with the given whole words.
func (n *Node) beginning(words string) []*Node {
	if n.index == nil {
		return slices.DeleteFunc(slices.Collect(n.Children()), func(c *Node) bool { return !beginsWith(c.text, words) })
	}
	if n.index.byPrefix == nil {
		n.index.byPrefix = make(map[string][]*Node)
		for c := range n.Children() {
			n.index.add(c)
		}
	}
	found := slices.DeleteFunc(n.index.byPrefix[words], func(c *Node) bool { return c.parent == nil })
	if len(found) == 0 {
		delete(n.index.byPrefix, words)
		if exact := n.Child(words); exact != nil {
			return []*Node{exact}
		}
		return nil
	}
	n.index.byPrefix[words] = found
	return slices.Clone(found)
}

func beginsWith(text, words string) bool {
	rest, ok := strings.CutPrefix(text, words)
	return ok && (rest == "" || rest[0] == ' ' || rest[0] == '\n')
}

// Clone returns a root with copies of all that is under n.
func (n *Node) Clone() *Node {
	root := new(Node)
	root.Union(n)
	return root
}

// Union adds all that is under other, as it stands. See Merge for what a device would do.
func (n *Node) Union(other *Node) {
	for child := range other.Children() {
		n.Add(child.text).Union(child)
	}
}

// Walk yields each node under n, before its children, with its depth from 0.
func (n *Node) Walk() iter.Seq2[int, *Node] {
	return func(yield func(int, *Node) bool) { n.walk(0, yield) }
}

func (n *Node) walk(depth int, yield func(int, *Node) bool) bool {
	for child := n.first; child != nil; child = child.next {
		if !yield(depth, child) || !child.walk(depth+1, yield) {
			return false
		}
	}
	return true
}

// Format prints all that is under n, with one indent for each level.
func (n *Node) Format(indent string) string {
	var out strings.Builder
	for depth, node := range n.Walk() {
		for range depth {
			out.WriteString(indent)
		}
		out.WriteString(node.text)
		out.WriteByte('\n')
	}
	return out.String()
}
