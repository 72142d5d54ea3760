package beacons

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/beacon"
)

// settings returns a beacon's options as a mapping, if all are known.
func settings(kind string, options []beacon.Option, known ...string) (*value.Dict, error) {
	all := value.NewDict(len(options))
	for _, o := range options {
		all.Set(o.Name, o.Value)
	}
	return all, checkKeys(kind, all, known...)
}

func checkKeys(kind string, options *value.Dict, known ...string) error {
	for _, name := range options.Keys() {
		if !slices.Contains(known, value.Str(name)) {
			return fmt.Errorf("the %s beacon has no option %s", kind, value.Str(name))
		}
	}
	return nil
}

// amount reads a number, which may end in %.
func amount(v value.Value) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimSuffix(value.Str(v), "%"), 64)
	if err != nil {
		return 0, fmt.Errorf("%s is not a number", value.Repr(v))
	}
	return n, nil
}

// mappingFrom calls a function that returns a mapping.
func mappingFrom(ctx context.Context, minion beacon.Caller, function string, args ...value.Value) (*value.Dict, error) {
	returned, err := minion.Call(ctx, function, args, nil)
	mapping, _ := returned.(*value.Dict)
	return mapping, err
}
