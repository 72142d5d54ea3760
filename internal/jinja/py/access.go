package py

import (
	"slices"
	"strings"
	"unicode/utf8"

	"saltgate/internal/value"
)

// Attr is Python's getattr(v, name), for the attributes that a template may see.
func Attr(v Value, name string) (Value, bool) {
	if u, ok := v.(*Undefined); ok {
		panic(u.Fault())
	}
	if strings.HasPrefix(name, "_") {
		return nil, false
	}
	if object, ok := v.(Attributer); ok {
		if attr, ok := object.Attr(name); ok {
			return attr, true
		}
	}
	if m := methodsOf(v)[name]; m != nil {
		if m.property {
			return m.run(v, Args{}), true
		}
		return &Method{name, v, m}, true
	}
	return nil, false
}

// Item is Python's v[key], or false where that raises a LookupError or a TypeError.
func Item(v, key Value) (Value, bool) {
	switch c := bare(v).(type) {
	case *value.Dict:
		if name, ok := key.(string); ok {
			return c.Field(name)
		}
		if IsUndefined(key) || value.Hashable(key) == nil {
			return c.Get(key)
		}
	case *value.List:
		return element(c.Items, key)
	case value.Tuple:
		return element(c, key)
	case string, Markup:
		if i, ok := position(key, Len(c)); ok {
			return Like(c, Substring(Text(c), i, i+1)), true
		}
	case value.Bytes:
		if i, ok := position(key, len(c)); ok {
			return int(c[i]), true
		}
	case *Undefined:
		panic(c.Fault())
	case Indexer:
		return c.Item(key)
	}
	return nil, false
}

// Dot is Jinja's v.name: an attribute, or else an item.
func Dot(v Value, name string) (Value, bool) {
	if attr, ok := Attr(v, name); ok {
		return attr, true
	}
	return Item(v, name)
}

// Subscript is Jinja's v[key]: an item, or else an attribute.
func Subscript(v, key Value) (Value, bool) {
	item, ok := Item(v, key)
	if name, named := AsText(key); !ok && named {
		return Attr(v, name)
	}
	return item, ok
}

func position(key Value, length int) (int, bool) {
	i, ok := AsInt(key)
	if i < 0 {
		i += length
	}
	return i, ok && 0 <= i && i < length
}

func element(items []Value, key Value) (Value, bool) {
	if i, ok := position(key, len(items)); ok {
		return items[i], true
	}
	return nil, false
}

// Substring returns the characters of s from start up to stop, neither of which is negative.
func Substring(s string, start, stop int) string {
	skip := func(s string, count int) (size int) {
		for ; count > 0 && size < len(s); count-- {
			_, n := utf8.DecodeRuneInString(s[size:])
			size += n
		}
		return size
	}
	s = s[skip(s, start):]
	return s[:skip(s, stop-start)]
}

// bound reads one part of a slice.
func bound(v Value, byDefault int) int {
	if v == nil {
		return byDefault
	}
	n, ok := AsBig(v)
	if !ok {
		panic(Mismatch(v, "slice indices must be integers or None, not %s"))
	}
	return clamp(n)
}

// positions returns those that a slice selects in a sequence of that length.
func positions(length int, start, stop, step Value) Range {
	r := Range{Step: bound(step, 1)}
	if r.Step == 0 {
		panic(Errorf("slice step cannot be zero"))
	}
	low, high := 0, length
	if r.Start, r.Stop = low, high; r.Step < 0 {
		low, high = -1, length-1
		r.Start, r.Stop = high, low
	}
	place := func(v Value, byDefault int) int {
		i := bound(v, byDefault)
		if v != nil && i < 0 {
			i += length
		}
		return min(max(i, low), high)
	}
	r.Start, r.Stop = place(start, r.Start), place(stop, r.Stop)
	return r
}

func pick[T any](items []T, start, stop, step Value) []T {
	r := positions(len(items), start, stop, step)
	if r.Step == 1 {
		return slices.Clone(items[r.Start:max(r.Start, r.Stop)])
	}
	picked := make([]T, r.Len())
	for i := range picked {
		picked[i] = items[r.Start+i*r.Step]
	}
	return picked
}

// Slice is Python's v[start:stop:step].
func Slice(v, start, stop, step Value) Value {
	switch s := bare(v).(type) {
	case string, Markup:
		if step == nil {
			r := positions(Len(s), start, stop, nil)
			return Like(s, Substring(Text(s), r.Start, r.Stop))
		}
		return Like(s, string(pick([]rune(Text(s)), start, stop, step)))
	case value.Bytes:
		return value.Bytes(pick([]byte(s), start, stop, step))
	case value.Tuple:
		return value.Tuple(pick(s, start, stop, step))
	case *value.List:
		return value.NewList(pick(s.Items, start, stop, step)...)
	case Range:
		r := positions(s.Len(), start, stop, step)
		at := func(i int) Value { return Binary(Add, s.Start, Binary(Mul, i, s.Step)) }
		return NewRange(at(r.Start), at(r.Stop), Binary(Mul, r.Step, s.Step))
	}
	panic(Mismatch(v, "'%s' object cannot be sliced"))
}
