package run

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/state"
	"saltgate/proxy/state/compile"
)

// turn is one call of a chunk's function.
type turn struct {
	*compile.Chunk
	// trial is a dry run for a prereq.
	trial bool
	// reacting calls OnWatch in place of Run.
	reacting      bool
	watched       []string
	requiredFiles []string
}

// dry reports whether the state itself asks for a dry run. It can ask for one, but never end one.
func (t turn) dry() bool { return t.trial || value.Truthy(t.Args.At("test")) }

// call runs a state as many times as its "retry" asks.
func (r *runner) call(ctx context.Context, t turn) *result {
	res := r.attempt(ctx, t)
	spec, wanted := t.Args.Field("retry")
	if !wanted || res.malformed {
		return res
	}
	policy, err := readRetry(spec)
	if err != nil {
		return res // refuse has ruled this out
	}
	if r.job.DryRun() || t.dry() {
		res.Comment += fmt.Sprintf("  The state would be retried every %s seconds (with a splay of up to %d seconds) a maximum of %d times or until a result of %s is returned",
			value.Str(policy.Value("interval")), policy.Int("splay"), policy.Int("attempts"), value.Str(policy.Flag("until")))
		return res
	}
	started := res.started
	var history strings.Builder
	for n := 1; n < policy.Int("attempts") && res.Outcome.Value() != policy.Flag("until"); n++ {
		if state.Sleep(ctx, policy.Number("interval")+float64(rand.IntN(max(policy.Int("splay"), 0)+1))) != nil {
			break
		}
		fmt.Fprintf(&history, "Attempt %d: Returned a result of \"%s\", with the following comment: \"%s\"\n", n, value.Str(res.Outcome.Value()), res.Comment)
		res = r.attempt(ctx, t)
	}
	res.Comment, res.started, res.took = history.String()+res.Comment, started, time.Since(started)
	return res
}

// readRetry reads True, False, or a mapping of until, attempts, interval and splay.
func readRetry(spec value.Value) (call.Args, error) {
	settings, ok := spec.(*value.Dict)
	if spec == false {
		settings = value.DictOf("attempts", 0)
	} else if !ok && spec != true {
		return call.Args{}, fmt.Errorf("it must be True, False or a mapping, not %s", value.TypeName(spec))
	}
	return call.Params{call.Flag("until", true), call.Int("attempts").Or(2), call.Number("interval").Or(30), call.Int("splay").Or(0)}.Bind(nil, settings)
}

// attempt runs a state once, in a scope of its own.
func (r *runner) attempt(ctx context.Context, t turn) *result {
	res := begin()
	if faults := r.Funcs.check(ctx, r.job, t); faults != nil {
		res.Result, res.malformed = state.Fail("%s\n", strings.Join(faults, "\n")), true
		return res
	}
	if err := r.perform(state.Enter(ctx), r.scope(t), t, res); err != nil {
		// What a function changed before its error still counts as changed.
		res.Outcome, res.Comment = state.Failed, r.job.Minion.Spec().Settings.Scrub(err.Error())
	}
	res.took, res.alone = time.Since(res.started), t.dry() && !r.job.DryRun()
	return res
}

// scope returns the job that one state runs in.
func (r *runner) scope(t turn) *call.Job {
	j := r.job.Fork()
	if t.dry() {
		j.MarkDryRun()
	}
	if t.trial {
		j.SetOpts(value.DictOf("test", true))
	}
	env := t.Env
	if own := t.Args.At("saltenv"); own != nil && !value.Truthy(j.Opt("lock_saltenv")) {
		env = value.Str(own)
	}
	if env != "" && env != j.SaltEnv() {
		j.SetOpts(value.DictOf("saltenv", env))
	}
	return j
}

func (r *runner) perform(ctx context.Context, j *call.Job, t turn, res *result) (err error) {
	defer value.Recover(&err)
	fn := r.Funcs[t.Function()]
	if res.Result, res.excused, err = excuse(ctx, j, t.Chunk); err != nil {
		return err
	}
	if !res.excused {
		var barred bool
		if res.Result, barred, err = r.bar(ctx, j, t.Chunk); barred || err != nil {
			return err
		}
		keywords := keywordsFor(fn, t.Chunk)
		if err := fillSlots(ctx, j, keywords); err != nil {
			return err
		}
		res.name = keywords.At("name")
		if res.Result, err = invoke(ctx, j, fn, t, keywords); err != nil {
			return err
		}
	}
	if t.Args.Has("check_cmd") && fn.Params.Index("check_cmd") < 0 {
		if err := verify(ctx, j, t.Args.At("check_cmd"), &res.Result); err != nil {
			return err
		}
	}
	return r.reload(ctx, t)
}

func invoke(ctx context.Context, j *call.Job, fn *state.Func, t turn, keywords *value.Dict) (state.Result, error) {
	args, err := fn.Params.Bind(nil, keywords)
	if err != nil {
		return state.Result{}, err
	}
	body := fn.Run
	if t.reacting {
		body = fn.OnWatch
	}
	return body(ctx, &state.Call{Args: args, Job: j, ID: t.ID, SLS: t.SLS, Name: value.Str(keywords.At("name")), Watched: t.watched, RequiredFiles: t.requiredFiles})
}

// bar returns the result of a state whose function the minion's settings keep from being called.
func (r *runner) bar(ctx context.Context, j *call.Job, c *compile.Chunk) (res state.Result, barred bool, err error) {
	disabled, _ := value.Items(j.Minion.Grains().At(DisabledGrain))
	for _, pattern := range disabled {
		if pyre.Fnmatch(c.Function(), value.Str(pattern)) {
			return state.Fail(`The state function "%s" is currently disabled by "%[2]s", to re-enable, run state.enable %[2]s.`, c.Function(), value.Str(pattern)), true, nil
		}
	}
	if r.Mock {
		return state.Succeed("Not called, mocked"), true, nil
	}
	met, err := meetsGlobalConditions(ctx, j, c)
	if met || err != nil {
		return state.Result{}, false, err
	}
	return state.Predict("Failed to meet global state conditions. State not called."), true, nil
}

// DisabledGrain lists the SLS files and state functions that state.disable has turned off.
const DisabledGrain = "state_runs_disabled"

// reload gives the later states the fresh grains or pillar that this one asks for.
func (r *runner) reload(ctx context.Context, t turn) error {
	if t.trial {
		return nil
	}
	if value.Truthy(t.Args.At("reload_grains")) {
		if err := r.job.Minion.RefreshGrains(ctx); err != nil {
			return fmt.Errorf("the state ran, but reload_grains failed: %w", err)
		}
	}
	if value.Truthy(t.Args.At("reload_pillar")) {
		pillar, err := r.Pillar(ctx)
		if err != nil {
			return fmt.Errorf("the state ran, but reload_pillar failed: %w", err)
		}
		r.job.SetPillar(pillar)
	}
	return nil
}
