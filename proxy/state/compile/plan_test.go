package compile_test

import (
	"fmt"
	"strings"
	"testing"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy/state/compile"
)

func build(high *value.Dict) (*compile.Plan, error) {
	return compile.Build(high, compile.Options{Watches: func(string) bool { return true }})
}

// states returns n states, each with the arguments that args gives.
func states(n int, args func(i int) *value.Dict) *value.Dict {
	high := value.NewDict(n)
	for i := range n {
		list := value.NewList()
		for key, v := range args(i).All() {
			list.Append(value.DictOf(key, v))
		}
		high.Set(fmt.Sprintf("s%d-x", i), value.DictOf("test.nop", list, "__sls__", "site"))
	}
	return high
}

func TestACycleIsNamedWithoutTheStatesBehindIt(t *testing.T) {
	_, err := build(states(3, func(i int) *value.Dict { return value.DictOf("watch", value.NewList(fmt.Sprintf("s%d-x", 1+i%2))) }))
	want := "Recursive requisites were found: ({'SLS': 'site', 'ID': 's2-x'}, 'watch', {'SLS': 'site', 'ID': 's1-x'}), ({'SLS': 'site', 'ID': 's1-x'}, 'watch', {'SLS': 'site', 'ID': 's2-x'})"
	if err == nil || err.Error() != want {
		t.Errorf("got %v", err)
	}
}

func TestJoiningEveryStateToEveryOtherStopsAtTheLimit(t *testing.T) {
	_, err := build(states(2000, func(int) *value.Dict { return value.DictOf("require", value.NewList(value.DictOf("sls", "site"))) }))
	if err == nil || !strings.Contains(err.Error(), "limit of 1000000 pairs") {
		t.Errorf("got %v", err)
	}
}

// FuzzBuild holds that any high data gives errors, or a plan in which each step follows what it needs.
func FuzzBuild(f *testing.F) {
	f.Add("a: {test.nop: [{prereq: [b]}, {names: [x, {y: [{order: 1}]}]}]}\nb: {test: [nop, {use: [a]}, {listen_in: {test: a}}]}")
	f.Add("a: test.nop\nb: {test.nop: [{watch_in: [{sls: s}, 'a*']}]}\n__exclude__: [{id: c}]\n__extend__: [{a: {test: [{require: [b]}]}}]")
	f.Fuzz(func(t *testing.T, text string) {
		doc, _ := yaml.Load(text)
		high, _ := doc.(*value.Dict)
		plan, err := build(high)
		if err != nil {
			return
		}
		done := map[*compile.Step]bool{}
		for _, step := range plan.Steps {
			for _, link := range step.Needs {
				if !done[link.From] {
					t.Fatalf("%s runs before %s", step.Tag(), link.From.Tag())
				}
			}
			done[step] = true
		}
	})
}

func BenchmarkBuild(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			high := states(n, func(i int) *value.Dict {
				if i == 0 {
					return nil
				}
				return value.DictOf("require", value.NewList(fmt.Sprintf("s%d-*", i-1)), "watch", value.NewList(fmt.Sprintf("s%d-x", i/2)))
			})
			for b.Loop() {
				if _, err := build(high); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/state")
		})
	}
}
