package msgpack

import (
	"reflect"
	"slices"
	"sync"

	"saltgate/internal/value"
)

// packer packs a typed result as it would value.Of's, whose dicts cost more to build than to pack.
type packer func(e *encoder, v reflect.Value) error

// packers holds one for each reflect.Type seen.
var packers sync.Map

func (e *encoder) typed(result any) error {
	// A table's keys, and the values of one that has any type, are spared the search for a packer.
	switch plain := result.(type) {
	case nil, string, int:
		return e.value(plain, 0)
	case *string:
		if plain != nil {
			return e.text(*plain)
		}
	case *any:
		return e.typed(*plain)
	}
	if e.out.Len() > MaxSize {
		return errTooLarge
	}
	v := reflect.ValueOf(result)
	return packerOf(v.Type())(e, v)
}

func packerOf(t reflect.Type) packer {
	p, ok := packers.Load(t)
	if !ok {
		p, _ = packers.LoadOrStore(t, newPacker(t))
	}
	return p.(packer)
}

func newPacker(t reflect.Type) packer {
	if value.IsOrdered(t) {
		return packOrdered
	}
	switch t.Kind() {
	case reflect.Bool:
		return func(e *encoder, v reflect.Value) error { return e.EncodeBool(v.Bool()) }
	case reflect.String:
		return func(e *encoder, v reflect.Value) error { return e.text(v.String()) }
	case reflect.Int:
		return func(e *encoder, v reflect.Value) error { return e.EncodeInt(v.Int()) }
	case reflect.Float64:
		return func(e *encoder, v reflect.Value) error { return e.EncodeFloat64(v.Float()) }
	case reflect.Interface:
		return func(e *encoder, v reflect.Value) error { return e.typed(v.Interface()) }
	case reflect.Pointer:
		return pointerPacker(packerOf(t.Elem()))
	case reflect.Slice:
		return listPacker(packerOf(t.Elem()))
	case reflect.Struct:
		return structPacker(value.StructFields(t))
	}
	return func(e *encoder, v reflect.Value) error { return e.value(value.Of(v.Interface()), 0) }
}

func packOrdered(e *encoder, v reflect.Value) error {
	table := value.AsOrdered(v)
	size := table.Len()
	err := e.EncodeMapLen(size)
	for i := 0; i < size && err == nil; i++ {
		key, val := table.Entry(i)
		if err = e.typed(key); err == nil {
			err = e.typed(val)
		}
	}
	return err
}

func pointerPacker(target packer) packer {
	return func(e *encoder, v reflect.Value) error {
		if v.IsNil() {
			return e.EncodeNil()
		}
		return target(e, v.Elem())
	}
}

func listPacker(item packer) packer {
	return func(e *encoder, v reflect.Value) error {
		err := e.EncodeArrayLen(v.Len())
		for i := 0; i < v.Len() && err == nil; i++ {
			if e.out.Len() > MaxSize {
				return errTooLarge
			}
			err = item(e, v.Index(i))
		}
		return err
	}
}

func structPacker(fields []value.StructField) packer {
	names, packs := make([][]byte, len(fields)), make([]packer, len(fields))
	for i, f := range fields {
		names[i], _ = Marshal(f.Name)
		packs[i] = packerOf(f.Type)
	}
	optional := slices.DeleteFunc(slices.Clone(fields), func(f value.StructField) bool { return f.Always() })
	return func(e *encoder, v reflect.Value) error {
		size := len(fields)
		for i := range optional {
			if _, present := optional[i].In(v); !present {
				size--
			}
		}
		err := e.EncodeMapLen(size)
		for i := 0; i < len(fields) && err == nil; i++ {
			if field, present := fields[i].In(v); present {
				e.out.Write(names[i])
				err = packs[i](e, field)
			}
		}
		return err
	}
}
