package value

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// Typed stands for Of(Result), where that would only be serialised. It never reaches a template.
type Typed struct{ Result any }

// Plain implements Wrapper.
func (t *Typed) Plain() Value { return Of(t.Result) }

// TypeName implements Object.
func (t *Typed) TypeName() string { return TypeName(t.Plain()) }

// Repr implements Object.
func (t *Typed) Repr() string { return Repr(t.Plain()) }

// Ordered is a typed map that has an order of its own, which Of keeps.
type Ordered interface {
	Len() int
	// Entry returns a key, which is a string or an int unlike any other, and its value. Either may be given by a pointer.
	Entry(i int) (key, value any)
}

// IsOrdered reports whether values of a type are Ordered.
func IsOrdered(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.Implements(reflect.TypeFor[Ordered]())
}

// AsOrdered returns one of those without copying it.
func AsOrdered(v reflect.Value) Ordered {
	if v.CanAddr() {
		v = v.Addr()
	}
	return v.Interface().(Ordered)
}

// StructField is one key of a struct's dict.
type StructField struct {
	Name string
	Type reflect.Type

	index               []int
	omitEmpty, omitZero bool
}

// Always reports whether In is sure to find the field.
func (f *StructField) Always() bool { return len(f.index) == 1 && !f.omitEmpty && !f.omitZero }

// In returns the field of a struct, and false if it is left out.
func (f *StructField) In(parent reflect.Value) (reflect.Value, bool) {
	if f.Always() {
		return parent.Field(f.index[0]), true
	}
	v, err := parent.FieldByIndexErr(f.index)
	if err != nil { // It is inside a nil embedded pointer.
		return v, false
	}
	if kind := v.Kind(); f.omitEmpty && (kind == reflect.Slice || kind == reflect.Map) {
		return v, v.Len() > 0
	}
	return v, !f.omitEmpty && !f.omitZero || !v.IsZero()
}

// StructFields returns a struct's fields as their json tags give them.
func StructFields(t reflect.Type) []StructField { return structFields(t, nil) }

func structFields(t reflect.Type, parent []int) (fields []StructField) {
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
			fields = append(fields, StructField{
				Name: cmp.Or(tag[0], f.Name), Type: f.Type, index: index,
				omitEmpty: slices.Contains(tag[1:], "omitempty"), omitZero: slices.Contains(tag[1:], "omitzero"),
			})
		}
	}
	return fields
}
