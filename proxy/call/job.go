package call

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/local"
	"saltgate/proxy/master"
)

const (
	// pubPrefix marks the keywords in which Salt passes a job's details.
	pubPrefix = "__pub_"
	// maxDepth is how deeply functions may call each other, through templates and states too.
	maxDepth = 50
)

// Request is what was asked. Every minion that it targets shares it, so it is never changed.
type Request struct {
	JID, User string
	// Load is the publication: fun, arg, tgt, jid and the rest.
	Load *value.Dict
	// Arrived is when the process got it. The master's files are at least that fresh.
	Arrived time.Time
}

// Runs reports whether any function of the request matches the glob.
func (r *Request) Runs(glob string) bool {
	funs, several := value.Items(r.Load.At("fun"))
	if !several {
		funs = []value.Value{r.Load.At("fun")}
	}
	return slices.ContainsFunc(funs, func(fun value.Value) bool { return pyre.Fnmatch(value.Str(fun), glob) })
}

// Job is one request running on one minion. Only one goroutine uses it, though
// any may read its Request and call Cancel.
type Job struct {
	*Request
	Minion Minion
	Funcs  *Registry
	// Cancel ends the job's context, with the reason.
	Cancel context.CancelCauseFunc
	// Retcode is the job's return code, for a function to set.
	Retcode int
	// Guards are asked before each commit.
	Guards []func(context.Context) error
	// OnlyPacked says that nothing is done with the job's result but to pack it for the master.
	OnlyPacked bool

	view   *view
	depth  int
	dryRun bool
}

// NewJob returns a job and the context to run it in. The caller calls Cancel when it is over.
func NewJob(ctx context.Context, req *Request, m Minion, funcs *Registry) (context.Context, *Job) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &Job{Request: req, Minion: m, Funcs: funcs, Cancel: cancel, view: &view{}}
}

// Fork returns a scope inside the job, such as a state run or one state. It
// starts with the same grains, pillar, opts and dry-run mark, and a Retcode of
// 0. Its SetPillar, SetOpts, MarkDryRun and Retcode do not reach j.
func (j *Job) Fork() *Job {
	fork := *j
	fork.Retcode = 0
	return &fork
}

// Call runs a function in this job. keywords may be nil.
func (j *Job) Call(ctx context.Context, name string, positional []value.Value, keywords *value.Dict) (result value.Value, err error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	fn := j.Funcs.Find(name)
	if fn == nil {
		return nil, j.Unavailable(ctx, ModulesDir, name)
	}
	if !j.Minion.Config().Allows(name) {
		return nil, &UnavailableError{Name: name, Reason: "disable_modules or whitelist_modules turns it off."}
	}
	if j.depth >= maxDepth {
		// The whole job ends: a state run carries on after a failure, so two calls at each level would never finish.
		err := fmt.Errorf("%s: functions call each other past the limit of %d levels", name, maxDepth)
		j.Cancel(err)
		return nil, err
	}
	j.depth++
	defer func() { j.depth-- }()
	if fn.HoldsWith(j, positional, keywords) {
		defer func() { err = j.afterLoad(ctx, result, err) }()
	}
	defer value.Recover(&err)
	args, err := fn.Params.Bind(positional, keywords)
	if err != nil {
		return nil, err
	}
	return fn.Run(ctx, j, args)
}

// Output returns a typed result for a function's caller, who may be a template that needs it as a value.
func (j *Job) Output(typed any) value.Value {
	if j.OnlyPacked && j.depth == 1 {
		return &value.Typed{Result: typed}
	}
	return value.Of(typed)
}

// Files returns the master's files.
func (j *Job) Files() master.Files { return j.Minion.Master().Files(j.Arrived) }

// Local returns the part of this host's disk that the minion may use.
func (j *Job) Local() local.Disk {
	cfg := j.Minion.Config()
	return local.Disk{Home: cfg.FilesDir(j.Minion.ID()), Shared: cfg.Saltgate.LocalPaths}
}

// Log returns a logger that names the minion and the job.
func (j *Job) Log() *slog.Logger { return j.Minion.Log().With("jid", j.JID) }

// PubKeywords returns the __pub_* keywords that Salt adds to a function's **kwargs.
func (j *Job) PubKeywords() *value.Dict {
	keywords := value.NewDict(j.Load.Len())
	for key, v := range j.Load.Copy().All() {
		keywords.Set(pubPrefix+value.Str(key), v)
	}
	return keywords
}

// MarkDryRun makes this scope, and all forked from it, a dry run for good.
func (j *Job) MarkDryRun() { j.dryRun = true }

// DryRun reports whether the scope is a dry run.
func (j *Job) DryRun() bool { return j.dryRun }

// MayCommit is asked before anything changes a device. It refuses a dry run
// with ErrDryRun, and any job while custom Python could have changed its result.
func (j *Job) MayCommit(ctx context.Context) error {
	if j.dryRun {
		return ErrDryRun
	}
	for _, guard := range j.Guards {
		if err := guard(ctx); err != nil {
			return err
		}
	}
	return j.checkCustom(ctx)
}
