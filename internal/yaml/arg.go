package yaml

import (
	"strings"

	"saltgate/internal/value"
)

// ParseArg reads a command-line argument as Salt does: as YAML where that
// gives a scalar or a bracketed collection, and otherwise as the text it is.
func ParseArg(text string) value.Value {
	trimmed := strings.TrimSpace(text)
	switch {
	case text == "None":
		return nil
	case trimmed == "", trimmed == "---", trimmed == "...", text == "|", text == "!",
		strings.ContainsAny(text, "\t\r\n"),
		strings.Contains(text, "_") && strings.Trim(trimmed, "0123456789_") == "":
		return text
	}
	v, err := Load(text)
	if err != nil {
		return text
	}
	var literal bool
	commented := strings.Contains(text, "#")
	switch v.(type) {
	case nil, string:
		literal = commented
	case *value.Dict:
		literal = !commented && text[0] != '{'
	case *value.List:
		literal = !commented && text[0] != '['
	case value.Bytes:
		literal = !commented
	}
	if literal {
		return text
	}
	return v
}
