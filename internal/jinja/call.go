package jinja

import (
	"slices"

	"saltgate/internal/jinja/py"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/value"
)

// arguments is the compiled form of syntax.Args.
type arguments struct {
	positional     []expression
	names          []value.Value
	keywords       []expression
	star, starStar expression
}

func (c *compiler) arguments(n *syntax.Args) *arguments {
	a := &arguments{positional: c.expressions(n.Pos), names: value.ListOf(n.Names).Items, keywords: c.expressions(n.Keywords)}
	if n.Star != nil {
		a.star = c.expression(n.Star)
	}
	if n.StarStar != nil {
		a.starStar = c.expression(n.StarStar)
	}
	return a
}

func (a *arguments) evaluate(f *frame) py.Args {
	args := py.Args{Pos: f.evaluate(a.positional)}
	if a.star != nil {
		args.Pos = append(args.Pos, py.Items(f.copied(a.star(f)))...)
	}
	if len(a.names) == 0 && a.starStar == nil {
		return args
	}
	args.Kw = value.NewDict(len(a.names))
	for i, name := range a.names {
		args.Kw.Set(name, a.keywords[i](f))
	}
	if a.starStar != nil {
		more := py.Args{Pos: []value.Value{f.copied(a.starStar(f))}}
		for name, v := range more.Dict(0).All() {
			if _, ok := py.AsText(name); !ok {
				panic(py.Errorf("keywords must be strings"))
			}
			if args.Kw.Has(name) {
				panic(py.Errorf("got multiple values for keyword argument %s", value.Repr(name)))
			}
			args.Kw.Set(name, v)
		}
	}
	return args
}

// call compiles a call. That of a call block also passes caller.
func (c *compiler) call(n *syntax.Call, caller expression) expression {
	fn, args := c.expression(n.Fn), c.arguments(&n.Args)
	if caller != nil {
		if slices.Contains(n.Names, "caller") {
			panic(syntax.Errorf(n.Line(), "keyword argument repeated: caller"))
		}
		args.names, args.keywords = append(args.names, "caller"), append(args.keywords, caller)
	}
	// These copy their argument into their receiver, and return nothing to show for it.
	attr, _ := n.Fn.(*syntax.Attr)
	copies := attr != nil && (attr.Name == "extend" || attr.Name == "update")
	return func(f *frame) value.Value {
		callee, a := fn(f), args.evaluate(f)
		f.step()
		if copies {
			f.copied(value.Tuple(a.Pos))
		}
		return f.made(py.Must(py.Call(callee, a)))
	}
}

func (c *compiler) filter(n *syntax.Filter) expression {
	subject, args, name := c.expression(n.X), c.arguments(&n.Args), n.Name
	filter, err := c.library.Find(name, n.Test)
	if err != nil {
		if !c.conditional {
			panic(syntax.Errorf(n.Line(), "%v", err))
		}
		return func(*frame) value.Value { return py.Must(nil, err) }
	}
	args.positional = slices.Insert(args.positional, 0, subject)
	if len(args.names) == 0 && args.star == nil && args.starStar == nil {
		// With the defaults in place, there is nothing to bind on each call.
		for _, v := range filter.Sig.Defaults(len(args.positional)) {
			args.positional = append(args.positional, constant(v))
		}
	}
	return func(f *frame) value.Value { return f.Apply(name, &filter, args.evaluate(f)) }
}

// Apply runs a filter or a test within the rendering's limits.
func (r *Runtime) Apply(name string, filter *Filter, a py.Args) value.Value {
	r.enter()
	result := py.Must(filter.Run(r, filter.Sig.Bind(name, a)))
	r.leave()
	if it, ok := result.(*py.Iterator); ok && a.Pos[0] != value.Value(it) {
		return r.guard(it)
	}
	return r.made(result)
}

// guard holds a generator to the limits, since its work is done later and it may draw on others.
func (r *Runtime) guard(it *py.Iterator) *py.Iterator {
	running := false
	return &py.Iterator{Type: it.Type, Next: func() (value.Value, bool) {
		if running {
			panic(py.Errorf("generator already executing"))
		}
		running = true
		r.enter()
		item, ok := it.Next()
		r.leave()
		running = false
		return r.made(item), ok
	}}
}
