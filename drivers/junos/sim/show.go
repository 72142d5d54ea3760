package sim

import (
	"slices"
	"strings"

	"saltgate/drivers/xmlreply"
)

func word(text string) string {
	if text != "" && !strings.ContainsAny(text, " \t\n;{}[]#\"\\$&@*<>|()") {
		return text
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// head is a statement without what is inside it.
func (s *statement) head() string {
	var words []string
	if s.kind != bareList {
		words = append(words, s.name)
	}
	if s.named() {
		words = append(words, word(s.key))
	}
	values := make([]string, len(s.values))
	for i, v := range s.values {
		values[i] = word(v)
	}
	if len(values) > 1 {
		values = slices.Concat([]string{"["}, values, []string{"]"})
	}
	return strings.Join(append(words, values...), " ")
}

func (s *statement) text() string {
	var out strings.Builder
	for _, child := range s.shown() {
		child.writeText(&out, "")
	}
	return out.String()
}

func (s *statement) writeText(out *strings.Builder, margin string) {
	children := s.shown()
	switch {
	case len(children) > 0:
		out.WriteString(margin + s.head() + " {\n")
		for _, child := range children {
			child.writeText(out, margin+"    ")
		}
		out.WriteString(margin + "}\n")
	case s.name == "encrypted-password" || s.name == "secret" || s.name == "authentication-key":
		out.WriteString(margin + s.head() + "; ## SECRET-DATA\n")
	default:
		out.WriteString(margin + s.head() + ";\n")
	}
}

func (s *statement) setCommands() string {
	var out strings.Builder
	s.writeSet(&out, "set")
	return out.String()
}

func (s *statement) writeSet(out *strings.Builder, path string) {
	for _, child := range s.shown() {
		if len(child.shown()) == 0 {
			out.WriteString(path + " " + child.head() + "\n")
		}
		child.writeSet(out, path+" "+child.head())
	}
}

// writeXML writes what a subtree filter selects. An empty filter selects everything.
func (s *statement) writeXML(out *strings.Builder, filter *xmlreply.Node) {
	if len(s.values) > 0 {
		for _, v := range s.values {
			if s.kind == asNumber {
				out.WriteString(el(s.tag, el("as-number", v)))
			} else {
				out.WriteString(leaves(s.tag, v))
			}
		}
		return
	}
	out.WriteString("<" + s.tag + ">")
	if s.named() {
		out.WriteString(leaves("name", s.key))
	}
	whole := !slices.ContainsFunc(filter.All("*"), func(n *xmlreply.Node) bool { return n.Name != "name" })
	for _, child := range s.shown() {
		below := filter.Find(child.tag)
		if name := below.Text("name"); whole || below != nil && (name == "" || name == child.key) {
			child.writeXML(out, below)
		}
	}
	out.WriteString("</" + s.tag + ">")
}

// compare writes the differences as "show | compare" does.
func compare(old, candidate *statement) string {
	var out strings.Builder
	writeDiff(&out, "[edit", old, candidate)
	return out.String()
}

func writeDiff(out *strings.Builder, level string, old, candidate *statement) {
	headed := false
	write := func(sign string, s *statement) {
		if !headed {
			out.WriteString(level + "]\n")
		}
		s.writeText(out, sign+"  ")
		headed = true
	}
	replaced := func(s, other *statement) bool {
		return other == nil || other.hollow() || !slices.Equal(s.values, other.values)
	}
	for _, s := range old.shown() {
		if candidate.index[s.identity] == nil || candidate.index[s.identity].hollow() {
			write("-", s)
		}
	}
	for _, s := range candidate.shown() {
		before := old.index[s.identity]
		if !replaced(s, before) {
			length := out.Len()
			writeDiff(out, level+" "+s.head(), before, s)
			headed = headed && out.Len() == length
			continue
		}
		if before != nil && !before.hollow() {
			write("-", before)
		}
		write("+", s)
	}
}
