package state

import (
	"context"
	"errors"
	"slices"

	"saltgate/internal/value"
	"saltgate/proxy/state"
	"saltgate/proxy/state/compile"
	"saltgate/proxy/state/top"
)

func showSLS(ctx context.Context, s *session) (value.Value, error) {
	high, err := s.loadMods(ctx)
	if err != nil {
		return nil, err
	}
	return high, compile.Verify(high)
}

func slsExists(ctx context.Context, s *session) (value.Value, error) {
	_, err := showSLS(ctx, s)
	if _, ok := errors.AsType[compile.Errors](err); ok {
		s.job.Retcode = compileFailed
		return false, nil
	}
	return err == nil, err
}

func (s *session) planMods(ctx context.Context) (*compile.Plan, error) {
	high, err := s.loadMods(ctx)
	if err != nil {
		return nil, err
	}
	return s.plan(high, true)
}

func showLowSLS(ctx context.Context, s *session) (value.Value, error) { return lows(s.planMods(ctx)) }

func idExists(ctx context.Context, s *session) (value.Value, error) {
	plan, err := s.planMods(ctx)
	if err != nil {
		return nil, err
	}
	return !slices.ContainsFunc(state.Split(s.Value("ids")), func(id value.Value) bool { return len(plan.Only(value.Str(id)).Steps) == 0 }), nil
}

// selection is what the top file assigns, with its faults as compile.Errors.
func (s *session) selection(ctx context.Context) (top.Selection, error) {
	selection, err := s.tree.Select(ctx, "")
	if _, ok := errors.AsType[*compile.TopError](err); ok {
		err = compile.Errors{err.Error()}
	}
	return selection, err
}

func showTop(ctx context.Context, s *session) (value.Value, error) {
	selection, err := s.selection(ctx)
	shown := value.NewDict(len(selection))
	for _, group := range selection {
		shown.Set(group.Env, value.ListOf(group.Names))
	}
	return shown, err
}

func showUsage(ctx context.Context, s *session) (value.Value, error) {
	selection, err := s.selection(ctx)
	if err != nil {
		return nil, err
	}
	envs, err := s.tree.Envs(ctx)
	if err != nil {
		return nil, err
	}
	assigned := map[[2]string]bool{}
	for _, group := range selection {
		for _, name := range group.Names {
			assigned[[2]string{group.Env, name}] = true
		}
	}
	usage := value.NewDict(len(envs))
	for _, env := range envs {
		names, err := s.tree.Names(ctx, env)
		if err != nil {
			return nil, err
		}
		var used, unused []string
		for _, name := range names {
			if assigned[[2]string{env, name}] {
				used = append(used, name)
			} else {
				unused = append(unused, name)
			}
		}
		usage.Set(env, value.DictOf("used", value.ListOf(used), "unused", value.ListOf(unused),
			"count_all", len(names), "count_used", len(used), "count_unused", len(unused)))
	}
	return usage, nil
}

func (s *session) loadHighstate(ctx context.Context) (*value.Dict, error) {
	selection, err := s.selection(ctx)
	if err != nil {
		return nil, err
	}
	return s.tree.Load(ctx, selection)
}

func showHighstate(ctx context.Context, s *session) (value.Value, error) {
	high, err := s.loadHighstate(ctx)
	if err == nil && high.Len() == 0 {
		s.job.Retcode = stateFailed
	}
	return high, err
}

func (s *session) planHighstate(ctx context.Context) (*compile.Plan, error) {
	high, err := s.loadHighstate(ctx)
	if err != nil {
		return nil, err
	}
	return s.plan(high, false)
}

func showLowstate(ctx context.Context, s *session) (value.Value, error) {
	return lows(s.planHighstate(ctx))
}

func showStates(ctx context.Context, s *session) (value.Value, error) {
	plan, err := s.planHighstate(ctx)
	if err != nil {
		return nil, err
	}
	files := value.NewDict(0)
	for _, step := range plan.Steps {
		files.Set(step.SLS, nil)
	}
	return value.NewList(files.Keys()...), nil
}

func lows(plan *compile.Plan, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	list := value.NewList()
	for _, step := range plan.Steps {
		list.Append(step.Low())
	}
	return list, nil
}
