// Package msgpack packs and unpacks values the way Salt's payloads do.
//
// Salt does not keep str and bin apart: whatever is valid UTF-8 is text, and
// the rest is bytes. Both directions follow that rule.
package msgpack

import (
	"bytes"
	"fmt"
	"math/big"
	"unicode/utf8"

	wire "github.com/vmihailenco/msgpack/v5"

	"saltgate/internal/scratch"
	"saltgate/internal/value"
)

// MaxSize is the longest message that Marshal builds, and that a master takes.
const MaxSize = 100 << 20

var (
	errTooDeep  = fmt.Errorf("msgpack: a value is nested past the limit of %d levels", value.MaxDepth)
	errTooLarge = fmt.Errorf("msgpack: a message grew past the limit of %d MiB", MaxSize>>20)
)

// Marshal packs v with the shortest encodings and 64-bit floats, so that Python
// packing the same value gives the same bytes. An integer beyond 64 bits goes as text.
func Marshal(v value.Value) ([]byte, error) {
	var out bytes.Buffer
	if err := pack(&out, v); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

var lent scratch.Pool

// Lend is Marshal for bytes that are of no more use once use has returned.
func Lend(v value.Value, use func(packed []byte)) error {
	out := lent.Get()
	defer lent.Put(out)
	err := pack(out, v)
	if err == nil {
		use(out.Bytes())
	}
	return err
}

func pack(out *bytes.Buffer, v value.Value) error {
	e := encoder{wire.GetEncoder(), out}
	defer wire.PutEncoder(e.Encoder)
	e.Reset(out)
	return e.value(v, 0)
}

type encoder struct {
	*wire.Encoder
	out *bytes.Buffer
}

func (e *encoder) value(v value.Value, depth int) error {
	switch {
	case depth > value.MaxDepth:
		return errTooDeep
	case e.out.Len() > MaxSize:
		return errTooLarge
	}
	switch v := v.(type) {
	case nil:
		return e.EncodeNil()
	case bool:
		return e.EncodeBool(v)
	case int:
		return e.EncodeInt(int64(v))
	case *big.Int:
		if v.IsUint64() {
			return e.EncodeUint(v.Uint64())
		}
		return e.EncodeString(v.String())
	case float64:
		return e.EncodeFloat64(v)
	case string:
		return e.text(v)
	case value.Bytes:
		return e.text(string(v))
	case value.Tuple:
		return e.items(v, depth)
	case *value.List:
		return e.items(v.Items, depth)
	case *value.Dict:
		return e.dict(v, depth)
	case Extension:
		if err := e.EncodeExtHeader(v.code, len(v.data)); err != nil {
			return err
		}
		_, err := e.out.WriteString(v.data)
		return err
	case *value.Typed:
		return e.typed(v.Result)
	case value.Wrapper:
		return e.value(v.Plain(), depth+1)
	case value.Object:
		return fmt.Errorf("can not serialize '%s' object", v.TypeName())
	}
	return fmt.Errorf("msgpack: %T is not a value", v)
}

func (e *encoder) text(s string) error {
	if utf8.ValidString(s) {
		return e.EncodeString(s)
	}
	return e.EncodeBytes([]byte(s))
}

func (e *encoder) items(items []value.Value, depth int) error {
	if err := e.EncodeArrayLen(len(items)); err != nil {
		return err
	}
	for _, item := range items {
		if err := e.value(item, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (e *encoder) dict(d *value.Dict, depth int) error {
	if err := e.EncodeMapLen(d.Len()); err != nil {
		return err
	}
	for key, val := range d.All() {
		if err := e.value(key, depth+1); err != nil {
			return err
		}
		if err := e.value(val, depth+1); err != nil {
			return err
		}
	}
	return nil
}
