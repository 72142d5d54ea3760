// Package probes is the module that reads and sets a device's latency probes (RPM or IP SLA).
package probes

import (
	"saltgate/drivers"
	"saltgate/proxy/call"
	"saltgate/proxy/netjob"
	"saltgate/proxy/netjob/intent"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{
		netjob.Reading{Name: "probes.config", Getter: "get_probes_config", Doc: "Return the configured tests, by probe and test name."}.Func(),
		netjob.Reading{Name: "probes.results", Getter: "get_probes_results", Doc: "Return each test's delay, jitter and loss."}.Func(),
		setter("probes.set_probes", "Add or change tests.", func(t intent.ProbeTable) drivers.ProbesChange { return drivers.ProbesChange{Set: t} }),
		setter("probes.delete_probes", "Remove tests.", func(t intent.ProbeTable) drivers.ProbesChange { return drivers.ProbesChange{Remove: t} }),
		setter("probes.schedule_probes", "Start tests, on a platform where they do not start by themselves.",
			func(t intent.ProbeTable) drivers.ProbesChange { return drivers.ProbesChange{Start: t} }),
	}
}

func setter(name, doc string, change func(intent.ProbeTable) drivers.ProbesChange) call.Func {
	return intent.Setter[drivers.ProbesWriter](name, doc, call.Params{call.Dict("probes")}, func(_ *call.Job, a call.Args) (intent.Plan, error) {
		table, err := intent.ReadProbes(a.Dict("probes"), nil)
		if err != nil {
			return nil, err
		}
		return intent.Probes(change(table))
	})
}
