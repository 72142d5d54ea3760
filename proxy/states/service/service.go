// Package service is Salt's service states, for any platform that has services.
package service

import (
	"context"
	"fmt"
	"strings"

	"saltgate/drivers"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/host"
	"saltgate/proxy/state"
)

// Funcs returns the module's functions.
func Funcs() []state.Func {
	name := call.Text("name")
	params := call.Params{name, call.Flag("enable", nil), call.Number("init_delay").Or(nil), call.Flag("reload", false)}
	up := goal{true, drivers.Services.StartService, "running", "is set to start", "Started service %s", "failed to start"}
	down := goal{false, drivers.Services.StopService, "dead", "is set to be killed", "Service %s was killed", "failed to die"}
	return []state.Func{
		{Name: "service.running", Uses: "service.start", Doc: "Make sure that a service runs. A watched change restarts it, or with reload reloads it.", Params: params, Run: up.reach, OnWatch: restart},
		{Name: "service.dead", Uses: "service.start", Doc: "Make sure that a service does not run.", Params: params, Run: down.reach, OnWatch: stop},
		{Name: "service.enabled", Uses: "service.start", Doc: "Make sure that a service starts at boot.", Params: call.Params{name}, Run: bootOnly(true)},
		{Name: "service.disabled", Uses: "service.start", Doc: "Make sure that a service does not start at boot.", Params: call.Params{name}, Run: bootOnly(false)},
	}
}

// goal is running or dead, with the way there and Salt's words for it.
type goal struct {
	running                         bool
	act                             func(drivers.Services, context.Context, string) error
	adjective, planned, done, stuck string
}

// missing returns the result for a service that does not exist, which is a
// fault only if it is needed. would says what a later run would do.
func missing(ctx context.Context, c *state.Call, needed bool, would string) (res state.Result, is bool, err error) {
	if exists, err := host.ServiceExists(ctx, c.Job, c.Name); err != nil || exists {
		return res, false, err
	}
	if needed && c.Test() {
		return state.Predict("Service %s not present; if created in this state run, it would have been %s", c.Name, would), true, nil
	}
	return state.Result{Outcome: state.OutcomeOf(!needed), Comment: "The named service " + c.Name + " is not available"}, true, nil
}

func isRunning(ctx context.Context, c *state.Call) (bool, error) {
	return host.Ask(ctx, c.Job, drivers.Services.ServiceRunning, c.Name)
}

func (g goal) reach(ctx context.Context, c *state.Call) (state.Result, error) {
	if res, is, err := missing(ctx, c, g.running, "started"); is || err != nil {
		return res, err
	}
	running, err := isRunning(ctx, c)
	if err != nil {
		return state.Result{}, err
	}
	if running == g.running {
		res := state.Succeed("The service %s is already %s", c.Name, g.adjective)
		if c.Value("enable") == nil {
			return res, nil
		}
		enabled, err := host.Ask(ctx, c.Job, drivers.Services.ServiceEnabled, c.Name)
		if err != nil || enabled == c.Flag("enable") {
			return res, err
		}
		return setBoot(ctx, c, c.Flag("enable"), "in the desired state", res)
	}
	if c.Test() {
		return state.Predict("Service %s %s", c.Name, g.planned), nil
	}
	if err := act(ctx, c, g.act); err != nil {
		return state.Result{}, err
	}
	if running, err = isRunning(ctx, c); err != nil || running != g.running {
		return state.Fail("Service %s %s", c.Name, g.stuck), err
	}
	res := state.Succeed(g.done, c.Name).With(c.Name, running)
	if c.Value("enable") != nil {
		res, err = setBoot(ctx, c, c.Flag("enable"), g.adjective, res)
	}
	if g.running && value.Truthy(c.Value("init_delay")) {
		res.Comment += "\nDelayed return for " + value.Str(c.Value("init_delay")) + " seconds"
	}
	return res, err
}

// act does something to the service, and gives it init_delay to settle.
func act[C any](ctx context.Context, c *state.Call, method func(C, context.Context, string) error) error {
	if err := host.Tell(ctx, c.Job, method, c.Name); err != nil {
		return err
	}
	return state.Sleep(ctx, c.Number("init_delay"))
}

func bootOnly(atBoot bool) state.Body {
	return func(ctx context.Context, c *state.Call) (state.Result, error) {
		if res, is, err := missing(ctx, c, atBoot, "enabled"); is || err != nil {
			return res, err
		}
		return setBoot(ctx, c, atBoot, "in the desired state", state.Result{Outcome: state.Succeeded})
	}
}

// setBoot adds to res whether the service, which is as the condition says, starts at boot.
func setBoot(ctx context.Context, c *state.Call, atBoot bool, condition string, res state.Result) (state.Result, error) {
	verb := map[bool]string{true: "Enable", false: "Disable"}[atBoot]
	participle := strings.ToLower(verb) + "d"
	if !host.Has[drivers.ServiceManager](c.Job) {
		if condition = "is " + condition; condition == "is running" {
			condition = "started"
		}
		res.Comment = fmt.Sprintf("%s is not available on this minion, service %s %s", verb, c.Name, condition)
		return res, nil
	}
	enabled, err := host.Ask(ctx, c.Job, drivers.Services.ServiceEnabled, c.Name)
	switch {
	case err != nil:
	case enabled == atBoot:
		res.Comment = fmt.Sprintf("Service %s is already %s, and is %s", c.Name, participle, condition)
	case c.Test():
		res = state.Predict("Service %s set to be %s", c.Name, participle)
	default:
		if err = host.EnableService(ctx, c.Job, c.Name, atBoot); err == nil {
			res = state.Succeed("Service %s has been %s, and is %s", c.Name, participle, condition).With(c.Name, true)
		}
	}
	return res, err
}

func restart(ctx context.Context, c *state.Call) (state.Result, error) {
	running, err := isRunning(ctx, c)
	switch {
	case err != nil:
		return state.Result{}, err
	case !running:
		return react(ctx, c, drivers.Services.StartService, "started")
	case c.Flag("reload") && host.Has[drivers.ServiceManager](c.Job):
		return react(ctx, c, drivers.ServiceManager.ReloadService, "reloaded")
	}
	return react(ctx, c, drivers.Services.RestartService, "restarted")
}

func stop(ctx context.Context, c *state.Call) (state.Result, error) {
	if running, err := isRunning(ctx, c); !running || err != nil {
		return state.Succeed("Service is already stopped"), err
	}
	return react(ctx, c, drivers.Services.StopService, "stopped")
}

func react[C any](ctx context.Context, c *state.Call, method func(C, context.Context, string) error, participle string) (state.Result, error) {
	if c.Test() {
		return state.Predict("Service is set to be %s", participle), nil
	}
	if err := act(ctx, c, method); err != nil {
		return state.Result{}, err
	}
	return state.Succeed("Service %s", participle).With(c.Name, true), nil
}
