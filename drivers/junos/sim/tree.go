package sim

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// statement is a piece of configuration. A nil one reads as empty.
type statement struct {
	identity
	values   []string
	children []*statement
	index    map[identity]*statement
}

type identity struct {
	*rule
	key string
}

func emptyConfig() *statement { return &statement{identity: identity{rule: schema()}} }

func (s *statement) clone() *statement {
	c := &statement{identity: s.identity, values: slices.Clone(s.values)}
	for _, child := range s.children {
		c.add(child.clone())
	}
	return c
}

func (s *statement) add(child *statement) {
	if s.index == nil {
		s.index = map[identity]*statement{}
	}
	s.children, s.index[child.identity] = append(s.children, child), child
}

func (s *statement) remove(child *statement) {
	delete(s.index, child.identity)
	s.children = slices.DeleteFunc(s.children, func(c *statement) bool { return c == child })
}

// shown returns the children in the grammar's order, without empty containers.
func (s *statement) shown() []*statement {
	children := slices.DeleteFunc(slices.Clone(s.children), (*statement).hollow)
	slices.SortStableFunc(children, func(a, b *statement) int { return cmp.Compare(a.order, b.order) })
	return children
}

func (s *statement) hollow() bool {
	return s.kind == container && !slices.ContainsFunc(s.children, func(c *statement) bool { return !c.hollow() })
}

// all returns the statements at a path of keywords.
func (s *statement) all(path string) (found []*statement) {
	if s == nil {
		return nil
	}
	name, rest, more := strings.Cut(path, " ")
	for _, c := range s.children {
		if c.name == name && more {
			found = append(found, c.all(rest)...)
		} else if c.name == name {
			found = append(found, c)
		}
	}
	return found
}

func (s *statement) value(path string) string {
	for _, found := range s.all(path) {
		return strings.Join(found.values, " ")
	}
	return ""
}

// syntaxError is the word at which a statement stopped making sense.
type syntaxError string

func (e syntaxError) Error() string { return "syntax error" }

// enter takes a statement's keyword and name from words. The key is "" if a list is named as a whole.
func (s *statement) enter(words []string) (id identity, rest []string, _ error) {
	if id.rule = s.child(words[0]); id.rule == nil {
		return id, nil, syntaxError(words[0])
	}
	if id.kind != bareList {
		words = words[1:]
	}
	if id.named() && len(words) > 0 {
		id.key, words = words[0], words[1:]
	}
	return id, words, nil
}

func (s *statement) set(words []string) error {
	for len(words) > 0 {
		id, rest, err := s.enter(words)
		takesValue := err == nil && (id.kind == leaf || id.kind == leafList || id.kind == asNumber)
		if err != nil || id.named() && id.key == "" || takesValue && len(rest) == 0 {
			return cmp.Or(err, error(syntaxError(words[0])))
		}
		if id.name == "plain-text-password-value" {
			id.rule, rest = s.child("encrypted-password"), append([]string{fmt.Sprintf("$6$sim$%x", sha256.Sum256([]byte(rest[0])))}, rest[1:]...)
		}
		child := s.index[id]
		if child == nil {
			child = &statement{identity: id}
			s.add(child)
		}
		switch words = rest; {
		case id.kind == leafList:
			for _, v := range rest {
				if !slices.Contains(child.values, v) {
					child.values = append(child.values, v)
				}
			}
			return nil
		case takesValue:
			child.values, words = []string{rest[0]}, rest[1:]
		case id.kind != flag:
			s = child
		}
	}
	return nil
}

func (s *statement) delete(words []string) (found bool, _ error) {
	if len(words) == 0 {
		s.children, s.index = nil, nil
		return true, nil
	}
	id, rest, err := s.enter(words)
	if err != nil {
		return false, err
	}
	if id.named() && id.key == "" {
		entries := s.all(id.name)
		for _, entry := range entries {
			s.remove(entry)
		}
		return entries != nil, nil
	}
	child := s.index[id]
	switch {
	case child == nil:
		return false, nil
	case len(rest) > 0 && len(id.children) > 0:
		return child.delete(rest)
	case len(rest) > 0 && id.kind == leafList:
		if child.values = slices.DeleteFunc(child.values, func(v string) bool { return slices.Contains(rest, v) }); len(child.values) > 0 {
			return true, nil
		}
	}
	s.remove(child)
	return true, nil
}
