package value

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// Of returns a typed Go result as a value that shares nothing changeable with it.
//
// A struct is a dict of its fields, named and omitted as their json tags say.
// A nil pointer or interface is None, and a nil slice or map is empty. A Go map's
// keys are sorted. The type must not contain itself, except through an
// interface or an Ordered.
func Of(typed any) Value {
	if typed == nil {
		return nil
	}
	v := reflect.ValueOf(typed)
	return converterOf(v.Type())(v)
}

type converter func(reflect.Value) Value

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

// Ordered is a typed map that has an order of its own, which Of keeps.
type Ordered interface {
	Len() int
	Entries() iter.Seq2[any, any]
}

func convertOrdered(v reflect.Value) Value {
	table := v.Interface().(Ordered)
	d := NewDict(table.Len())
	for key, val := range table.Entries() {
		d.Set(Of(key), Of(val))
	}
	return d
}

func newConverter(t reflect.Type) converter {
	if t.Kind() == reflect.Struct && t.Implements(reflect.TypeFor[Ordered]()) {
		return convertOrdered
	}
	switch t.Kind() {
	case reflect.Bool:
		return func(v reflect.Value) Value { return v.Bool() }
	case reflect.String:
		return func(v reflect.Value) Value { return v.String() }
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		return func(v reflect.Value) Value { return int(v.Int()) }
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return convertUint
	case reflect.Float64:
		return func(v reflect.Value) Value { return v.Float() }
	case reflect.Interface:
		return func(v reflect.Value) Value { return Of(v.Interface()) }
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

func convertUint(v reflect.Value) Value {
	if n := v.Uint(); n <= math.MaxInt {
		return int(n)
	}
	return new(big.Int).SetUint64(v.Uint())
}

func pointerConverter(target converter) converter {
	return func(v reflect.Value) Value {
		if v.IsNil() {
			return nil
		}
		return target(v.Elem())
	}
}

func listConverter(item converter) converter {
	return func(v reflect.Value) Value {
		items := make([]Value, v.Len())
		for i := range items {
			items[i] = item(v.Index(i))
		}
		return &List{Items: items}
	}
}

func mapConverter(key, val converter) converter {
	return func(v reflect.Value) Value {
		d := NewDict(v.Len())
		for it := v.MapRange(); it.Next(); {
			d.entries = append(d.entries, entry{key(it.Key()), val(it.Value())})
		}
		slices.SortFunc(d.entries, func(a, b entry) int {
			// The keys of one map are of one type, so they have an order.
			order, _ := Compare(a.key, b.key)
			return order
		})
		d.reindex()
		return d
	}
}

// structField is one key of a struct's dict.
type structField struct {
	name                Value
	index               []int
	omitEmpty, omitZero bool
	convert             converter
}

func (f *structField) omitted(v reflect.Value) bool {
	if kind := v.Kind(); f.omitEmpty && (kind == reflect.Slice || kind == reflect.Map) {
		return v.Len() == 0
	}
	return (f.omitEmpty || f.omitZero) && v.IsZero()
}

func structConverter(t reflect.Type) converter {
	fields := structFields(t, nil)
	return func(v reflect.Value) Value {
		d := NewDict(len(fields))
		for i := range fields {
			f := &fields[i]
			// The error is a nil embedded pointer, whose fields are left out.
			if field, err := v.FieldByIndexErr(f.index); err == nil && !f.omitted(field) {
				d.entries = append(d.entries, entry{f.name, f.convert(field)})
			}
		}
		// It has no index: one for each row of a table would cost more than the row.
		return d
	}
}

func structFields(t reflect.Type, parent []int) (fields []structField) {
	for f := range t.Fields() {
		tag := strings.Split(f.Tag.Get("json"), ",")
		index := slices.Concat(parent, f.Index)
		switch {
		case f.Anonymous && tag[0] == "":
			if f.Type.Kind() == reflect.Pointer {
				f.Type = f.Type.Elem()
			}
			fields = append(fields, structFields(f.Type, index)...)
		case f.IsExported() && tag[0] != "-":
			fields = append(fields, structField{
				name: cmp.Or(tag[0], f.Name), index: index, convert: converterOf(f.Type),
				omitEmpty: slices.Contains(tag[1:], "omitempty"), omitZero: slices.Contains(tag[1:], "omitzero"),
			})
		}
	}
	return fields
}
