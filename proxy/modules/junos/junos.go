// Package junos is the module of Salt's junos proxy type.
package junos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/junos"
	"saltgate/internal/value"
	"saltgate/proxy/call"
)

// Funcs returns the module's functions.
func Funcs() []call.Func {
	var funcs []call.Func
	for _, f := range slices.Concat(reading(), changing()) {
		funcs = append(funcs, call.Func{
			Name: "junos." + f.name, Doc: f.doc, Params: withCommon(f.params), Supports: drivers.Supports[*junos.Driver], Run: f.run, Holds: holds[f.name],
		})
	}
	return funcs
}

// function is one whose return has "out", and a "message" if it fails.
type function struct {
	name, doc string
	params    call.Params
	// failure words an error.
	failure string
	body    func(context.Context, *call.Job, call.Args) (*value.Dict, error)
}

func withCommon(own call.Params) call.Params {
	at := len(own)
	if own.HasKeywords() {
		at--
	}
	return slices.Insert(slices.Clone(own), at, call.Number("dev_timeout").Or(nil), call.Number("timeout").Or(nil), call.Flag("test", false))
}

func (f function) run(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
	const longest = 24 * 60 * 60
	seconds := min(max(a.Number("dev_timeout"), a.Number("timeout"), 0), longest)
	private := f.params.Index("mode") >= 0 && a.Text("mode") == "private"
	ctx = junos.With(ctx, junos.Manner{Timeout: time.Duration(seconds * float64(time.Second)), Private: private})
	reply, err := f.body(ctx, j, a)
	if errors.Is(err, call.ErrDryRun) {
		return nil, err
	}
	if err != nil {
		j.Retcode = 1
		if _, worded := errors.AsType[plain](err); !worded {
			err = fmt.Errorf(`%s "%w"`, f.failure, err)
		}
		return value.DictOf("out", false, "message", err.Error()), nil
	}
	reply.Set("out", true)
	return reply, nil
}

// plain is a failure that is its own whole message.
type plain string

func (p plain) Error() string { return string(p) }

// scope returns the job, as a dry run if the call says test=True.
func scope(j *call.Job, a call.Args) *call.Job {
	if a.Flag("test") {
		j = j.Fork()
		j.MarkDryRun()
	}
	return j
}

func message(v value.Value) *value.Dict { return value.DictOf("message", v) }
