package beacons

import (
	"cmp"
	"context"
	"errors"

	"saltgate/internal/value"
	"saltgate/proxy/beacon"
)

var load = beacon.Kind{
	Name: "load",
	Doc: "Reports a Linux host's load while it is outside the `[low, high]` that `averages` gives for 1m, 5m or 15m. " +
		"With `onchangeonly: True` it reports only as the load leaves that range.",
	New: func(options []beacon.Option) (beacon.Poll, error) {
		all, err := settings("load", options, "averages", "onchangeonly", "emitatstartup")
		if err != nil {
			return nil, err
		}
		ranges, err := loadRanges(all.Sub("averages"))
		var last map[string]int
		return func(ctx context.Context, minion beacon.Caller) ([]*value.Dict, error) {
			averages, err := mappingFrom(ctx, minion, "status.loadavg")
			if err != nil {
				return nil, err
			}
			event := value.DictOf("1m", averages.At("1-min"), "5m", averages.At("5-min"), "15m", averages.At("15-min"))
			sides, report := map[string]int{}, false
			for span, bounds := range ranges {
				now, _ := amount(event.At(span))
				sides[span] = cmp.Compare(now, min(max(now, bounds[0]), bounds[1]))
				news := sides[span] != last[span] && (last != nil || all.At("emitatstartup") != false)
				report = report || sides[span] != 0 && (news || !value.Truthy(all.At("onchangeonly")))
			}
			if last = sides; !report {
				return nil, nil
			}
			return []*value.Dict{event}, nil
		}, err
	},
}

func loadRanges(averages *value.Dict) (map[string][2]float64, error) {
	if averages.Len() == 0 {
		return nil, errors.New("Averages configuration is required for load beacon.")
	}
	ranges := map[string][2]float64{}
	for span, given := range averages.All() {
		pair, _ := value.Items(given)
		if len(pair) != 2 {
			return nil, errors.New("Configuration for load beacon: 1m, 5m and 15m items must be a list of two items.")
		}
		low, errLow := amount(pair[0])
		high, errHigh := amount(pair[1])
		if err := cmp.Or(errLow, errHigh); err != nil {
			return nil, err
		}
		ranges[value.Str(span)] = [2]float64{low, high}
	}
	return ranges, checkKeys("load", averages, "1m", "5m", "15m")
}
