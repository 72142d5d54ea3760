package filters

import (
	"slices"

	"saltgate/internal/jinja/py"
	"saltgate/internal/pyre"
	"saltgate/internal/value"
)

func patternSig() py.Signature { return py.Sig("txt, rgx, ignorecase, multiline", false, false) }

func patterns() table {
	return table{
		"regex_search": filter(patternSig(), func(a py.Args) value.Value { return search(a, false) }),
		"regex_match":  filter(patternSig(), func(a py.Args) value.Value { return search(a, true) }),
		"regex_escape": filter(py.Sig("value"), func(a py.Args) value.Value { return pyre.Escape(a.Text(0)) }),
		"regex_replace": fallible(py.Sig("txt, rgx, val, ignorecase, multiline", false, false), func(a py.Args) (value.Value, error) {
			text, _, err := pattern(a, 3).Sub(a.Text(2), a.Text(0), 0)
			return text, err
		}),
		"check_whitelist_blacklist": filter(py.Sig("value, whitelist, blacklist", nil, nil), func(a py.Args) value.Value {
			return !listed(a.Pos[0], a.Pos[2]) && (!a.Bool(1) || listed(a.Pos[0], a.Pos[1]))
		}),
	}
}

// pattern compiles the second argument, with the two flags that start at flagsAt.
func pattern(a py.Args, flagsAt int) *pyre.Regexp {
	var flags pyre.Flags
	if a.Bool(flagsAt) {
		flags |= pyre.IgnoreCase
	}
	if a.Bool(flagsAt + 1) {
		flags |= pyre.Multiline
	}
	return must(pyre.Compile(a.Text(1), flags))
}

// search returns the groups of the first match, or the whole of it if the
// pattern has none.
func search(a py.Args, atStart bool) value.Value {
	re := pattern(a, 2)
	find := re.Search
	if atStart {
		find = re.Match
	}
	m := must(find(a.Text(0)))
	if m == nil {
		return nil
	}
	groups := make(value.Tuple, re.Groups()+1)
	for i := range groups {
		if text, ok := m.Group(i); ok {
			groups[i] = text
		}
	}
	return groups[min(1, re.Groups()):]
}

// listed reports whether v matches an entry of list, as a glob or a regular expression.
func listed(v, list value.Value) bool {
	text, isText := value.Plain(v).(string)
	if !isText || !value.Truthy(list) {
		return false
	}
	if !isCollection(list) {
		list = value.Tuple{py.Text(list)}
	}
	return slices.ContainsFunc(py.Items(list), func(entry value.Value) bool {
		expression, ok := py.AsText(entry)
		if !ok || pyre.Fnmatch(text, expression) {
			return ok
		}
		re, err := pyre.Compile(`\A`+expression+`\Z`, 0)
		return err == nil && must(re.Match(text)) != nil
	})
}
