package jinja

import (
	"slices"

	"saltgate/internal/jinja/py"
	"saltgate/internal/jinja/syntax"
	"saltgate/internal/value"
)

// macroCode is a compiled macro. Its parameters have the first slots.
type macroCode struct {
	function
	name   string
	params []value.Value
	// defaults are those of the last parameters.
	defaults []expression
	starts   []start
	// These are the slots of the special variables, or -1 for those that the body does not read.
	caller, kwargs, varargs int
}

func (c *compiler) macro(n *syntax.Macro) expression {
	code := &macroCode{name: n.Name}
	s := newScope(c.scope, &code.function)
	for _, param := range n.Params {
		name := param.(*syntax.Name).Name
		s.parameter(name)
		code.params = append(code.params, name)
	}
	special := func(name string) int {
		if s.symbols[name] != nil || !reads(n.Body, name) {
			return -1
		}
		return s.parameter(name)
	}
	code.caller, code.kwargs, code.varargs = special("caller"), special("kwargs"), special("varargs")
	if i := slices.Index(code.params, "caller"); i >= 0 && i < len(n.Params)-len(n.Defaults) && reads(n.Body, "caller") {
		panic(syntax.Errorf(n.Line(), `the special "caller" argument must be omitted or be given a default`))
	}
	s.declare(false, slices.Concat(n.Defaults, n.Body)...)
	code.defaults = within(c, s, func() []expression { return c.expressions(n.Defaults) })
	code.body, code.starts = within(c, s, func() statement { return c.body(n.Body) }), s.starts
	return func(f *frame) value.Value { return &macro{code, f} }
}

// macro is a macro as a value, with the frame that it was defined in.
type macro struct {
	*macroCode
	outer *frame
}

func (*macro) TypeName() string { return "Macro" }

func (m *macro) Repr() string { return "<Macro " + m.title() + ">" }

func (m *macro) title() string {
	if m.name == "" {
		return "anonymous"
	}
	return value.Repr(m.name)
}

func (m *macro) Attr(name string) (value.Value, bool) {
	switch name {
	case "name":
		if m.name == "" {
			return nil, true
		}
		return m.name, true
	case "arguments":
		return value.Tuple(m.params), true
	case "catch_kwargs":
		return m.kwargs >= 0, true
	case "catch_varargs":
		return m.varargs >= 0, true
	case "caller":
		return m.caller >= 0, true
	}
	return nil, false
}

func (m *macro) Call(a py.Args) (value.Value, error) {
	f, caller := m.outer.open(&m.function, m.outer.vars, m.outer, m.outer.file)
	// A call that does not fit is the caller's mistake.
	f.place = caller
	m.bind(f, a)
	f.begin(m.starts)
	required := len(m.params) - len(m.defaults)
	for i := len(a.Pos); i < len(m.params); i++ {
		switch {
		case !isUnset(f.slots[i]):
		case i < required:
			f.slots[i] = f.Undefined("parameter " + value.Repr(m.params[i]) + " was not provided")
		default:
			f.slots[i] = m.defaults[i-required](f)
		}
	}
	f.place.file = f.file
	start := len(f.out)
	m.body(f)
	f.close(caller)
	return f.cut(start), nil
}

func (m *macro) bind(f *frame, a py.Args) {
	keywords := a.Kw
	if keywords != nil || m.kwargs >= 0 {
		keywords = keywords.Clone()
	}
	take := func(name value.Value) value.Value {
		if keywords != nil {
			if v, ok := keywords.Delete(name); ok {
				return v
			}
		}
		return unset{}
	}
	given := copy(f.slots[:len(m.params)], a.Pos)
	for i := given; i < len(m.params); i++ {
		f.slots[i] = take(m.params[i])
	}
	if m.caller >= 0 {
		if f.slots[m.caller] = take("caller"); f.slots[m.caller] == nil || isUnset(f.slots[m.caller]) {
			f.slots[m.caller] = f.Undefined("No caller defined")
		}
	}
	if m.kwargs >= 0 {
		f.slots[m.kwargs] = keywords
	} else if keywords.Len() > 0 {
		panic(py.Errorf("macro %s takes no keyword argument %s", m.title(), value.Repr(keywords.Keys()[0])))
	}
	if m.varargs >= 0 {
		f.slots[m.varargs] = value.Tuple(a.Pos[given:])
	} else if len(a.Pos) > given {
		panic(py.Errorf("macro %s takes not more than %d argument(s)", m.title(), given))
	}
}
