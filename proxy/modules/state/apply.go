package state

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/render"
	"saltgate/proxy/state"
	"saltgate/proxy/state/compile"
	"saltgate/proxy/state/top"
)

func applyEither(ctx context.Context, s *session) (value.Value, error) {
	if len(s.mods()) == 0 {
		return applyHighstate(ctx, s)
	}
	if s.Value("whitelist") != nil {
		return nil, call.Invalid("whitelist applies only to the highstate")
	}
	return applySLS(ctx, s)
}

func (s *session) mods() []string { return state.Texts(state.Split(s.Value("mods"))) }

// loadMods returns the high data of the call's SLS files.
func (s *session) loadMods(ctx context.Context) (*value.Dict, error) {
	return s.tree.Load(ctx, top.Selection{{Env: s.job.SaltEnv(), Names: s.mods()}})
}

func applySLS(ctx context.Context, s *session) (value.Value, error) {
	if err := disabled(s.job, s.mods()); err != nil {
		return nil, err
	}
	high, err := s.loadMods(ctx)
	if err != nil {
		return nil, err
	}
	compile.Exclude(high, state.Split(s.Value("exclude")))
	return s.applyHigh(ctx, high)
}

func applyID(ctx context.Context, s *session) (value.Value, error) {
	high, err := s.loadMods(ctx)
	if err != nil {
		return nil, err
	}
	high.Delete("__exclude__")
	plan, err := s.plan(high, false)
	if err != nil {
		return nil, err
	}
	if plan = plan.Only(s.Text("id_")); len(plan.Steps) == 0 {
		return nil, call.Invalid("No matches for ID '%s' found in SLS '%s' within saltenv '%s'", s.Text("id_"), value.Str(s.Value("mods")), s.job.SaltEnv())
	}
	return s.apply(ctx, plan)
}

func applyHighstate(ctx context.Context, s *session) (value.Value, error) {
	if disabled(s.job, []string{"highstate"}) != nil {
		return value.DictOf("name", "Salt highstate run is disabled. To re-enable, run state.enable highstate", "result", "False", "comment", "Disabled"), nil
	}
	return s.applyTop(ctx, "")
}

func applyNamedTop(ctx context.Context, s *session) (value.Value, error) {
	return s.applyTop(ctx, s.Text("topfn"))
}

func (s *session) applyTop(ctx context.Context, path string) (value.Value, error) {
	selection, err := s.tree.Select(ctx, path)
	if _, ok := errors.AsType[*compile.TopError](err); ok {
		return s.noStates(err.Error()), nil
	} else if err != nil {
		return nil, err
	}
	if len(selection) == 0 {
		return s.noStates("No Top file or master_tops data matches found. Please see master log for details."), nil
	}
	if allowed := state.Texts(state.Split(s.Value("whitelist"))); len(allowed) > 0 {
		for i, group := range selection {
			selection[i].Names = slices.DeleteFunc(group.Names, func(name string) bool { return !slices.Contains(allowed, name) })
		}
	}
	high, err := s.tree.Load(ctx, selection)
	if err != nil {
		return nil, err
	}
	if compile.Exclude(high, state.Split(s.Value("exclude"))); high.Len() == 0 {
		return s.noStates("No states found for this minion"), nil
	}
	return s.applyHigh(ctx, high)
}

func (s *session) noStates(why string) value.Value {
	s.job.Retcode = stateFailed
	return value.DictOf("no_|-states_|-states_|-None",
		value.DictOf("result", false, "comment", why, "name", "No States", "changes", value.NewDict(0), "__run_num__", 0))
}

func applyLocalFile(ctx context.Context, s *session) (value.Value, error) {
	path := strings.TrimSuffix(s.Text("tem"), ".sls") + ".sls"
	file, err := render.Fetch(ctx, s.job, path, "")
	if errors.Is(err, fs.ErrNotExist) {
		return nil, compile.Errors{fmt.Sprintf("Specified SLS %s on local filesystem cannot be found.", path)}
	} else if err != nil {
		return nil, err
	}
	file.SLS, file.Env = path, s.job.SaltEnv()
	high, err := s.tree.LoadFile(ctx, file)
	if err != nil {
		return nil, err
	}
	return s.applyHigh(ctx, high)
}

func applyText(ctx context.Context, s *session) (value.Value, error) {
	rendered, err := render.Data(ctx, s.job.Fork(), render.Template{Source: s.Text("tem")})
	if err != nil {
		return nil, err
	}
	high, ok := rendered.(*value.Dict)
	if !ok && value.Truthy(rendered) {
		return nil, compile.Errors{"Template <template-str> does not render to a dictionary"}
	}
	for _, key := range []string{"include", "exclude", "extend", "extends"} {
		if high.Has(key) {
			return nil, compile.Errors{fmt.Sprintf("The '%s' declaration found on '<template-str>' is invalid when rendering single templates", key)}
		}
	}
	return s.applyHigh(ctx, high)
}

func applyData(ctx context.Context, s *session) (value.Value, error) {
	return s.applyHigh(ctx, s.Dict("data"))
}

func applySingle(ctx context.Context, s *session) (value.Value, error) {
	if !strings.Contains(s.Text("fun"), ".") {
		s.job.Retcode = compileFailed
		return "Invalid function passed", nil
	}
	return s.applyOne(ctx, s.Text("fun"), s.Text("name"), s.Keywords)
}

func applyLow(ctx context.Context, s *session) (value.Value, error) {
	low := s.Dict("data")
	var faults compile.Errors
	for _, key := range []string{"state", "fun", "name"} {
		if !low.Has(key) {
			faults = append(faults, fmt.Sprintf(`Missing "%s" data`, key))
		}
	}
	if faults != nil {
		return nil, faults
	}
	id, ok := low.Field("__id__")
	if !ok {
		id = low.At("name")
	}
	results, err := s.applyOne(ctx, value.Str(low.At("state"))+"."+value.Str(low.At("fun")), value.Str(id), low)
	if results, ok := results.(*value.Dict); ok {
		for _, result := range results.All() {
			return result, nil
		}
	}
	return results, err
}

// applyOne runs one state, whose arguments may include high data's own keys.
func (s *session) applyOne(ctx context.Context, function, id string, args *value.Dict) (value.Value, error) {
	list := value.NewList()
	body := value.DictOf(function, list)
	for key, v := range args.All() {
		if strings.HasPrefix(value.Str(key), "__") {
			body.Set(key, v)
		} else {
			list.Append(value.DictOf(key, v))
		}
	}
	// A state.* function keeps force for itself, but here the state's is meant.
	if fn := s.funcs[function]; fn != nil && s.Given("force") && fn.Params.Index("force") >= 0 {
		list.Append(value.DictOf("force", s.Value("force")))
	}
	plan, err := s.plan(value.DictOf(id, body), false)
	if err != nil {
		return nil, err
	}
	for _, step := range plan.Steps {
		if err := s.funcs.Check(ctx, s.job, step.Chunk); err != nil {
			return nil, err
		}
	}
	return s.apply(ctx, plan)
}
