// Package yaml reads and writes YAML as Salt does: YAML 1.1 with PyYAML's
// types, except that 0644 is decimal, timestamps stay text and a repeated key
// is an error.
package yaml

import (
	"errors"
	"fmt"
	"io"
	"strings"

	syntax "go.yaml.in/yaml/v3"

	"saltgate/internal/value"
)

// MaxAliased is the most that a document's aliases may add to it, were they
// written out: one for each value, and one for each 16 bytes of text.
const MaxAliased = 5_000_000

// Load returns the one document in text, or nil if there is none. Its errors
// are of type *Error. As in Python, an alias is the same list or dict as its anchor.
func Load(text string) (value.Value, error) { return new(loader).document(text) }

// LoadStandard is Load with two of Salt's changes undone, as its yaml serializer
// has it: 0644 is octal, and the last of a repeated key wins.
func LoadStandard(text string) (value.Value, error) { return (&loader{standard: true}).document(text) }

func (l *loader) document(text string) (value.Value, error) {
	if len(text) > value.MaxText {
		return nil, &Error{Problem: fmt.Sprintf("the document is longer than the limit of %d MiB", value.MaxText>>20), Line: 1}
	}
	dec := syntax.NewDecoder(strings.NewReader(text))
	var doc, second syntax.Node
	if err := dec.Decode(&doc); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, syntaxError(dec, text, err)
	}
	if err := dec.Decode(&second); err == nil {
		return nil, errorAt(&second, "expected a single document in the stream, but found another document")
	} else if !errors.Is(err, io.EOF) {
		return nil, syntaxError(dec, text, err)
	}
	return l.load(doc.Content[0], 0)
}

type loader struct {
	standard bool
	anchors  map[string]*anchor
	size     int // of all that is loaded so far, with aliases written out
	aliased  int // the part of size that aliases added
	deepest  int // reached inside the innermost open anchor
}

type anchor struct {
	value        value.Value
	size, height int
	complete     bool
}

func (l *loader) load(n *syntax.Node, depth int) (value.Value, error) {
	if err := l.reach(n, depth); err != nil {
		return nil, err
	}
	switch {
	case n.Kind == syntax.AliasNode:
		return l.alias(n, depth)
	case n.Anchor != "":
		return l.anchored(n, depth)
	}
	return l.construct(n, depth)
}

func (l *loader) reach(n *syntax.Node, depth int) error {
	if depth > value.MaxDepth {
		return errorAt(n, "the document is nested past the limit of %d levels", value.MaxDepth)
	}
	l.deepest = max(l.deepest, depth)
	return nil
}

func (l *loader) anchored(n *syntax.Node, depth int) (value.Value, error) {
	if l.anchors[n.Anchor] != nil {
		return nil, errorAt(n, "found duplicate anchor")
	}
	if l.anchors == nil {
		l.anchors = map[string]*anchor{}
	}
	a := &anchor{}
	l.anchors[n.Anchor] = a
	sizeBefore, deepestBefore := l.size, l.deepest
	l.deepest = depth
	v, err := l.construct(n, depth)
	*a = anchor{value: v, size: l.size - sizeBefore, height: l.deepest - depth, complete: true}
	l.deepest = max(l.deepest, deepestBefore)
	return v, err
}

func (l *loader) alias(n *syntax.Node, depth int) (value.Value, error) {
	a := l.anchors[n.Value]
	if a == nil || !a.complete {
		return nil, errorAt(n, "found an alias inside its own anchor")
	}
	l.size += a.size
	if l.aliased += a.size; l.aliased > MaxAliased {
		return nil, errorAt(n, "aliases expand past the limit of %d values", MaxAliased)
	}
	return a.value, l.reach(n, depth+a.height)
}

func (l *loader) construct(n *syntax.Node, depth int) (value.Value, error) {
	l.size += 1 + len(n.Value)/16
	switch {
	case n.Kind == syntax.ScalarNode:
		return l.scalar(n)
	case n.Kind == syntax.SequenceNode && n.Tag == "!!seq":
		return l.sequence(n, depth)
	case n.Kind == syntax.MappingNode && (n.Tag == "!!map" || n.Tag == "!!omap"):
		return l.mapping(n, depth)
	}
	return nil, unknownTag(n)
}

func (l *loader) sequence(n *syntax.Node, depth int) (value.Value, error) {
	items := make([]value.Value, len(n.Content))
	for i, child := range n.Content {
		var err error
		if items[i], err = l.load(child, depth+1); err != nil {
			return nil, err
		}
	}
	return value.NewList(items...), nil
}

func (l *loader) mapping(n *syntax.Node, depth int) (value.Value, error) {
	own := value.NewDict(len(n.Content) / 2)
	var merged []*value.Dict
	for i := 0; i < len(n.Content); i += 2 {
		keyNode, valNode := n.Content[i], n.Content[i+1]
		var key value.Value
		var err error
		merging := keyNode.Tag == "!!merge"
		if !merging {
			if key, err = l.key(n, keyNode, depth); err != nil {
				return nil, err
			}
		}
		val, err := l.load(valNode, depth+1)
		switch {
		case err != nil:
			return nil, err
		case merging:
			if merged, err = appendMerged(merged, val); err != nil {
				return nil, mappingError(n, valNode, "%v", err)
			}
		case own.Has(key) && !l.standard:
			return nil, conflict(n, keyNode, key)
		default:
			own.Set(key, val)
		}
	}
	if merged == nil {
		return own, nil
	}
	return l.merge(n, merged, own)
}

func (l *loader) key(mapping, n *syntax.Node, depth int) (value.Value, error) {
	if n.Kind == syntax.ScalarNode && n.Style == 0 && n.Value == "=" {
		n.Style = syntax.SingleQuotedStyle // only as a key is it ordinary text
	}
	key, err := l.load(n, depth+1)
	switch key.(type) {
	case *value.Dict:
		return nil, mappingError(mapping, n, "found unacceptable key, a mapping: possible double curly-brace")
	case *value.List:
		return nil, mappingError(mapping, n, "found unacceptable key, a list")
	}
	return key, err
}

// appendMerged adds what a << key names. Of a list, the last comes first.
func appendMerged(merged []*value.Dict, val value.Value) ([]*value.Dict, error) {
	sources, isList := value.Items(val)
	if !isList {
		sources = []value.Value{val}
	}
	for i := range sources {
		source, ok := sources[len(sources)-1-i].(*value.Dict)
		if !ok {
			return nil, errors.New("expected a mapping or list of mappings for merging")
		}
		merged = append(merged, source)
	}
	return merged, nil
}

// merge puts the merged keys before the mapping's own, which override them.
// Two merged mappings may not share any other key.
func (l *loader) merge(n *syntax.Node, merged []*value.Dict, own *value.Dict) (value.Value, error) {
	all := value.NewDict(own.Len() + merged[0].Len())
	for _, source := range merged {
		for key, val := range source.All() {
			if all.Has(key) && !l.standard {
				return nil, conflict(n, n, key)
			}
			if !own.Has(key) {
				all.Set(key, val)
			}
		}
	}
	all.Update(own)
	return all, nil
}

func conflict(mapping, at *syntax.Node, key value.Value) error {
	return mappingError(mapping, at, "found conflicting ID '%s'", value.Str(key))
}
