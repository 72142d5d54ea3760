package builtin

import (
	"net/url"
	"strings"

	"saltgate/internal/jinja/py"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
)

func webFilters() filters {
	return filters{
		"safe":        pure("value", func(a py.Args) value.Value { return py.Markup(a.Str(0)) }),
		"escape":      pure("s, /", func(a py.Args) value.Value { return py.Escape(a.Pos[0]) }),
		"forceescape": pure("value", func(a py.Args) value.Value { return py.Escape(a.Str(0)) }),
		"striptags":   pure("value", func(a py.Args) value.Value { return py.CallMethod(py.Markup(a.Str(0)), "striptags") }),
		"urlencode":   pure("value", urlencode),
		"xmlattr":     pure("d, autospace", xmlattr, true),
		"tojson":      pure("value, indent", toJSON, nil),
		"urlize":      pure("value, trim_url_limit, nofollow, target, rel, extra_schemes", urlize, nil, false, nil, nil, nil),
	}
}

func urlencode(a py.Args) value.Value {
	quote := func(v value.Value) string {
		if raw, ok := v.(value.Bytes); ok {
			v = string(raw)
		}
		return url.QueryEscape(value.Str(v))
	}
	v := a.Pos[0]
	if _, ok := py.AsText(v); ok || !py.CanIter(v) {
		return py.Replace(strings.ReplaceAll(quote(v), "%2F", "/"), "+", "%20", -1)
	}
	if _, ok := v.(*value.Dict); ok {
		v = py.CallMethod(v, "items")
	}
	return py.Join("&", py.Items(v), func(pair value.Value) string { return py.Join("=", py.Unpack(pair, 2), quote) })
}

func xmlattr(a py.Args) value.Value {
	var out strings.Builder
	for key, v := range a.Dict(0).All() {
		if v == nil || py.IsUndefined(v) {
			continue
		}
		if strings.ContainsAny(py.Text(key), " \t\n\r\f\v/>=") {
			panic(py.Errorf("Invalid character in attribute name: %s", value.Repr(key)))
		}
		out.WriteString(string(" " + py.Escape(key) + `="` + py.Escape(v) + `"`))
		py.CheckText(out.Len())
	}
	if a.Bool(1) {
		return out.String()
	}
	return strings.TrimPrefix(out.String(), " ")
}

func toJSON(a py.Args) value.Value {
	options := pyjson.Options{SortKeys: true, EnsureASCII: true}
	if margin, ok := py.AsText(a.Pos[1]); ok {
		options.Indent = &margin
	} else if a.Pos[1] != nil {
		options.Indent = new(py.Repeat(" ", a.Int(1)))
	}
	return py.JSONMarkup(py.Text(py.Must(pyjson.Dumps(a.Pos[0], options))))
}
