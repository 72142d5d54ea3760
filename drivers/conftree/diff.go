package conftree

import "strings"

// Change is a line of a diff.
type Change struct {
	// Op is '+', '-', or ' ' for a parent of changed lines.
	Op    byte
	Depth int
	Text  string
}

// Diff returns the statements that only one of two trees has, with all that is
// under them and the parents that lead to them. Under each parent, removals
// come first. The order of siblings is not compared.
func Diff(before, after *Node) []Change { return diff(nil, before, after, 0) }

func diff(changes []Change, before, after *Node, depth int) []Change {
	whole := func(op byte, n *Node) {
		changes = append(changes, Change{op, depth, n.text})
		for below, node := range n.Walk() {
			changes = append(changes, Change{op, depth + 1 + below, node.text})
		}
	}
	for old := range before.Children() {
		if after.Child(old.text) == nil {
			whole('-', old)
		}
	}
	for node := range after.Children() {
		old := before.Child(node.text)
		if old == nil {
			whole('+', node)
			continue
		}
		start := len(changes)
		changes = diff(append(changes, Change{' ', depth, node.text}), old, node, depth+1)
		if len(changes) == start+1 {
			changes = changes[:start]
		}
	}
	return changes
}

// FormatDiff prints each line after its mark and one indent for each level.
func FormatDiff(changes []Change, indent string) string {
	var out strings.Builder
	for _, c := range changes {
		mark := string(c.Op)
		out.WriteString(mark + strings.Repeat(indent, c.Depth) + strings.ReplaceAll(c.Text, "\n", "\n"+mark) + "\n")
	}
	return out.String()
}

// Patch returns the commands that turn before into after.
func Patch(before, after *Node) *Node {
	open := []*Node{new(Node)}
	for _, c := range Diff(before, after) {
		if c.Depth >= len(open) {
			continue // It goes with its removed parent.
		}
		open = open[:c.Depth+1]
		if c.Op == '-' {
			open[c.Depth].Add(Negate(c.Text))
		} else {
			open = append(open, open[c.Depth].Add(c.Text))
		}
	}
	return open[0]
}
