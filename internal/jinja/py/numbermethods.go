package py

import (
	"math"
	"math/big"
	"math/bits"
	"slices"

	"saltgate/internal/value"
)

func property(get func(self Value) Value) *method {
	return &method{property: true, run: func(self Value, _ Args) Value { return get(self) }}
}

func intMethods() methods {
	onInt := func(params string, run func(n *big.Int, a Args) Value, defaults ...Value) *method {
		return on(params, func(self Value, a Args) Value {
			n, _ := AsBig(self)
			return run(n, a)
		}, defaults...)
	}
	itself := property(func(self Value) Value { return Signed(self, false) })
	return methods{
		"real": itself, "numerator": itself,
		"imag":             property(func(Value) Value { return 0 }),
		"denominator":      property(func(Value) Value { return 1 }),
		"conjugate":        on("", itself.run),
		"as_integer_ratio": onInt("", func(n *big.Int, _ Args) Value { return value.Tuple{value.FromBig(n), 1} }),
		"bit_length":       onInt("", func(n *big.Int, _ Args) Value { return n.BitLen() }),
		"bit_count": onInt("", func(n *big.Int, _ Args) Value {
			count := 0
			for _, word := range n.Bits() {
				count += bits.OnesCount(uint(word))
			}
			return count
		}),
		"to_bytes": onInt("length, byteorder", func(n *big.Int, a Args) Value {
			out := []byte(Repeat("\x00", a.Int(0)))
			if n.Sign() < 0 || a.Int(0) < 0 || n.BitLen() > 8*len(out) {
				panic(Errorf("the int does not fit in %d unsigned bytes", a.Int(0)))
			}
			return value.Bytes(inOrder(n.FillBytes(out), a.Text(1)))
		}, 1, "big"),
		"from_bytes": on("bytes, byteorder", func(_ Value, a Args) Value {
			var in []byte
			for _, item := range a.Items(0) {
				in = append(in, octet(item))
			}
			return fromBig(new(big.Int).SetBytes(inOrder(in, a.Text(1))))
		}, "big"),
	}
}

func inOrder(b []byte, order string) []byte {
	if order == "little" {
		slices.Reverse(b)
	} else if order != "big" {
		panic(Errorf("byteorder must be either 'little' or 'big'"))
	}
	return b
}

func floatMethods() methods {
	itself := property(func(self Value) Value { return self })
	return methods{
		"real":       itself,
		"imag":       property(func(Value) Value { return 0.0 }),
		"conjugate":  on("", itself.run),
		"is_integer": on("", func(f float64, _ Args) Value { return f == math.Trunc(f) && !math.IsInf(f, 0) }),
		"as_integer_ratio": on("", func(f float64, _ Args) Value {
			ratio := new(big.Rat).SetFloat64(f)
			if ratio == nil {
				panic(Errorf("cannot convert %s to integer ratio", value.Repr(f)))
			}
			return value.Tuple{value.FromBig(ratio.Num()), value.FromBig(ratio.Denom())}
		}),
	}
}
