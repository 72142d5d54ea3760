package filters

import (
	"slices"
	"strings"

	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

// toXML writes {root: content}. A mapping's scalars become attributes, its
// mappings and lists become children, and a scalar becomes text.
func toXML(a py.Args) value.Value {
	top := a.Dict(0)
	if top.Len() == 0 {
		panic(py.Errorf("an empty mapping cannot be rendered as XML"))
	}
	var w xmlWriter
	w.write("<?xml version=\"1.0\" ?>\n")
	root := top.Keys()[top.Len()-1]
	content, _ := top.Get(root)
	if _, isList := content.(*value.List); isList {
		panic(py.Errorf("an XML document has one root, so its content cannot be a list"))
	}
	w.element(root, content, 0)
	return py.Markup(w.out.String())
}

type xmlWriter struct{ out strings.Builder }

func (w *xmlWriter) write(parts ...string) {
	for _, part := range parts {
		py.CheckText(w.out.Len() + len(part))
		w.out.WriteString(part)
	}
}

func xmlName(v value.Value) string {
	name := py.Text(v)
	invalid := func(r rune) bool { return !py.IsWord(r) && !strings.ContainsRune("-.:", r) }
	if name == "" || strings.ContainsFunc(name, invalid) || strings.ContainsAny(name[:1], "-.0123456789") {
		panic(py.Errorf("%s is not a valid XML name", value.Repr(name)))
	}
	return name
}

func xmlText(v value.Value) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;").Replace(value.Str(v))
}

func isNested(v value.Value) bool { return value.TypeName(v) == "dict" || value.TypeName(v) == "list" }

func (w *xmlWriter) element(tag, content value.Value, depth int) {
	indent, name := strings.Repeat(" ", depth), xmlName(tag)
	switch content := content.(type) {
	case nil:
		panic(py.Errorf("Value is not a dict or list. Cannot render as XML"))
	case *value.List:
		for _, item := range content.Items {
			if value.TypeName(item) == "list" {
				panic(py.Errorf("a list inside a list cannot be rendered as XML"))
			}
			w.element(tag, item, depth)
		}
	case *value.Dict:
		w.write(indent, "<", name)
		children := slices.DeleteFunc(content.Keys(), func(key value.Value) bool {
			val, _ := content.Get(key)
			if !isNested(val) {
				w.write(" ", xmlName(key), `="`, xmlText(val), `"`)
			}
			return !isNested(val)
		})
		if len(children) == 0 {
			w.write("/>\n")
			return
		}
		w.write(">\n")
		for _, key := range children {
			val, _ := content.Get(key)
			w.element(key, val, value.Deeper(depth))
		}
		w.write(indent, "</", name, ">\n")
	default:
		if text := xmlText(content); text != "" {
			w.write(indent, "<", name, ">", text, "</", name, ">\n")
		} else {
			w.write(indent, "<", name, "/>\n")
		}
	}
}
