// Package py is what Python does with values, as far as a template can ask for
// it: operators, methods, iteration, formatting and calls, and the few types
// that only templates have.
//
// Where Python raises, these functions panic with a value.Fault. The engine
// turns that into an error with a file and a line; any other caller defers
// value.Recover.
package py

import (
	"fmt"

	"saltgate/internal/value"
)

// Value is one of Python's values.
type Value = value.Value

// A value.Object takes part in more of the language by implementing these.
type (
	// Callable can be called.
	Callable interface {
		Call(a Args) (Value, error)
	}
	// Attributer has attributes: x.name.
	Attributer interface {
		Attr(name string) (Value, bool)
	}
	// Indexer has items: x[key].
	Indexer interface {
		Item(key Value) (Value, bool)
	}
	// Container answers v in x.
	Container interface{ Contains(v Value) bool }
	// Iterable can be looped over.
	Iterable interface{ Iter() Next }
	// Sized has a length.
	Sized interface{ Len() int }
)

// Errorf returns what to panic with where Python raises.
func Errorf(format string, args ...any) value.Fault {
	return value.Fault(fmt.Sprintf(format, args...))
}

// Func is a function as a value.
type Func struct {
	Name string
	Sig  Signature
	Run  func(a Args) (Value, error)
}

// TypeName implements value.Object.
func (*Func) TypeName() string { return "function" }

// Repr implements value.Object.
func (f *Func) Repr() string { return "<function " + f.Name + ">" }

// Call implements Callable.
func (f *Func) Call(a Args) (Value, error) { return f.Run(f.Sig.Bind(f.Name, a)) }

// Call is Python's fn(...).
func Call(fn Value, a Args) (Value, error) {
	if c, ok := fn.(Callable); ok {
		return c.Call(a)
	}
	return nil, Errorf("'%s' object is not callable", value.TypeName(fn))
}

// Failure is what Must panics with. The engine reports its Err.
type Failure struct{ Err error }

// Must returns the result of a call, where its error cannot be returned.
func Must(v Value, err error) Value {
	if err != nil {
		panic(Failure{err})
	}
	return v
}
