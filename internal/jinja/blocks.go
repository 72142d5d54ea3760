package jinja

import (
	"maps"
	"slices"

	"saltgate/internal/jinja/py"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/value"
)

// block is a compiled block. It sees no slots but its own.
type block struct {
	function
	// super is the slot of that variable, or -1.
	super int
}

// placedBlock is a block with the name of its template.
type placedBlock struct {
	*block
	file string
}

func (v *variables) addBlocks(t *loaded) {
	for name, b := range t.blocks {
		if v.blocks == nil {
			v.blocks = map[string][]placedBlock{}
		}
		v.blocks[name] = append(slices.Clip(v.blocks[name]), placedBlock{b, t.name})
	}
}

// withSelf compiles a template's or a block's body, which can read the variable "self".
func (c *compiler) withSelf(s *scope, nodes []syntax.Node) statement {
	if !reads(nodes, "self") {
		return c.scoped(s, nodes)
	}
	slot := s.parameter("self")
	body := c.scoped(s, nodes)
	return func(f *frame) flow {
		f.slots[slot] = self{f.Runtime, f.vars}
		return body(f)
	}
}

func (c *compiler) block(n *syntax.Block) statement {
	name, scoped, required := n.Name, n.Scoped, n.Required
	if c.blocks[name] != nil {
		panic(syntax.Errorf(n.Line(), "block '%s' defined twice", name))
	}
	b := &block{super: -1}
	c.blocks[name] = b
	s := newScope(nil, &b.function)
	if reads(n.Body, "super") {
		b.super = s.parameter("super")
	}
	b.body = c.withSelf(s, n.Body)
	top, locals := c.scope.top, c.locals(n)
	return func(f *frame) flow {
		vars := f.vars
		if top && f.parent != nil {
			return onward
		}
		if required && len(vars.blocks[name]) <= 1 {
			panic(py.Errorf("Required block '%s' not found", name))
		}
		if scoped {
			vars = &variables{inherited: f.visible(locals), blocks: maps.Clone(vars.blocks)}
		}
		version{self{f.Runtime, vars}, name, 0}.render()
		return onward
	}
}

func (c *compiler) extends(n *syntax.Extends) statement {
	if !c.scope.top {
		panic(syntax.Errorf(n.Line(), "cannot use extend from a non top-level scope"))
	}
	name := c.expression(n.Template)
	return func(f *frame) flow {
		if f.parent != nil {
			panic(py.Errorf("extended multiple times"))
		}
		f.parent = f.require(name(f))
		f.vars.addBlocks(f.parent)
		return onward
	}
}

// self is the variable of that name: its items are the template's blocks.
type self struct {
	r    *Runtime
	vars *variables
}

func (self) TypeName() string { return "TemplateReference" }

func (self) Repr() string { return "<TemplateReference>" }

func (s self) Item(key value.Value) (value.Value, bool) {
	name, _ := py.AsText(key)
	return version{s, name, 0}, s.vars.blocks[name] != nil
}

// version is one of a block's definitions, counted from the last child's.
type version struct {
	in    self
	name  string
	level int
}

func (version) TypeName() string { return "BlockReference" }

func (version) Repr() string { return "<BlockReference>" }

func (v version) Attr(name string) (value.Value, bool) { return v.super(), name == "super" }

func (v version) super() value.Value {
	if v.level++; v.level == len(v.in.vars.blocks[v.name]) {
		return v.in.r.Undefined("there is no parent block called '" + v.name + "'.")
	}
	return v
}

func (v version) render() {
	b := v.in.vars.blocks[v.name][v.level]
	f, caller := v.in.r.open(&b.function, v.in.vars, nil, b.file)
	if b.super >= 0 {
		f.slots[b.super] = v.super()
	}
	b.body(f)
	f.close(caller)
}

func (v version) Call(a py.Args) (value.Value, error) {
	new(py.Signature).Bind(v.name, a)
	start := len(v.in.r.out)
	v.render()
	return v.in.r.cut(start), nil
}
