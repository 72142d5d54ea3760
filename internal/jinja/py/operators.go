package py

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"saltgate/internal/value"
)

// Op is an arithmetic operator.
type Op uint8

// The operators.
const (
	Add Op = iota
	Sub
	Mul
	Div
	FloorDiv
	Mod
	Pow
)

var symbols = [...]string{"+", "-", "*", "/", "//", "%", "**"}

// OpOf returns the operator that is written as symbol.
func OpOf(symbol string) Op { return Op(slices.Index(symbols[:], symbol)) }

const errZeroDivision = value.Fault("division by zero")

// Binary is Python's a op b.
func Binary(op Op, a, b Value) Value {
	if x, ok := a.(int); ok {
		if y, ok := b.(int); ok {
			if n, ok := smallArithmetic(op, x, y); ok {
				return n
			}
		}
	}
	if IsNumber(a) && IsNumber(b) {
		return arithmetic(op, a, b)
	}
	var result Value
	switch op {
	case Add:
		result = concatenate(a, b)
	case Sub:
		if isSetLike(a) && isSetLike(b) || isSetView(a) || isSetView(b) {
			result = NewSet(Items(a)...).filtered(b, false)
		}
	case Mul:
		if result = repeat(a, b); result == nil {
			result = repeat(b, a)
		}
	case Mod:
		if format, ok := AsText(a); ok {
			_, escape := a.(Markup)
			result = Like(a, percent(format, b, escape))
		}
	}
	if result == nil {
		panic(unsupported("unsupported operand type(s) for "+symbols[op]+":", a, b))
	}
	return result
}

// unsupported returns the fault for two operands that do not go together.
func unsupported(message string, a, b Value) value.Fault {
	for _, v := range [...]Value{a, b} {
		if u, ok := v.(*Undefined); ok {
			return u.Fault()
		}
	}
	return Errorf("%s '%s' and '%s'", message, value.TypeName(a), value.TypeName(b))
}

// smallArithmetic handles the usual cases, in which Go's operators are Python's.
func smallArithmetic(op Op, x, y int) (int, bool) {
	if int(int32(x)) != x || int(int32(y)) != y {
		return 0, false
	}
	switch natural := x >= 0 && y > 0; {
	case op == Add:
		return x + y, true
	case op == Sub:
		return x - y, true
	case op == Mul:
		return x * y, true
	case op == FloorDiv && natural:
		return x / y, true
	case op == Mod && natural:
		return x % y, true
	}
	return 0, false
}

func arithmetic(op Op, a, b Value) Value {
	if (op == Div || op == FloorDiv || op == Mod) && !value.Truthy(b) {
		panic(errZeroDivision)
	}
	if x, ok := AsBig(a); ok {
		if y, ok := AsBig(b); ok && (op != Pow || y.Sign() >= 0) {
			return intArithmetic(op, x, y)
		}
	}
	x, _ := AsFloat(a)
	y, _ := AsFloat(b)
	switch op {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case Pow:
		return floatPower(x, y)
	}
	rest := math.Mod(x, y)
	quotient := (x - rest) / y
	if rest != 0 && (y < 0) != (rest < 0) {
		rest, quotient = rest+y, quotient-1
	}
	switch {
	case op == Mod:
		return math.Copysign(rest, y)
	case quotient == 0:
		return math.Copysign(0, x/y)
	case quotient-math.Floor(quotient) > 0.5:
		return math.Floor(quotient) + 1
	}
	return math.Floor(quotient)
}

func intArithmetic(op Op, x, y *big.Int) Value {
	n := new(big.Int)
	switch op {
	case Add:
		n.Add(x, y)
	case Sub:
		n.Sub(x, y)
	case Mul:
		n.Mul(x, y)
	case Div:
		f, _ := new(big.Rat).SetFrac(x, y).Float64()
		if x.Sign() == 0 {
			return math.Copysign(0, float64(y.Sign()))
		}
		return finite(f)
	case Pow:
		if x.BitLen() > 1 {
			checkBits((x.BitLen() - 1) * min(clamp(y), maxBits+1))
		}
		n.Exp(x, y, nil)
	default:
		_, rest := n.QuoRem(x, y, new(big.Int))
		if rest.Sign() == -y.Sign() {
			n.Sub(n, big.NewInt(1))
			rest.Add(rest, y)
		}
		if op == Mod {
			n = rest
		}
	}
	return fromBig(n)
}

// clamp returns n, or if it is huge, a number beyond any length that can still be added to one.
func clamp(n *big.Int) int {
	if n.BitLen() > 60 {
		return n.Sign() << 60
	}
	return int(n.Int64())
}

// concatenate returns a + b for sequences, or nil.
func concatenate(a, b Value) Value {
	if x, ok := AsText(a); ok {
		y, ok := AsText(b)
		if !ok {
			return nil
		}
		CheckText(len(x) + len(y))
		_, xSafe := a.(Markup)
		if _, ySafe := b.(Markup); xSafe || ySafe {
			return Escape(a) + Escape(b)
		}
		return x + y
	}
	switch x := bare(a).(type) {
	case value.Bytes:
		if y, ok := b.(value.Bytes); ok {
			CheckText(len(x) + len(y))
			return x + y
		}
	case value.Tuple:
		if y, ok := bare(b).(value.Tuple); ok {
			CheckItems(len(x) + len(y))
			return slices.Concat(x, y)
		}
	case *value.List:
		if y, ok := b.(*value.List); ok {
			CheckItems(len(x.Items) + len(y.Items))
			return value.NewList(slices.Concat(x.Items, y.Items)...)
		}
	}
	return nil
}

// repeat returns sequence * times, or nil.
func repeat(sequence, times Value) Value {
	if _, ok := AsBig(times); !ok {
		return nil
	}
	// One more than any limit is enough to pass it, and cannot overflow.
	count := func() int { return min(max(Index(times), 0), value.MaxText+1) }
	items := func(items []Value) []Value {
		CheckItems(len(items) * count())
		return slices.Repeat(items, count())
	}
	switch s := bare(sequence).(type) {
	case string, Markup:
		return Like(s, Repeat(Text(s), count()))
	case value.Bytes:
		return value.Bytes(Repeat(string(s), count()))
	case value.Tuple:
		return value.Tuple(items(s))
	case *value.List:
		return value.NewList(items(s.Items)...)
	}
	return nil
}

// Repeat is s * count, within the limit on text.
func Repeat(s string, count int) string {
	count = min(max(count, 0), value.MaxText+1)
	CheckText(len(s) * count)
	return strings.Repeat(s, count)
}

// Signed is Python's -v if negative is set, and +v if not.
func Signed(v Value, negative bool) Value {
	if !IsNumber(v) {
		panic(Mismatch(v, "bad operand type for unary + or -: '%s'"))
	}
	if negative {
		return Binary(Mul, v, -1)
	}
	return Binary(Mul, v, 1)
}
