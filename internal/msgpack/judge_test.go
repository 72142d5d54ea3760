package msgpack

import (
	"testing"

	"saltgate/internal/judge/oracle"
	"saltgate/internal/value"
)

func TestSameBytesAsPython(t *testing.T) {
	var cases []value.Tuple
	for s := oracle.NewSource(); len(cases) < 1000; {
		cases = append(cases, value.Tuple{s.Value(3)})
	}
	oracle.Compare(t, "import msgpack\ndef answer(v): return msgpack.packb(v), v", cases, func(args value.Tuple) (value.Value, error) {
		packed, err := Marshal(args[0])
		if err != nil {
			return nil, err
		}
		again, err := Unmarshal(packed)
		return value.Tuple{value.Bytes(packed), again}, err
	})
}
