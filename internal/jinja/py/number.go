package py

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unicode"

	"saltgate/internal/value"
)

// maxBits is the size of an int of MaxDigits digits.
const maxBits = 14285

// AsBig returns the value of any bool or int. The caller must not change it.
func AsBig(v Value) (*big.Int, bool) {
	if n, ok := AsInt(v); ok {
		return big.NewInt(int64(n)), true
	}
	n, ok := v.(*big.Int)
	return n, ok
}

// AsFloat returns the value of any number.
func AsFloat(v Value) (float64, bool) {
	switch n := v.(type) {
	case float64:
		return n, true
	case *big.Int:
		f, _ := n.Float64()
		if math.IsInf(f, 0) {
			panic(Errorf("int too large to convert to float"))
		}
		return f, true
	}
	n, ok := AsInt(v)
	return float64(n), ok
}

// IsNumber reports whether v is a bool, an int or a float.
func IsNumber(v Value) bool {
	switch v.(type) {
	case bool, int, *big.Int, float64:
		return true
	}
	return false
}

func checkBits(bits int) {
	if bits > maxBits {
		panic(Errorf("a number grew past the limit of %d digits", MaxDigits))
	}
}

func fromBig(n *big.Int) Value {
	checkBits(n.BitLen())
	return value.FromBig(n)
}

// ToInt is Python's int(v), or false where that raises a TypeError or a ValueError.
func ToInt(v Value) (Value, bool) {
	switch n := v.(type) {
	case *Undefined:
		panic(n.Fault())
	case int, *big.Int:
		return v, true
	case float64:
		if math.IsInf(n, 0) {
			panic(Errorf("cannot convert float infinity to integer"))
		}
		if math.IsNaN(n) {
			return nil, false
		}
		whole, _ := big.NewFloat(n).Int(nil)
		return value.FromBig(whole), true
	case string, Markup:
		return ParseInt(Text(v), 10)
	case value.Bytes:
		return ParseInt(string(n), 10)
	}
	return AsInt(v)
}

// ToFloat is Python's float(v), or false where that raises a TypeError or a ValueError.
func ToFloat(v Value) (float64, bool) {
	switch n := v.(type) {
	case *Undefined:
		panic(n.Fault())
	case string, Markup:
		return ParseFloat(Text(v))
	case value.Bytes:
		return ParseFloat(string(n))
	}
	return AsFloat(v)
}

// numeral prepares a number's text: no outer spaces, lower case, ASCII digits, and the sign apart.
func numeral(s string) (sign, rest string) {
	s = strings.Map(func(r rune) rune {
		if r <= unicode.MaxASCII {
			return unicode.ToLower(r)
		}
		if !unicode.IsDigit(r) {
			return r
		}
		// Each script's digits are a run from zero to nine.
		zero := r
		for unicode.IsDigit(zero - 1) {
			zero--
		}
		return '0' + (r-zero)%10
	}, strings.TrimFunc(s, unicode.IsSpace))
	if strings.HasPrefix(s, "-") || strings.HasPrefix(s, "+") {
		return s[:1], s[1:]
	}
	return "", s
}

// ParseInt is Python's int(s, base).
func ParseInt(s string, base int) (Value, bool) {
	if base == 10 && len(s) < 19 {
		if n, err := strconv.Atoi(s); err == nil {
			return n, true
		}
	}
	sign, s := numeral(s)
	if implied := map[string]int{"0b": 2, "0o": 8, "0x": 16}[s[:min(2, len(s))]]; implied != 0 && (base == 0 || base == implied) {
		s, base = strings.TrimPrefix(s[2:], "_"), implied
	}
	if base == 0 {
		if base = 10; strings.HasPrefix(s, "0") && strings.Trim(s, "0_") != "" {
			return nil, false
		}
	}
	if base < 2 || base > 36 || strings.Trim(s, "_+-") != s || strings.Contains(s, "__") {
		return nil, false
	}
	if s = strings.ReplaceAll(s, "_", ""); len(s) > MaxDigits {
		return nil, false
	}
	n, ok := new(big.Int).SetString(sign+s, base)
	if !ok {
		return nil, false
	}
	return value.FromBig(n), true
}

// ParseFloat is Python's float(s).
func ParseFloat(s string) (float64, bool) {
	sign, s := numeral(s)
	if s == "nan" {
		return math.NaN(), true
	}
	digit := func(i int) bool { return i >= 0 && i < len(s) && '0' <= s[i] && s[i] <= '9' }
	for i, c := range []byte(s) {
		if c == 'x' || c == '_' && (!digit(i-1) || !digit(i+1)) {
			return 0, false
		}
	}
	f, err := strconv.ParseFloat(sign+strings.ReplaceAll(s, "_", ""), 64)
	return f, err == nil || errors.Is(err, strconv.ErrRange)
}

// Round is Python's round(v, digits). With None for digits, the result is an int.
func Round(v, digits Value) Value {
	f, isFloat := v.(float64)
	whole, isInt := AsBig(v)
	switch {
	case !isFloat && !isInt:
		panic(Mismatch(v, "type %s doesn't define __round__ method"))
	case digits == nil && isFloat:
		return Whole(math.RoundToEven(f))
	case digits == nil:
		return value.FromBig(whole)
	}
	// Beyond these, every number is unchanged or zero.
	places := min(max(Index(digits), -MaxDigits-1), 400)
	if isInt {
		return value.FromBig(roundRatio(new(big.Rat).SetInt(whole), places).Num())
	}
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return f
	}
	rounded, _ := roundRatio(new(big.Rat).SetFloat64(f), places).Float64()
	return math.Copysign(finite(rounded), f)
}

// Whole returns a float without its fraction, as an int.
func Whole(f float64) Value {
	n, ok := ToInt(f)
	if !ok {
		panic(Errorf("cannot convert float NaN to integer"))
	}
	return n
}

// roundRatio rounds to that many decimal places, a half to the even digit.
func roundRatio(x *big.Rat, places int) *big.Rat {
	scale := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(places, -places))), nil))
	if places < 0 {
		scale.Inv(scale)
	}
	x.Mul(x, scale)
	floor, rest := new(big.Int).DivMod(x.Num(), x.Denom(), new(big.Int))
	if half := rest.Lsh(rest, 1).Cmp(x.Denom()); half > 0 || half == 0 && floor.Bit(0) == 1 {
		floor.Add(floor, big.NewInt(1))
	}
	return x.Quo(x.SetInt(floor), scale)
}

func finite(f float64) float64 {
	if math.IsInf(f, 0) {
		panic(Errorf("numerical result out of range"))
	}
	return f
}
