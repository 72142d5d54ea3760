package jsonreply

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"saltgate/internal/scratch"
)

const (
	maxDepth = 200
	// maxValues bounds memory, since a node takes ten times the shortest text of a value.
	maxValues = 16_000_000
	// largestKept is the longest text whose decoder and nodes are kept for another.
	largestKept = 2 << 20
)

// ErrTooLarge is JSON that is refused for its depth or its number of values.
var ErrTooLarge = fmt.Errorf("the JSON is past the limit of %d levels or %d million values", maxDepth, maxValues/1_000_000)

// document is a text, and where each of its values stands.
type document struct {
	text string
	// nodes are in the text's order, so those in a list or an object follow its own.
	nodes        []node
	escapedNames bool
}

// node has offsets and no pointers, so that the collector need not look at it.
type node struct {
	// The name, if any, has its quotes.
	nameFrom, nameTo uint32
	from, to         uint32
	// next is the first node that is not inside this one.
	next uint32
}

// Value is any part of a reply. The zero value is a missing one.
type Value struct {
	*document
	at uint32
}

var (
	spareNodes sync.Pool
	decoders   = sync.Pool{New: func() any { return new(jsontext.Decoder) }}
	// A description may be in any encoding.
	tolerance = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
	// Empty is an object with no fields.
	Empty = Value{document: &document{text: "{}", nodes: []node{{to: 2, next: 1}}}}
)

// Parse checks a text of less than 4 GiB, and finds its values, in one pass.
func Parse(text string) (Value, error) {
	decoder := decoders.Get().(*jsontext.Decoder)
	source := strings.NewReader(text)
	decoder.Reset(source, tolerance...)
	if len(text) <= largestKept {
		defer decoders.Put(decoder)
		defer source.Reset("")
	}
	d := &document{text: text, nodes: nodesFor(text)}
	if err := d.scan(decoder); err != nil {
		return Value{}, err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return Value{}, errors.New("more text follows the JSON")
	}
	return Value{document: d}, nil
}

func nodesFor(text string) []node {
	const usualValue = 32 // If they are shorter, the spare nodes grow.
	if spare, ok := spareNodes.Get().(*[]node); ok && cap(*spare) > len(text)/usualValue {
		return *spare
	}
	most := 1 + strings.Count(text, ",") + strings.Count(text, "{") + strings.Count(text, "[")
	return make([]node, 0, min(most, maxValues))
}

// release lets the nodes serve another text. Reading this one's values then panics, and never gives another's.
func (d *document) release() {
	if d != Empty.document && d.nodes != nil && len(d.text) <= largestKept {
		spareNodes.Put(new(d.nodes[:0]))
		d.nodes = nil
	}
}

func (d *document) scan(decoder *jsontext.Decoder) error {
	text, nodes := d.text, d.nodes
	hasEscapes := strings.Contains(text, `\`)
	var from, to uint32
	var inObject bool
	open := make([]int, 0, 16)
	for len(nodes) == 0 || len(open) > 0 {
		if _, err := decoder.ReadToken(); err != nil {
			return err
		}
		from, to = tokenAfter(text, to), uint32(decoder.InputOffset())
		var nameFrom, nameTo uint32
		if inObject && text[from] == '"' {
			if _, err := decoder.ReadToken(); err != nil {
				return err
			}
			nameFrom, nameTo, from, to = from, to, tokenAfter(text, to+1), uint32(decoder.InputOffset())
			d.escapedNames = d.escapedNames || hasEscapes && strings.Contains(text[nameFrom:nameTo], `\`)
		}
		switch kind := text[from]; {
		case kind == '}' || kind == ']':
			closed := &nodes[open[len(open)-1]]
			closed.to, closed.next, open = to, uint32(len(nodes)), open[:len(open)-1]
			inObject = len(open) > 0 && text[nodes[open[len(open)-1]].from] == '{'
		case len(open) >= maxDepth || len(nodes) == maxValues:
			return ErrTooLarge
		default:
			if kind == '{' || kind == '[' {
				open, inObject = append(open, len(nodes)), kind == '{'
			}
			nodes = append(nodes, node{})
			n := &nodes[len(nodes)-1]
			n.nameFrom, n.nameTo, n.from, n.to, n.next = nameFrom, nameTo, from, to, uint32(len(nodes))
		}
	}
	d.nodes = nodes
	return nil
}

// tokenAfter returns where the next token starts, which the decoder does not tell.
func tokenAfter(text string, at uint32) uint32 {
	for text[at] <= ' ' || text[at] == ',' || text[at] == ':' {
		at++
	}
	return at
}

// Raw returns the value's JSON, or "" if it is missing.
func (v Value) Raw() string {
	if v.document == nil {
		return ""
	}
	return v.text[v.nodes[v.at].from:v.nodes[v.at].to]
}

// kind returns the first character of Raw, or 0.
func (v Value) kind() byte {
	if v.document == nil {
		return 0
	}
	return v.text[v.nodes[v.at].from]
}

// name returns the value's name in its object. It may share the reply's memory.
func (v Value) name() string {
	n := &v.nodes[v.at]
	if v.escapedNames {
		return unquote(v.text[n.nameFrom:n.nameTo])
	}
	return v.text[n.nameFrom+1 : n.nameTo-1]
}

// children yields what a list or an object holds.
func (v Value) children(yield func(Value) bool) {
	if v.document == nil {
		return
	}
	for at, end := v.at+1, v.nodes[v.at].next; at < end && yield(Value{v.document, at}); {
		at = v.nodes[at].next
	}
}

// field returns the first of an object's values with that name that is not null.
func (v Value) field(name string) Value {
	if v.document == nil {
		return v
	}
	inside, quoted := v.nodes[:v.nodes[v.at].next], uint32(len(name)+len(`""`))
	for at := v.at + 1; int(at) < len(inside); at++ {
		n := &inside[at]
		if n.nameTo-n.nameFrom == quoted || v.escapedNames {
			if child := (Value{v.document, at}); child.name() == name && child.kind() != 'n' {
				return child
			}
		}
		if n.next != at+1 { // As a branch that is seldom taken, this does not make each step wait for the last.
			at = n.next - 1
		}
	}
	return Value{}
}

// Items yields the items of a list. Anything else counts as a list of one.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.kind() == '[' {
			v.children(yield)
		} else if v.document != nil {
			yield(v)
		}
	}
}

var unquoting scratch.Pool

// unquote returns a string's text, which shares its memory unless it has escapes.
func unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	buffer := unquoting.Get()
	defer unquoting.Put(buffer)
	buffer.Grow(2 * len(quoted))
	buffer.WriteString(quoted)
	// The string has been checked. What is left to report is broken Unicode, which is replaced.
	text, _ := jsontext.AppendUnquote(buffer.AvailableBuffer(), buffer.Bytes())
	return string(text)
}
