package py

import (
	"math"
	"math/big"
)

// powerBits is the precision in which a power is worked out before it is rounded.
const powerBits = 192

// floatPower is x ** y. Python's is rounded correctly and math.Pow is not, which
// would show in the last printed digit.
func floatPower(x, y float64) float64 {
	rough := math.Pow(x, y)
	switch {
	case math.IsInf(x, 0) || math.IsInf(y, 0) || math.IsNaN(x) || math.IsNaN(y):
		return rough
	case x == 0 && y < 0:
		panic(Errorf("0.0 cannot be raised to a negative power"))
	case math.IsNaN(rough):
		panic(Errorf("complex numbers are not supported"))
	case finite(rough) == 0 || math.Abs(x) == 1:
		return rough
	}
	// Binary digits of the exponent select squares of the base, and those of its fraction, square roots.
	whole, fraction := math.Modf(math.Abs(y))
	exact := func(f float64) *big.Float { return big.NewFloat(f).SetPrec(powerBits) }
	result := exact(1)
	for square := exact(math.Abs(x)); whole > 0; whole = math.Floor(whole / 2) {
		if math.Mod(whole, 2) == 1 {
			result.Mul(result, square)
		}
		square.Mul(square, square)
	}
	for root := exact(math.Abs(x)); fraction > 0; {
		root.Sqrt(root)
		if fraction *= 2; fraction >= 1 {
			result.Mul(result, root)
			fraction--
		}
	}
	if y < 0 {
		result.Quo(exact(1), result)
	}
	f, _ := result.Float64()
	return math.Copysign(finite(f), rough)
}
