package host

import (
	"strings"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
)

// Matches reports whether a path fits a glob, an expression after E@, or any in a list of those.
func Matches(patterns value.Value, name string) (bool, error) {
	for _, pattern := range state.Texts(state.ListOf(patterns)) {
		expression, isExpression := strings.CutPrefix(pattern, "E@")
		if !isExpression {
			if pyre.Fnmatch(name, pattern) {
				return true, nil
			}
			continue
		}
		re, err := pyre.Compile(expression, 0)
		if err != nil {
			return false, err
		}
		if match, err := re.Search(name); match != nil || err != nil {
			return match != nil, err
		}
	}
	return false, nil
}

// Selected reports whether a path passes the parameters include_pat and exclude_pat.
func Selected(a call.Args, name string) (bool, error) {
	if excluded, err := Matches(a.Value("exclude_pat"), name); excluded || err != nil {
		return false, err
	}
	included, err := Matches(a.Value("include_pat"), name)
	return included || !value.Truthy(a.Value("include_pat")), err
}
