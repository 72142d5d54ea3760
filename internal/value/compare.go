package value

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"slices"
)

// Equal is Python's a == b.
func Equal(a, b Value) bool {
	var c comparison
	return c.equal(a, b, 0)
}

// Contains is Python's v in items.
func Contains(items []Value, v Value) bool {
	return slices.ContainsFunc(items, func(item Value) bool { return Equal(item, v) })
}

// Compare orders a and b as Python's < does, giving -1, 0 or 1, or Python's
// error where it has no order for them. NaN sorts before every number.
func Compare(a, b Value) (int, error) {
	var c comparison
	return c.order(a, b, 0)
}

type comparison struct{ steps int }

func (c *comparison) equal(a, b Value, depth int) bool {
	if c.steps++; c.steps > maxSteps {
		panic(Fault(fmt.Sprintf("a comparison went past the limit of %d elements", maxSteps)))
	}
	a, b = Plain(a), Plain(b)
	switch x := a.(type) {
	case Tuple:
		y, ok := b.(Tuple)
		return ok && c.equalItems(x, y, depth)
	case *List:
		y, ok := b.(*List)
		return ok && (x == y || c.equalItems(x.Items, y.Items, depth))
	case *Dict:
		y, ok := b.(*Dict)
		return ok && (x == y || c.equalDicts(x, y, depth))
	}
	if order, ok := orderNumbers(a, b); ok {
		f, _ := a.(float64)
		return order == 0 && !math.IsNaN(f)
	}
	return a == b
}

func (c *comparison) equalItems(a, b []Value, depth int) bool {
	return slices.EqualFunc(a, b, func(x, y Value) bool { return c.equal(x, y, deeper(depth)) })
}

func (c *comparison) equalDicts(a, b *Dict, depth int) bool {
	if a.Len() != b.Len() {
		return false
	}
	for key, x := range a.All() {
		if y, ok := b.Get(key); !ok || !c.equal(x, y, deeper(depth)) {
			return false
		}
	}
	return true
}

func (c *comparison) order(a, b Value, depth int) (int, error) {
	a, b = Plain(a), Plain(b)
	if order, ok := orderNumbers(a, b); ok {
		return order, nil
	}
	switch x := a.(type) {
	case string:
		if y, ok := b.(string); ok {
			return cmp.Compare(x, y), nil
		}
	case Bytes:
		if y, ok := b.(Bytes); ok {
			return cmp.Compare(x, y), nil
		}
	case Tuple:
		if y, ok := b.(Tuple); ok {
			return c.orderItems(x, y, depth)
		}
	case *List:
		if y, ok := b.(*List); ok {
			return c.orderItems(x.Items, y.Items, depth)
		}
	}
	return 0, fmt.Errorf("'<' not supported between instances of '%s' and '%s'", TypeName(a), TypeName(b))
}

func (c *comparison) orderItems(a, b []Value, depth int) (int, error) {
	for i := range min(len(a), len(b)) {
		if !c.equal(a[i], b[i], deeper(depth)) {
			return c.order(a[i], b[i], deeper(depth))
		}
	}
	return cmp.Compare(len(a), len(b)), nil
}

// orderNumbers compares exactly, as Python does: no int is rounded to a float.
func orderNumbers(a, b Value) (order int, bothNumbers bool) {
	if x, ok := a.(int); ok {
		if y, ok := b.(int); ok {
			return cmp.Compare(x, y), true
		}
	}
	if !isNumber(a) || !isNumber(b) {
		return 0, false
	}
	x, xFloat := a.(float64)
	y, yFloat := b.(float64)
	if xFloat && yFloat || math.IsNaN(x) || math.IsNaN(y) {
		return cmp.Compare(x, y), true
	}
	return exactNumber(a).Cmp(exactNumber(b)), true
}

func isNumber(v Value) bool {
	switch v.(type) {
	case bool, int, float64, *big.Int:
		return true
	}
	return false
}

func exactNumber(v Value) *big.Float {
	exact := new(big.Float)
	switch n := v.(type) {
	case bool:
		exact.SetInt64(int64(boolInt(n)))
	case int:
		exact.SetInt64(int64(n))
	case float64:
		exact.SetFloat64(n)
	case *big.Int:
		exact.SetInt(n)
	}
	return exact
}
