package drivertest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
)

// anything, in an expected result, matches every value.
const anything = "..."

// asJSON returns v as encoding/json would read it back: numbers compare by value, and keys are text.
func asJSON(t testing.TB, v any) (decoded any) {
	t.Helper()
	text, err := json.Marshal(v)
	must(t, err)
	must(t, json.Unmarshal(text, &decoded))
	return decoded
}

// resultJSON is asJSON for a getter's result, in which a nil slice is an empty list.
func resultJSON(t testing.TB, result any) any {
	t.Helper()
	direct, errDirect := msgpack.Marshal(&value.Typed{Result: result})
	converted, err := msgpack.Marshal(value.Of(result))
	if must(t, errors.Join(errDirect, err)); !bytes.Equal(direct, converted) {
		t.Errorf("the master would get %.300q, and a template %.300q", direct, converted)
	}
	return asJSON(t, withEmptyLists(reflect.ValueOf(result)))
}

func withEmptyLists(v reflect.Value) any {
	if !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil
	}
	object := map[string]any{}
	if table, ok := v.Interface().(value.Ordered); ok {
		for i := range table.Len() {
			key, entry := table.Entry(i)
			object[fmt.Sprint(value.Of(key))] = withEmptyLists(reflect.ValueOf(entry))
		}
		return object
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return withEmptyLists(v.Elem())
	case reflect.Slice:
		list := make([]any, v.Len())
		for i := range list {
			list[i] = withEmptyLists(v.Index(i))
		}
		return list
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(v.Type()) {
			name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
			if member := v.FieldByIndex(field.Index); name != "" && (option == "" || !member.IsZero()) {
				object[name] = withEmptyLists(member)
			}
		}
		return object
	}
	return v.Interface()
}

// difference returns "" if got is as wanted. Under the keys in volatile, only the type counts.
func difference(want, got any, volatile []string) string {
	return cmp.Diff(want, got, cmp.FilterPath(func(path cmp.Path) bool {
		x, y := path.Last().Values()
		if !x.IsValid() || !y.IsValid() {
			return false
		}
		key, inMap := path.Last().(cmp.MapIndex)
		return x.Interface() == any(anything) ||
			inMap && slices.Contains(volatile, key.Key().String()) && reflect.TypeOf(x.Interface()) == reflect.TypeOf(y.Interface())
	}, cmp.Ignore()))
}
