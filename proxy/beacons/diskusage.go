package beacons

import (
	"context"
	"fmt"
	"math"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/beacon"
)

var diskusage = beacon.Kind{
	Name: "diskusage",
	Doc:  "Reports each filesystem of a Linux host that is at least as full as its limit, such as `/: 90%`. A mount point is a regular expression.",
	New: func(options []beacon.Option) (beacon.Poll, error) {
		limits := make([]diskLimit, len(options))
		for i, o := range options {
			var err error
			if limits[i].mounts, err = pyre.Compile(o.Name, 0); err == nil {
				limits[i].percent, err = amount(o.Value)
			}
			if err != nil {
				return nil, fmt.Errorf("the diskusage beacon's %s: %w", o.Name, err)
			}
		}
		return func(ctx context.Context, minion beacon.Caller) (events []*value.Dict, _ error) {
			filesystems, err := mappingFrom(ctx, minion, "disk.usage", "a")
			if err != nil {
				return nil, err
			}
			for _, limit := range limits {
				events = append(events, limit.exceededBy(filesystems)...)
			}
			return events, nil
		}, nil
	},
}

type diskLimit struct {
	mounts  *pyre.Regexp
	percent float64
}

func (l diskLimit) exceededBy(filesystems *value.Dict) (events []*value.Dict) {
	for _, mount := range filesystems.Keys() {
		usage := filesystems.Sub(value.Str(mount))
		used, _ := amount(usage.At("used"))
		free, _ := amount(usage.At("available"))
		percent := math.Round(1000*used/max(used+free, 1)) / 10
		if match, _ := l.mounts.FullMatch(value.Str(mount)); match != nil && percent >= l.percent {
			events = append(events, value.DictOf("diskusage", percent, "mount", mount))
		}
	}
	return events
}
