package netconf

import (
	"crypto/sha256"
	"slices"
	"strings"
)

// change is an element that is added (+) or removed (-), or one (a blank) with changes inside it.
type change struct {
	mark    byte
	element *element
	within  []change
}

// compare returns what differs between two sets of siblings, in linear time.
// The order of a list's entries counts, since it does in an access list.
func compare(before, after []*element) (changes []change) {
	oldNames, old := byName(before)
	newNames, current := byName(after)
	for _, name := range oldNames {
		if current[name] == nil {
			changes = append(changes, compareList(old[name], nil)...)
		}
	}
	for _, name := range newNames {
		changes = append(changes, compareList(old[name], current[name])...)
	}
	return changes
}

func compareList(before, after []*element) []change {
	partners := pair(before, after)
	kept := make([]bool, len(before))
	var removed, rest []change
	last := -1
	for i, e := range after {
		at := partners[i]
		if at <= last || before[at].value != e.value {
			rest = append(rest, change{mark: '+', element: e})
			continue
		}
		if last, kept[at] = at, true; before[at].digest != e.digest {
			rest = append(rest, inside(e, compare(before[at].inner, e.inner))...)
		}
	}
	for i, e := range before {
		if !kept[i] {
			removed = append(removed, change{mark: '-', element: e})
		}
	}
	return append(removed, rest...)
}

func inside(parent *element, changes []change) []change {
	if changes == nil {
		return nil
	}
	return []change{{' ', parent, changes}}
}

// pair returns, for each element of after, the place of its earlier self in before, or -1.
func pair(before, after []*element) []int {
	if len(before) == 1 && len(after) == 1 {
		return []int{0}
	}
	partners, taken := slices.Repeat([]int{-1}, len(after)), make([]bool, len(before))
	for _, by := range []func(*element) *element{func(e *element) *element { return e }, (*element).key} {
		free := map[[sha256.Size]byte][]int{}
		for i, e := range before {
			if id := by(e); id != nil && !taken[i] {
				free[id.digest] = append(free[id.digest], i)
			}
		}
		for i, e := range after {
			if id := by(e); id != nil && partners[i] < 0 && len(free[id.digest]) > 0 {
				partners[i], free[id.digest] = free[id.digest][0], free[id.digest][1:]
				taken[partners[i]] = true
			}
		}
	}
	return partners
}

// strays returns the elements of before that have no counterpart in after.
func strays(before, after []*element) (gone []*element) {
	names, old := byName(before)
	_, current := byName(after)
	for _, name := range names {
		left := slices.Clone(old[name])
		for _, at := range pair(left, current[name]) {
			if at >= 0 {
				left[at] = nil
			}
		}
		gone = append(gone, slices.DeleteFunc(left, func(e *element) bool { return e == nil })...)
	}
	return gone
}

// formatDiff prints changes as marked lines of XML, inside the elements and keys that say where they are.
func formatDiff(changes []change) string {
	var out diffWriter
	out.changes(changes, 0)
	return strings.TrimSuffix(out.String(), "\n")
}

type diffWriter struct{ strings.Builder }

func (w *diffWriter) changes(changes []change, depth int) {
	for _, c := range changes {
		if c.mark != ' ' {
			w.whole(c.mark, c.element, depth)
			continue
		}
		w.line(' ', depth, c.element.StartTag(c.element.Attrs))
		if key := c.element.key(); key != nil && !slices.ContainsFunc(c.within, func(c change) bool { return c.element == key }) {
			w.whole(' ', key, depth+1)
		}
		w.changes(c.within, depth+1)
		w.line(' ', depth, c.element.EndTag())
	}
}

func (w *diffWriter) whole(mark byte, e *element, depth int) {
	switch {
	case e.inner != nil:
		w.line(mark, depth, e.StartTag(e.Attrs))
		for _, child := range e.inner {
			w.whole(mark, child, depth+1)
		}
		w.line(mark, depth, e.EndTag())
	case e.Text("") == "":
		w.line(mark, depth, strings.TrimSuffix(e.StartTag(e.Attrs), ">")+"/>")
	default:
		// On one line, the whole of a secret is masked with its name.
		w.line(mark, depth, strings.ReplaceAll(e.Leaf(e.Attrs), "\n", "&#10;"))
	}
}

func (w *diffWriter) line(mark byte, depth int, text string) {
	w.WriteString(string(mark) + " " + strings.Repeat("  ", depth) + text + "\n")
}
