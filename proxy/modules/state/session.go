package state

import (
	"context"
	"errors"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/master"
	"saltgate/proxy/state"
	"saltgate/proxy/state/compile"
	"saltgate/proxy/state/run"
)

// Salt's return codes.
const (
	compileFailed = 1
	stateFailed   = 2
	pillarFailed  = 5
)

// session is one call of a state.* function, with a fresh pillar.
type session struct {
	call.Args
	// job is the scope that templates and states run in. Its Retcode is the call's.
	job   *call.Job
	funcs run.Table
	// tree is nil for a function that reads no SLS file.
	tree *compile.Tree
}

// A spec describes a function that needs a session.
type spec struct {
	name, doc string
	// params are the leading parameters. Each function also takes the common ones.
	params call.Params
	// applies is for a function that runs states, and so takes the minion's turn.
	applies bool
	// plain is for one of those whose return Salt does not show as a highstate.
	plain bool
	// standalone is for one that reads neither the master's files nor its settings.
	standalone bool
	// allEnvs says whether the call, if it names no saltenv, is about all environments and not base.
	allEnvs func(call.Args) bool
	// dry is for a function that is always a dry run.
	dry  bool
	body func(ctx context.Context, s *session) (value.Value, error)
}

func always(call.Args) bool { return true }

// common returns the parameters that every function takes.
func common() call.Params {
	return call.Params{
		call.Any("test").Or(nil), call.Any("queue").Or(nil), call.Flag("concurrent", false),
		call.Text("saltenv").Or(nil), call.Text("pillarenv").Or(nil), call.Any("pillar").Or(nil), call.Flag("force", false),
		call.Flag("state_events", nil), call.Flag("failhard", nil), call.Flag("mock", false), call.Flag("terse", false),
		// A runner sends the first two to label the run. There are no modules to sync.
		call.Any("orchestration_jid").Or(nil), call.Any("orchestration_user").Or(nil), call.Any("sync_mods").Or(nil),
	}
}

func (sp spec) function(funcs func() run.Table) call.Func {
	params := slices.Clone(sp.params)
	for _, p := range common() {
		if params.Index(p.Name) < 0 {
			params = slices.Insert(params, len(params)-keywordsAtEnd(params), p)
		}
	}
	fn := call.Func{Name: sp.name, Doc: sp.doc, Params: params}
	if sp.applies && !sp.plain {
		fn.Outputter = "highstate"
	}
	fn.Run = func(ctx context.Context, j *call.Job, a call.Args) (value.Value, error) {
		s := &session{Args: a, job: j.Fork(), funcs: funcs()}
		result, err := sp.serve(ctx, s)
		if faults, ok := errors.AsType[compile.Errors](err); ok {
			list := value.NewList()
			for _, fault := range faults {
				// A fault may quote what a template made of the pillar.
				list.Append(j.Minion.Spec().Settings.Scrub(fault))
			}
			result, err = list, nil
			s.job.Retcode = max(s.job.Retcode, compileFailed)
		}
		j.Retcode = s.job.Retcode
		return result, err
	}
	return fn
}

func keywordsAtEnd(params call.Params) int {
	if params.HasKeywords() {
		return 1
	}
	return 0
}

func (sp spec) serve(ctx context.Context, s *session) (_ value.Value, err error) {
	if sp.applies {
		release, err := s.takeTurn(ctx)
		if err != nil {
			return nil, err
		}
		defer release()
	}
	if err := s.chooseEnvs(sp.allEnvs != nil && sp.allEnvs(s.Args)); err != nil {
		return nil, err
	}
	if err := s.job.Minion.Ready(ctx); err != nil {
		return nil, err
	}
	pillar, err := s.freshPillar(ctx)
	if err != nil {
		return nil, err
	}
	s.job.SetPillar(pillar)
	// What is rendered from one device's pillar must not reach another.
	if moved := s.job.Minion.Describes(pillar); moved != nil {
		s.job.Guards = append(slices.Clip(s.job.Guards), func(context.Context) error { return moved })
	}
	dry := sp.dry || s.job.DryRun() || s.asksForDryRun()
	if s.job.SetOpts(value.DictOf("test", dry)); dry {
		s.job.MarkDryRun()
	}
	if !sp.standalone {
		if s.tree, err = compile.Open(ctx, s.job); err != nil {
			return nil, err
		}
	}
	return sp.body(ctx, s)
}

// chooseEnvs sets the scope's saltenv and pillarenv.
func (s *session) chooseEnvs(all bool) error {
	j, envs := s.job, value.NewDict(2)
	switch env := s.Text("saltenv"); {
	case env != "" && value.Truthy(j.Opt("lock_saltenv")) && env != j.Opt("saltenv"):
		return errors.New("lock_saltenv is enabled, saltenv cannot be changed")
	case env != "":
		if envs.Set("saltenv", env); value.Truthy(j.Opt("pillarenv_from_saltenv")) {
			envs.Set("pillarenv", env)
		}
	case !all:
		envs.Set("saltenv", j.SaltEnv())
	}
	if env := s.Text("pillarenv"); env != "" {
		envs.Set("pillarenv", env)
	}
	j.SetOpts(envs)
	return nil
}

// freshPillar makes the run's one request for a pillar.
func (s *session) freshPillar(ctx context.Context) (*value.Dict, error) {
	override, ok := s.Value("pillar").(*value.Dict)
	if !ok && s.Value("pillar") != nil {
		return nil, call.Invalid("Pillar data must be formatted as a dictionary, unless pillar_enc is specified.")
	}
	j := s.job
	saltenv, _ := j.Opt("saltenv").(string)
	pillarenv, _ := j.Opt("pillarenv").(string)
	pillar, err := j.Minion.CompilePillar(ctx, master.PillarRequest{
		SaltEnv: saltenv, PillarEnv: pillarenv, Override: override,
		Transient: override.Len() > 0 || j.Opt("pillarenv") != j.Minion.Config().Opt("pillarenv"),
	})
	if err != nil {
		return nil, err
	}
	compile.MergePillar(pillar, override, j.Opt)
	if faults := state.ListOf(pillar.At("_errors")); len(faults) > 0 && !s.Flag("force") {
		j.Retcode = pillarFailed
		return nil, append(compile.Errors{"Pillar failed to render with the following messages:"}, state.Texts(faults)...)
	}
	return pillar, nil
}

// asksForDryRun follows Salt: the job's test= decides, and anything but False
// is a yes. Without it, "test: True" in the grains, the pillar or the config is enough.
func (s *session) asksForDryRun() bool {
	if test := s.Value("test"); test != nil {
		return test != false
	}
	// Salt takes Test=True too, which state.single would otherwise hand to the state as a variable.
	for key, v := range s.Keywords.All() {
		if strings.EqualFold(value.Str(key), "test") && value.Truthy(v) {
			return true
		}
	}
	j := s.job
	sources := []*value.Dict{j.Minion.Grains(), j.Minion.Pillar(), j.Pillar(), j.Pillar().Sub("master")}
	return value.Truthy(j.Opt("test")) || slices.ContainsFunc(sources, func(d *value.Dict) bool { return d.At("test") == true })
}

// setting returns a flag of the call, or else of the master, or else of the minion.
func (s *session) setting(name string) bool {
	switch {
	case s.Value(name) != nil:
		return s.Flag(name)
	case s.tree != nil:
		return value.Truthy(s.tree.Setting(name))
	}
	return value.Truthy(s.job.Opt(name))
}

func (s *session) plan(high *value.Dict, asWritten bool) (*compile.Plan, error) {
	disabled := state.Texts(state.ListOf(s.job.Opt("disabled_requisites")))
	return compile.Build(high, compile.Options{Watches: s.funcs.Watches, Disabled: disabled, AsWritten: asWritten})
}

func (s *session) applyHigh(ctx context.Context, high *value.Dict) (value.Value, error) {
	plan, err := s.plan(high, false)
	if err != nil {
		return nil, err
	}
	return s.apply(ctx, plan)
}

func (s *session) apply(ctx context.Context, plan *compile.Plan) (value.Value, error) {
	report, err := run.Run(ctx, s.job.Fork(), plan, run.Options{
		Funcs: s.funcs, Mock: s.Flag("mock"), Pillar: s.freshPillar, FailHard: s.setting("failhard"),
		Events: s.setting("state_events") || s.Value("state_events") == nil && value.Truthy(s.job.Opt("state_events")),
	})
	if err != nil {
		return nil, err
	}
	if !report.OK {
		s.job.Retcode = stateFailed
	}
	if !s.Flag("terse") && run.Option(s.job, "state_data") != "terse" {
		return report.Results, nil
	}
	notable := value.NewDict(0)
	for tag, v := range report.Results.All() {
		if result := v.(*value.Dict); result.At("result") != true || value.Truthy(result.At("changes")) {
			notable.Set(tag, result)
		}
	}
	return notable, nil
}
