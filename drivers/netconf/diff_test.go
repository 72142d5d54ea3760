package netconf

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	protocol "saltgate/drivers/transport/netconf"
)

func parse(t testing.TB, text string) []*element {
	t.Helper()
	nodes, err := protocol.Fragments(text)
	if err != nil {
		t.Fatal(err)
	}
	return tree(nodes)
}

// marked returns a diff's lines without their indents, and with bars between them.
func marked(changes []change) string {
	var lines []string
	for line := range strings.Lines(formatDiff(changes)) {
		lines = append(lines, strings.TrimSpace(line[:1])+strings.TrimSpace(line[1:]))
	}
	return strings.Join(lines, "|")
}

func TestCompare(t *testing.T) {
	for _, c := range [][3]string{
		{`<a xmlns="u"><t xmlns:p="v">p:x</t><b> </b></a>`, `<q:a xmlns:q="u" xmlns:r="v"><q:b/><q:t>r:x</q:t></q:a>`, ""},
		{`<a xmlns="u"/>`, `<a xmlns="v"/>`, `-<a xmlns="u"/>|+<a xmlns="v"/>`},
		{"<e><k>1</k><v>a</v></e><e><k>2</k><v>b</v></e>", "<e><k>1</k><v>a</v></e><e><k>2</k><v>c\nd</v></e>", "<e>|<k>2</k>|-<v>b</v>|+<v>c&#10;d</v>|</e>"},
		{"<r>1</r><r>2</r>", "<r>2</r><r>1</r>", "-<r>1</r>|+<r>1</r>"},
		{"<c/>", "<c><v>1</v></c>", "<c>|+<v>1</v>|</c>"},
		{"<c><v>1</v></c>", `<c inactive="inactive"><v>1</v></c>`, `-<c>|-<v>1</v>|-</c>|+<c inactive="inactive">|+<v>1</v>|+</c>`},
	} {
		if got := marked(compare(parse(t, c[0]), parse(t, c[1]))); got != c[2] {
			t.Errorf("%s to %s gave %s", c[0], c[1], got)
		}
	}
}

func TestPredict(t *testing.T) {
	const set = "<r><k>1</k><j>1</j><v>a</v></r><r><k>1</k><j>2</j><v>b</v></r><c><v>a</v><l>x</l><l>y</l></c>"
	inForce := strings.Replace(set, "</c>", "<on>true</on></c>", 1)
	for edit, want := range map[string]string{
		"<r><k>1</k><j>2</j><v>b</v></r>":                                          "",
		"<c><l>y</l><on>true</on></c><c/>":                                         "",
		`<c><on nc:operation="remove"/></c>`:                                       "",
		`<c><l nc:operation="remove">z</l></c>`:                                    "",
		`<r nc:operation="remove"><k>2</k></r>`:                                    "",
		`<none><v nc:operation="remove"/></none>`:                                  "",
		`<r nc:operation="replace"><k>1</k><j>2</j><v>b</v></r>`:                   "",
		"<r><k>1</k><j>2</j><v>a</v></r>":                                          "+<j>2</j>",
		"<r><k>2</k><j>1</j></r>":                                                  "+<k>2</k>",
		"<c><v>b</v></c>":                                                          "+<v>b</v>",
		"<c><v/></c>":                                                              "+<v/>",
		"<c><l>z</l></c>":                                                          "+<l>z</l>",
		"<new><on/></new>":                                                         "+<on/>",
		`<c><v nc:operation="delete"/></c>`:                                        "-<v>a</v>",
		`<c><v nc:operation="delete">stale</v></c>`:                                "-<v nc:",
		`<c><l nc:operation="remove">y</l></c>`:                                    "-<l>y</l>",
		`<c nc:operation="remove"/>`:                                               "-<l>x</l>",
		`<r nc:operation="remove"><k>1</k><j>2</j></r>`:                            "-<v>b</v>",
		`<c nc:operation="replace"><v>a</v></c>`:                                   "-<l>x</l>",
		`<c xmlns:y="urn:ietf:params:xml:ns:yang:1"><l y:insert="first">y</l></c>`: "+<l y:insert",
	} {
		got := marked(predict(parse(t, edit), parse(t, set), parse(t, inForce)))
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s gave %q, want %q", edit, got, want)
		}
	}
}

// A list with two keys, against a map that does what the device would.
func TestAMergeIsSkippedOnlyIfItChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	entry := func(k [2]int, v int) string { return fmt.Sprintf("<r><k>%d</k><j>%d</j><v>%d</v></r>", k[0], k[1], v) }
	for range 500 {
		held, text := map[[2]int]int{}, ""
		for range random.IntN(6) {
			if k, v := [2]int{random.IntN(2), random.IntN(3)}, 1+random.IntN(2); held[k] == 0 {
				held[k], text = v, text+entry(k, v)
			}
		}
		k, v, running := [2]int{random.IntN(2), random.IntN(3)}, 1+random.IntN(2), parse(t, text)
		if got := predict(parse(t, entry(k, v)), running, running); (got == nil) != (held[k] == v) {
			t.Fatalf("%s into %s gave %q", entry(k, v), text, marked(got))
		}
	}
}

func FuzzDiff(f *testing.F) {
	f.Add(`<a><k>1</k><b nc:operation="remove"/></a><a>x<b/></a>`, `<a xmlns:p="u"><k>p:1</k></a>`)
	f.Fuzz(func(t *testing.T, first, second string) {
		a, errA := protocol.Fragments(first)
		b, errB := protocol.Fragments(second)
		if errA != nil || errB != nil {
			return
		}
		if same := compare(tree(a), tree(a)); same != nil {
			t.Errorf("%q differs from itself: %s", first, formatDiff(same))
		}
		formatDiff(append(predict(tree(a), tree(b), tree(b)), compare(tree(a), tree(b))...))
		strays(tree(a), tree(b))
	})
}

// BenchmarkDiff changes every tenth entry of a list. Linear time shows as the same ns/entry.
func BenchmarkDiff(b *testing.B) {
	for _, entries := range []int{5000, 50_000} {
		var before, after strings.Builder
		for i := range entries {
			fmt.Fprintf(&before, "<r><vrf>a</vrf><k>%d</k><v>1</v></r>", i)
			fmt.Fprintf(&after, "<r><vrf>a</vrf><k>%d</k><v>%d</v></r>", i, min(i%10, 1))
		}
		b.Run(fmt.Sprint(entries), func(b *testing.B) {
			for b.Loop() {
				old, edited := parse(b, before.String()), parse(b, after.String())
				formatDiff(append(compare(old, edited), predict(edited, old, old)...))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*entries), "ns/entry")
		})
	}
}
