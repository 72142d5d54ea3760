package compile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/render"
	"saltgate/proxy/state"
	"saltgate/proxy/state/top"
	"saltgate/proxy/target"
)

// TopError is a top file that does not render, or whose targets cannot be read.
type TopError struct{ cause error }

func (e *TopError) Error() string { return "Unable to render top file: " + e.cause.Error() }

// Select returns the SLS files that the top files, and the master's
// master_tops, assign to the minion. An empty path is the master's state_top.
func (t *Tree) Select(ctx context.Context, path string) (top.Selection, error) {
	if path == "" {
		if path = text(t.Setting("state_top")); path == "" {
			path = "top.sls"
		}
	}
	envs, err := t.Envs(ctx)
	if err != nil {
		return nil, err
	}
	pinned := text(t.job.Opt("saltenv"))
	var files []top.File
	for _, env := range t.topEnvs(envs, pinned) {
		found, err := t.topFiles(ctx, env, strings.TrimLeft(strings.TrimPrefix(path, "salt://"), "/"))
		if err != nil {
			return nil, err
		}
		files = append(files, found...)
	}
	merged, err := top.Merge(files, text(t.Setting("top_file_merging_strategy")), text(t.Setting("default_top")))
	if err != nil {
		return nil, &TopError{err}
	}
	if faults := merged.Faults(); faults != nil {
		return nil, Errors(faults)
	}
	selection, err := merged.Select(top.Query{
		Subject:    target.Subject{ID: t.job.Minion.ID(), Grains: t.job.Minion.Grains(), Pillar: t.job.Pillar()},
		Nodegroups: t.settings.Sub("nodegroups"),
		Only:       pinned,
		Envs:       envs,
		Log:        t.job.Minion.Log(),
	})
	if err != nil {
		return nil, &TopError{err}
	}
	return t.withMasterTops(ctx, selection, pinned)
}

// topEnvs returns the environments whose top files count, in order.
func (t *Tree) topEnvs(all []string, pinned string) []string {
	if pinned != "" {
		return []string{pinned}
	}
	if only := t.settings.At("state_top_saltenv"); value.Truthy(only) {
		return []string{value.Str(only)}
	}
	if order, _ := value.Items(t.Setting("env_order")); len(order) > 0 {
		return slices.DeleteFunc(distinct(state.Texts(order)), func(env string) bool { return !slices.Contains(all, env) })
	}
	return all
}

// topFiles returns an environment's top file, which may be empty, and those that it includes.
func (t *Tree) topFiles(ctx context.Context, env, path string) ([]top.File, error) {
	file, err := t.read(ctx, env, path)
	main, err := t.renderTop(ctx, file, err)
	if err != nil {
		return nil, err
	}
	files := []top.File{main}
	patterns, _ := value.Items(main.Data.At("include"))
	var names []string
	for _, pattern := range state.Texts(patterns) {
		matched, err := t.expand(ctx, env, pattern)
		if err != nil {
			return nil, err
		}
		names = append(names, matched...)
	}
	for _, name := range distinct(names) {
		file, err := t.find(ctx, env, name)
		included, err := t.renderTop(ctx, file, err)
		if err != nil {
			return nil, err
		}
		files = append(files, included)
	}
	return files, nil
}

// renderTop renders a file that was just read. A missing one is empty.
func (t *Tree) renderTop(ctx context.Context, file render.Template, readErr error) (top.File, error) {
	empty := top.File{Env: file.Env}
	if errors.Is(readErr, fs.ErrNotExist) {
		return empty, nil
	} else if readErr != nil {
		return empty, readErr
	}
	file.SLS = ""
	rendered, err := render.Data(ctx, t.job, file)
	if err != nil {
		return empty, &TopError{err}
	}
	data, ok := rendered.(*value.Dict)
	if !ok && value.Truthy(rendered) {
		return empty, &TopError{fmt.Errorf("%s in saltenv '%s' does not render to a dictionary", file.Path, file.Env)}
	}
	return top.File{Env: file.Env, Data: data}, nil
}

// withMasterTops adds what the master's external node classifiers assign.
// Nothing tells a minion whether the master has any, so it must ask.
func (t *Tree) withMasterTops(ctx context.Context, selection top.Selection, pinned string) (top.Selection, error) {
	j := t.job
	opts := value.DictOf("id", j.Minion.ID(), "saltenv", j.Opt("saltenv"), "pillarenv", j.Opt("pillarenv"), "grains", j.Minion.Grains())
	reply, err := j.Minion.Master().Request(ctx, "_master_tops", value.DictOf("opts", opts))
	if err != nil {
		return nil, fmt.Errorf("asking for master_tops: %w", err)
	}
	external, _ := reply.(*value.Dict)
	for env, list := range external.All() {
		if pinned != "" && env != pinned {
			continue
		}
		items, _ := value.Items(list)
		group := selection.Group(value.Str(env))
		first, second := group.Names, state.Texts(items)
		if value.Truthy(j.Opt("master_tops_first")) {
			first, second = second, first
		}
		group.Names = slices.Concat(first, slices.DeleteFunc(second, func(name string) bool { return slices.Contains(first, name) }))
	}
	return selection, nil
}
