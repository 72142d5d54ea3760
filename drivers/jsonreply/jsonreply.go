// Package jsonreply reads a device's JSON reply in the device's order, without
// building the parts that nobody asks for.
//
// A field that is missing or of the wrong type reads as zero and is remembered,
// so that a parser checks Err once, at the end. Null counts as missing. Numbers
// and text stand for each other, since NX-OS releases differ in which they send.
package jsonreply

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"saltgate/drivers/netparse"
)

// Object is a JSON object in a reply.
type Object struct {
	reply   *reply
	raw     string
	fields  []field
	lenient bool
}

type reply struct {
	command string
	err     error
}

type field struct{ key, raw string }

// maxDepth keeps the validator's recursion short.
const maxDepth = 200

// Valid reports whether text is JSON, of a depth that a device could have meant.
func Valid(text string) bool {
	// Depth costs a bracket per level, so only a reply with very many is worth the closer look.
	const harmless = 1 << 20
	if len(text) > harmless && strings.Count(text, "[")+strings.Count(text, "{") > harmless && tooDeep(text) {
		return false
	}
	return gjson.Valid(text)
}

func tooDeep(text string) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return depth > maxDepth
}

// Read returns the object that a command gave. The text must be Valid, or a part of one that is.
func Read(command, text string) Object {
	r := &reply{command: command}
	return r.object(strings.TrimSpace(text), nil)
}

func (r *reply) object(raw string, reuse []field) Object {
	o := Object{reply: r, raw: raw, fields: reuse[:0]}
	if !strings.HasPrefix(raw, "{") {
		o.Fail("an object")
		return o
	}
	if reuse == nil {
		const usualField, mostFields = 20, 32
		o.fields = make([]field, 0, min(len(raw)/usualField+1, mostFields))
	}
	gjson.Parse(raw).ForEach(func(key, value gjson.Result) bool {
		if value.Type != gjson.Null {
			o.fields = append(o.fields, field{key.Str, value.Raw})
		}
		return true
	})
	return o
}

// Err quotes the first row of the whole reply that failed, if any did.
func (o Object) Err() error { return o.reply.err }

// Fail records that what is named cannot be read from this object.
func (o Object) Fail(what string) {
	if o.reply.err == nil {
		o.reply.err = fmt.Errorf("cannot read %s from this part of the reply to %q: %.300s", what, o.reply.command, o.raw)
	}
}

// Maybe returns the same object, in which a missing field reads as zero and is no error.
func (o Object) Maybe() Object {
	o.lenient = true
	return o
}

// Raw returns a field's JSON, or "" if it is missing, which is no error.
func (o Object) Raw(key string) string {
	for i := range o.fields {
		if o.fields[i].key == key {
			return o.fields[i].raw
		}
	}
	return ""
}

// MostRows is at least the number of objects nested in o, for sizing a table at once.
func (o Object) MostRows() int { return min(strings.Count(o.raw, "{"), 1<<20) }

// Has reports whether the field is there.
func (o Object) Has(key string) bool { return o.Raw(key) != "" }

func (o *Object) need(key string) string {
	raw := o.Raw(key)
	if raw == "" && !o.lenient {
		o.Fail(strconv.Quote(key))
	}
	return raw
}

func unquote(quoted string) string {
	if len(quoted) < 2 || strings.IndexByte(quoted, '\\') >= 0 {
		return gjson.Parse(quoted).Str
	}
	return quoted[1 : len(quoted)-1]
}

// scalar returns the text of a string, number or boolean. It may share the reply's memory.
func scalar(raw string) (string, bool) {
	switch raw[0] {
	case '{', '[':
		return "", false
	case '"':
		return unquote(raw), true
	}
	return raw, true
}

func convert[T any](o Object, key string, parse func(string) (T, error)) (v T) {
	raw := o.need(key)
	if raw == "" {
		return v
	}
	text, ok := scalar(raw)
	v, err := parse(text)
	if !ok || err != nil {
		o.Fail(strconv.Quote(key))
	}
	return v
}

// own copies text, so that a fact that is kept for days does not keep its whole reply.
func own(text string) string { return strings.Clone(strings.ToValidUTF8(text, "\uFFFD")) }

// Text reads a string.
func (o Object) Text(key string) string {
	return convert(o, key, func(s string) (string, error) { return own(s), nil })
}

// Is reports whether a field has the given text.
func (o Object) Is(key, want string) bool {
	return convert(o, key, func(s string) (bool, error) { return s == want, nil })
}

// Bool reads true or false.
func (o Object) Bool(key string) bool { return convert(o, key, strconv.ParseBool) }

// Float reads a finite number.
func (o Object) Float(key string) float64 { return convert(o, key, parseFloat) }

func parseFloat(s string) (float64, error) {
	f, err := strconv.ParseFloat(strings.TrimSpace(s), 64)
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return 0, strconv.ErrRange
	}
	return f, err
}

// Int reads a number, less any fraction.
func (o Object) Int(key string) int {
	return convert(o, key, func(s string) (int, error) {
		if n, err := strconv.Atoi(s); err == nil {
			return n, nil
		}
		f, err := parseFloat(s)
		if math.Abs(f) >= math.MaxInt64 {
			return 0, strconv.ErrRange
		}
		return int(f), err
	})
}

// IntOr is Int for a field that may be missing.
func (o Object) IntOr(key string, missing int) int {
	if !o.Has(key) {
		return missing
	}
	return o.Int(key)
}

// FloatOr is Float for a field that may be missing.
func (o Object) FloatOr(key string, missing float64) float64 {
	if !o.Has(key) {
		return missing
	}
	return o.Float(key)
}

// MAC reads a hardware address.
func (o Object) MAC(key string) string { return convert(o, key, netparse.MAC) }

// ASN reads an AS number.
func (o Object) ASN(key string) int { return convert(o, key, netparse.ASN) }

// IP reads an address. After Maybe, it may also be empty.
func (o Object) IP(key string) string {
	if o.lenient && o.Is(key, "") {
		return ""
	}
	return own(convert(o, key, netparse.IP))
}

// Object reads a nested object. A missing one stays as lenient as its parent.
func (o Object) Object(key string) Object {
	raw := o.need(key)
	if raw == "" {
		return Object{reply: o.reply, raw: o.raw, lenient: o.lenient}
	}
	return o.reply.object(raw, nil)
}

// Keys returns the names of the fields.
func (o Object) Keys() []string {
	keys := make([]string, len(o.fields))
	for i, f := range o.fields {
		keys[i] = own(f.key)
	}
	return keys
}

// Members yields the objects in a nested object, by name. Each is only valid until the next.
func (o Object) Members(key string) iter.Seq2[string, Object] {
	return func(yield func(string, Object) bool) {
		raw := o.need(key)
		if raw != "" && raw[0] != '{' {
			o.Fail(strconv.Quote(key))
			return
		}
		var member Object
		gjson.Parse(raw).ForEach(func(name, value gjson.Result) bool {
			member = o.reply.object(value.Raw, member.fields)
			return o.Err() == nil && yield(own(name.Str), member)
		})
	}
}

// Items yields the JSON of each item of a list. Anything else counts as a list of one.
func Items(raw string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if strings.HasPrefix(raw, "[") {
			gjson.Parse(raw).ForEach(func(_, value gjson.Result) bool { return yield(value.Raw) })
		} else if raw != "" {
			yield(raw)
		}
	}
}

// List yields the objects in a list, or a lone one. Each is only valid until the next.
func (o Object) List(key string) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		var item Object
		for raw := range Items(o.need(key)) {
			if item = o.reply.object(raw, item.fields); o.Err() != nil || !yield(item) {
				return
			}
		}
	}
}

// Texts reads a list of strings, or a lone one.
func (o Object) Texts(key string) []string {
	var texts []string
	for raw := range Items(o.need(key)) {
		text, ok := scalar(raw)
		if !ok {
			o.Fail(strconv.Quote(key))
		}
		texts = append(texts, own(text))
	}
	return texts
}
