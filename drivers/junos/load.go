package junos

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/xmlreply"
)

// LoadOptions are the drivers.Candidate.Options of this platform.
type LoadOptions struct {
	// Format is text, set, xml or json. It is "" to go by the look of the text.
	Format string
	// Action is merge, update or patch, or "" for a merge that obeys "replace:" tags.
	Action string
	// Rollback, if set, loads that earlier configuration instead of any text.
	Rollback *int
	// Ignore adds to the device's own ignore_warning.
	Ignore Warnings
}

// Load implements drivers.Configurer.
func (d *Driver) Load(ctx context.Context, c drivers.Candidate) error {
	o, _ := c.Options.(LoadOptions)
	if o.Rollback != nil {
		return d.loadRollback(ctx, *o.Rollback)
	}
	rpc, err := loadRequest(c, o)
	if err != nil {
		return err
	}
	reply, err := d.call(ctx, rpc)
	if err != nil && !refused(err) {
		return err
	}
	for _, fault := range reply.All("//rpc-error") {
		message := fault.Text("error-message")
		warning := fault.Text("error-severity") == "warning"
		if !warning || err == nil && !d.options.ignore.cover(message) && !o.Ignore.cover(message) {
			return describeRefusal(fault, c.Text, warning)
		}
	}
	if count := reply.Int("//load-error-count", 0); err == nil && count > 0 {
		return drivers.Errorf(drivers.ErrRejected, "the device found %d errors in the configuration", count)
	}
	return err
}

func loadRequest(c drivers.Candidate, o LoadOptions) (string, error) {
	format, action := cmp.Or(o.Format, formatOf(c.Text)), cmp.Or(o.Action, "replace")
	if c.Replace && action != "update" {
		action = "override"
	}
	if c.Replace && format == "set" {
		return "", drivers.Errorf(drivers.ErrUnsupported, "set commands cannot replace the configuration; give it as text, XML or JSON")
	}
	if c.Replace && holdsNothing(c.Text, format) {
		return "", errors.New("the configuration is empty, and replacing with it would erase the device")
	}
	var content string
	switch {
	case format == "set":
		if err := onlyEdits(c.Text); err != nil {
			return "", err
		}
		format, action, content = "text", "set", element("configuration-set", c.Text)
	case action == "patch":
		content = element("configuration-patch", c.Text)
	case format == "text" || format == "json":
		content = element("configuration-"+format, c.Text)
	case format == "xml":
		root, err := xmlreply.Parse(c.Text)
		if err != nil {
			return "", fmt.Errorf("the configuration is not well-formed XML: %w", err)
		}
		content = inConfiguration(root)
	default:
		return "", drivers.Errorf(drivers.ErrUnsupported, "the format must be text, set, xml or json, not %q", format)
	}
	attrs := attr("format", format)
	if action != "merge" {
		attrs += attr("action", action)
	}
	return wrap("load-configuration", attrs, content), nil
}

// onlyEdits refuses the commands of configuration mode that act at once, which a dry run must never send.
func onlyEdits(commands string) error {
	number := 0
	for line := range strings.Lines(commands) {
		number++
		typed, _, _ := strings.Cut(strings.Join(strings.Fields(line), " "), " ")
		for _, verb := range []string{"commit", "load", "rollback", "run", "save"} {
			if len(typed) > 1 && strings.HasPrefix(verb, typed) {
				return fmt.Errorf("line %d is the command %s, which is not configuration; remove it", number, verb)
			}
		}
	}
	return nil
}

func inConfiguration(root *node) string {
	if root.Name == "configuration" {
		return root.Outer()
	}
	return wrap("configuration", "", root.Outer())
}

var comments = netparse.Pattern(`(?m)/\*(?s:.*?)\*/|^\s*#.*`)

func holdsNothing(text, format string) bool {
	switch format {
	case "xml":
		root, err := xmlreply.Parse(text)
		return err == nil && root.Name == "configuration" && len(root.Children) == 0
	case "json":
		var document struct{ Configuration map[string]json.RawMessage }
		return json.Unmarshal([]byte(text), &document) == nil && len(document.Configuration) == 0
	}
	return strings.TrimSpace(comments().ReplaceAllString(text, "")) == ""
}

var setVerbs = []string{
	"activate", "annotate", "copy", "deactivate", "delete", "edit", "insert", "protect", "rename", "set", "top", "unprotect", "wildcard",
}

func formatOf(text string) string {
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		switch {
		case len(words) == 0 || words[0][0] == '#':
			continue
		case words[0][0] == '<':
			return "xml"
		case words[0][0] == '{':
			return "json"
		case slices.Contains(setVerbs, words[0]):
			return "set"
		}
		break
	}
	return "text"
}

// describeRefusal names the line. Junos gives only the word that it stopped at, and sometimes a line's number.
func describeRefusal(fault *node, text string, warning bool) error {
	message := fault.TextOr("error-message", "error")
	if warning {
		message = "warning: " + message + " (ignore_warning lets it pass)"
	}
	if path := fault.Text("error-path"); path != "" {
		message += " under " + path
	}
	word := fault.Text("error-info/bad-element")
	wanted := intOr(fault.Text("//line-number"), 0)
	number, found, foundAt, matches := 0, "", 0, 0
	for line := range strings.Lines(text) {
		if number++; number == wanted || wanted == 0 && holdsWord(line, word) {
			found, foundAt = strings.TrimSpace(line), number
			matches++
		}
	}
	switch {
	case matches == 1 && len(found) < 500:
		// The line goes last and whole, so that a secret in it is masked along with its keyword.
		return drivers.Errorf(drivers.ErrRejected, "%s, at line %d: %s", message, foundAt, found)
	case word != "":
		return drivers.Errorf(drivers.ErrRejected, "%s, at %q", message, word)
	}
	return drivers.Errorf(drivers.ErrRejected, "%s", message)
}

func holdsWord(line, word string) bool {
	return word != "" && strings.Contains(line, word) && slices.Contains(strings.FieldsFunc(line, func(r rune) bool {
		return strings.ContainsRune(" \t\n;{}[]<>\"", r)
	}), word)
}
