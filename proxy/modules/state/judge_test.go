package state_test

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"saltgate/internal/judge"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy/minion/miniontest"
)

var (
	graphCount = flag.Int("graphs", 400, "how many requisite graphs to compare with Salt")
	graphSeed  = flag.Uint64("seed", 1, "the seed of those graphs")
)

const judgeGrains = "{role: edge, site: fra1, tags: [bgp, mpls], shell: /bin/sh, os: Debian, os_family: Debian, kernel: Linux}"

// askSalt gives graphs and cases to one Python process.
func askSalt(t *testing.T, dir string, graphs, cases []value.Value) (graphAnswers, caseAnswers []value.Value) {
	t.Helper()
	input, err := pyjson.Dumps(value.DictOf("dir", dir, "grains", miniontest.YAML(t, judgeGrains),
		"graphs", value.NewList(graphs...), "cases", value.NewList(cases...)), pyjson.Options{})
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), judge.Salt3008.Python(t), "-Wignore", "testdata/judge.py")
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err, stderr.String())
	}
	answers, err := pyjson.Loads(string(output))
	if err != nil {
		t.Fatal(err)
	}
	return items(answers.(*value.Dict).At("graphs")), items(answers.(*value.Dict).At("cases"))
}

func items(v value.Value) []value.Value {
	list, _ := value.Items(v)
	return list
}

// lines writes a return with one result or error on each line, in the order of
// the run, less what varies.
func lines(t *testing.T, v value.Value) []string {
	t.Helper()
	entries := items(v)
	if d, ok := v.(*value.Dict); ok {
		d.Delete("pid")
		for key, entry := range d.All() {
			entries = append(entries, value.Tuple{key, entry})
		}
		slices.SortFunc(entries, func(a, b value.Value) int {
			number := func(pair value.Value) int {
				n, _ := value.LookupKeys(items(pair)[1], "__run_num__")
				whole, _ := n.(int)
				return whole
			}
			return cmp.Or(number(a)-number(b), strings.Compare(value.Str(items(a)[0]), value.Str(items(b)[0])))
		})
	} else if entries == nil {
		entries = []value.Value{v}
	}
	var written []string
	for _, entry := range entries {
		line, err := pyjson.Dumps(steady(entry), pyjson.Options{SortKeys: true})
		if err != nil {
			t.Fatal(err)
		}
		written = append(written, line)
	}
	return written
}

// steady drops times and process ids, and sorts what Salt takes from a set.
func steady(v value.Value) value.Value {
	for _, item := range items(v) {
		steady(item)
	}
	d, _ := v.(*value.Dict)
	for _, key := range []string{"start_time", "duration", "__run_num__", "__saltfunc__", "pid", "skip_watch"} {
		if d.Has(key) {
			d.Delete(key)
		}
	}
	for key, item := range d.All() {
		text, _ := item.(string)
		if names, ok := strings.CutPrefix(text, requisiteFailed); ok {
			d.Set(key, requisiteFailed+strings.Join(slices.Sorted(strings.SplitSeq(names, ", ")), ", "))
		} else if key == "Requisites with changes" {
			sorted, _ := value.Sorted(items(item))
			d.Set(key, value.NewList(sorted...))
		}
		steady(item)
	}
	return v
}

const requisiteFailed = "One or more requisite failed: "

func agree(t *testing.T, what string, ours, salts []string) {
	t.Helper()
	if slices.Equal(ours, salts) {
		return
	}
	only := func(a, b []string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(a), func(line string) bool { return slices.Contains(b, line) }), "\n")
	}
	if only(ours, salts)+only(salts, ours) == "" {
		t.Errorf("%s: the order differs\nours:\n%s\nSalt's:\n%s", what, strings.Join(ours, "\n"), strings.Join(salts, "\n"))
		return
	}
	t.Errorf("%s\nonly ours:\n%s\nonly Salt's:\n%s", what, only(ours, salts), only(salts, ours))
}

func TestTreesAgreeWithSalt(t *testing.T) {
	dir := t.TempDir()
	work := filepath.Join(dir, "work")
	text, err := os.ReadFile("testdata/trees.yaml")
	if err != nil {
		t.Fatal(err)
	}
	cases, err := yaml.Load(strings.ReplaceAll(string(text), "$WORK", work))
	if err != nil {
		t.Fatal(err)
	}
	_, answers := askSalt(t, dir, nil, items(cases))
	for i, entry := range items(cases) {
		c := entry.(*value.Dict)
		t.Run(value.Str(c.At("name")), func(t *testing.T) {
			if err := cmp.Or(os.RemoveAll(work), os.Mkdir(work, 0o755)); err != nil {
				t.Fatal(err)
			}
			files := map[string]string{}
			for name, text := range c.Sub("files").All() {
				files[name.(string)] = text.(string)
			}
			m := miniontest.New(t, miniontest.Options{
				Files: files, MasterOpts: c.Sub("config"), Grains: miniontest.YAML(t, judgeGrains),
				Config: miniontest.YAML(t, "saltgate: {local_commands: true, local_paths: ["+work+"]}"),
			})
			for n, entry := range items(c.At("steps")) {
				step, salts := entry.(*value.Dict), items(answers[i])[n].(*value.Dict)
				got := m.Call(value.Str(step.At("fun")), items(step.At("arg")), step.Sub("kwarg"))
				ours, want := lines(t, got.Value), lines(t, salts.At("return"))
				if step.Has("sorted") {
					slices.Sort(ours)
					slices.Sort(want)
				}
				agree(t, value.Str(step), append(ours, fmt.Sprint("retcode ", got.Retcode)), append(want, fmt.Sprint("retcode ", salts.At("retcode"))))
			}
		})
	}
}

// randomGraph returns high data whose states have random outcomes, orders and
// requisites. Most requisites point one way, so that few graphs have a cycle.
func randomGraph(r *rand.Rand) (high *value.Dict, hasPrereq bool) {
	pick := func(words string) string { all := strings.Fields(words); return all[r.IntN(len(all))] }
	size := 2 + r.IntN(8)
	rank, high := r.Perm(size), value.NewDict(size)
	// Salt forgets a condition's function once it has tried it, so a graph
	// has either conditions, or the prereqs and listeners that try them again.
	hasPrereq = r.IntN(2) == 0
	for i := range size {
		args := value.DictOf("order", 10000+i)
		switch r.IntN(14) {
		case 0:
			args.Set("order", pick("first last"))
		case 1:
			args.Set("order", r.IntN(8)-3)
		case 2:
			args.Delete("order")
		case 3:
			args.Set("failhard", true)
		case 4:
			if !hasPrereq {
				args.Set(pick("onlyif unless"), value.NewList(value.DictOf("fun", pick("test.true test.false"))))
			}
		}
		// With several names under one prereq, Salt's own order follows that of a set.
		several := i%4 == 3
		if several {
			args.Set("names", value.NewList(fmt.Sprint("z", i), fmt.Sprint("y", i)))
		}
		for range r.IntN(4) {
			other := r.IntN(size)
			keyword := pick("require require require_any watch watch_any onchanges onchanges_any onfail onfail_any onfail_all listen prereq_in")
			if rank[other] > rank[i] != (r.IntN(60) == 0) {
				keyword = pick("require_in watch_in onchanges_in onfail_in listen_in prereq")
			}
			if other == i || strings.HasPrefix(keyword, "listen") && !hasPrereq || strings.HasPrefix(keyword, "prereq") && (!hasPrereq || several || other%4 == 3) {
				continue
			}
			var ref value.Value = value.DictOf("test", fmt.Sprint("s", other))
			if plain := !strings.HasSuffix(keyword, "_in") && keyword != "listen"; plain && r.IntN(2) == 0 {
				ref = []value.Value{fmt.Sprint("s", other), fmt.Sprint("s*", other), value.DictOf("sls", fmt.Sprint("file", other))}[r.IntN(3)]
			}
			args.Set(keyword, value.NewList(append(items(args.At(keyword)), ref)...))
		}
		list := value.NewList(pick("succeed_with_changes succeed_with_changes succeed_without_changes succeed_without_changes fail_with_changes fail_without_changes"))
		for key, v := range args.All() {
			list.Append(value.DictOf(key, v))
		}
		high.Set(fmt.Sprint("s", i), value.DictOf("test", list, "__sls__", fmt.Sprint("file", i), "__env__", "base"))
	}
	return high, hasPrereq
}

func TestRequisiteGraphsAgreeWithSalt(t *testing.T) {
	r := rand.New(rand.NewPCG(*graphSeed, 0))
	var graphs []value.Value
	for range *graphCount {
		high, hasPrereq := randomGraph(r)
		graphs = append(graphs, value.DictOf("high", high, "test", r.IntN(4) == 0, "prereq", hasPrereq))
	}
	answers, _ := askSalt(t, t.TempDir(), graphs, nil)
	m := miniontest.New(t, miniontest.Options{})
	cycles := 0
	for i, entry := range graphs {
		graph := entry.(*value.Dict)
		got := m.Call("state.high", []value.Value{graph.Sub("high").Copy()}, value.DictOf("test", graph.At("test")))
		both := [2][]string{lines(t, got.Value), lines(t, answers[i])}
		for _, side := range both {
			for n, line := range side {
				// Which cycle is found may differ. And Salt leaves out a failed requisite whose trial went well.
				if before, _, ok := strings.Cut(line, "Recursive requisites were found"); ok {
					side[n] = before + "a cycle"
					cycles++
				} else if before, after, ok := strings.Cut(line, requisiteFailed); ok && graph.At("prereq") == true {
					side[n] = before + requisiteFailed + after[strings.IndexByte(after, '"'):]
				}
			}
		}
		if agree(t, value.Str(graph), both[0], both[1]); t.Failed() {
			return
		}
	}
	t.Logf("%d graphs agree, of which %d have a cycle", len(graphs), cycles/2)
}
