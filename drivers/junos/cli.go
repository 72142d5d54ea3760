package junos

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/xmlreply"
)

// Command runs an operational command. The format is text, json or xml.
func (d *Driver) Command(ctx context.Context, command, format string) (*xmlreply.Node, error) {
	return d.RPC(ctx, commandRequest(command, format))
}

func commandRequest(command, format string) string {
	if format == "xml" {
		return element("command", command)
	}
	return wrap("command", attr("format", format), textEscaper.Replace(command))
}

// CLI implements drivers.CLI. Over NETCONF, Junos ignores the pipes that filter text, so they are applied here.
func (d *Driver) CLI(ctx context.Context, command string) (string, error) {
	var filters []filter
	for _, pipe := range splitPipes(command)[1:] {
		f, err := parseFilter(pipe)
		if err != nil {
			return "", err
		} else if f != nil {
			filters = append(filters, f)
		}
	}
	body, err := d.Command(ctx, command, "text")
	if err != nil {
		return "", err
	}
	text := printed(body)
	for _, f := range filters {
		text = strings.Join(f(slices.Collect(netparse.Lines(text))), "\n")
	}
	return text, nil
}

// printed returns the text of a command's answer, or its XML if it has no other form.
func printed(body *node) string {
	switch body.Name {
	case "rpc-reply":
		// A daemon that is not running says so in a warning.
		if body.Text("") == "" {
			return strings.Join(append(texts(body, "rpc-error/error-message"), texts(body, "warning/message")...), "\n")
		}
		return body.Content
	case "output":
		var text strings.Builder
		for _, part := range body.Parent.All("output") {
			text.WriteString(part.Content)
		}
		return text.String()
	case "configuration-information":
		if output := body.Find("configuration-output"); output != nil {
			return output.Content
		}
	}
	return body.Parent.Outer()
}

// splitPipes cuts a command at each bar that is not in quotes.
func splitPipes(command string) (stages []string) {
	quoted, start := false, 0
	for i := 0; i < len(command); i++ {
		switch c := command[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == '|' && !quoted:
			stages, start = append(stages, command[start:i]), i+1
		}
	}
	return append(stages, command[start:])
}

type filter func(lines []string) []string

// parseFilter returns nil for a pipe that the device itself obeys, such as display set.
func parseFilter(pipe string) (filter, error) {
	verb, argument, _ := strings.Cut(strings.TrimSpace(pipe), " ")
	argument = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(argument), `"`), `"`)
	switch verb {
	case "display", "compare", "no-more", "resolve":
		return nil, nil
	case "count":
		return func(lines []string) []string { return []string{fmt.Sprintf("Count: %d lines", len(lines))} }, nil
	case "match", "grep", "except", "find":
		return patternFilter(verb, argument)
	case "last", "trim":
		return numberFilter(verb, argument)
	}
	return nil, drivers.Errorf(drivers.ErrUnsupported,
		"the pipe %q is not supported; the pipes are compare, count, display, except, find, last, match, no-more, resolve and trim", verb)
}

func patternFilter(verb, pattern string) (filter, error) {
	re, err := compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("| %s: %w", verb, err)
	}
	return func(lines []string) []string {
		if verb != "find" {
			return slices.DeleteFunc(lines, func(line string) bool { return re.MatchString(line) == (verb == "except") })
		}
		if first := slices.IndexFunc(lines, re.MatchString); first >= 0 {
			return lines[first:]
		}
		return []string{"", "Pattern not found"}
	}, nil
}

func numberFilter(verb, argument string) (filter, error) {
	if verb == "last" && argument == "" {
		return nil, nil // The last screenful, and there is no screen.
	}
	n, err := strconv.Atoi(argument)
	if err != nil || n < 0 {
		return nil, fmt.Errorf("| %s needs a number", verb)
	}
	return func(lines []string) []string {
		if verb == "last" {
			return lines[max(len(lines)-n, 0):]
		}
		for i, line := range lines {
			letters := []rune(line)
			lines[i] = string(letters[min(n, len(letters)):])
		}
		return lines
	}, nil
}
