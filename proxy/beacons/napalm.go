package beacons

import (
	"context"
	"errors"
	"fmt"

	"saltgate/internal/expect"
	"saltgate/internal/value"
	"saltgate/proxy/beacon"
)

var napalm = beacon.Kind{
	Name: "napalm",
	Doc: "Calls each function that it lists, such as net.interfaces, with `_args` and `_kwargs`, and reports under the tag OS/FUNCTION " +
		"when the output holds what the other keys describe. The key `*` is any key, text is a regular expression, and `> 5` is a bound.",
	New: func(options []beacon.Option) (beacon.Poll, error) {
		for _, o := range options {
			if _, ok := o.Value.(*value.Dict); !ok {
				return nil, fmt.Errorf("The match structure for the %s execution function output must be a dictionary", o.Name)
			}
		}
		return func(ctx context.Context, minion beacon.Caller) (events []*value.Dict, err error) {
			for _, o := range options {
				switch event, failure := watchOutput(ctx, minion, o.Name, o.Value.(*value.Dict).Copy()); {
				case failure != nil:
					err = errors.Join(err, fmt.Errorf("%s: %w", o.Name, failure))
				case event != nil:
					events = append(events, event)
				}
			}
			// An error would take the place of what the other functions found.
			if events != nil {
				return events, nil
			}
			return nil, err
		}, nil
	},
}

// watchOutput returns an event if the function's output fits the pattern, which it takes over.
func watchOutput(ctx context.Context, minion beacon.Caller, function string, pattern *value.Dict) (*value.Dict, error) {
	args, isList := value.Items(pattern.At("_args"))
	keywords := pattern.Sub("_kwargs")
	if !isList && pattern.At("_args") != nil || keywords == nil && pattern.At("_kwargs") != nil {
		return nil, errors.New("_args must be a list, and _kwargs a mapping")
	}
	pattern.Delete("_args")
	pattern.Delete("_kwargs")
	returned, err := minion.Call(ctx, function, args, keywords)
	if err != nil {
		return nil, err
	}
	reply, _ := returned.(*value.Dict)
	if !value.Truthy(reply.At("result")) {
		// As in Salt, a device that is down fires nothing here; the reachable beacon reports that.
		return nil, nil
	}
	if found, err := expect.Occurs(pattern, reply.At("out")); err != nil || !found {
		return nil, err
	}
	os, err := minion.Call(ctx, "grains.get", []value.Value{"os"}, nil)
	return value.DictOf(
		"tag", value.Str(os)+"/"+function, "fun", function, "args", value.NewList(args...), "kwargs", keywords.Clone(),
		"data", reply, "match", pattern,
	), err
}
