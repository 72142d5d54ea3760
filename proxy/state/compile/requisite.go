package compile

import (
	"slices"

	"saltgate/internal/value"
)

// Requisite is a kind of requisite, or a set of them. Where the order of two
// states is in doubt, the greater kind counts.
type Requisite uint16

// The requisites that order states.
const (
	OnFail Requisite = 1 << iota
	OnFailAny
	OnFailAll
	Require
	RequireAny
	OnChanges
	OnChangesAny
	Watch
	WatchAny
	Prereq
)

// requisites has their keywords, in the order that a state's are resolved.
var requisites = [...]struct {
	keyword string
	kind    Requisite
}{
	{"require", Require}, {"require_any", RequireAny}, {"watch", Watch}, {"watch_any", WatchAny}, {"prereq", Prereq},
	{"onfail", OnFail}, {"onfail_any", OnFailAny}, {"onfail_all", OnFailAll}, {"onchanges", OnChanges}, {"onchanges_any", OnChangesAny},
}

// keyword returns the keyword of one of the kinds in a set.
func (r Requisite) keyword() string {
	for _, req := range requisites {
		if r&req.kind != 0 {
			return req.keyword
		}
	}
	return ""
}

// isRequisite reports whether a keyword lists the states that its own state depends on.
func isRequisite(keyword string) bool {
	for _, req := range requisites {
		if req.keyword == keyword {
			return true
		}
	}
	return keyword == "listen"
}

// isInverse reports whether a keyword is resolved by changing a declaration.
func isInverse(keyword string) bool {
	return slices.Contains([]string{"require_in", "watch_in", "onfail_in", "onchanges_in", "prereq_in", "listen_in", "use", "use_in"}, keyword)
}

// IsKeyword reports whether the compiler has already acted on an argument of this name.
func IsKeyword(name string) bool {
	return name == "order" || name == "onfail_stop" || isRequisite(name) || isInverse(name)
}

// The modules of references that name no state module.
const (
	anyModule = "id"
	slsModule = "sls"
)

// reference names states, by ID or by name.
type reference struct{ module, name string }

// splitReference reads an item of a requisite: "name", or {module: name}.
func splitReference(item value.Value) (module string, name value.Value, ok bool) {
	if _, ok := item.(string); ok {
		return anyModule, item, true
	}
	if pair, _ := item.(*value.Dict); pair.Len() == 1 {
		for module, name := range pair.All() {
			return value.Str(module), name, true
		}
	}
	return "", nil, false
}

// toReference reads an item that has been checked.
func toReference(item value.Value) reference {
	module, name, _ := splitReference(item)
	return reference{module, value.Str(name)}
}
