package jinja_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"saltgate/internal/jinja/syntax"
	"saltgate/internal/judge"
	"saltgate/internal/value"
)

var (
	generated = flag.Int("templates", 3000, "how many templates to compare with Jinja2")
	seed      = flag.Uint64("seed", 1, "the seed of the generated templates")
)

const variables = `{"n": 3, "m": -12, "big": 123456789012345678901234567890, "f": 3.14, "t": true, "nil": null, "e": "",
	"s": "Ethernet0/1", "u": "Grüße é", "text": "one\n\n  two\r\nthree\n", "l": [2, 0, 5, 1], "words": ["b", "A", "a", "C", "b"],
	"prose": "A well-known long-winded x-ray--of sorts, &lt;b&gt; <i>is</i> <!-- <b> --> antidisestablishmentarianism---really - 12-34 e-mail",
	"links": "see (www.example.com/a_(b)), <http://192.0.2.1:80/x>. example.org noc@example.net mailto:a@b.c ftp://x @a http://[::1] a.b",
	"d": {"b": 1, "a": "x", "items": [1], "C": 2},
	"rows": [{"id": 2, "name": "b", "up": true, "tags": ["x"], "site": "A"}, {"id": 1, "name": "B", "up": false, "tags": ["y", "x"]},
		{"id": 3, "name": "a", "up": true, "tags": ["X"], "site": "a"}]}`

// question is a template for Jinja2, and answer what it made of it.
type question struct {
	Template  string            `json:"template"`
	Variables string            `json:"variables"`
	Files     map[string]string `json:"files"`
	Options   map[string]any    `json:"options"`
	Lenient   bool              `json:"lenient"`
	Repeat    int               `json:"repeat"`
	options   syntax.Options
}

type answer struct {
	Text, Error *string
	Seconds     float64
}

func newQuestion(template, variables string) question {
	return question{Template: template, Variables: variables, Files: map[string]string{}, Options: map[string]any{}, options: syntax.Defaults()}
}

func askJinja2(t testing.TB, questions []question) []answer {
	t.Helper()
	var input bytes.Buffer
	for _, q := range questions {
		if err := json.NewEncoder(&input).Encode(q); err != nil {
			t.Fatal(err)
		}
	}
	python := exec.CommandContext(t.Context(), judge.Salt3008.Python(t), "testdata/judge.py")
	python.Stdin, python.Stderr = &input, t.Output()
	output, err := python.Output()
	if err != nil {
		t.Fatal(err)
	}
	answers, decoder := make([]answer, len(questions)), json.NewDecoder(bytes.NewReader(output))
	for i := range answers {
		if err := decoder.Decode(&answers[i]); err != nil {
			t.Fatal(err)
		}
	}
	return answers
}

// generator writes templates by the rules of testdata/grammar.txt.
type generator struct {
	*rand.Rand
	rules map[string][]string
}

func newGenerator(t testing.TB, seed uint64) *generator {
	t.Helper()
	grammar, err := os.ReadFile("testdata/grammar.txt")
	if err != nil {
		t.Fatal(err)
	}
	g := &generator{rand.New(rand.NewPCG(seed, 0)), map[string][]string{"nothing": {""}}}
	for line := range strings.SplitSeq(string(grammar), "\n") {
		if name, choices, _ := strings.Cut(line, "  "); choices != "" && !strings.HasPrefix(name, "#") {
			g.rules[name] = append(g.rules[name], strings.Split(strings.NewReplacer("¶", "\n", "␍", "\r").Replace(choices), " ¦ ")...)
		}
	}
	return g
}

func (g *generator) expand(name string, depth int) string {
	// Now and then, a value of the wrong type.
	if depth > 0 && g.IntN(25) == 0 && slices.Contains([]string{"int", "str", "list", "dict", "iter", "num"}, name) {
		name = "any"
	}
	choices := g.rules[name]
	text := choices[g.IntN(len(choices))]
	for tries := 0; depth <= 0 && strings.Contains(text, "‹"); tries++ {
		if text = choices[g.IntN(len(choices))]; tries == 20 {
			text = choices[0]
			break
		}
	}
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "‹")
		if out.WriteString(before); !found {
			return out.String()
		}
		name, text, _ = strings.Cut(rest, "›")
		out.WriteString(g.expand(name, depth-1))
	}
}

func (g *generator) question() question {
	kind := []string{"expression", "expression", "expression", "expression", "program", "program", "layout", "soup"}[g.IntN(8)]
	q := newQuestion(g.expand(kind, 2+g.IntN(4)), variables)
	q.Lenient = g.IntN(4) == 0
	switch kind {
	case "program":
		q.Files["part"], q.Files["base"] = g.expand("part.file", 4), g.expand("base.file", 4)
	case "layout":
		o := &q.options
		o.TrimBlocks, o.LstripBlocks, o.KeepTrailingNewline = g.IntN(2) == 0, g.IntN(2) == 0, g.IntN(2) == 0
		o.Newline = []string{"\n", "\n", "\r\n"}[g.IntN(3)]
		if g.IntN(4) == 0 {
			o.BlockStart, o.BlockEnd, o.VariableStart, o.VariableEnd, o.CommentStart, o.CommentEnd = "<%", "%>", "${", "}", "<!--", "-->"
		}
		q.Options = map[string]any{
			"trim_blocks": o.TrimBlocks, "lstrip_blocks": o.LstripBlocks, "keep_trailing_newline": o.KeepTrailingNewline, "newline_sequence": o.Newline,
			"block_start_string": o.BlockStart, "block_end_string": o.BlockEnd, "variable_start_string": o.VariableStart,
			"variable_end_string": o.VariableEnd, "comment_start_string": o.CommentStart, "comment_end_string": o.CommentEnd,
		}
		if g.IntN(3) == 0 {
			o.LineStatement, o.LineComment = "%", "##"
			q.Options["line_statement_prefix"], q.Options["line_comment_prefix"] = o.LineStatement, o.LineComment
		}
	}
	return q
}

var (
	// varying finds what Python prints differently in each run: an object's address, or a set.
	varying = regexp.MustCompile(`(?i)at.{1,3}0x[0-9a-f]{6}|\{('[^']*'|\w+), `)
	// refusal finds the errors for what docs/templates.md says is left out.
	refusal = regexp.MustCompile(`past the limit|complex numbers`)
)

func TestGeneratedTemplatesAgreeWithJinja2(t *testing.T) {
	g := newGenerator(t, *seed)
	questions := make([]question, *generated)
	for i := range questions {
		questions[i] = g.question()
	}
	if same := compareWithJinja2(t, questions); same < len(questions)/2 {
		t.Error("most templates fail, which proves little")
	}
}

// compareWithJinja2 returns how many templates gave the same text, as opposed to an error in both.
func compareWithJinja2(t *testing.T, questions []question) (rendered int) {
	t.Helper()
	for i, want := range askJinja2(t, questions) {
		q, files := questions[i], value.NewDict(0)
		for name, source := range q.Files {
			files.Set(name, source)
		}
		env := newEnv(parseJSON(t, q.Variables).(*value.Dict), files)
		env.Options, env.Lenient = q.options, q.Lenient
		switch got, err := render(t.Context(), env, q.Template); {
		case want.Error != nil && err == nil:
			t.Errorf("%q (lenient %v)\n\tgot %.200q, want %.200s", q.Template, q.Lenient, got, *want.Error)
		case want.Text == nil || varying.MatchString(*want.Text) || err != nil && refusal.MatchString(err.Error()):
		case err != nil || got != *want.Text:
			t.Errorf("%q (lenient %v) %v %v\n\tgot  %.300q, %v\n\twant %.300q", q.Template, q.Lenient, q.Options, q.Files, got, err, *want.Text)
		default:
			rendered++
		}
	}
	t.Logf("%d of %d templates gave the same text", rendered, len(questions))
	return rendered
}
