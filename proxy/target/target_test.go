package target_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/proxy/target"
)

// fleet returns the recorded cases and the minions that they were run on.
func fleet(t testing.TB) (*value.Dict, []target.Subject) {
	t.Helper()
	text, err := os.ReadFile("../../testdata/cases/targets.json")
	if err != nil {
		t.Fatal(err)
	}
	v, err := pyjson.Loads(string(text))
	if err != nil {
		t.Fatal(err)
	}
	file := v.(*value.Dict)
	var subjects []target.Subject
	for id, proxy := range file.Sub("proxies").All() {
		grains := proxy.(*value.Dict).Sub("grains")
		grains.Set("os", "proxy")
		subjects = append(subjects, target.Subject{ID: id.(string), Grains: grains, Pillar: proxy.(*value.Dict).Sub("pillar")})
	}
	slices.SortFunc(subjects, func(a, b target.Subject) int { return strings.Compare(a.ID, b.ID) })
	return file, subjects
}

func selected(tgt *target.Target, subjects []target.Subject) *value.List {
	ids := value.NewList()
	for _, s := range subjects {
		if tgt.Match(s) {
			ids.Append(s.ID)
		}
	}
	return ids
}

func TestRecordedCases(t *testing.T) {
	file, subjects := fleet(t)
	for _, c := range file.At("cases").(*value.List).Items {
		for _, step := range c.(*value.Dict).At("steps").(*value.List).Items {
			step := step.(*value.Dict)
			delimiter, _ := step.At("delimiter").(string)
			tgt, err := target.Compile(step.At("tgt"), step.At("tgt_type").(string), target.Options{Delimiter: delimiter, Nodegroups: file.Sub("nodegroups")})
			if err != nil {
				t.Fatalf("%s: %v", step, err)
			}
			if got := selected(tgt, subjects); !value.Equal(got, step.At("expected")) {
				t.Errorf("%s: got %s", step, got)
			}
		}
	}
}

func TestExactPillarInCompound(t *testing.T) {
	_, subjects := fleet(t)
	for text, want := range map[string]string{"I@tier:gold and edge*": "['edge-fra-1']", "I@tier:g*": "[]", "J@tier:g.*": "[]"} {
		tgt, err := target.Compile(text, "compound_pillar_exact", target.Options{})
		if err != nil || selected(tgt, subjects).String() != want {
			t.Errorf("%s: %v; want %s", text, err, want)
		}
	}
}

func TestInvalidTargets(t *testing.T) {
	groups := value.DictOf("loop", "a or N@loop", "g0", "a or b")
	for i := range 40 {
		groups.Set(fmt.Sprint("g", i+1), fmt.Sprintf("N@g%d or N@g%[1]d", i))
	}
	for text, want := range map[string]string{
		"":                              "ends early",
		"a b":                           "expected 'and' or 'or'",
		"( a or b":                      "expected ')'",
		"and a":                         "unexpected 'and'",
		"not N@absent":                  "unknown nodegroup 'absent'",
		"N@loop":                        "contains itself",
		"N@g40":                         "limit of 100000 words",
		"not E@(":                       "missing )",
		"not R@%cluster":                "'range' is not supported",
		strings.Repeat("( ", 300):       "limit of 200",
		"G@" + strings.Repeat("a:", 70): "limit of 64 delimiters",
		"G@" + strings.Repeat("*:", 9):  "limit of 8 wildcard",
	} {
		if _, err := target.Compile(text, "compound", target.Options{Nodegroups: groups}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: %v; want %q", text, err, want)
		}
	}
}

func TestRunawayPatternSelectsNobody(t *testing.T) {
	t.Parallel()
	tgt, err := target.Compile(`not E@(a|aa)+\1$`, "compound", target.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if tgt.Match(target.Subject{ID: strings.Repeat("a", 100) + "b"}) || tgt.Match(target.Subject{ID: "b"}) {
		t.Error("a failure under 'not' became a match")
	}
	if err := tgt.Err(); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("Err() = %v", err)
	}
}

func FuzzCompound(f *testing.F) {
	file, subjects := fleet(f)
	for _, seed := range []string{"edge-* not G@site:fra1", "( N@nested or P|@tags|b.p ) and S@10.0.0.0/8", "I@*:servers:1* or L@a,b"} {
		f.Add(seed)
	}
	opts := target.Options{Nodegroups: file.Sub("nodegroups")}
	f.Fuzz(func(t *testing.T, text string) {
		tgt, err := target.Compile(text, "compound", opts)
		if err != nil {
			return
		}
		opposite, err := target.Compile("not ( "+text+" )", "compound", opts)
		if err != nil {
			return // one level past a limit
		}
		for _, s := range subjects {
			if tgt.Match(s) == opposite.Match(s) && tgt.Err() == nil && opposite.Err() == nil {
				t.Fatalf("%q and its negation agree on %s", text, s.ID)
			}
		}
	})
}

func BenchmarkMatch(b *testing.B) {
	_, subjects := fleet(b)
	for _, text := range []string{"edge-*", "G@role:edge and I@tier:gold", "E@edge-.*-1", "S@10.1.0.0/16"} {
		b.Run(text, func(b *testing.B) {
			tgt, err := target.Compile(text, "compound", target.Options{})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				tgt.Match(subjects[2])
			}
		})
	}
}
