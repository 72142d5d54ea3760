package beacons

import (
	"cmp"
	"context"
	"errors"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/beacon"
)

var service = beacon.Kind{
	Name: "service",
	Doc: "Reports whether each of `services` runs, under its name as the tag. Each takes `onchangeonly`, `emitatstartup`, `delay`, " +
		"`is_running_state` and `uncleanshutdown`.",
	New: func(options []beacon.Option) (beacon.Poll, error) {
		all, err := settings("service", options, "services")
		if err != nil || all.Sub("services").Len() == 0 {
			return nil, cmp.Or(err, errors.New("Configuration for service beacon requires services."))
		}
		var watches []*serviceWatch
		for name, given := range all.Sub("services").All() {
			w := &serviceWatch{name: value.Str(name)}
			w.options, _ = given.(*value.Dict)
			delay, err := amount(cmp.Or(w.options.At("delay"), 0))
			if err = cmp.Or(err, checkKeys("service", w.options, "onchangeonly", "emitatstartup", "delay", "is_running_state", "uncleanshutdown")); err != nil {
				return nil, err
			}
			w.delay, watches = time.Duration(delay*float64(time.Second)), append(watches, w)
		}
		return func(ctx context.Context, minion beacon.Caller) (events []*value.Dict, _ error) {
			// All are read first, so that a failure loses no change.
			states := make([]*value.Dict, len(watches))
			for i, w := range watches {
				var err error
				if states[i], err = w.read(ctx, minion); err != nil {
					return nil, err
				}
			}
			for i, w := range watches {
				if w.reports(value.Truthy(states[i].At("running"))) {
					events = append(events, value.DictOf(w.name, states[i], "service_name", w.name, "tag", w.name))
				}
			}
			return events, nil
		}, nil
	},
}

type serviceWatch struct {
	name    string
	options *value.Dict
	delay   time.Duration
	// last is nil before the first poll.
	last value.Value
	// changed is when a change was seen that is not yet reported.
	changed time.Time
}

func (w *serviceWatch) read(ctx context.Context, minion beacon.Caller) (*value.Dict, error) {
	running, err := minion.Call(ctx, "service.status", []value.Value{w.name}, nil)
	found := value.DictOf("running", running)
	if file := w.options.At("uncleanshutdown"); err == nil && file != nil && running == false {
		var left value.Value
		left, err = minion.Call(ctx, "file.file_exists", []value.Value{file}, nil)
		found.Set("uncleanshutdown", left)
	}
	return found, err
}

func (w *serviceWatch) reports(running bool) bool {
	if w.last != running && (w.last != nil || w.options.At("emitatstartup") != false) {
		w.changed = time.Now()
	}
	w.last = running
	due := !w.changed.IsZero() && time.Since(w.changed) >= w.delay
	if due {
		w.changed = time.Time{}
	}
	return w.options.At("is_running_state") != !running && (due || !value.Truthy(w.options.At("onchangeonly")))
}
