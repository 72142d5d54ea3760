package eos

import (
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/conftree"
)

// candidateCommands turns configuration text into what is typed in a session.
func candidateCommands(text string) ([]command, error) {
	var commands []command
	lines := conftree.Lines(text)
	for i := 0; i < len(lines); i++ {
		line := strings.TrimSpace(lines[i])
		switch ends := heredocEnds(line); {
		case strings.HasPrefix(line, "!!"):
			var remarks []string
			for ; i < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[i]), "!!"); i++ {
				remarks = append(remarks, strings.TrimLeft(strings.TrimSpace(lines[i]), "! "))
			}
			i--
			commands = append(commands, command{line: "comment", input: new(strings.Join(remarks, "\n"))})
		case line == "" || line[0] == '!' || line == "end":
			// Lines after an "end", as in templates put together, must stay in the session.
		case actsAtOnce(line):
			return nil, drivers.Errorf(drivers.ErrRejected, "line %d, %q, is not configuration: it would act at once, outside the session; nothing was loaded", i+1, line)
		case ends > 0:
			input, used := heredoc(lines[i:], ends)
			if used == 0 {
				return nil, drivers.Errorf(drivers.ErrRejected, "line %d, %q, is never closed with a line EOF", i+1, line)
			}
			commands = append(commands, command{line: line, input: &input})
			i += used
		default:
			commands = append(commands, parseCommand(line))
		}
	}
	return commands, nil
}

// heredocEnds returns how many EOF lines end the text that follows a command, or 0 if none follows.
func heredocEnds(line string) int {
	switch {
	case line == "banner login", line == "banner motd", line == "comment", line == "code", strings.HasPrefix(line, "code unit "):
		return 1
	case line == "protocol https certificate":
		return 2
	}
	return 0
}

// heredoc returns the text that follows lines[0], less that line's indent, and
// the number of lines that it takes up, which is 0 if it never ends.
func heredoc(lines []string, ends int) (input string, used int) {
	indent := lines[0][:len(lines[0])-len(strings.TrimLeft(lines[0], " \t"))]
	var body []string
	for i, line := range lines[1:] {
		if conftree.EOF.ClosedBy(line) {
			if ends--; ends == 0 {
				return strings.Join(body, "\n"), i + 1
			}
		}
		if !strings.HasPrefix(strings.TrimSpace(lines[0]), "banner") && !strings.HasPrefix(strings.TrimSpace(lines[0]), "code") {
			line = strings.TrimSpace(line)
		}
		body = append(body, strings.TrimPrefix(line, indent))
	}
	return "", 0
}

// actsAtOnce reports whether a line is, or abbreviates, a command that ends the
// session or changes the switch directly. EOS takes them in any mode, so one in
// a template would turn a dry run into a change.
func actsAtOnce(line string) bool {
	line, _, _ = strings.Cut(line, "MULTILINE:")
	word := strings.ToLower(strings.Fields(line + " -")[0])
	for _, c := range []struct {
		name     string
		shortest int
	}{
		{"abort", 2}, {"bash", 3}, {"clear", 3}, {"commit", 3}, {"configure", 3}, {"copy", 3}, {"delete", 3}, {"do", 2},
		{"erase", 2}, {"python-shell", 2}, {"reload", 3}, {"rename", 3}, {"run", 2}, {"watch", 2}, {"write", 1},
	} {
		if len(word) >= c.shortest && strings.HasPrefix(c.name, word) {
			return true
		}
	}
	return false
}
