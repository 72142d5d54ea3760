// Package system is Salt's system module, for a Linux host.
package system

import (
	"context"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{{
		Name: "system.reboot", Doc: "Reboot the host, now or in at_time minutes.",
		Params: call.Params{call.Int("at_time").Or(nil)}, Supports: drivers.Supports[drivers.System], Run: reboot,
	}}
}

func reboot(ctx context.Context, j *call.Job, a call.Args) (said value.Value, err error) {
	if a.Int("at_time") < 0 {
		return nil, call.Invalid("at_time must be a number of minutes from now")
	}
	err = host.Change(ctx, j, func(ctx context.Context, s drivers.System) (err error) {
		// A session that died while it lay idle must not pass for a host that is going down.
		if _, err = s.Activity(ctx); err == nil {
			said, err = s.Reboot(ctx, a.Int("at_time"))
		}
		return err
	})
	return said, err
}
