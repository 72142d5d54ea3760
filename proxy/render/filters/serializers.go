package filters

import (
	"fmt"
	"strings"

	"saltgate/internal/jinja/py"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

func serializers() table {
	return table{
		"yaml": filter(py.Sig("value, flow_style", true), func(a py.Args) value.Value { return toYAML(a.Pos[0], a.Pos[1]) }),
		"dict_to_sls_yaml_params": filter(py.Sig("value, flow_style", false), func(a py.Args) value.Value {
			params := value.NewList()
			for key, val := range a.Dict(0).All() {
				params.Append(value.DictOf(key, val))
			}
			return toYAML(params, a.Pos[1])
		}),
		"yaml_encode": fallible(py.Sig("data"), func(a py.Args) (value.Value, error) { return yaml.Scalar(a.Pos[0]) }),
		"yaml_dquote": filter(py.Sig("text"), func(a py.Args) value.Value { return yaml.DoubleQuoted(a.Str(0)) }),
		"yaml_squote": filter(py.Sig("text"), func(a py.Args) value.Value { return yaml.SingleQuoted(a.Str(0)) }),
		"json": filter(py.Sig("value, sort_keys, indent", true, nil), func(a py.Args) value.Value {
			return py.Markup(toJSON(a.Pos[0], value.DictOf("sort_keys", a.Pos[1], "indent", a.Pos[2])))
		}),
		"tojson": filter(py.Sig("val, indent, **kwargs", nil), func(a py.Args) value.Value {
			keywords := value.DictOf("ensure_ascii", true, "indent", a.Pos[1])
			keywords.Update(a.Kw)
			return value.Plain(py.JSONMarkup(toJSON(a.Pos[0], keywords)))
		}),
		"python": filter(py.Sig("value"), func(a py.Args) value.Value { return py.Markup(py.Pretty(value.Plain(a.Pos[0]))) }),
		"xml":    filter(py.Sig("value"), toXML),
		"load_yaml": fallible(py.Sig("value"), func(a py.Args) (value.Value, error) {
			v, err := yaml.Load(source(a.Pos[0]))
			if err != nil {
				return nil, fmt.Errorf("Encountered error loading yaml: %w", err)
			}
			return value.Unshared(v), nil
		}),
		"load_json": fallible(py.Sig("value"), func(a py.Args) (value.Value, error) {
			v, err := pyjson.Loads(source(a.Pos[0]))
			if err != nil {
				return nil, fmt.Errorf("Unable to load json: %w", err)
			}
			return v, nil
		}),
		"load_text": filter(py.Sig("value"), func(a py.Args) value.Value {
			if module, ok := a.Pos[0].(fmt.Stringer); ok && !py.CanIter(module) {
				return module.String()
			}
			return a.Pos[0]
		}),
	}
}

// source returns a text, or what an imported template printed.
func source(v value.Value) string {
	if _, ok := v.(value.Object); ok {
		return value.Str(v)
	}
	return octets(v)
}

func toYAML(v, flowStyle value.Value) value.Value {
	return py.Markup(strings.TrimSpace(must(yaml.Dump(v, yaml.DumpOptions{Layout: yaml.LayoutOf(flowStyle)}))))
}

func toJSON(v value.Value, keywords *value.Dict) string {
	return must(pyjson.Dumps(v, must(pyjson.OptionsOf(keywords))))
}
