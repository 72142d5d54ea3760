// Package expect compares what a device reports with what a validation file or a beacon describes.
package expect

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
)

// Verdict is how a getter's result, or a part of it, compares with what a
// validation file expects. A single value has no details.
type Verdict struct {
	Complies bool
	Details  *value.Dict
}

func detailed(complies bool, present value.Value, missing, extra []value.Value) Verdict {
	return Verdict{complies, value.DictOf("complies", complies, "present", present, "missing", value.NewList(missing...), "extra", value.NewList(extra...))}
}

// Comply compares by the rules of NAPALM's validation files.
func Comply(want, got value.Value) (Verdict, error) {
	switch want := want.(type) {
	case *value.Dict:
		mode, _ := want.At("_mode").(string)
		if mode = strings.TrimSpace(mode); mode != "" && mode != "strict" {
			return Verdict{}, fmt.Errorf("mode '%s' not recognized", mode)
		}
		if want.Has("list") {
			return complyList(want.At("list"), got, mode == "strict")
		}
		return complyDict(want, got, mode == "strict")
	case string:
		complies, err := complyText(want, got)
		return Verdict{Complies: complies}, err
	case *value.List:
		return complyInOrder(want.Items, got)
	}
	return Verdict{Complies: value.Equal(want, got)}, nil
}

func complyDict(want *value.Dict, got value.Value, strict bool) (Verdict, error) {
	actual, ok := got.(*value.Dict)
	if !ok {
		return Verdict{}, nil
	}
	complies, present, left := true, value.NewDict(want.Len()), actual.Clone()
	var missing, extra []value.Value
	for key, expected := range want.All() {
		if key == "_mode" {
			continue
		}
		found, ok := left.Delete(key)
		if !ok {
			missing = append(missing, key)
			continue
		}
		v, err := Comply(expected, found)
		if err != nil {
			return Verdict{}, err
		}
		entry := value.NewDict(4)
		switch {
		case v.Complies:
		case v.Details != nil:
			entry.Set("diff", v.Details)
		default:
			entry.Update(value.DictOf("expected_value", expected, "actual_value", found))
		}
		entry.Update(value.DictOf("complies", v.Complies, "nested", v.Details != nil))
		present.Set(key, entry)
		complies = complies && v.Complies
	}
	if strict {
		extra = left.Keys()
	}
	return detailed(complies && len(missing)+len(extra) == 0, present, missing, extra), nil
}

// complyList gives each expected item the first actual one that fits and is not yet taken.
func complyList(want, got value.Value, strict bool) (Verdict, error) {
	expected, ok := value.Items(want)
	if !ok {
		return Verdict{}, fmt.Errorf("the key list must hold a list, not %s", value.TypeName(want))
	}
	actual, ok := value.Items(got)
	if !ok {
		return Verdict{}, nil
	}
	left := slices.Clone(actual)
	var present, missing, extra []value.Value
	for _, item := range expected {
		var err error
		at := slices.IndexFunc(left, func(candidate value.Value) bool {
			var v Verdict
			v, err = Comply(item, candidate)
			return v.Complies || err != nil
		})
		switch {
		case err != nil:
			return Verdict{}, err
		case at < 0:
			missing = append(missing, item)
		default:
			present, left = append(present, item), slices.Delete(left, at, at+1)
		}
	}
	if strict {
		extra = left
	}
	return detailed(len(missing)+len(extra) == 0, value.NewList(present...), missing, extra), nil
}

// complyInOrder compares a bare list position by position. The device may have more items, but not fewer.
func complyInOrder(want []value.Value, got value.Value) (Verdict, error) {
	actual, ok := value.Items(got)
	if !ok || len(actual) < len(want) {
		return Verdict{}, nil
	}
	for i, item := range want {
		if v, err := Comply(item, actual[i]); err != nil || !v.Complies {
			return Verdict{}, err
		}
	}
	return Verdict{Complies: true}, nil
}

// complyText reads want as a bound (<10), a range (10<->20), a tolerance
// (10%200) or else a regular expression.
func complyText(want string, got value.Value) (bool, error) {
	if test, numeric := numericTest(want); numeric {
		n, err := strconv.ParseFloat(strings.TrimSpace(value.Str(got)), 64)
		if err != nil || test == nil {
			return false, fmt.Errorf("Failed numeric comparison. Collected: %s. Expected: %s", value.Str(got), want)
		}
		return test(n), nil
	}
	if want == got {
		return true, nil
	}
	re, err := pyre.Compile(want, 0)
	if err != nil {
		return false, fmt.Errorf("%q: %w", want, err)
	}
	m, err := re.Search(value.Str(got))
	return m != nil, err
}

// numericTest reports whether want is about a number, and returns its test unless it is malformed.
func numericTest(want string) (test func(float64) bool, numeric bool) {
	if strings.HasPrefix(want, "<") || strings.HasPrefix(want, ">") {
		return bound(want), true
	}
	if from, to, ok := strings.Cut(want, "<->"); ok {
		low, high := bound(">="+from), bound("<="+to)
		if low == nil || high == nil {
			return nil, true
		}
		return func(n float64) bool { return low(n) && high(n) }, true
	}
	percent, centre, _ := strings.Cut(want, "%")
	p, errP := strconv.ParseUint(percent, 10, 64)
	c, errC := strconv.ParseUint(centre, 10, 64)
	if errP != nil || errC != nil {
		return nil, false
	}
	return func(n float64) bool { return math.Abs(n-float64(c)) <= float64(c)*float64(p)/100 }, true
}

// bound returns the test that text such as ">= 10" stands for, or nil.
func bound(text string) func(float64) bool {
	number := strings.TrimLeft(text, "<>=!")
	limit, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil {
		return nil
	}
	switch strings.TrimSuffix(text, number) {
	case "<":
		return func(n float64) bool { return n < limit }
	case "<=":
		return func(n float64) bool { return n <= limit }
	case ">":
		return func(n float64) bool { return n > limit }
	case ">=":
		return func(n float64) bool { return n >= limit }
	case "==":
		return func(n float64) bool { return n == limit }
	case "!=":
		return func(n float64) bool { return n != limit }
	}
	return nil
}
