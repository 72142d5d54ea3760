package py

import "saltgate/internal/value"

// UndefinedPrefix starts the message of each fault that an Undefined causes.
const UndefinedPrefix = "Jinja variable "

// Undefined is the value of a name, attribute or item that does not exist. A
// strict one fails on any use; a lenient one is false, empty and prints as nothing.
type Undefined struct {
	Strict bool
	// Name is what was looked up.
	Name Value
	// Owner is the name of the type in which it was looked up; empty for a variable.
	Owner string
	// Hint, if not empty, is the whole message.
	Hint string
}

// IsUndefined reports whether v is an Undefined.
func IsUndefined(v Value) bool {
	_, ok := v.(*Undefined)
	return ok
}

// Fault returns what using the value fails with.
func (u *Undefined) Fault() value.Fault {
	message, owner := u.Hint, u.Owner+" object"
	if u.Owner == "NoneType" {
		owner = "None"
	}
	_, named := AsText(u.Name)
	switch {
	case message != "":
	case u.Owner == "":
		message = value.Repr(u.Name) + " is undefined"
	case named:
		message = value.Repr(owner) + " has no attribute " + value.Repr(u.Name)
	default:
		message = owner + " has no element " + value.Repr(u.Name)
	}
	return value.Fault(UndefinedPrefix + message)
}

func (u *Undefined) use() {
	if u.Strict {
		panic(u.Fault())
	}
}

// TypeName implements value.Object.
func (u *Undefined) TypeName() string {
	if u.Strict {
		return "StrictUndefined"
	}
	return "Undefined"
}

// Repr implements value.Object.
func (*Undefined) Repr() string { return "Undefined" }

// String implements fmt.Stringer.
func (u *Undefined) String() string { u.use(); return "" }

// Truthy implements value.Truther.
func (u *Undefined) Truthy() bool { u.use(); return false }

// Plain implements value.Wrapper, so that comparing, hashing or serialising is a use.
func (u *Undefined) Plain() Value { u.use(); return nothing{} }

// Len implements Sized.
func (u *Undefined) Len() int { u.use(); return 0 }

// Iter implements Iterable.
func (u *Undefined) Iter() Next { u.use(); return Over(nil) }

// Call implements Callable.
func (u *Undefined) Call(Args) (Value, error) { return nil, u.Fault() }

// nothing is what all lenient Undefined values are equal as.
type nothing struct{}

func (nothing) TypeName() string { return "Undefined" }
func (nothing) Repr() string     { return "Undefined" }
