// Package filters holds the Jinja filters and tests that Salt adds to Jinja's own.
package filters

import (
	"fmt"
	"maps"

	"saltgate/internal/jinja"
	"saltgate/internal/jinja/py"
	"saltgate/internal/value"
)

type table = map[string]jinja.Filter

// All returns Salt's filters and tests. Some replace Jinja's of the same name.
func All() jinja.Library {
	all := table{}
	for _, group := range []table{addresses(), collections(), combinatorics(), dates(), hashes(), mappings(), patterns(), serializers(), texts()} {
		maps.Copy(all, group)
	}
	for name, reason := range Refused() {
		all[name] = fallible(py.Sig("*args, **kwargs"), func(py.Args) (value.Value, error) {
			return nil, fmt.Errorf("the filter '%s' is not supported: %s", name, reason)
		})
	}
	return jinja.Library{
		Filters: all,
		Tests: table{
			"match":   filter(patternSig(), func(a py.Args) value.Value { return search(a, true) != nil }),
			"equalto": filter(py.Sig("value, other"), func(a py.Args) value.Value { return py.Equal(a.Pos[0], a.Pos[1]) }),
		},
	}
}

// Refused maps each of Salt's filters that always fails here to the reason.
// The host holds every device's credentials, and says nothing about any one device.
func Refused() map[string]string {
	const files, network = "it reads the files of the host that runs saltgate", "it uses the network of the host that runs saltgate"
	return map[string]string{
		"file_hashsum": files, "is_bin_file": files, "is_empty": files, "is_text_file": files, "list_files": files, "which": files,
		"dns_check": network, "http_query": network,
		"get_uid": "it reads the accounts of the host that runs saltgate",
	}
}

// filter is for a body that fails only by panicking with a value.Fault.
func filter(sig py.Signature, run func(a py.Args) value.Value) jinja.Filter {
	return jinja.Filter{Sig: sig, Run: func(_ *jinja.Runtime, a py.Args) (value.Value, error) { return run(a), nil }}
}

func fallible(sig py.Signature, run func(a py.Args) (value.Value, error)) jinja.Filter {
	return jinja.Filter{Sig: sig, Run: func(_ *jinja.Runtime, a py.Args) (value.Value, error) { return run(a) }}
}

// must turns an error into the fault that the engine reports.
func must[T any](v T, err error) T {
	if err != nil {
		panic(value.Fault(err.Error()))
	}
	return v
}

// octets returns the content of a str or a bytes.
func octets(v value.Value) string {
	if data, ok := v.(value.Bytes); ok {
		return string(data)
	}
	return py.Text(v)
}

// mapItems returns the list of what convert makes of each item.
func mapItems(items []value.Value, convert func(value.Value) value.Value) *value.List {
	converted := make([]value.Value, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return value.NewList(converted...)
}
