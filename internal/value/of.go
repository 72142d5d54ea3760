package value

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"slices"
	"sync"
)

// Of returns a typed Go result as a value that shares nothing changeable with it.
//
// A struct is a dict of its fields, named and omitted as their json tags say.
// A nil pointer or interface is None, and a nil slice or map is empty. A Go map's
// keys are sorted. The type must not contain itself, except through an
// interface or an Ordered.
func Of(typed any) Value { return new(maker).of(typed) }

// maker is one conversion. A table's thousands of small dicts cost more to
// allocate and collect singly than to fill, so it takes them from blocks.
type maker struct {
	dicts  blocks[Dict]
	lists  blocks[List]
	values blocks[Value]
}

type blocks[T any] struct {
	spare []T
	taken int
}

// take returns n zero elements, with no room to append to.
func (b *blocks[T]) take(n int) []T {
	const largest = 256
	if n > largest/4 {
		return make([]T, n)
	}
	if n > len(b.spare) {
		// A block is a fraction of what has been taken, so that little is left unused.
		b.spare = make([]T, max(n, min(b.taken/4, largest)))
	}
	taken := b.spare[:n:n]
	b.spare, b.taken = b.spare[n:], b.taken+n
	return taken
}

func (m *maker) dict(keys, vals []Value) *Dict {
	d := &m.dicts.take(1)[0]
	d.keys, d.vals = keys, vals
	return d
}

func (m *maker) of(typed any) Value {
	switch typed.(type) {
	case nil, bool, string, int, float64:
		return typed
	}
	v := reflect.ValueOf(typed)
	return converterOf(v.Type())(m, v)
}

type converter func(*maker, reflect.Value) Value

// converters holds a converter for each reflect.Type seen, so that a table's
// rows cost no look at tags.
var converters sync.Map

func converterOf(t reflect.Type) converter {
	c, ok := converters.Load(t)
	if !ok {
		c, _ = converters.LoadOrStore(t, newConverter(t))
	}
	return c.(converter)
}

func convertOrdered(m *maker, v reflect.Value) Value {
	table := AsOrdered(v)
	d := m.dict(m.values.take(table.Len()), m.values.take(table.Len()))
	for i := range d.keys {
		key, val := table.Entry(i)
		d.keys[i], d.vals[i] = m.of(key), m.of(val)
	}
	d.reindex()
	return d
}

func newConverter(t reflect.Type) converter {
	if IsOrdered(t) {
		return convertOrdered
	}
	switch t {
	case reflect.TypeFor[string](), reflect.TypeFor[int](), reflect.TypeFor[float64]():
		return func(_ *maker, v reflect.Value) Value { return v.Interface() }
	}
	switch t.Kind() {
	case reflect.Bool:
		return func(_ *maker, v reflect.Value) Value { return v.Bool() }
	case reflect.String:
		return func(_ *maker, v reflect.Value) Value { return v.String() }
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return func(_ *maker, v reflect.Value) Value { return int(v.Int()) }
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return convertUint
	case reflect.Float64:
		return func(_ *maker, v reflect.Value) Value { return v.Float() }
	case reflect.Interface:
		return func(m *maker, v reflect.Value) Value { return m.of(v.Interface()) }
	case reflect.Pointer:
		return pointerConverter(converterOf(t.Elem()))
	case reflect.Slice, reflect.Array:
		return listConverter(converterOf(t.Elem()))
	case reflect.Map:
		return mapConverter(converterOf(t.Key()), converterOf(t.Elem()))
	case reflect.Struct:
		return structConverter(t)
	}
	panic(fmt.Sprintf("%v cannot be made a value", t))
}

func convertUint(_ *maker, v reflect.Value) Value {
	if n := v.Uint(); n <= math.MaxInt {
		return int(n)
	}
	return new(big.Int).SetUint64(v.Uint())
}

func pointerConverter(target converter) converter {
	return func(m *maker, v reflect.Value) Value {
		if v.IsNil() {
			return nil
		}
		return target(m, v.Elem())
	}
}

func listConverter(item converter) converter {
	return func(m *maker, v reflect.Value) Value {
		list := &m.lists.take(1)[0]
		list.Items = m.values.take(v.Len())
		for i := range list.Items {
			list.Items[i] = item(m, v.Index(i))
		}
		return list
	}
}

func mapConverter(key, val converter) converter {
	return func(m *maker, v reflect.Value) Value {
		entries := make([][2]Value, 0, v.Len())
		for it := v.MapRange(); it.Next(); {
			entries = append(entries, [2]Value{key(m, it.Key()), val(m, it.Value())})
		}
		slices.SortFunc(entries, func(a, b [2]Value) int {
			// The keys of one map are of one type, so they have an order.
			order, _ := Compare(a[0], b[0])
			return order
		})
		d := NewDict(len(entries))
		for _, e := range entries {
			d.add(e[0], e[1])
		}
		d.reindex()
		return d
	}
}

func structConverter(t reflect.Type) converter {
	fields := StructFields(t)
	names, converts := make([]Value, len(fields)), make([]converter, len(fields))
	for i, f := range fields {
		names[i], converts[i] = f.Name, converterOf(f.Type)
	}
	return func(m *maker, v reflect.Value) Value {
		if v.CanAddr() {
			// The fields of a copy that nobody can change become values in place, with no allocation for each.
			v = reflect.ValueOf(v.Interface())
		}
		keys, vals := names, m.values.take(len(fields))[:0]
		for i := range fields {
			if field, present := fields[i].In(v); present {
				if len(vals) < i { // After one that is left out, the shared names no longer fit.
					keys = append(keys[:len(vals):len(vals)], names[i])
				}
				vals = append(vals, converts[i](m, field))
			}
		}
		// It has no index: one for each row of a table would cost more than the row.
		return m.dict(slices.Clip(keys[:len(vals)]), vals)
	}
}
