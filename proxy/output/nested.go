package output

import (
	"cmp"
	"slices"
	"strings"

	"saltgate/internal/value"
)

func (p *printer) nestedReturns(returns *value.Dict) error {
	p.nested(returns, 0, "")
	return nil
}

// nested writes a value at an indent. bullet stands before the first line of a list's item.
func (p *printer) nested(v value.Value, indent int, bullet string) {
	keyColour, listColour := cyan, green
	if p.Failed {
		keyColour, listColour = red, red
	}
	items, isList := value.Items(v)
	switch v := value.Plain(v).(type) {
	case string:
		for _, line := range lines(v) {
			p.line(indent, p.paint(green, bullet+line))
			bullet = strings.Repeat(" ", len(bullet))
		}
	case *value.Dict:
		if indent > 0 {
			p.line(indent, p.paint(keyColour, "----------"))
		}
		for _, key := range slices.SortedFunc(slices.Values(v.Keys()), keyOrder) {
			inner, _ := v.Get(key)
			p.line(indent, p.paint(keyColour, value.Str(key))+":")
			p.nested(inner, indent+4, "")
		}
	default:
		if !isList {
			p.line(indent, p.paint(yellow, bullet+value.Repr(v)))
		}
	}
	for _, item := range items {
		switch item.(type) {
		case *value.Dict, *value.List, value.Tuple:
			p.line(indent, p.paint(listColour, "|_"))
			p.nested(item, indent+2, "")
		default:
			p.nested(item, indent, "- ")
		}
	}
}

// keyOrder sorts as Python does, and by their text where it cannot.
func keyOrder(a, b value.Value) int {
	if order, err := value.Compare(a, b); err == nil {
		return order
	}
	return cmp.Compare(value.Str(a), value.Str(b))
}
