package py

import "saltgate/internal/value"

// View is what a dict's keys(), values() or items() returns. It follows changes to the dict.
type View struct {
	dict *value.Dict
	// part is the method's name.
	part string
}

// TypeName implements value.Object.
func (v *View) TypeName() string { return "dict_" + v.part }

// Repr implements value.Object.
func (v *View) Repr() string { return v.TypeName() + "(" + reprHeld(v) + ")" }

// Plain implements value.Wrapper: a view is sent and serialised as a list.
func (v *View) Plain() Value { return value.NewList(v.elements()...) }

// Truthy implements value.Truther.
func (v *View) Truthy() bool { return v.Len() > 0 }

// Len implements Sized.
func (v *View) Len() int { return v.dict.Len() }

// Iter implements Iterable.
func (v *View) Iter() Next { return overDict(v.dict, v.elements()) }

// Contains implements Container.
func (v *View) Contains(item Value) bool {
	switch v.part {
	case "keys":
		return v.dict.Has(item)
	case "values":
		return search(v, item)
	}
	pair, _ := bare(item).(value.Tuple)
	if len(pair) != 2 {
		return false
	}
	held, ok := v.dict.Get(pair[0])
	return ok && Equal(held, pair[1])
}

func (v *View) held() Value { return v.Plain() }

func (v *View) elements() []Value {
	if v.part == "keys" {
		return v.dict.Keys()
	}
	elements := make([]Value, 0, v.Len())
	for key, item := range v.dict.All() {
		if v.part == "items" {
			item = value.Tuple{key, item}
		}
		elements = append(elements, item)
	}
	return elements
}

func isSetView(v Value) bool {
	view, ok := v.(*View)
	return ok && view.part != "values"
}

func keyError(key Value) value.Fault { return Errorf("KeyError: %s", value.Repr(key)) }

// IsDictMethod reports whether d.name is a method for every dict d, and not one of its items.
func IsDictMethod(name string) bool { return methodsOf((*value.Dict)(nil))[name] != nil }

func dictMethods() methods {
	view := func(part string) *method {
		return on("", func(d *value.Dict, _ Args) Value { return &View{d, part} })
	}
	return methods{
		"keys": view("keys"), "values": view("values"), "items": view("items"),
		"copy":   on("", func(d *value.Dict, _ Args) Value { return d.Clone() }),
		"clear":  on("", func(d *value.Dict, _ Args) Value { *d = value.Dict{}; return nil }),
		"update": on("*args, **kwargs", func(d *value.Dict, a Args) Value { Update(d, a); return nil }),
		"get": on("key, default, /", func(d *value.Dict, a Args) Value {
			if name, ok := a.Pos[0].(string); ok {
				if v, ok := d.Field(name); ok {
					return v
				}
			} else if v, ok := d.Get(a.Pos[0]); ok {
				return v
			}
			return a.Pos[1]
		}, nil),
		"setdefault": on("key, default, /", func(d *value.Dict, a Args) Value {
			if v, ok := d.Get(a.Pos[0]); ok {
				return v
			}
			d.Set(a.Pos[0], a.Pos[1])
			CheckItems(d.Len())
			return a.Pos[1]
		}, nil),
		"pop": on("key, default, /", func(d *value.Dict, a Args) Value {
			if v, ok := d.Delete(a.Pos[0]); ok {
				return v
			}
			if _, none := a.Pos[1].(noDefault); none {
				panic(keyError(a.Pos[0]))
			}
			return a.Pos[1]
		}, noDefault{}),
		"popitem": on("", func(d *value.Dict, _ Args) Value {
			if d.Len() == 0 {
				panic(Errorf("popitem(): dictionary is empty"))
			}
			key := d.Keys()[d.Len()-1]
			v, _ := d.Delete(key)
			return value.Tuple{key, v}
		}),
		"fromkeys": on("keys, value, /", func(_ *value.Dict, a Args) Value { return FromKeys(a.Pos[0], a.Pos[1]) }, nil),
	}
}

// noDefault is the default of a parameter for which None means something.
type noDefault struct{}

// FromKeys is Python's dict.fromkeys.
func FromKeys(keys, v Value) *value.Dict {
	d := value.NewDict(0)
	for _, key := range Items(keys) {
		d.Set(key, v)
	}
	return d
}

// Update is Python's d.update(...), and returns d.
func Update(d *value.Dict, a Args) *value.Dict {
	if len(a.Pos) > 1 {
		panic(Errorf("dict expected at most 1 argument, got %d", len(a.Pos)))
	}
	for _, source := range a.Pos {
		switch source := source.(type) {
		case *value.Dict:
			d.Update(source)
		case *Undefined:
			panic(source.Fault())
		default:
			for _, item := range Items(source) {
				pair := Unpack(item, 2)
				d.Set(pair[0], pair[1])
			}
		}
	}
	d.Update(a.Kw)
	CheckItems(d.Len())
	return d
}
