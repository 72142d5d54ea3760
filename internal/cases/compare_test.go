package cases

import (
	"testing"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

func TestComparisonIsExact(t *testing.T) {
	for _, c := range []struct {
		step, answer string
		same         bool
	}{
		{`{expected: {return: [1], retcode: 0}}`, `[1]`, true},
		{`{expected: {return: [1], retcode: 0}}`, `[1.0]`, false},
		{`{expected: {return: [1], retcode: 0}}`, `[true]`, false},
		{`{expected: {return: [1], retcode: 1}}`, `[1]`, false},
		{`{expected: {return: 1, retcode: 0, out: highstate}}`, `1`, false},
		{`{expected: {return: {a: null}, retcode: 0}}`, `{b: null}`, false},
		{`{expected: {return: {a: 1, b: 2}, retcode: 0}}`, `{b: 2, a: 1, duration: 3}`, true},
		{`{expected: {return: {a: 1, b: 2}, retcode: 0}, ordered: true}`, `{b: 2, a: 1}`, false},
		{`{expected: {return: {"=10": a}, retcode: 0}}`, `{10: a}`, true},
		{`{expected: {return: {"=10": a}, retcode: 0}}`, `{"10": a}`, false},
		{`{expected: {return: [{__run_num__: 1}, {__run_num__: 0}], retcode: 0}}`, `[{__run_num__: 7}, {__run_num__: 3}]`, true},
		{`{expected: {return: [{__run_num__: 1}, {__run_num__: 0}], retcode: 0}}`, `[{__run_num__: 3}, {__run_num__: 7}]`, false},
		{`{expected: {type: list, retcode: 0}, contains: [ab]}`, `[{k: cabd}]`, true},
		{`{expected: {type: list, retcode: 0}, contains: [ab]}`, `[a, b]`, false},
		{`{expected: {type: str, retcode: 0}, contains: [ab]}`, `[ab]`, false},
		{`{expected: {return: {a/b: 1}, retcode: 0}, only: [a/b]}`, `{a: {b: 1, c: 2}}`, true},
	} {
		both, err := yaml.Load("[" + c.step + ", " + c.answer + "]")
		if err != nil {
			t.Fatal(err)
		}
		items, _ := value.Items(both)
		if err := check(items[0].(*value.Dict), Answer{Return: items[1]}); (err == nil) != c.same {
			t.Errorf("%s against %s: %v", c.answer, c.step, err)
		}
	}
}
