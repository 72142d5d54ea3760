package pyjson

import (
	"fmt"
	"strings"

	"saltgate/internal/value"
)

// maxIndent is the widest indentation, in spaces.
const maxIndent = 1000

// OptionsOf reads the keyword arguments of json.dumps.
func OptionsOf(keywords *value.Dict) (Options, error) {
	var opts Options
	for name, v := range keywords.All() {
		valid := true
		switch name {
		case "sort_keys":
			opts.SortKeys = value.Truthy(v)
		case "ensure_ascii":
			opts.EnsureASCII = value.Truthy(v)
		case "indent":
			opts.Indent, valid = indentOf(v)
		case "separators":
			pair, _ := value.Items(v)
			if valid = v == nil || len(pair) == 2; len(pair) == 2 {
				opts.ItemSeparator, opts.KeySeparator = value.Str(pair[0]), value.Str(pair[1])
			}
		default:
			return opts, fmt.Errorf("the JSON option %s is not supported", value.Repr(name))
		}
		if !valid {
			return opts, fmt.Errorf("the JSON option %s cannot be %s", value.Repr(name), value.Repr(v))
		}
	}
	return opts, nil
}

func indentOf(v value.Value) (indent *string, valid bool) {
	switch v := v.(type) {
	case string:
		return &v, true
	case bool:
		if v {
			return new(" "), true
		}
		return new(""), true
	case int:
		if v <= maxIndent {
			return new(strings.Repeat(" ", max(v, 0))), true
		}
	}
	return nil, v == nil
}
