package beacons

import (
	"context"
	"fmt"

	"saltgate/internal/value"
	"saltgate/proxy/beacon"
)

var reachable = beacon.Kind{
	Name: "reachable",
	Doc: "Reports whether the device answers, under the tag up or down: at the first poll, and then at each change. " +
		"With `onchangeonly: False` it reports at every poll.",
	New: func(options []beacon.Option) (beacon.Poll, error) {
		always := false
		for _, o := range options {
			if o.Name != "onchangeonly" {
				return nil, fmt.Errorf("the reachable beacon has no option %s", o.Name)
			}
			always = !value.Truthy(o.Value)
		}
		var last value.Value
		return func(ctx context.Context, minion beacon.Caller) ([]*value.Dict, error) {
			up, err := minion.Call(ctx, "test.ping", nil, nil)
			if err != nil || up == last && !always {
				return nil, err
			}
			last = up
			tag := "down"
			if value.Truthy(up) {
				tag = "up"
			}
			return []*value.Dict{value.DictOf("tag", tag, "reachable", up)}, nil
		}, nil
	},
}
