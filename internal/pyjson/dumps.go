package pyjson

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"saltgate/internal/value"
)

// Options are the keywords of json.dumps. The zero value is what Salt uses:
// one line, keys in their order, and text beyond ASCII left as it is.
type Options struct {
	// Indent, unless nil, puts each element on a line, indented by this for each level.
	Indent      *string
	SortKeys    bool
	EnsureASCII bool
	// Separators replace Python's ", " and ": " unless they are empty.
	ItemSeparator, KeySeparator string
}

// Dumps is json.dumps.
func Dumps(v value.Value, opts Options) (text string, err error) {
	defer value.Recover(&err)
	if opts.Indent != nil {
		opts.ItemSeparator = cmp.Or(opts.ItemSeparator, ",")
	}
	opts.ItemSeparator, opts.KeySeparator = cmp.Or(opts.ItemSeparator, ", "), cmp.Or(opts.KeySeparator, ": ")
	w := writer{Options: opts}
	w.value(v, 0)
	return w.out.String(), nil
}

// A writer fails by panicking with a value.Fault.
type writer struct {
	Options
	out strings.Builder
}

func (w *writer) write(text string) {
	if w.out.Len()+len(text) > value.MaxText {
		panic(value.Fault(fmt.Sprintf("the JSON grew past the limit of %d MiB", value.MaxText>>20)))
	}
	w.out.WriteString(text)
}

func (w *writer) value(v value.Value, depth int) {
	if depth > value.MaxDepth {
		panic(value.Fault(fmt.Sprintf("Circular reference detected, or nesting past the limit of %d levels", value.MaxDepth)))
	}
	v = value.Plain(v)
	if items, ok := value.Items(v); ok {
		w.container("[", "]", items, depth, func(item value.Value) { w.value(item, depth+1) })
		return
	}
	switch v := v.(type) {
	case string:
		w.quote(v)
	case *value.Dict:
		w.object(v, depth)
	default:
		w.write(literal(v, "Object of type %s is not JSON serializable"))
	}
}

func literal(v value.Value, refusal string) string {
	switch v := v.(type) {
	case nil:
		return "null"
	case bool, int, *big.Int:
		return strings.ToLower(value.Str(v))
	case float64:
		if math.IsNaN(v) {
			return "NaN"
		}
		return strings.Replace(value.Repr(v), "inf", "Infinity", 1)
	}
	panic(value.Fault(fmt.Sprintf(refusal, value.TypeName(v))))
}

func (w *writer) object(d *value.Dict, depth int) {
	keys := d.Keys()
	if w.SortKeys {
		var err error
		if keys, err = value.Sorted(keys); err != nil {
			panic(value.Fault(err.Error()))
		}
	}
	w.container("{", "}", keys, depth, func(key value.Value) {
		name, ok := value.Plain(key).(string)
		if !ok {
			name = literal(key, "keys must be str, int, float, bool or None, not %s")
		}
		w.quote(name)
		w.write(w.KeySeparator)
		val, _ := d.Get(key)
		w.value(val, depth+1)
	})
}

func (w *writer) container(opening, closing string, items []value.Value, depth int, element func(value.Value)) {
	w.write(opening)
	for i, item := range items {
		if i > 0 {
			w.write(w.ItemSeparator)
		}
		w.newline(depth + 1)
		element(item)
	}
	if len(items) > 0 {
		w.newline(depth)
	}
	w.write(closing)
}

func (w *writer) newline(depth int) {
	if w.Indent != nil {
		w.write("\n")
		for range depth {
			w.write(*w.Indent)
		}
	}
}

func (w *writer) quote(text string) {
	w.write(`"`)
	for {
		n := strings.IndexFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || w.EnsureASCII && r > '~' })
		if n < 0 {
			break
		}
		w.write(text[:n])
		r, size := utf8.DecodeRuneInString(text[n:])
		text = text[n+size:]
		if i := strings.IndexRune("\"\\\b\f\n\r\t", r); i >= 0 {
			w.write(`\` + `"\bfnrt`[i:i+1])
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			w.write(fmt.Sprintf(`\u%04x`, unit))
		}
	}
	w.write(text)
	w.write(`"`)
}
