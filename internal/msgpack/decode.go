package msgpack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/big"
	"unicode/utf8"

	wire "github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"saltgate/internal/value"
)

var errTruncated = errors.New("msgpack: the message ends early")

// Unmarshal unpacks the one value in data. The result shares no memory with data.
func Unmarshal(data []byte) (value.Value, error) { return unmarshal(data, 0) }

func unmarshal(data []byte, depth int) (value.Value, error) {
	d := decoder{Decoder: wire.GetDecoder(), data: data, unclaimed: len(data)}
	defer wire.PutDecoder(d.Decoder)
	d.in.Reset(data)
	d.Reset(&d.in)
	v, err := d.value(depth)
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errTruncated
	case err != nil:
		return nil, err
	case d.in.Len() > 0:
		return nil, fmt.Errorf("msgpack: %d bytes follow the value", d.in.Len())
	}
	return v, nil
}

type decoder struct {
	*wire.Decoder
	in   bytes.Reader
	data []byte
	// Each element takes a byte at least, so all containers together cannot
	// hold more elements than the message has bytes. That bounds what is allocated.
	unclaimed int
}

func (d *decoder) value(depth int) (value.Value, error) {
	if depth > value.MaxDepth {
		return nil, errTooDeep
	}
	code, err := d.PeekCode()
	if err != nil {
		return nil, err
	}
	switch {
	case msgpcode.IsString(code), msgpcode.IsBin(code):
		return d.text()
	case msgpcode.IsFixedMap(code), code == msgpcode.Map16, code == msgpcode.Map32:
		return d.dict(depth)
	case msgpcode.IsFixedArray(code), code == msgpcode.Array16, code == msgpcode.Array32:
		return d.list(depth)
	case msgpcode.IsExt(code):
		return d.extension(depth)
	}
	switch code {
	case msgpcode.Nil:
		return nil, d.DecodeNil()
	case msgpcode.True, msgpcode.False:
		return d.DecodeBool()
	case msgpcode.Float, msgpcode.Double:
		return d.DecodeFloat64()
	case msgpcode.Uint64:
		n, err := d.DecodeUint64()
		return value.FromBig(new(big.Int).SetUint64(n)), err
	}
	return d.DecodeInt()
}

// take returns the next n bytes without copying them.
func (d *decoder) take(n int) ([]byte, error) {
	if n < 0 || n > d.in.Len() {
		return nil, errTruncated
	}
	rest := d.data[len(d.data)-d.in.Len():]
	_, err := d.in.Seek(int64(n), io.SeekCurrent)
	return rest[:n], err
}

func (d *decoder) claim(elements int) error {
	if d.unclaimed -= elements; elements < 0 || d.unclaimed < 0 {
		return errTruncated
	}
	return nil
}

func (d *decoder) text() (value.Value, error) {
	n, err := d.DecodeBytesLen()
	if err != nil {
		return nil, err
	}
	data, err := d.take(n)
	return textOrBytes(data), err
}

func textOrBytes(data []byte) value.Value {
	if utf8.Valid(data) {
		return string(data)
	}
	return value.Bytes(data)
}

func (d *decoder) list(depth int) (value.Value, error) {
	n, err := d.DecodeArrayLen()
	if err != nil {
		return nil, err
	}
	if err := d.claim(n); err != nil {
		return nil, err
	}
	items := make([]value.Value, n)
	for i := range items {
		if items[i], err = d.value(depth + 1); err != nil {
			return nil, err
		}
	}
	return value.NewList(items...), nil
}

func (d *decoder) dict(depth int) (value.Value, error) {
	n, err := d.DecodeMapLen()
	if err != nil {
		return nil, err
	}
	if err := d.claim(2 * n); err != nil {
		return nil, err
	}
	dict := value.NewDict(n)
	for range n {
		key, err := d.value(depth + 1)
		if err != nil {
			return nil, err
		}
		switch key.(type) {
		case *value.List, *value.Dict:
			return nil, fmt.Errorf("msgpack: a %s cannot be a key", value.TypeName(key))
		}
		val, err := d.value(depth + 1)
		if err != nil {
			return nil, err
		}
		dict.Set(key, val)
	}
	return dict, nil
}

func (d *decoder) extension(depth int) (value.Value, error) {
	code, n, err := d.DecodeExtHeader()
	if err != nil {
		return nil, err
	}
	data, err := d.take(n)
	if err != nil {
		return nil, err
	}
	switch code {
	case datetimeCode:
		return readDatetime(string(data))
	case constantCode:
		return readConstant(data, depth)
	}
	return textOrBytes(data), nil
}
