package py

import (
	"math/big"
	"sync"

	"saltgate/internal/value"
)

type method struct {
	sig Signature
	run func(self Value, a Args) Value
	// property marks an attribute that is read, not called.
	property bool
}

type methods map[string]*method

// on returns a method of the type T.
func on[T any](params string, run func(self T, a Args) Value, defaults ...Value) *method {
	return &method{sig: Sig(params, defaults...), run: func(self Value, a Args) Value { return run(self.(T), a) }}
}

// tables are built on first use. Methods look up attributes in turn, so
// sync.OnceValue would be an initialisation cycle.
var tables struct {
	sync.Once
	str, markup, bytes, list, tuple, dict, set, setView, integer, float methods
}

func methodsOf(v Value) methods {
	t := &tables
	t.Do(func() {
		t.str, t.bytes, t.list, t.tuple = strMethods(), bytesMethods(), listMethods(), sequenceMethods()
		t.dict, t.set, t.integer, t.float = dictMethods(), setMethods(), intMethods(), floatMethods()
		t.markup, t.setView = markupMethods(t.str), methods{"isdisjoint": t.set["isdisjoint"]}
	})
	switch v.(type) {
	case string:
		return t.str
	case Markup:
		return t.markup
	case value.Bytes:
		return t.bytes
	case *value.List:
		return t.list
	case value.Tuple, *Group, Range:
		return t.tuple
	case *value.Dict:
		return t.dict
	case *Set:
		return t.set
	case bool, int, *big.Int:
		return t.integer
	case float64:
		return t.float
	}
	if isSetView(v) {
		return t.setView
	}
	return nil
}

// Method is a method of a built-in type, with its receiver.
type Method struct {
	name string
	self Value
	*method
}

// TypeName implements value.Object.
func (*Method) TypeName() string { return "builtin_function_or_method" }

// Repr implements value.Object.
func (m *Method) Repr() string {
	return "<built-in method " + m.name + " of " + value.TypeName(m.self) + " object>"
}

// Call implements Callable.
func (m *Method) Call(a Args) (Value, error) { return m.run(m.self, m.sig.Bind(m.name, a)), nil }

// CallMethod calls a method that self's type has.
func CallMethod(self Value, name string, args ...Value) Value {
	m := methodsOf(self)[name]
	if m == nil {
		panic(Mismatch(self, "'%s' object has no attribute '"+name+"'"))
	}
	return m.run(self, m.sig.Bind(name, Args{Pos: args}))
}
