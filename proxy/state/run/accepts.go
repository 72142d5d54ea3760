package run

import "saltgate/proxy/state"

// Accepts reports whether a state of the function fn may have the keyword.
func Accepts(fn *state.Func, keyword string) bool {
	if isUnsupported(keyword) {
		return fn.Params.Index(keyword) >= 0
	}
	return isKeyword(keyword) || takes(fn, keyword)
}
