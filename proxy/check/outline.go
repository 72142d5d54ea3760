package check

import (
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"

	yamlv3 "go.yaml.in/yaml/v3"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

// templated stands for a Jinja expression, whose value is not known here.
const templated = "JINJA__"

var patterns = sync.OnceValue(func() (p struct{ data, statement, expression, alone *regexp.Regexp }) {
	p.data = regexp.MustCompile(`(?s)\{%[-+]?\s*(?:load_(?:yaml|json|text)\s|set\s+\w+\s*-?%\}).*?\{%[-+]?\s*end(?:load|set)\s*-?%\}`)
	p.statement = regexp.MustCompile(`(?s)\{#.*?#\}|\{%.*?%\}`)
	p.expression = regexp.MustCompile(`(?s)\{\{.*?\}\}`)
	p.alone = regexp.MustCompile(`(?m)^[ \t]*` + templated + `[ \t]*$`)
	return p
})

// node is a part of a YAML file, with its line.
type node struct {
	*yamlv3.Node
	// above is how many of the file's lines come before those that were parsed with it.
	above int
}

func (n node) line() int { return n.above + n.Line }

// pairs yields a mapping's keys and values. Both branches of a Jinja condition are there, so keys may repeat.
func (n node) pairs() iter.Seq2[node, node] {
	return func(yield func(key, val node) bool) {
		for i := 0; n.Node != nil && n.Kind == yamlv3.MappingNode && i+1 < len(n.Content); i += 2 {
			if !yield(node{n.Content[i], n.above}, node{n.Content[i+1], n.above}) {
				return
			}
		}
	}
}

// items returns a list's items, or anything else as a list of one.
func (n node) items() (all []node) {
	if n.Kind != yamlv3.SequenceNode {
		return []node{n}
	}
	for _, item := range n.Content {
		all = append(all, node{item, n.above})
	}
	return all
}

// options yields the keys and values of a mapping, or of a list of mappings.
func (n node) options() iter.Seq2[node, node] {
	return func(yield func(key, val node) bool) {
		for _, item := range n.items() {
			for key, val := range item.pairs() {
				if !yield(key, val) {
					return
				}
			}
		}
	}
}

// word returns a scalar that no template has a part in, or "".
func (n node) word() string {
	if n.Kind != yamlv3.ScalarNode || strings.Contains(n.Value, templated) {
		return ""
	}
	return n.Value
}

// value returns the node as Salt reads it, unless a template has a part in it.
func (n node) value() (value.Value, bool) {
	text, err := yamlv3.Marshal(n.Node)
	if err != nil || strings.Contains(string(text), templated) {
		return nil, false
	}
	v, err := yaml.Load(string(text))
	return v, err == nil
}

// outline yields the top-level keys and values of a file with its Jinja blanked out. Each is
// parsed alone, so that one which makes no sense without its Jinja hides no other.
func (f file) outline() iter.Seq2[node, node] {
	blank := func(with string) func(string) string {
		return func(jinja string) string { return with + strings.Repeat("\n", strings.Count(jinja, "\n")) }
	}
	p := patterns()
	text := p.statement.ReplaceAllStringFunc(p.data.ReplaceAllStringFunc(f.text, blank("")), blank(""))
	text = p.alone.ReplaceAllString(p.expression.ReplaceAllStringFunc(text, blank(templated)), "")
	parts := split(text)
	if yamlv3.Unmarshal([]byte(text), new(yamlv3.Node)) == nil {
		parts = []string{text}
	}
	return func(yield func(key, val node) bool) {
		above := 0
		for _, part := range parts {
			var doc yamlv3.Node
			if err := yamlv3.Unmarshal([]byte(part), &doc); err != nil {
				f.unparsed(above+1, text != f.text)
			}
			for _, root := range doc.Content {
				for key, val := range (node{root, above}).pairs() {
					if !yield(key, val) {
						return
					}
				}
			}
			above += strings.Count(part, "\n")
		}
	}
}

func (f file) unparsed(line int, hasJinja bool) {
	if hasJinja {
		f.Unread = append(f.Unread, Finding{File: f.path, Line: line, Message: "this part was not checked, since Jinja shapes its YAML; try it with saltgate render"})
	} else if _, err := yaml.Load(f.text); err != nil {
		f.reportError(err)
	}
}

var lineNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bline (\d+)`) })

// reportError reports an error at the line that it names, if it names one.
func (f file) reportError(err error) {
	line := 1
	if match := lineNumber().FindStringSubmatch(err.Error()); match != nil {
		line, _ = strconv.Atoi(match[1])
	}
	f.report(line, "%v", err)
}

// split cuts YAML before each line that starts in the first column.
func split(text string) (parts []string) {
	start, at := 0, 0
	for line := range strings.Lines(text) {
		if at > start && !strings.ContainsAny(line[:1], " \t\n#-}]") {
			parts, start = append(parts, text[start:at]), at
		}
		at += len(line)
	}
	return append(parts, text[start:])
}
