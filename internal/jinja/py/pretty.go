package py

import (
	"slices"
	"strings"

	"saltgate/internal/value"
)

// Rebuild returns a copy of v, for printing, in which edit has replaced each dict.
func Rebuild(v Value, edit func(*value.Dict) *value.Dict) Value {
	count := 0
	var rebuild func(v Value, depth int) Value
	rebuild = func(v Value, depth int) Value {
		count++
		checkWalk(count, depth)
		items, _ := value.Items(v)
		items = slices.Clone(items)
		for i, item := range items {
			items[i] = rebuild(item, depth+1)
		}
		switch v := v.(type) {
		case *value.List:
			return value.NewList(items...)
		case value.Tuple:
			return value.Tuple(items)
		case *value.Dict:
			d := value.NewDict(v.Len())
			for key, item := range v.All() {
				d.Set(key, rebuild(item, depth+1))
			}
			return edit(d)
		}
		return v
	}
	return rebuild(v, 0)
}

// Pretty is Python's pprint.pformat.
func Pretty(v Value) string {
	var p prettifier
	v = Rebuild(v, sortKeys)
	if s, ok := v.(string); ok && Len(value.Repr(s)) > prettyWidth {
		if chunks := wrapText(s, 1, 1); len(chunks) > 1 {
			return "(" + strings.Join(chunks, "\n ") + ")"
		}
		return value.Repr(s)
	}
	p.print(v, 0, 0)
	return p.String()
}

// sortKeys puts keys that have no order among them in the order of their types' names.
func sortKeys(d *value.Dict) *value.Dict {
	keys, sorted := d.Keys(), value.NewDict(d.Len())
	slices.SortStableFunc(keys, func(a, b Value) int {
		if order, err := value.Compare(a, b); err == nil {
			return order
		}
		return strings.Compare(value.TypeName(a), value.TypeName(b))
	})
	for _, key := range keys {
		item, _ := d.Get(key)
		sorted.Set(key, item)
	}
	return sorted
}

const prettyWidth = 80

type prettifier struct{ strings.Builder }

// print writes v from the column indent on, leaving room for that many characters after it.
func (p *prettifier) print(v Value, indent, room int) {
	CheckText(p.Len() + indent)
	line := value.Repr(v)
	if Len(line) <= prettyWidth-indent-room || v == "" {
		p.WriteString(line)
		return
	}
	// spread writes count elements, a line each, between the brackets that line has.
	spread := func(count, closing int, element func(i, room int)) {
		p.WriteString(line[:1])
		for i := range count - 1 {
			element(i, 1)
			p.WriteString(",\n" + Repeat(" ", indent+1))
		}
		if count > 0 {
			element(count-1, room+closing)
		}
		p.WriteString(line[len(line)-closing:])
	}
	switch v := v.(type) {
	case string:
		p.WriteString(Join("\n"+Repeat(" ", indent), value.ListOf(wrapText(v, indent, room)).Items, Text))
	case *value.List, value.Tuple:
		items, closing := Items(v), 1
		if strings.HasSuffix(line, ",)") {
			closing = 2
		}
		spread(len(items), closing, func(i, room int) { p.print(items[i], indent+1, room) })
	case *value.Dict:
		keys := v.Keys()
		spread(len(keys), 1, func(i, room int) {
			label := value.Repr(keys[i]) + ": "
			item, _ := v.Get(keys[i])
			p.WriteString(label)
			p.print(item, indent+1+Len(label), room)
		})
	default:
		p.WriteString(line)
	}
}

// wrapText returns s as quoted pieces that end at its line ends, or after spaces.
func wrapText(s string, indent, room int) (pieces []string) {
	lines := Lines(s, true)
	for i, line := range lines {
		start := 0
		for end := 0; end < len(line); {
			rest := strings.TrimLeftFunc(strings.TrimLeftFunc(line[end:], func(r rune) bool { return !IsSpace(r) }), IsSpace)
			next, width := len(line)-len(rest), prettyWidth-indent
			if rest == "" && i == len(lines)-1 {
				width -= room
			}
			if end > start && Len(value.Repr(line[start:next])) > width {
				pieces, start = append(pieces, value.Repr(line[start:end])), end
			}
			end = next
		}
		pieces = append(pieces, value.Repr(line[start:]))
	}
	return pieces
}
