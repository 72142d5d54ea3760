// Package service is Salt's service module, for any platform that has services.
package service

import (
	"context"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
)

type body = func(ctx context.Context, j *call.Job, name string) (value.Value, error)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return []call.Func{
		{
			Name: "service.get_all", Aliases: []string{"service.list"}, Doc: "List the services.", Supports: drivers.Supports[drivers.Services],
			Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
				names, err := host.ServiceNames(ctx, j)
				return value.ListOf(names), err
			},
		},
		define[drivers.Services]("available", "Report whether a service exists.", available),
		define[drivers.Services]("status", "Report whether a service is running, or for a glob each that matches.", status),
		define[drivers.Services]("missing", "Report whether a service does not exist.", not(available)),
		define[drivers.Services]("disabled", "Report whether a service does not start at boot.", not(asks(drivers.Services.ServiceEnabled))),
		define[drivers.Services]("enabled", "Report whether a service starts at boot.", asks(drivers.Services.ServiceEnabled)),
		define[drivers.Services]("start", "Start a service.", tells(drivers.Services.StartService, "running")),
		define[drivers.Services]("stop", "Stop a service.", tells(drivers.Services.StopService, "stopped")),
		define[drivers.Services]("restart", "Restart a service.", tells(drivers.Services.RestartService, true)),
		define[drivers.ServiceManager]("reload", "Make a service read its configuration again.", tells(drivers.ServiceManager.ReloadService, true)),
		define[drivers.ServiceManager]("enable", "Make a service start at boot.", enables(true)),
		define[drivers.ServiceManager]("disable", "Keep a service from starting at boot.", enables(false)),
	}
}

func define[C any](name, doc string, run body) call.Func {
	return call.Func{
		Name: "service." + name, Doc: doc, Params: call.Params{call.Text("name")}, Supports: drivers.Supports[C],
		Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
			return run(ctx, j, a.Text("name"))
		},
	}
}

func available(ctx context.Context, j *call.Job, name string) (value.Value, error) {
	return host.ServiceExists(ctx, j, name)
}

func not(run body) body {
	return func(ctx context.Context, j *call.Job, name string) (value.Value, error) {
		answer, err := run(ctx, j, name)
		return answer == false, err
	}
}

func status(ctx context.Context, j *call.Job, glob string) (value.Value, error) {
	if !strings.ContainsAny(glob, "*?[") {
		return host.Ask(ctx, j, drivers.Services.ServiceRunning, glob)
	}
	names, err := host.ServiceNames(ctx, j)
	all := value.NewDict(0)
	for _, name := range names {
		// A template such as getty@ is nothing that can run.
		if !pyre.Fnmatch(name, glob) || strings.HasSuffix(name, "@") {
			continue
		}
		running, err := host.Ask(ctx, j, drivers.Services.ServiceRunning, name)
		if err != nil {
			return nil, err
		}
		all.Set(name, running)
	}
	return all, err
}

func asks(method func(drivers.Services, context.Context, string) (bool, error)) body {
	return func(ctx context.Context, j *call.Job, name string) (value.Value, error) {
		return host.Ask(ctx, j, method, name)
	}
}

// tells returns a function that answers True, or with the outcome on a platform that reports those.
func tells[C any](method func(C, context.Context, string) error, outcome value.Value) body {
	return func(ctx context.Context, j *call.Job, name string) (value.Value, error) {
		err := host.Tell(ctx, j, method, name)
		if host.Has[drivers.OutcomeReporter](j) {
			return outcome, err
		}
		return true, err
	}
}

func enables(atBoot bool) body {
	return func(ctx context.Context, j *call.Job, name string) (value.Value, error) {
		return true, host.EnableService(ctx, j, name, atBoot)
	}
}
