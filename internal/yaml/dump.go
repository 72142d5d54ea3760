package yaml

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"saltgate/internal/digest"
	"saltgate/internal/value"
)

// Layout is PyYAML's default_flow_style.
type Layout int

// The layouts.
const (
	// FlowLeaves brackets only the collections that hold nothing but scalars. It is Salt's default.
	FlowLeaves Layout = iota
	Flow
	Block
)

// LayoutOf reads a default_flow_style argument.
func LayoutOf(flowStyle value.Value) Layout {
	switch {
	case flowStyle == nil:
		return FlowLeaves
	case value.Truthy(flowStyle):
		return Flow
	}
	return Block
}

// DumpOptions are the keywords of PyYAML's dump. The zero value is Salt's safe_dump.
type DumpOptions struct {
	Layout Layout
	// KeepOrder leaves keys unsorted.
	KeepOrder bool
	// ASCII escapes every other character.
	ASCII bool
	// Indent is 2 if zero; Width is 80 if zero, and unlimited if negative.
	Indent, Width int
}

// maxSimpleKey is the longest key, in bytes, that is written without a "?".
const maxSimpleKey = 128

// Dump writes v as Salt's safe_dump does, to the byte. A list or dict that
// occurs twice gets an anchor.
func Dump(v value.Value, opts DumpOptions) (text string, err error) {
	defer value.Recover(&err)
	if opts.Indent < 2 || opts.Indent > 9 {
		opts.Indent = 2
	}
	switch {
	case opts.Width < 0:
		opts.Width = math.MaxInt
	case opts.Width <= 2*opts.Indent:
		opts.Width = 80
	}
	d := dumper{DumpOptions: opts, writer: newWriter(opts.Width), nodes: map[value.Value]*node{}}
	d.asciiOnly = opts.ASCII
	d.emit(d.represent(v, 0), false, false)
	d.newline()
	return d.out.String(), nil
}

// A node is a scalar or a collection, ready to be written.
type node struct {
	text       string
	isText     bool
	binary     bool
	brackets   string  // "[]" or "{}"; empty for a scalar
	children   []*node // of a mapping, keys and values in turn
	anchor     string
	wasEmitted bool
}

type dumper struct {
	DumpOptions
	*writer
	nodes   map[value.Value]*node // by list or dict
	anchors int
	visited int
	inFlow  bool
}

func (d *dumper) represent(v value.Value, depth int) *node {
	if d.visited++; depth > value.MaxDepth || d.visited > MaxAliased {
		panic(value.Fault(fmt.Sprintf("a value is past the limit of %d levels or %d elements", value.MaxDepth, MaxAliased)))
	}
	v = value.Plain(v)
	n := &node{brackets: "[]"}
	children, _ := value.Items(v)
	switch v := v.(type) {
	case value.Tuple:
	case *value.List, *value.Dict:
		if seen := d.nodes[v]; seen != nil {
			if seen.anchor == "" {
				d.anchors++
				seen.anchor = fmt.Sprintf("id%03d", d.anchors)
			}
			return seen
		}
		d.nodes[v] = n
		if dict, ok := v.(*value.Dict); ok {
			n.brackets, children = "{}", d.pairs(dict)
		}
	default:
		return representScalar(v)
	}
	for _, child := range children {
		n.children = append(n.children, d.represent(child, depth+1))
	}
	return n
}

func (d *dumper) pairs(dict *value.Dict) []value.Value {
	keys := dict.Keys()
	if sorted, err := value.Sorted(keys); err == nil && !d.KeepOrder {
		keys = sorted
	}
	pairs := make([]value.Value, 0, 2*len(keys))
	for _, key := range keys {
		val, _ := dict.Get(key)
		pairs = append(pairs, key, val)
	}
	return pairs
}

func representScalar(v value.Value) *node {
	switch v := v.(type) {
	case nil:
		return &node{text: "null"}
	case string:
		return &node{text: v, isText: true}
	case bool, int, *big.Int:
		return &node{text: strings.ToLower(value.Str(v))}
	case float64:
		text := value.Repr(v)
		if !strings.Contains(text, ".") {
			text = strings.NewReplacer("e", ".0e", "inf", ".inf", "nan", ".nan").Replace(text)
		}
		return &node{text: text}
	case value.Bytes:
		return &node{text: digest.Base64Lines(string(v)), binary: true}
	}
	panic(value.Fault(fmt.Sprintf("cannot represent an object of type '%s' in YAML", value.TypeName(v))))
}

// Scalar writes a scalar so that it can stand anywhere in a document, on one line.
func Scalar(v value.Value) (text string, err error) {
	defer value.Recover(&err)
	n := representScalar(value.Plain(v))
	if n.isText {
		return DoubleQuoted(n.text), nil
	}
	return n.text, nil
}

func (d *dumper) emit(n *node, inMapping, simpleKey bool) {
	if n.anchor != "" {
		if n.wasEmitted {
			d.indicator("*"+n.anchor, spaced)
			return
		}
		d.indicator("&"+n.anchor, spaced)
		n.wasEmitted = true
	}
	outerIndent, outerFlow := d.indent, d.inFlow
	d.indent = max(d.indent, 0) + d.Indent
	switch {
	case n.brackets == "":
		d.scalar(n, simpleKey)
	case d.flows(n):
		d.inFlow = true
		d.indicator(n.brackets[:1], spaced|opening)
		d.elements(n)
		d.indicator(n.brackets[1:], 0)
	default:
		// Neither the root nor a list directly under a key is indented.
		if outerIndent < 0 || n.brackets == "[]" && inMapping && !d.onlyIndentation {
			d.indent -= d.Indent
		}
		d.elements(n)
	}
	d.indent, d.inFlow = outerIndent, outerFlow
}

func (d *dumper) flows(n *node) bool {
	structured := func(child *node) bool { return child.brackets != "" || child.binary }
	return d.inFlow || d.Layout == Flow || len(n.children) == 0 ||
		d.Layout == FlowLeaves && !slices.ContainsFunc(n.children, structured)
}

func (d *dumper) elements(n *node) {
	for i := 0; i < len(n.children); i++ {
		if d.inFlow && i > 0 {
			d.indicator(",", 0)
		}
		d.breakLine()
		if n.brackets == "{}" {
			d.pair(n.children[i], n.children[i+1])
			i++
			continue
		}
		if !d.inFlow {
			d.indicator("-", spaced|indenting)
		}
		d.emit(n.children[i], false, false)
	}
}

// breakLine starts a new line: always in a block, and in brackets when this one is full.
func (d *dumper) breakLine() {
	if !d.inFlow || d.column > d.width {
		d.newline()
	}
}

func (d *dumper) pair(key, val *node) {
	if len(key.children) == 0 && len(key.text) <= maxSimpleKey && !strings.ContainsFunc(key.text, isBreak) {
		d.emit(key, true, true)
		d.indicator(":", 0)
	} else {
		d.indicator("?", spaced|indenting)
		d.emit(key, true, false)
		d.breakLine()
		d.indicator(":", spaced|indenting)
	}
	d.emit(val, true, false)
}

func (d *dumper) scalar(n *node, simpleKey bool) {
	switch {
	case n.binary:
		d.indicator("!!binary", spaced)
		if d.inFlow || simpleKey || n.text == "" {
			d.doubleQuoted(n.text, !simpleKey)
		} else {
			d.literal(n.text)
		}
	case d.ASCII && strings.ContainsFunc(n.text, func(r rune) bool { return r > '~' }):
		d.doubleQuoted(n.text, !simpleKey)
	case !n.isText || canBePlain(n.text, d.inFlow):
		d.plain(n.text, !simpleKey)
	case canBeSingleQuoted(n.text):
		d.singleQuoted(n.text, !simpleKey)
	default:
		d.doubleQuoted(n.text, !simpleKey)
	}
}
