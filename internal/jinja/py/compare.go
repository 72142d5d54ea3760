package py

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"saltgate/internal/value"
)

// Comparison returns the function for "==", "!=", "<", "<=", ">", ">=", "in" or "not in".
func Comparison(op string) func(a, b Value) bool {
	switch op {
	case "==":
		return Equal
	case "!=":
		return func(a, b Value) bool { return !Equal(a, b) }
	case "in":
		return In
	case "not in":
		return func(a, b Value) bool { return !In(a, b) }
	}
	less, orEqual := op[0] == '<', len(op) == 2
	return func(a, b Value) bool {
		order, ordered := compare(op, a, b)
		return ordered && (order == 0 && orEqual || order != 0 && order < 0 == less)
	}
}

// Equal is Python's a == b. It adds sets, ranges and views to value.Equal.
func Equal(a, b Value) bool {
	switch x := a.(type) {
	case string:
		if y, ok := b.(string); ok {
			return x == y
		}
	case int:
		if y, ok := b.(int); ok {
			return x == y
		}
	}
	if !isSetOrView(a) && !isSetOrView(b) {
		x, xRange := a.(Range)
		y, yRange := b.(Range)
		if xRange && yRange {
			return slices.Equal(Items(x), Items(y))
		}
		return value.Equal(a, b)
	}
	if isSetLike(a) && isSetLike(b) {
		return Len(a) == Len(b) && subset(a, b)
	}
	if IsUndefined(a) || IsUndefined(b) {
		return value.Equal(a, b)
	}
	return Same(a, b)
}

// Same is Python's "a is b", except that equal scalars and tuples count as one object.
func Same(a, b Value) bool {
	if _, ok := a.(value.Tuple); ok || IsNumber(a) {
		return value.TypeName(a) == value.TypeName(b) && value.Equal(a, b)
	}
	return a == b
}

// compare orders a and b. NaN, and sets of which neither holds the other, have no order.
func compare(op string, a, b Value) (order int, ordered bool) {
	if x, ok := a.(int); ok {
		if y, ok := b.(int); ok {
			return cmp.Compare(x, y), true
		}
	}
	if isSetLike(a) && isSetLike(b) {
		return cmp.Compare(Len(a), Len(b)), subset(a, b) || subset(b, a)
	}
	order, err := value.Compare(a, b)
	if err != nil || isSetOrView(a) || isSetOrView(b) {
		panic(unsupported("'"+op+"' not supported between instances of", a, b))
	}
	x, _ := a.(float64)
	y, _ := b.(float64)
	return order, !math.IsNaN(x) && !math.IsNaN(y)
}

// Less is Python's a < b.
func Less(a, b Value) bool {
	order, ordered := compare("<", a, b)
	return ordered && order < 0
}

// Sorted is Python's sorted(items, key=key, reverse=reverse). key may be nil.
func Sorted(items []Value, key func(Value) Value, reverse bool) []Value {
	type keyed struct {
		key      Value
		position int
	}
	keys := make([]keyed, len(items))
	for i, item := range items {
		if key != nil {
			item = key(item)
		}
		keys[i] = keyed{item, i}
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		order, ordered := compare("<", a.key, b.key)
		switch {
		case order == 0 || !ordered:
			return a.position - b.position
		case reverse:
			return -order
		}
		return order
	})
	sorted := make([]Value, len(items))
	for i, k := range keys {
		sorted[i] = items[k.position]
	}
	return sorted
}

// In is Python's v in container.
func In(v, container Value) bool {
	switch c := container.(type) {
	case string, Markup:
		part, ok := AsText(v)
		if !ok {
			panic(Mismatch(v, "'in <string>' requires string as left operand, not %s"))
		}
		return strings.Contains(Text(c), part)
	case value.Bytes:
		if part, ok := v.(value.Bytes); ok {
			return strings.Contains(string(c), string(part))
		}
		return strings.IndexByte(string(c), octet(v)) >= 0
	case *value.Dict:
		return c.Has(v)
	case *value.List:
		return indexOf(c.Items, v) >= 0
	case value.Tuple:
		return indexOf(c, v) >= 0
	case Container:
		return c.Contains(v)
	}
	if !CanIter(container) {
		panic(Mismatch(container, "argument of type '%s' is not iterable"))
	}
	return search(container, v)
}

func search(iterable, v Value) bool {
	for item := range All(iterable) {
		if Equal(item, v) {
			return true
		}
	}
	return false
}

func indexOf(items []Value, v Value) int {
	return slices.IndexFunc(items, func(item Value) bool { return Equal(item, v) })
}

func octet(v Value) byte {
	n := Index(v)
	if n < 0 || n > math.MaxUint8 {
		panic(Errorf("byte must be in range(0, 256)"))
	}
	return byte(n)
}
