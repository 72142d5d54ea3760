package jinja

import (
	"errors"
	"fmt"
	"io/fs"

	"saltgate/internal/jinja/py"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/value"
)

// loaded is a template as one rendering knows it.
type loaded struct {
	*Template
	name string
	// module is the result of running it without context, which happens once.
	module *module
}

// run renders a template, and then the one that it extends.
func (r *Runtime) run(t *loaded, vars *variables) {
	f, caller := r.open(&t.root, vars, nil, t.name)
	t.root.body(f)
	if f.parent != nil {
		r.run(f.parent, vars)
	}
	f.close(caller)
}

// find returns the first of the named templates that exists, or nil.
func (r *Runtime) find(names ...value.Value) *loaded {
	for _, v := range names {
		if len(names) > 1 && py.IsUndefined(v) {
			continue
		}
		name, ok := py.AsText(v)
		if !ok {
			panic(py.Mismatch(v, "a template's name must be str, not %s"))
		}
		if t := r.loaded[name]; t != nil || r.env.Load == nil {
			return t
		}
		file, err := r.env.Load(r, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		py.Must(nil, err)
		if r.loaded == nil {
			r.loaded = map[string]*loaded{}
		}
		r.loaded[name] = r.compile(file)
		return r.loaded[name]
	}
	return nil
}

// require is find for a template that must exist.
func (r *Runtime) require(names ...value.Value) *loaded {
	t := r.find(names...)
	if t == nil {
		panic(py.Errorf("TemplateNotFound: %s", py.Join(", ", names, value.Str)))
	}
	return t
}

// module is an imported template: its exports are attributes, and its text is what it rendered.
type module struct {
	name, text string
	vars       *variables
}

func (*module) TypeName() string { return "TemplateModule" }

func (m *module) Repr() string { return "<TemplateModule " + value.Repr(m.name) + ">" }

func (m *module) String() string { return m.text }

func (m *module) Attr(name string) (value.Value, bool) {
	return m.vars.assigned[name], m.vars.exported[name]
}

func (r *Runtime) newModule(t *loaded, inherited map[string]value.Value) *module {
	vars, start := newVariables(inherited, t), len(r.out)
	r.run(t, vars)
	return &module{t.name, r.cut(start), vars}
}

func (r *Runtime) sharedModule(t *loaded) *module {
	if t.module == nil {
		t.module = r.newModule(t, r.globals)
	}
	return t.module
}

func (c *compiler) include(n *syntax.Include) statement {
	name, optional, withContext := c.expression(n.Template), n.IgnoreMissing, n.WithContext
	locals := c.locals(n)
	return func(f *frame) flow {
		names := []value.Value{name(f)}
		if choices, ok := value.Items(names[0]); ok {
			names = choices
		}
		find := f.require
		if optional {
			find = f.find
		}
		switch t := find(names...); {
		case t == nil:
		case withContext:
			f.run(t, newVariables(f.visible(locals), t))
		default:
			f.write(f.sharedModule(t).text)
		}
		return onward
	}
}

func (c *compiler) importStatement(n *syntax.Import) statement {
	name, exports := c.expression(n.Template), n.Names
	load := func(f *frame) *module { return f.sharedModule(f.require(name(f))) }
	if n.WithContext {
		locals := c.locals(n)
		load = func(f *frame) *module { return f.newModule(f.require(name(f)), f.visible(locals)) }
	}
	var targets []assignment
	for _, target := range n.Targets {
		targets = append(targets, c.variable(target, false))
	}
	if exports == nil {
		return func(f *frame) flow { targets[0](f, load(f)); return onward }
	}
	return func(f *frame) flow {
		m := load(f)
		for i, export := range exports {
			v, ok := m.Attr(export)
			if !ok {
				v = f.Undefined(fmt.Sprintf("the template %s (imported on line %d) does not export the requested name '%s'",
					value.Repr(m.name), f.line, export))
			}
			targets[i](f, v)
		}
		return onward
	}
}
