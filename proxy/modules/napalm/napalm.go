// Package napalm is the module that calls NAPALM's methods by name, and each vendor's own interface.
package napalm

import (
	"context"
	"slices"

	"saltgate/devices"
	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return slices.Concat([]call.Func{
		{
			Name: "napalm.alive", Doc: "Report whether the device answers.",
			Supports: drivers.Supports[drivers.Driver],
			Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
				return netjob.Success(value.DictOf("is_alive", j.Minion.Ping(ctx))), nil
			},
		},
		{
			Name: "napalm.reconnect", Doc: "Log in again if the session is over, or with force even if it is not.",
			Params:   call.Params{call.Flag("force", false)},
			Supports: drivers.Supports[drivers.Driver],
			Run:      reconnect,
		},
		{
			Name: "napalm.call", Doc: "Call one of NAPALM's methods: any getter, cli, is_alive, compliance_report, or a step of a configuration change. Its revert_in counts seconds.",
			Params:   call.Params{call.Text("method"), call.Rest, call.Keywords},
			Supports: drivers.Supports[drivers.Driver],
			Holds:    loadsCandidate,
			Run:      callMethod,
		},
		{
			Name: "napalm.compliance_report", Doc: "Compare what getters return with a NAPALM validation file, which is rendered first.",
			Params:   call.Params{call.Text("filepath").Or(nil), call.Text("string").Or(nil), call.Text("renderer").Or("jinja|yaml"), call.Keywords},
			Supports: drivers.Supports[drivers.FactsGetter],
			Run:      complianceReport,
		},
	}, vendorCalls(), junosCalls(), fileCopies(), configHelpers())
}

func reconnect(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	reply := netjob.Success(nil)
	if !a.Flag("force") && j.Minion.Ping(ctx) {
		reply.Set("comment", "Already alive.")
		return reply, nil
	}
	if err := netjob.OnDevice[drivers.Driver](j, "open", func(d *devices.Device) error { return d.Reconnect(ctx) }); err != nil {
		return netjob.Refusal(err.Error()), nil
	}
	reply.Set("comment", "Connection restarted!")
	return reply, nil
}
