package target

import (
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
)

// Any delimiter may be where the keys end and the value begins, and a "*" key
// tries every branch, so the cost of a match grows fast with both.
const (
	maxDelimiters = 64
	maxWildcards  = 8
)

// A path is a compiled "key:key:pattern", with every way of reading it.
type path struct{ readings []reading }

// A reading looks up keys and matches what it finds against rest.
type reading struct {
	keys []value.Value
	rest *pattern
}

// A pattern is the part of a path that is left once some keys are consumed.
type pattern struct {
	text    string
	scalar  func(lowered string) bool
	deeper  path     // text as a path into a mapping
	starred *pattern // what follows a leading "*:", if there is one
}

type pathCompiler struct {
	style    string // "_pcre", "_exact", or "" for a glob
	patterns map[string]*pattern
}

func compilePath(text, delimiter, style string) (path, error) {
	if strings.Count(text, delimiter) > maxDelimiters || strings.Count(text, defaultDelimiter) > maxDelimiters {
		return path{}, fmt.Errorf("more than the limit of %d delimiters", maxDelimiters)
	}
	if strings.Count(text, "*:") > maxWildcards {
		return path{}, fmt.Errorf("more than the limit of %d wildcard keys", maxWildcards)
	}
	c := pathCompiler{style, map[string]*pattern{}}
	return c.path(text, delimiter), nil
}

func (c pathCompiler) path(text, delimiter string) path {
	var p path
	parts := strings.Split(text, delimiter)
	keys := value.ListOf(parts).Items
	for n := len(parts) - 1; n > 0; n-- {
		if n == 1 && parts[0] == "*" {
			p.readings = append(p.readings, reading{rest: c.pattern(text)})
		} else {
			p.readings = append(p.readings, reading{keys[:n], c.pattern(strings.Join(parts[n:], delimiter))})
		}
	}
	return p
}

func (c pathCompiler) pattern(text string) *pattern {
	if p := c.patterns[text]; p != nil {
		return p
	}
	p := &pattern{text: text, scalar: c.scalar(strings.ToLower(text))}
	c.patterns[text] = p
	if rest, ok := strings.CutPrefix(text, "*:"); ok {
		p.starred = c.pattern(rest)
	}
	// Salt goes back to the default delimiter inside a mapping.
	p.deeper = c.path(text, defaultDelimiter)
	return p
}

func (c pathCompiler) scalar(text string) func(string) bool {
	switch c.style {
	case "_exact":
		return func(s string) bool { return s == text }
	case "_pcre":
		// Cutting a valid expression at a delimiter can leave an invalid one.
		re, err := pyre.Compile(text, 0)
		return func(s string) bool { return err == nil && matchesStart(re, s) }
	}
	return pyre.CompileGlob(text).Match
}

func (p path) match(data *value.Dict) bool {
	for _, r := range p.readings {
		if found, ok := value.LookupKeys(data, r.keys...); ok && r.rest.match(found) {
			return true
		}
	}
	return false
}

func (p *pattern) match(v value.Value) bool {
	if d, ok := v.(*value.Dict); ok {
		return d.Len() > 0 && p.matchMapping(d)
	}
	items, ok := value.Items(v)
	if !ok {
		return p.matchText(v)
	}
	return slices.ContainsFunc(items, func(item value.Value) bool {
		d, ok := item.(*value.Dict)
		return ok && p.matchMapping(d) || p.matchText(item)
	})
}

func (p *pattern) matchText(v value.Value) bool { return p.scalar(strings.ToLower(value.Str(v))) }

func (p *pattern) matchMapping(d *value.Dict) bool {
	anyKey := p.starred != nil
	if anyKey {
		p = p.starred
	}
	if _, present := d.Field(p.text); present || p.text == "*" || p.deeper.match(d) {
		return true
	}
	for key, val := range d.All() {
		if p.matchText(key) || anyKey && p.matchUnderAnyKey(val) {
			return true
		}
	}
	return false
}

func (p *pattern) matchUnderAnyKey(v value.Value) bool {
	switch v := v.(type) {
	case *value.Dict:
		return p.matchMapping(v)
	case *value.List:
		return slices.ContainsFunc(v.Items, p.matchText)
	}
	return p.matchText(v)
}
