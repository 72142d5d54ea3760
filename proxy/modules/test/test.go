// Package test is Salt's test module: liveness, and ways to try out a job's path.
package test

import (
	"cmp"
	"context"
	"fmt"
	"math/big"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"time"

	"saltgate/internal/digest"
	"saltgate/internal/value"
	"saltgate/internal/version"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	return slices.Concat(basics(), arguments(), failures(), arithmetic())
}

func constant(name, doc string, v func() value.Value) call.Func {
	return call.Func{Name: name, Doc: doc, Run: call.Pure(func(call.Args) (value.Value, error) { return v(), nil })}
}

func basics() []call.Func {
	report := constant("test.versions_report", "Return the versions of Salt's protocol, saltgate and Go as text.", versionsReport)
	report.Aliases = []string{"test.versions"}
	return []call.Func{
		constant("test.true", "Return True.", func() value.Value { return true }),
		constant("test.false", "Return False.", func() value.Value { return false }),
		constant("test.version", "Return the Salt release whose answers saltgate gives.", func() value.Value { return saltVersion() }),
		constant("test.versions_information", "Return the versions of Salt's protocol, saltgate and Go.", func() value.Value { return versions() }),
		report,
		{
			Name: "test.ping",
			Doc:  "Return whether the device answers. This is not an ICMP ping.",
			Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
				return j.Minion.Ping(ctx), nil
			},
		}, {
			Name: "test.sleep", Doc: "Wait for length whole seconds.",
			Params: call.Params{call.Number("length")},
			Run: func(ctx context.Context, _ *call.Job, a call.Args) (value.Value, error) {
				return sleep(ctx, int(a.Number("length")))
			},
		}, {
			Name: "test.rand_sleep", Doc: "Wait for up to max seconds.",
			Params: call.Params{call.Int("max").Or(60)},
			Run: func(ctx context.Context, _ *call.Job, a call.Args) (value.Value, error) {
				return sleep(ctx, rand.N(min(max(a.Int("max"), 0), maxSleep)+1))
			},
		}, {
			Name: "test.get_opts", Aliases: []string{"test.opts_pkg"}, Doc: "Return the minion's options, with its grains and pillar.",
			Run: func(_ context.Context, j *call.Job, _ call.Args) (value.Value, error) { return j.Opts(), nil },
		}, {
			Name: "test.attr_call", Doc: "Return the grains, by way of grains.items.",
			Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
				return j.Call(ctx, "grains.items", nil, nil)
			},
		}, {
			Name: "test.conf_test", Doc: "Return the option test.foo.",
			Run: func(ctx context.Context, j *call.Job, _ call.Args) (value.Value, error) {
				return j.Call(ctx, "config.option", []value.Value{"test.foo"}, nil)
			},
		}, {
			Name: "test.cross_test", Doc: "Call another function with a list of arguments.",
			Params: call.Params{call.Text("func"), call.Any("args").Or(nil)},
			Run: func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
				args, ok := value.Items(a.Value("args"))
				if !ok && a.Value("args") != nil {
					return nil, call.Invalid("args must be a list")
				}
				return j.Call(ctx, a.Text("func"), args, nil)
			},
		}, {
			Name: "test.random_hash", Aliases: []string{"test.rand_str"}, Doc: "Return the hash of a random number from 0 to size.",
			Params: call.Params{call.Int("size").Or(9999999999), call.Text("hash_type").Or(nil)},
			Run: func(_ context.Context, j *call.Job, a call.Args) (value.Value, error) {
				return digest.Random(cmp.Or(a.Text("hash_type"), j.Minion.Config().Text("hash_type"), "sha256"), a.Int("size"))
			},
		},
	}
}

// maxSleep is a year, in seconds.
const maxSleep = 365 * 24 * 3600

func sleep(ctx context.Context, seconds int) (value.Value, error) {
	if seconds < 0 || seconds > maxSleep {
		return nil, call.Invalid("the length must be from 0 to %d seconds", maxSleep)
	}
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
		return true, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func saltVersion() string { return fmt.Sprintf("%d.%d", version.SaltMajor, version.SaltMinor) }

func versions() *value.Dict {
	return value.DictOf(
		"Salt Version", value.DictOf("Salt", saltVersion()),
		"Dependency Versions", value.DictOf("saltgate", version.Saltgate(), "Go", runtime.Version()),
		"System Versions", value.DictOf("machine", runtime.GOARCH, "system", runtime.GOOS),
	)
}

func versionsReport() value.Value {
	var report strings.Builder
	for heading, section := range versions().All() {
		fmt.Fprintf(&report, "%s:\n", heading)
		for name, number := range section.(*value.Dict).All() {
			fmt.Fprintf(&report, "%14s: %s\n", name, number)
		}
		report.WriteString(" \n")
	}
	return strings.TrimRight(report.String(), " \n")
}

// maxStart keeps test.fib and test.collatz quick.
const maxStart = 20_000

func arithmetic() []call.Func {
	timed := func(name, doc, param string, least int, compute func(n int) value.Value) call.Func {
		return call.Func{Name: name, Doc: doc, Params: call.Params{call.Int(param)}, Run: call.Pure(func(a call.Args) (value.Value, error) {
			n, start := a.Int(param), time.Now()
			if n < least || n > maxStart {
				return nil, call.Invalid("%s must be from %d to the limit of %d", param, least, maxStart)
			}
			return value.Tuple{compute(n), time.Since(start).Seconds()}, nil
		})}
	}
	return []call.Func{
		timed("test.fib", "Return a Fibonacci number, and the seconds that it took.", "num", 0, fibonacci),
		timed("test.collatz", "Return the Collatz sequence from start, and the seconds that it took.", "start", 1, collatz),
	}
}

func fibonacci(n int) value.Value {
	current, next := big.NewInt(0), big.NewInt(1)
	for range n {
		current, next = next, current.Add(current, next)
	}
	return value.FromBig(current)
}

// collatz gives floats from the first halving on, as Python's division does.
func collatz(n int) value.Value {
	steps := value.NewList()
	for halved := false; n != 1; {
		if halved {
			steps.Append(float64(n))
		} else {
			steps.Append(n)
		}
		if n%2 == 0 {
			n, halved = n/2, true
		} else {
			n = 3*n + 1
		}
	}
	return steps
}
