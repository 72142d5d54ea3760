package lab

import (
	"maps"
	"math/big"
	"slices"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

// Map is a mapping of options or pillar. Where order matters, use a *value.Dict.
type Map = map[string]any

// valueOf takes any mix of Go's own types and Salt's values.
func valueOf(v any) value.Value {
	switch v := v.(type) {
	case *value.Dict, *value.List, *big.Int, value.Bytes, value.Tuple:
		return v
	case Kwargs:
		return valueOf(Map(v))
	case Map:
		dict := value.NewDict(len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			dict.Set(key, valueOf(v[key]))
		}
		return dict
	case []any:
		list := value.NewList()
		for _, item := range v {
			list.Append(valueOf(item))
		}
		return list
	}
	return value.Of(v)
}

func merged(layers ...Map) *value.Dict {
	whole := value.NewDict(0)
	for _, layer := range layers {
		whole = whole.Merged(valueOf(layer).(*value.Dict), false)
	}
	return whole
}

func dump(t T, v value.Value) string {
	t.Helper()
	text, err := yaml.Dump(v, yaml.DumpOptions{Layout: yaml.Block, KeepOrder: true})
	Check(t, err)
	return text
}
