package render

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/value"
)

// UseKind is the kind of thing that a template needs.
type UseKind string

// The kinds. An import may also be an include or an extends, and a function is one of Salt's.
const (
	UseFilter   UseKind = "filter"
	UseTest     UseKind = "test"
	UseImport   UseKind = "import"
	UseFunction UseKind = "function"
)

// Use is one place where a template needs something.
type Use struct {
	Kind UseKind
	// Name is empty if it is only known when the template runs.
	Name string
	Line int
}

// Uses returns what t needs, in the order of its lines, without running it. Its
// error is for an unknown renderer or a mistake in the Jinja syntax. Imported
// files are Jinja whatever their first line says, so pass those to JinjaUses.
func Uses(t Template, opt Options) ([]Use, error) {
	source, err := t.text()
	if err != nil {
		return nil, err
	}
	steps, err := pipeline(t, source, opt)
	if err != nil || !slices.Contains(steps, "jinja") {
		return nil, err
	}
	return JinjaUses(t, opt)
}

// JinjaUses is Uses for a template that is rendered as Jinja alone.
func JinjaUses(t Template, opt Options) ([]Use, error) {
	source, err := t.text()
	if err != nil {
		return nil, err
	}
	options, body, err := jinjaOptions(source, t.SLS != "", opt)
	if err != nil {
		return nil, err
	}
	headerLines := min(len(source)-len(body), 1)
	nodes, err := syntax.Parse(body, options)
	if mistake, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%s%w", heading(err), &jinja.Error{File: t.name(), Line: mistake.Line + headerLines, Err: err})
	}
	var uses []Use
	syntax.Walk(func(n syntax.Node) bool {
		for _, use := range usesOf(n) {
			use.Line = n.Line() + headerLines
			uses = append(uses, use)
		}
		return true
	}, nodes...)
	slices.SortStableFunc(uses, func(a, b Use) int { return cmp.Compare(a.Line, b.Line) })
	return uses, err
}

func usesOf(node syntax.Node) []Use {
	switch n := node.(type) {
	case *syntax.Filter:
		return filterUses(n)
	case *syntax.Import:
		return named(UseImport, n.Template)
	case *syntax.Extends:
		return named(UseImport, n.Template)
	case *syntax.Include:
		if choices, ok := n.Template.(*syntax.List); ok {
			return named(UseImport, choices.Items...)
		}
		return named(UseImport, n.Template)
	case *syntax.Item:
		if uses := named(UseFunction, n.Key); isSalt(n.X) && (uses[0].Name == "" || strings.Contains(uses[0].Name, ".")) {
			return uses
		}
	case *syntax.Attr:
		if module, ok := n.X.(*syntax.Attr); ok && isSalt(module.X) {
			return []Use{{Kind: UseFunction, Name: module.Name + "." + n.Name}}
		}
	}
	return nil
}

// filterUses also finds the filter or the test that map, select and their kin are given by name.
func filterUses(n *syntax.Filter) []Use {
	if n.Test {
		return []Use{{Kind: UseTest, Name: n.Name}}
	}
	uses := []Use{{Kind: UseFilter, Name: n.Name}}
	argument := func(kind UseKind, i int) []Use {
		return append(uses, named(kind, n.Pos[min(i, len(n.Pos)):min(i+1, len(n.Pos))]...)...)
	}
	switch n.Name {
	case "map":
		return argument(UseFilter, 0)
	case "select", "reject":
		return argument(UseTest, 0)
	case "selectattr", "rejectattr":
		return argument(UseTest, 1)
	}
	return uses
}

func named(kind UseKind, names ...syntax.Node) (uses []Use) {
	for _, n := range names {
		use := Use{Kind: kind}
		if name, ok := n.(*syntax.Const); ok {
			use.Name = value.Str(name.Value)
		}
		uses = append(uses, use)
	}
	return uses
}

func isSalt(n syntax.Node) bool {
	name, ok := n.(*syntax.Name)
	return ok && name.Name == "salt"
}
