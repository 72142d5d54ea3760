package jinja_test

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"saltgate/internal/jinja/syntax"
	"saltgate/internal/judge"
)

// TestShippedTemplatesAgreeWithJinja2 renders the templates that come with NAPALM
// and Salt, with made-up data under the names that each one mentions.
func TestShippedTemplatesAgreeWithJinja2(t *testing.T) {
	packages := filepath.Join(judge.Salt3008.Python(t), "../../lib/python3*/site-packages")
	napalm, _ := filepath.Glob(packages + "/napalm/*/templates/*.j2")
	salt, _ := filepath.Glob(packages + "/salt/templates/*/*.jinja")
	random := rand.New(rand.NewPCG(*seed, 0))
	var questions []question
	for _, path := range slices.Concat(napalm, salt) {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		nodes, err := syntax.Parse(string(source), syntax.Defaults())
		if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		for range 8 {
			data, _ := json.Marshal(madeUp(random, nodes))
			q := newQuestion(string(source), string(data))
			q.Lenient = true
			questions = append(questions, q)
		}
	}
	if same := compareWithJinja2(t, questions); len(napalm) == 0 || len(salt) == 0 || same < len(questions)/3 {
		t.Errorf("%d of NAPALM's and %d of Salt's templates gave only %d texts", len(napalm), len(salt), same)
	}
}

// madeUp returns a value for each of a template's variables.
func madeUp(random *rand.Rand, nodes []syntax.Node) map[string]any {
	var names, keys []string
	syntax.Walk(func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Name:
			names = append(names, n.Name)
		case *syntax.Attr:
			keys = append(keys, n.Name)
		case *syntax.Const:
			if key, ok := n.Value.(string); ok {
				keys = append(keys, key)
			}
		}
		return true
	}, nodes...)
	var data func(depth int) any
	data = func(depth int) any {
		if depth == 0 || len(keys) == 0 {
			return []any{"192.0.2.1", 7, true, nil, "", []string{"a", "b"}}[random.IntN(6)]
		}
		mapping := map[string]any{}
		for range 4 {
			mapping[keys[random.IntN(len(keys))]] = data(depth - 1)
		}
		return mapping
	}
	all, depth := map[string]any{}, random.IntN(4)
	for _, name := range names {
		if library().Globals[name] == nil {
			all[name] = data(depth)
		}
	}
	return all
}
