// Package beacon says what a beacon is, and polls those of one minion.
package beacon

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/schedule"
)

// Kind is one sort of beacon, such as napalm.
type Kind struct {
	Name, Doc string
	// New checks a beacon's options, less those that every beacon has, and
	// returns its poll. It must not change them.
	New func(options []Option) (Poll, error)
}

// Option is one `key: value` of a beacon's definition. A key may come twice.
type Option struct {
	Name  string
	Value value.Value
}

// Poll looks once, and returns the events to fire. An event's "tag" is added
// to the beacon's. Polls of one beacon never overlap, so it may keep state.
type Poll func(ctx context.Context, minion Caller) ([]*value.Dict, error)

// Caller runs Salt functions on a beacon's minion. It cannot commit.
type Caller interface {
	Call(ctx context.Context, name string, positional []value.Value, keywords *value.Dict) (value.Value, error)
}

// beacon is a definition, read.
type beacon struct {
	def  value.Value
	kind string
	poll Poll
	// interval is 0 for the minion's loop_interval.
	interval                 time.Duration
	enabled, once, notStates bool
}

// Options returns the options of a definition: a list of mappings, as Salt wants it.
func Options(def value.Value) ([]Option, error) {
	items, ok := value.Items(def)
	var options []Option
	for _, item := range items {
		pairs, isMapping := item.(*value.Dict)
		ok = ok && isMapping
		for key, v := range pairs.All() {
			options = append(options, Option{value.Str(key), v})
		}
	}
	if !ok {
		return nil, fmt.Errorf("a beacon's configuration must be a list of mappings, not %s", value.TypeName(def))
	}
	return options, nil
}

// UnavailableError names a kind of beacon that does not exist.
type UnavailableError string

func (e UnavailableError) Error() string { return `Beacon "` + string(e) + `" is not available.` }

func read(kinds []Kind, name string, def value.Value) (*beacon, error) {
	options, err := Options(def)
	if err != nil {
		return nil, err
	}
	common := value.NewDict(0)
	options = slices.DeleteFunc(options, func(o Option) bool {
		isCommon := slices.Contains([]string{"enabled", "interval", "beacon_module", "run_once", "disable_during_state_run"}, o.Name)
		if isCommon {
			common.Set(o.Name, o.Value)
		}
		return isCommon
	})
	b := &beacon{
		def: def, kind: name, enabled: schedule.Enabled(common),
		once: value.Truthy(common.At("run_once")), notStates: value.Truthy(common.At("disable_during_state_run")),
	}
	if kind := common.At("beacon_module"); kind != nil {
		b.kind = value.Str(kind)
	}
	if interval := common.At("interval"); interval != nil {
		seconds, err := strconv.ParseFloat(value.Str(interval), 64)
		if err != nil || !(seconds >= 0 && seconds < 1e9) {
			return nil, fmt.Errorf("interval must be a number of seconds, not %s", value.Repr(interval))
		}
		b.interval = time.Duration(seconds * float64(time.Second))
	}
	i := slices.IndexFunc(kinds, func(k Kind) bool { return k.Name == b.kind })
	if i < 0 {
		return nil, UnavailableError(b.kind)
	}
	b.poll, err = kinds[i].New(options)
	return b, err
}
