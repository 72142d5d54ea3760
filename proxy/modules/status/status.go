// Package status is Salt's status module, for a Linux host.
package status

import (
	"context"
	"fmt"
	"time"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{
		define("status.uptime", "Return how long the host has been up.", uptime),
		define("status.loadavg", "Return the host's load averages.", func(a drivers.Activity) *value.Dict {
			return value.DictOf("1-min", a.Load[0], "5-min", a.Load[1], "15-min", a.Load[2])
		}),
	}
}

func define(name, doc string, answer func(drivers.Activity) *value.Dict) call.Func {
	return call.Func{
		Name: name, Doc: doc, Supports: drivers.Supports[drivers.System],
		Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
			activity, err := host.Read(ctx, j, func(ctx context.Context, s drivers.System) (drivers.Activity, error) { return s.Activity(ctx) })
			return answer(activity), err
		},
	}
}

func uptime(a drivers.Activity) *value.Dict {
	seconds, since := int(a.Uptime.Seconds()), a.Now.Add(-a.Uptime.Truncate(time.Second)).UTC()
	return value.DictOf("seconds", seconds, "since_iso", since.Format("2006-01-02T15:04:05.000000"), "since_t", int(since.Unix()),
		"days", seconds/86400, "time", fmt.Sprintf("%d:%d", seconds/3600%24, seconds/60%60), "users", a.Sessions)
}
