package sim

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

type object = map[string]any

// The schema is only the names of the nodes, and which of them are lists. Each list's key is name.
var (
	lists = []string{"interface", "server", "user"}
	nodes = slices.Concat(lists, strings.Fields(`interfaces name type enabled description
		system hostname contact location ntp udp address port prefer authentication password dns-resolver search`))
)

func local(name string) string { return name[strings.IndexByte(name, ':')+1:] }

// target is a member of an object or, if it has a key, one entry of that member.
type target struct {
	parent       object
	module, name string
	key          string
}

// locate fails if anything above the target is missing.
func locate(root object, path string) (t target, ok bool) {
	var parent any = root
	for segment := range strings.SplitSeq(path, "/") {
		if t.parent, ok = parent.(object); !ok {
			return t, false
		}
		name, key, _ := strings.Cut(segment, "=")
		t.name, _ = url.PathUnescape(name)
		t.key, _ = url.PathUnescape(key)
		if t.module == "" {
			t.module, _, _ = strings.Cut(t.name, ":")
		}
		parent = t.get()
	}
	return t, true
}

func (t target) entries() ([]any, int) {
	entries, _ := t.parent[t.name].([]any)
	return entries, slices.IndexFunc(entries, func(entry any) bool { return keyOf(entry) == t.key })
}

// keyOf returns the key of a list's entry, or the text of a leaf-list's.
func keyOf(entry any) string {
	if members, ok := entry.(object); ok {
		entry = members["name"]
	}
	key, _ := entry.(string)
	return key
}

func (t target) get() any {
	if t.key == "" {
		return t.parent[t.name]
	}
	if entries, i := t.entries(); i >= 0 {
		return entries[i]
	}
	return nil
}

// set removes the target if v is nil.
func (t target) set(v any) {
	switch entries, i := t.entries(); {
	case t.key == "" && v == nil:
		delete(t.parent, t.name)
	case t.key == "":
		t.parent[t.name] = v
	case v == nil:
		t.parent[t.name] = slices.Delete(entries, i, i+1)
	case i < 0:
		t.parent[t.name] = append(entries, v)
	default:
		entries[i] = v
	}
}

func (t target) apply(method string, payload object) reply {
	old := t.get()
	switch {
	case old == nil && method != http.MethodPut:
		return notFound()
	case method == http.MethodGet && t.key != "":
		return reply{http.StatusOK, object{t.module + ":" + local(t.name): []any{old}}}
	case method == http.MethodGet:
		return reply{http.StatusOK, object{t.module + ":" + local(t.name): old}}
	case method == http.MethodDelete:
		t.set(nil)
		return reply{status: http.StatusNoContent}
	}
	if name := unknownIn(payload); name != "" {
		return fault(http.StatusBadRequest, "unknown-element", "unknown element: %s", name)
	}
	member := slices.Collect(maps.Keys(payload))[0]
	v, key := payload[member], ""
	if slices.Contains(lists, local(member)) {
		if entries, ok := v.([]any); ok && len(entries) == 1 {
			v = entries[0]
		}
		if key = keyOf(v); key == "" {
			return fault(http.StatusBadRequest, "missing-element", "give one entry, with its name")
		}
	}
	if parent, ok := old.(object); ok && method == http.MethodPost {
		child := target{parent: parent, name: local(member), key: key}
		if child.get() != nil {
			return fault(http.StatusConflict, "data-exists", "the resource exists already")
		}
		child.set(v)
		return reply{status: http.StatusCreated}
	}
	switch {
	case local(member) != local(t.name) || key != t.key:
		return fault(http.StatusBadRequest, "invalid-value", "the body does not name the resource of the path")
	case method == http.MethodPatch:
		v = merge(old, v)
	case method != http.MethodPut:
		return fault(http.StatusMethodNotAllowed, "operation-not-supported", "the method is not allowed here")
	}
	if t.set(v); old == nil {
		return reply{status: http.StatusCreated}
	}
	return reply{status: http.StatusNoContent}
}

func merge(old, change any) any {
	switch change := change.(type) {
	case object:
		if members, ok := old.(object); ok {
			for name, v := range change {
				members[name] = merge(members[name], v)
			}
			return members
		}
	case []any:
		holder := object{"": old}
		for _, entry := range change {
			t := target{parent: holder, key: keyOf(entry)}
			t.set(merge(t.get(), entry))
		}
		return holder[""]
	}
	return change
}

func unknownIn(v any) string {
	children, _ := v.([]any)
	members, _ := v.(object)
	for name, child := range members {
		if !slices.Contains(nodes, local(name)) {
			return name
		}
		children = append(children, child)
	}
	for _, child := range children {
		if name := unknownIn(child); name != "" {
			return name
		}
	}
	return ""
}
