// Package syntax parses Jinja2 templates, with Salt's tags, into trees.
package syntax

import "saltgate/internal/value"

// Node is an expression or a statement.
type Node interface{ Line() int }

// At is the line on which a node starts.
type At int

// Line implements Node.
func (at At) Line() int { return int(at) }

// Expressions.
type (
	// Const is None, a bool, a number or a string.
	Const struct {
		At
		Value value.Value
	}
	// Name is a variable, which Store marks as assigned to.
	Name struct {
		At
		Name  string
		Store bool
	}
	// Field is the target of {% set ns.name = ... %}.
	Field struct {
		At
		Namespace, Name string
	}
	// Tuple is (a, b).
	Tuple struct {
		At
		Items []Node
	}
	// List is [a, b].
	List struct {
		At
		Items []Node
	}
	// Dict is {k: v}, with keys and values alternating.
	Dict struct {
		At
		Items []Node
	}
	// Concat is a ~ b ~ c.
	Concat struct {
		At
		Items []Node
	}
	// Unary is -x, +x or not x.
	Unary struct {
		At
		Op string
		X  Node
	}
	// Binary is arithmetic, "and" or "or".
	Binary struct {
		At
		Op   string
		X, Y Node
	}
	// Compare is a chain such as a < b <= c: one more operand than operators.
	Compare struct {
		At
		Ops      []string
		Operands []Node
	}
	// Cond is "Then if Test else Else". Else may be nil.
	Cond struct {
		At
		Test, Then, Else Node
	}
	// Attr is x.name.
	Attr struct {
		At
		X    Node
		Name string
	}
	// Item is x[key].
	Item struct {
		At
		X, Key Node
	}
	// Slice is x[start:stop:step]. Each bound may be nil.
	Slice struct {
		At
		X, Start, Stop, Step Node
	}
	// Call is fn(args).
	Call struct {
		At
		Fn Node
		Args
	}
	// Filter is x|name(args), or with Test, "x is name(args)".
	Filter struct {
		At
		X    Node
		Name string
		Test bool
		Args
	}
	// Captured is the text of the enclosing Capture's body.
	Captured struct{ At }
)

// Args is the arguments of a call. Star and StarStar may be nil.
type Args struct {
	Pos            []Node
	Names          []string
	Keywords       []Node
	Star, StarStar Node
	bracketed      bool
}

// Statements.
type (
	// Text is output as it stands.
	Text struct {
		At
		Text string
	}
	// Print is {{ x }}.
	Print struct {
		At
		X Node
	}
	// Do is {% do x %}.
	Do struct {
		At
		X Node
	}
	// If runs the body of the first test that is true, or else Else.
	If struct {
		At
		Tests  []Node
		Bodies [][]Node
		Else   []Node
	}
	// For is a loop. Test may be nil.
	For struct {
		At
		Target, Iter, Test Node
		Body, Else         []Node
		Recursive          bool
	}
	// Jump is break or continue.
	Jump struct {
		At
		Break bool
	}
	// Set is {% set target = x %}.
	Set struct {
		At
		Target, X Node
	}
	// Capture renders Body, then evaluates X, which holds a Captured. A set block
	// assigns the result to Target; a filter block has none, and outputs it.
	Capture struct {
		At
		Target, X Node
		Body      []Node
	}
	// With runs Body in a scope of its own.
	With struct {
		At
		Targets, Values, Body []Node
	}
	// Macro defines a macro, or as an expression, one with no Name. Defaults
	// belong to the last parameters.
	Macro struct {
		At
		Name                   string
		Params, Defaults, Body []Node
	}
	// CallBlock outputs Call, to which it passes Caller.
	CallBlock struct {
		At
		Call   *Call
		Caller *Macro
	}
	// Block is a part that a child template may replace.
	Block struct {
		At
		Name             string
		Body             []Node
		Scoped, Required bool
	}
	// Extends names the parent template.
	Extends struct {
		At
		Template Node
	}
	// Include outputs another template.
	Include struct {
		At
		Template                   Node
		IgnoreMissing, WithContext bool
	}
	// Import binds another template's exports Names to Targets. If Names is nil,
	// it binds the whole template to the one target.
	Import struct {
		At
		Template       Node
		Names, Targets []string
		WithContext    bool
	}
)
