package textedit

import (
	"cmp"
	"fmt"
	"strings"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
)

// Replacement is a search and replace, as in file.replace.
type Replacement struct {
	Pattern, Repl string
	Flags         pyre.Flags
	// Count limits the replacements; 0 is all.
	Count int
	// Literal takes the backslashes in Repl as text.
	Literal bool
	Missing Missing
	// NotFound is the line to add when nothing matches; "" is Repl.
	NotFound string
}

// Apply returns text with the replacements made.
func (r Replacement) Apply(text string) (string, error) {
	re, err := pyre.Compile(r.Pattern, r.Flags)
	if err != nil {
		return "", fmt.Errorf("pattern: %w", err)
	}
	template := r.Repl
	if r.Literal {
		template = strings.ReplaceAll(template, `\`, `\\`)
	}
	replaced, matches, err := re.Sub(template, text, r.Count)
	if err != nil || matches > 0 || r.Missing == Leave {
		return replaced, err
	}
	// The line may be there from the last run, though the pattern does not match it.
	line := cmp.Or(r.NotFound, r.Repl)
	if re, err = pyre.Compile("^"+pyre.Escape(line)+"($|(?=\r\n))", r.Flags); err != nil {
		return "", err
	}
	if present, err := re.Search(text); err != nil || present != nil {
		return text, err
	}
	return r.Missing.add(text, line), nil
}

// ParseFlags reads the flags of Python's re module, given as a number, a name or a list of names.
func ParseFlags(given value.Value) (flags pyre.Flags, err error) {
	if n, ok := given.(int); ok || given == nil {
		return pyre.Flags(n), nil
	}
	names, ok := value.Items(given)
	if !ok {
		names = []value.Value{given}
	}
	for _, name := range names {
		switch strings.ToUpper(value.Str(name)) {
		case "I", "IGNORECASE":
			flags |= pyre.IgnoreCase
		case "M", "MULTILINE":
			flags |= pyre.Multiline
		case "S", "DOTALL":
			flags |= pyre.DotAll
		case "U", "UNICODE":
			flags |= pyre.Unicode
		case "X", "VERBOSE":
			flags |= pyre.Verbose
		case "A", "ASCII":
			flags |= pyre.ASCII
		default:
			return 0, fmt.Errorf("Invalid re flag given: %s", value.Str(name))
		}
	}
	return flags, nil
}
