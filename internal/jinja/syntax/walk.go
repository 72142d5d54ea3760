package syntax

import "slices"

// Walk calls visit for each node and, where that returns true, for the nodes
// inside it. It passes over nil nodes.
func Walk(visit func(Node) bool, nodes ...Node) {
	for _, n := range nodes {
		if n != nil && visit(n) {
			Walk(visit, children(n)...)
		}
	}
}

func children(n Node) []Node {
	switch n := n.(type) {
	case *Tuple:
		return n.Items
	case *List:
		return n.Items
	case *Dict:
		return n.Items
	case *Concat:
		return n.Items
	case *Unary:
		return []Node{n.X}
	case *Binary:
		return []Node{n.X, n.Y}
	case *Compare:
		return n.Operands
	case *Cond:
		return []Node{n.Test, n.Then, n.Else}
	case *Attr:
		return []Node{n.X}
	case *Item:
		return []Node{n.X, n.Key}
	case *Slice:
		return []Node{n.X, n.Start, n.Stop, n.Step}
	case *Call:
		return n.after(n.Fn)
	case *Filter:
		return n.after(n.X)
	}
	return statementChildren(n)
}

func statementChildren(n Node) []Node {
	switch n := n.(type) {
	case *Print:
		return []Node{n.X}
	case *Do:
		return []Node{n.X}
	case *If:
		var all []Node
		for i, test := range n.Tests {
			all = append(append(all, test), n.Bodies[i]...)
		}
		return append(all, n.Else...)
	case *For:
		return slices.Concat([]Node{n.Target, n.Iter}, n.Body, n.Else, []Node{n.Test})
	case *Set:
		return []Node{n.Target, n.X}
	case *Capture:
		return append([]Node{n.Target, n.X}, n.Body...)
	case *With:
		return slices.Concat(n.Targets, n.Values, n.Body)
	case *Macro:
		return slices.Concat(n.Params, n.Defaults, n.Body)
	case *CallBlock:
		return []Node{n.Call, n.Caller}
	case *Block:
		return n.Body
	case *Extends:
		return []Node{n.Template}
	case *Include:
		return []Node{n.Template}
	case *Import:
		return []Node{n.Template}
	}
	return nil
}

func (a *Args) after(first Node) []Node {
	return slices.Concat([]Node{first}, a.Pos, a.Keywords, []Node{a.Star, a.StarStar})
}
