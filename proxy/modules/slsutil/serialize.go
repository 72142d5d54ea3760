package slsutil

import (
	"fmt"
	"strings"

	"saltgate/internal/msgpack"
	"saltgate/internal/pyjson"
	"saltgate/internal/value"
	"saltgate/internal/yaml"
	"saltgate/proxy/call"
)

func serializerFuncs() []call.Func {
	return []call.Func{{
		Name: "slsutil.serialize", Doc: "Write obj as json, yaml or msgpack. The keywords are those of Python's dumps or dump.",
		Params: call.Params{call.Text("serializer"), call.Any("obj"), call.Keywords},
		Run:    call.Pure(serialize),
	}, {
		Name: "slsutil.deserialize", Doc: "Read json, yaml or msgpack. This YAML is the standard one, where 010 is 8.",
		Params: call.Params{call.Text("serializer"), call.Text("stream_or_string")},
		Run: call.Pure(func(a call.Args) (value.Value, error) {
			switch text := a.Text("stream_or_string"); a.Text("serializer") {
			case "json":
				return pyjson.Loads(text)
			case "yaml":
				return yaml.LoadStandard(text)
			case "msgpack":
				return msgpack.Unmarshal([]byte(text))
			}
			return nil, unknownSerializer(a)
		}),
	}}
}

func unknownSerializer(a call.Args) error {
	return fmt.Errorf("Serializer '%s' not found. saltgate has json, yaml and msgpack.", a.Text("serializer"))
}

func serialize(a call.Args) (value.Value, error) {
	switch a.Text("serializer") {
	case "json":
		opts, err := pyjson.OptionsOf(a.Keywords)
		if err != nil {
			return nil, err
		}
		return pyjson.Dumps(a.Value("obj"), opts)
	case "yaml":
		opts, err := yamlOptions(a.Keywords)
		if err != nil {
			return nil, err
		}
		text, err := yaml.Dump(a.Value("obj"), opts)
		return strings.TrimSuffix(text, "\n"), err
	case "msgpack":
		if a.Keywords.Len() > 0 {
			return nil, call.Invalid("the msgpack serializer takes no options")
		}
		packed, err := msgpack.Marshal(a.Value("obj"))
		return value.Bytes(packed), err
	}
	return nil, unknownSerializer(a)
}

func yamlOptions(keywords *value.Dict) (yaml.DumpOptions, error) {
	a, err := call.Params{call.Any("default_flow_style").Or(nil), call.Flag("sort_keys", true), call.Flag("allow_unicode", false),
		call.Int("indent").Or(nil), call.Int("width").Or(nil)}.Bind(nil, keywords)
	if err != nil {
		return yaml.DumpOptions{}, err
	}
	return yaml.DumpOptions{Layout: yaml.LayoutOf(a.Value("default_flow_style")), KeepOrder: !a.Flag("sort_keys"),
		ASCII: !a.Flag("allow_unicode"), Indent: a.Int("indent"), Width: a.Int("width")}, nil
}
