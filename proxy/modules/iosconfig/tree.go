package iosconfig

import (
	"strings"
	"unicode"

	"saltgate/internal/value"
)

type line struct {
	indent int
	text   string
}

// parser reads indented configuration into dicts, by line.
type parser struct {
	rest []line
	// tags adds the keys #list, #text and #standalone.
	tags bool
}

func parse(config string, tags bool) *value.Dict {
	p := parser{tags: tags}
	for whole := range strings.SplitSeq(config, "\n") {
		text := strings.TrimLeftFunc(whole, unicode.IsSpace)
		if text != "" && text[0] != '!' {
			p.rest = append(p.rest, line{len(whole) - len(text), text})
		}
	}
	return p.block(-1)
}

// block takes the lines that are indented more than their parent.
func (p *parser) block(parentIndent int) *value.Dict {
	block := value.NewDict(0)
	for len(p.rest) > 0 && p.rest[0].indent > parentIndent {
		head := p.rest[0]
		p.rest = p.rest[1:]
		children := p.block(head.indent)
		if p.tags {
			block.Set("#list", value.NewList())
			block.Set("#text", head.text)
			children.Set("#standalone", true)
		}
		if earlier := block.Sub(head.text); earlier != nil {
			earlier.Update(children)
		} else {
			block.Set(head.text, children)
		}
	}
	return block
}

// format writes a tree with one space for each level.
func format(tree *value.Dict) string {
	var out strings.Builder
	var write func(block *value.Dict, indent string)
	write = func(block *value.Dict, indent string) {
		for text, children := range block.All() {
			out.WriteString(indent + text.(string) + "\n")
			write(children.(*value.Dict), indent+" ")
		}
	}
	write(tree, "")
	return out.String()
}

// without returns the lines of tree that other lacks, or under which the two differ.
func without(tree, other *value.Dict) *value.Dict {
	left := value.NewDict(0)
	for text, children := range tree.All() {
		switch theirs := other.Sub(text.(string)); {
		case theirs == nil:
			left.Set(text, children)
		case !value.Equal(children, theirs):
			left.Set(text, without(children.(*value.Dict), theirs))
		}
	}
	return left
}
