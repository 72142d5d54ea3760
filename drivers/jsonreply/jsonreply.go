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

	"saltgate/drivers/netparse"
)

// Object is a JSON object in a reply.
type Object struct {
	reply *reply
	// at is the object's node or, if it is absent, the node that an error quotes.
	at              uint32
	absent, lenient bool
}

type reply struct {
	*document
	command string
	err     error
}

// Read returns the object that a command gave.
func Read(command string, v Value) Object {
	return (&reply{document: v.document, command: command}).object(v)
}

func (r *reply) object(v Value) Object {
	o := Object{reply: r, at: v.at, absent: v.kind() != '{'}
	if o.absent {
		o.Fail("an object")
	}
	return o
}

func (o Object) value() Value {
	if o.absent || o.reply == nil {
		return Value{}
	}
	return Value{o.reply.document, o.at}
}

// Err quotes the first row of the whole reply that failed, if any did.
func (o Object) Err() error { return o.reply.err }

// Done is Err for the last reader of the whole text. It saves the next Parse most of its allocation.
func (o Object) Done() error {
	o.reply.release()
	return o.Err()
}

// Fail records that what is named cannot be read from this object.
func (o Object) Fail(what string) {
	if o.reply.err == nil {
		part := own(fmt.Sprintf("%.300s", Value{o.reply.document, o.at}.Raw()))
		o.reply.err = fmt.Errorf("cannot read %s from this part of the reply to %q: %s", what, o.reply.command, part)
	}
}

// Maybe returns the same object, in which a missing field reads as zero and is no error.
func (o Object) Maybe() Object {
	o.lenient = true
	return o
}

// Field returns a field as it is. A missing one is no error.
func (o Object) Field(key string) Value { return o.value().field(key) }

// MostRows is at least the number of objects nested in o, for sizing a table at once.
func (o Object) MostRows() int { return min(strings.Count(o.value().Raw(), "{"), 1<<20) }

// Len returns the number of items or members in a field.
func (o Object) Len(key string) (n int) {
	for range o.Field(key).children {
		n++
	}
	return n
}

// Has reports whether the field is there.
func (o Object) Has(key string) bool { return o.Field(key).document != nil }

func (o Object) need(key string) Value {
	v := o.Field(key)
	if v.document == nil && !o.lenient {
		o.Fail(strconv.Quote(key))
	}
	return v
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

func convert[T any](o Object, key string, parse func(string) (T, error)) T {
	var zero T
	return convertOr(o, key, o.need(key), zero, parse)
}

func convertOr[T any](o Object, key string, field Value, missing T, parse func(string) (T, error)) T {
	raw := field.Raw()
	if raw == "" {
		return missing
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
func (o Object) Text(key string) string { return o.text(key, o.need(key)) }

func (o Object) text(key string, v Value) string {
	if raw := v.Raw(); v.kind() == '"' && strings.Contains(raw, `\`) {
		return unquote(raw) // That is a copy already, and it may be a whole configuration.
	}
	return convertOr(o, key, v, "", func(s string) (string, error) { return own(s), nil })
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
func (o Object) Int(key string) int { return convert(o, key, parseInt) }

func parseInt(s string) (int, error) {
	if n, err := strconv.Atoi(s); err == nil {
		return n, nil
	}
	f, err := parseFloat(s)
	if math.Abs(f) >= math.MaxInt64 {
		return 0, strconv.ErrRange
	}
	return int(f), err
}

// IntOr is Int for a field that may be missing.
func (o Object) IntOr(key string, missing int) int {
	return convertOr(o, key, o.Field(key), missing, parseInt)
}

// Ints reads each field for which place gives somewhere to put it. For many fields, it is quicker than asking for each.
func (o Object) Ints(place func(key string) *int) {
	for field := range o.value().children {
		key := field.name()
		into := place(key)
		if into == nil || field.kind() == 'n' {
			continue
		}
		text, ok := scalar(field.Raw())
		var err error
		if *into, err = parseInt(text); !ok || err != nil {
			o.Fail(strconv.Quote(key))
		}
	}
}

// FloatOr is Float for a field that may be missing.
func (o Object) FloatOr(key string, missing float64) float64 {
	return convertOr(o, key, o.Field(key), missing, parseFloat)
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
	v := o.need(key)
	if v.document == nil {
		o.absent = true
		return o
	}
	return o.reply.object(v)
}

// Keys returns the names of the fields.
func (o Object) Keys() []string {
	keys := []string{}
	for field := range o.value().children {
		if field.kind() != 'n' {
			keys = append(keys, own(field.name()))
		}
	}
	return keys
}

// Members yields the objects in a nested object, by name.
func (o Object) Members(key string) iter.Seq2[string, Object] {
	return func(yield func(string, Object) bool) {
		v := o.need(key)
		if v.document != nil && v.kind() != '{' {
			o.Fail(strconv.Quote(key))
			return
		}
		for child := range v.children {
			if member := o.reply.object(child); o.Err() != nil || !yield(own(child.name()), member) {
				return
			}
		}
	}
}

// List yields the objects in a list, or a lone one.
func (o Object) List(key string) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for v := range o.need(key).Items() {
			if item := o.reply.object(v); o.Err() != nil || !yield(item) {
				return
			}
		}
	}
}

// Texts reads a list of strings, or a lone one.
func (o Object) Texts(key string) []string {
	var texts []string
	for v := range o.need(key).Items() {
		texts = append(texts, o.text(key, v))
	}
	return texts
}
