package nexus

import (
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers/conftree"
)

// mergeDiff returns the candidate's lines that the running configuration, with
// its defaults, lacks. They keep their own indent, and come under their parents.
func mergeDiff(running, candidate string) (string, error) {
	have, _, err := normalized(running)
	if err != nil {
		return "", fmt.Errorf("the running configuration: %w", err)
	}
	want, indents, err := normalized(candidate)
	if err != nil {
		return "", err
	}
	showAbsences(have, want)
	var lines []string
	for _, node := range have.Missing(want).Walk() {
		lines = append(lines, strings.Repeat(" ", indents[node.Text()])+node.Text())
	}
	return strings.Join(lines, "\n"), nil
}

// normalized parses a configuration so that only what the switch keeps is in
// it: no "exit", and no banner's choice of delimiter.
func normalized(text string) (_ *conftree.Node, indents map[string]int, _ error) {
	statements, err := conftree.Statements(text)
	if err != nil {
		return nil, nil, err
	}
	statements = slices.DeleteFunc(statements, func(s conftree.Statement) bool { return s.Text == "exit" })
	indents = map[string]int{}
	for i, s := range statements {
		if words := strings.SplitN(s.Text, " ", 3); len(words) == 3 && words[0] == "banner" && words[2] != "" {
			delimiter := words[2][:1]
			if strings.HasPrefix(words[2], "^C") && strings.HasSuffix(words[2], "^C") {
				delimiter = "^C"
			}
			body := strings.TrimSuffix(strings.TrimPrefix(words[2], delimiter), delimiter)
			statements[i].Text = "banner " + words[1] + " ^C" + body + "^C"
		}
		if s.Indent > 0 {
			indents[s.Text] = s.Indent
		}
	}
	tree, err := conftree.Build(statements)
	return tree, indents, err
}

// showAbsences adds to have the "no" commands of want that already hold, though
// NX-OS prints nothing for them. It knows only things that are off by default
// and have one spelling: a wrong "no change" would be worse than a needless one.
func showAbsences(have, want *conftree.Node) {
	for rest, command := range want.Under("no") {
		words := strings.Fields(rest)
		for _, thing := range []string{"feature", "username", "ntp server", "ntp peer", "logging server", "snmp-server community"} {
			n := strings.Count(thing, " ") + 2
			// An IPv6 address has many spellings, and a feature's name may be cut short.
			if len(words) < n || !strings.HasPrefix(rest, thing+" ") || strings.Contains(rest, ":") || thing == "feature" && abbreviates(have, rest) {
				continue
			}
			if !have.Has(strings.Join(words[:n], " ")) {
				have.Add(command.Text())
			}
		}
	}
	for _, port := range want.Under("interface") {
		if existing := have.Child(port.Text()); existing != nil {
			for _, thing := range []string{"shutdown", "description"} {
				if !existing.Has(thing) && port.Child("no "+thing) != nil {
					existing.Add("no " + thing)
				}
			}
		}
	}
}

func abbreviates(have *conftree.Node, text string) bool {
	for _, feature := range have.Under("feature") {
		if strings.HasPrefix(feature.Text(), strings.ToLower(text)) {
			return true
		}
	}
	return false
}
