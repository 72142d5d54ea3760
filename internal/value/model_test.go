package value_test

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"saltgate/internal/judge/oracle"
	"saltgate/internal/value"
)

func TestAgainstPython(t *testing.T) {
	s := oracle.NewSource()
	var tree func(depth int) value.Value
	tree = func(depth int) value.Value {
		if depth == 0 || depth < 3 && s.IntN(3) == 0 {
			return oracle.Pick[value.Value](s, 1, 1.0, true, "x", nil, value.NewList(1, "x"), value.NewList(value.DictOf("a", 2), 1.0))
		}
		d := value.NewDict(0)
		for range s.IntN(4) {
			d.Set(oracle.Pick[value.Value](s, "a", "b", 1, true, 0), tree(depth-1))
		}
		return d
	}
	var cases []value.Tuple
	for len(cases) < 3000 {
		cases = append(cases, value.Tuple{"==", s.Value(1), s.Value(1)}, value.Tuple{"<", s.Value(0), s.Value(0)}, value.Tuple{"==", tree(1), tree(1)},
			value.Tuple{"merge", tree(3), tree(3)}, value.Tuple{"get", tree(3), s.Text(2, "a:", "b:", "1:", "0:") + oracle.Pick(s, "a", "1", "-1", "True")})
	}
	oracle.Compare(t, `
import salt.utils.data, salt.utils.dictupdate
def answer(op, a, b):
    if op == "merge": return salt.utils.dictupdate.merge_recurse(a, b, merge_lists=True)
    if op == "get": return salt.utils.data.traverse_dict_and_list(a, b)
    return a < b if op == "<" else (a == b, bool(a), str(a), type(a).__name__)
`, cases, func(c value.Tuple) (value.Value, error) {
		switch c[0] {
		case "merge":
			return c[1].(*value.Dict).Merged(c[2].(*value.Dict), true), nil
		case "get":
			found, _ := value.Lookup(c[1], c[2].(string), ":")
			return found, nil
		case "<":
			order, err := value.Compare(c[1], c[2])
			return order < 0, err
		}
		return value.Tuple{value.Equal(c[1], c[2]), value.Truthy(c[1]), value.Str(c[1]), value.TypeName(c[1])}, nil
	})
}

func TestDictKeepsOrderThroughDeletions(t *testing.T) {
	d := value.NewDict(0)
	for i := range 40 {
		d.Set(i, i)
	}
	for i := range 37 {
		if v, ok := d.Delete(float64(i)); !ok || v != i {
			t.Fatalf("Delete(%d) = %v, %v", i, v, ok)
		}
	}
	d.Set(true, "new")
	d.Set(38.0, "changed")
	if got, want := d.String(), "{37: 37, 38: 'changed', 39: 39, True: 'new'}"; got != want || !d.Has(1) || d.Has(2) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLargeDictsAndTheirClonesAgreeWithAMap(t *testing.T) {
	s := oracle.NewSource()
	d, model := value.NewDict(0), map[value.Value]value.Value{}
	for step := range 20_000 {
		n := s.IntN(1 + step/50)
		key := oracle.Pick[value.Value](s, n, value.Str(n))
		want, present := model[key]
		if got, ok := d.Get(key); got != want || ok != present || d.Len() != len(model) {
			t.Fatalf("step %d: %#v gives %v, want %v; the length is %d, want %d", step, key, got, want, d.Len(), len(model))
		}
		switch s.IntN(8) {
		case 0:
			original := d
			d = d.Clone()
			original.Set(key, "the clone must not see this")
		case 1, 2:
			d.Delete(key)
			delete(model, key)
		default:
			d.Set(key, step)
			model[key] = step
		}
	}
}

func TestNumbersCompareExactly(t *testing.T) {
	huge := new(big.Int).Lsh(big.NewInt(1), 70)
	if value.Equal(1<<53+1, float64(1<<53)) || value.Equal(math.NaN(), math.NaN()) || !value.DictOf(huge, 1).Has(math.Pow(2, 70)) {
		t.Error("a number was rounded")
	}
}

func TestCopyKeepsSharingAndUnsharedEndsIt(t *testing.T) {
	inner := value.NewList(1)
	original := value.DictOf("a", inner, "b", inner)
	copied, unshared := original.Copy(), value.Unshared(original).(*value.Dict)
	if copied.At("a") == inner || copied.At("a") != copied.At("b") || unshared.At("a") == unshared.At("b") || !value.Equal(unshared, copied) {
		t.Errorf("%s, %s", copied, unshared)
	}
}

func TestEndlessValuesStopAtALimit(t *testing.T) {
	a, b := value.NewList(), value.NewList()
	a.Append(a)
	b.Append(b)
	compare := func() (err error) {
		defer value.Recover(&err)
		value.Equal(a, b)
		return nil
	}
	if err := compare(); err == nil || !strings.Contains(err.Error(), "limit of 500 levels") || a.String() != "[[...]]" {
		t.Errorf("%s: %v", a, err)
	}
}
