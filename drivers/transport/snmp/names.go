package snmp

import (
	_ "embed"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
)

//go:embed names.txt
var namesText string

// Syntax is what a MIB says that an object's octets mean.
type Syntax int

// The syntaxes.
const (
	Unstated Syntax = iota
	Textual
	Binary
)

// Object is a node of the standard MIBs. Callers must not change it.
type Object struct {
	Name   string
	OID    OID
	Syntax Syntax

	children map[uint32]*Object
	// group marks a node that is no object, though none below it has a name here.
	group bool
}

type tree struct {
	root   Object
	byName map[string]*Object
}

var mib = sync.OnceValue(func() *tree {
	t := &tree{byName: map[string]*Object{}}
	var parent OID
	var next uint32
	for line := range strings.Lines(namesText) {
		words := strings.Fields(line)
		if len(words) == 0 || words[0] == "#" {
			continue
		}
		if line[0] != ' ' {
			parent, _ = appendArcs(nil, words[1])
			t.add(words[0], parent)
			words, next = words[2:], 1
		}
		for _, word := range words {
			t.add(word, slices.Concat(parent, OID{next}))
			next++
		}
	}
	return t
})

func (t *tree) add(word string, oid OID) {
	if word == "-" {
		return
	}
	node := &t.root
	for _, arc := range oid {
		if node.children == nil {
			node.children = map[uint32]*Object{}
		}
		if node.children[arc] == nil {
			node.children[arc] = &Object{}
		}
		node = node.children[arc]
	}
	name, mark, _ := strings.Cut(word, ":")
	node.Name, node.OID, node.Syntax = name, oid, map[string]Syntax{"t": Textual, "x": Binary}[mark]
	node.group, t.byName[name] = mark == "g", node
	if stem, isEntry := strings.CutSuffix(name, "Entry"); isEntry {
		t.add(stem+"Table", oid[:len(oid)-1])
	}
}

// Objects yields every object that has a name.
func Objects() iter.Seq[*Object] { return maps.Values(mib().byName) }

// Object returns the scalar, column or notification that o is, or is an instance of, and the index that follows it. It may be nil.
func (o OID) Object() (object *Object, index OID) {
	node := &mib().root
	for i, arc := range o {
		if node = node.children[arc]; node == nil {
			break
		}
		if node.children == nil && !node.group {
			return node, o[i+1:]
		}
	}
	return nil, nil
}

// Name writes o as ifDescr.3 if its object has a common name, and otherwise by number.
func (o OID) Name() string {
	object, index := o.Object()
	switch {
	case object == nil:
		return o.String()
	case len(index) == 0:
		return object.Name
	}
	return object.Name + "." + index.String()
}

// Entry returns the OID of the rows of the table that o is. Where the name is known, o may be that entry itself.
func (o OID) Entry() (OID, error) {
	for object := range Objects() {
		switch {
		case !slices.Equal(object.OID, o) || strings.HasSuffix(object.Name, "Table"):
		case strings.HasSuffix(object.Name, "Entry"):
			return o, nil
		default:
			return nil, fmt.Errorf("%s is not a table; use snmp.walk", object.Name)
		}
	}
	return slices.Concat(o, OID{1}), nil
}
