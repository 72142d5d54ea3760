package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy/render"
	"saltgate/proxy/state"
	"saltgate/proxy/state/top"
	"saltgate/proxy/target"
)

// maxPillarIncludes is how deeply a pillar's files may include each other.
const maxPillarIncludes = 100

// pillarRun compiles one pillar.
type pillarRun struct {
	*Tree
	// rendered holds each file's data by environment and name, and optional those that may be missing.
	rendered map[[2]string]*value.Dict
	optional map[[2]string]bool
	faults   Errors
}

// Pillar reads the tree as a pillar tree, as a master does. pillarenv, unless
// empty, is the one environment to read. As in Salt, what went wrong is listed under "_errors".
func (t *Tree) Pillar(ctx context.Context, pillarenv string) (*value.Dict, error) {
	r := &pillarRun{Tree: t, rendered: map[[2]string]*value.Dict{}, optional: map[[2]string]bool{}}
	pillar := value.NewDict(0)
	selection, err := r.selection(ctx, pillarenv)
	if err != nil {
		r.faults.add("Rendering Primary Top file failed, render error:\n%v", err)
	}
	order := state.Texts(state.ListOf(t.Setting("env_order")))
	slices.SortStableFunc(selection, func(a, b top.Group) int {
		// An environment that is not listed has the index -1, and comes last.
		return cmp.Compare(uint(slices.Index(order, a.Env)), uint(slices.Index(order, b.Env)))
	})
	for _, group := range selection {
		for _, pattern := range distinct(group.Names) {
			for _, data := range r.matching(ctx, group.Env, pattern, nil, 0) {
				MergePillar(pillar, data, t.Setting)
			}
		}
	}
	if len(r.faults) > 0 {
		pillar.Set("_errors", value.ListOf(r.faults))
	}
	return pillar, context.Cause(ctx)
}

func (r *pillarRun) selection(ctx context.Context, pillarenv string) (top.Selection, error) {
	envs, err := r.Envs(ctx)
	if err != nil {
		return nil, err
	}
	if pillarenv != "" {
		envs = []string{pillarenv}
	}
	// Unlike in a state tree, a later top file replaces an earlier one's entry for the same target.
	merged := value.NewDict(0)
	for _, env := range envs {
		file, err := r.read(ctx, env, "top.sls")
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			err = r.addTop(ctx, merged, file, 0)
		}
		if err != nil {
			return nil, err
		}
	}
	for env, rules := range merged.All() {
		merged.Set(env, r.ordered(value.Str(env), rules.(*value.Dict)))
	}
	whole, err := top.Merge([]top.File{{Env: "base", Data: merged}}, "merge", "")
	if err != nil {
		return nil, err
	}
	nodegroups, _ := r.Setting("nodegroups").(*value.Dict)
	subject := target.Subject{ID: r.job.Minion.ID(), Grains: r.job.Minion.Grains()}
	return whole.Select(top.Query{Subject: subject, Nodegroups: nodegroups, Only: pillarenv, Log: r.job.Log()})
}

func (r *pillarRun) addTop(ctx context.Context, merged *value.Dict, file render.Template, depth int) error {
	data, err := r.mapping(ctx, file, depth)
	if err != nil {
		return err
	}
	includes, _ := data.Delete("include")
	for env, v := range data.All() {
		rules, ok := v.(*value.Dict)
		if !ok {
			return fmt.Errorf("%s: the environment %s must map targets to lists", file.Path, value.Str(env))
		}
		all := merged.Sub(value.Str(env)).Clone()
		all.Update(rules)
		merged.Set(value.Str(env), all)
	}
	for _, name := range state.ListOf(includes) {
		included, err := r.find(ctx, file.Env, value.Str(name))
		if err == nil {
			err = r.addTop(ctx, merged, included, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ordered sorts an environment's targets by their order option, and notes which files may be missing.
func (r *pillarRun) ordered(env string, rules *value.Dict) *value.Dict {
	option := func(expression value.Value, name string) (v value.Value) {
		list, _ := rules.Get(expression)
		for _, item := range state.ListOf(list) {
			if options, ok := item.(*value.Dict); ok && options.Has(name) {
				v = options.At(name)
			}
		}
		return v
	}
	order := func(expression value.Value) int {
		n, _ := strconv.Atoi(value.Str(option(expression, "order")))
		return n
	}
	sorted := value.NewDict(rules.Len())
	for _, expression := range slices.SortedStableFunc(slices.Values(rules.Keys()), func(a, b value.Value) int { return cmp.Compare(order(a), order(b)) }) {
		list, _ := rules.Get(expression)
		sorted.Set(expression, list)
		for _, name := range state.ListOf(list) {
			if value.Truthy(option(expression, "ignore_missing")) {
				r.optional[[2]string{env, text(name)}] = true
			}
		}
	}
	return sorted
}

// mapping renders a file that must give a mapping, or nothing.
func (r *pillarRun) mapping(ctx context.Context, file render.Template, depth int) (*value.Dict, error) {
	if depth > maxPillarIncludes {
		return nil, fmt.Errorf("%s: files include each other past the limit of %d levels", file.Path, maxPillarIncludes)
	}
	rendered, err := render.Data(ctx, r.job.Fork(), file)
	data, ok := rendered.(*value.Dict)
	if err == nil && !ok && value.Truthy(rendered) {
		err = fmt.Errorf("%s does not render to a dictionary", file.Path)
	}
	return data.Clone(), err
}

// matching returns the data of each file that a name or glob stands for.
func (r *pillarRun) matching(ctx context.Context, env, pattern string, defaults *value.Dict, depth int) (all []*value.Dict) {
	names, err := r.expand(ctx, env, pattern)
	if err != nil {
		r.faults.add("%v", err)
	}
	for _, sls := range names {
		key := [2]string{env, sls}
		if _, done := r.rendered[key]; !done || depth == 0 {
			r.rendered[key] = r.load(ctx, env, sls, defaults, depth)
		}
		all = append(all, r.rendered[key])
	}
	return all
}

// load renders one file, and merges in those that it includes.
func (r *pillarRun) load(ctx context.Context, env, sls string, defaults *value.Dict, depth int) *value.Dict {
	file, err := r.find(ctx, env, sls)
	if errors.Is(err, fs.ErrNotExist) {
		if !r.optional[[2]string{env, sls}] {
			r.faults.add("Specified SLS '%s' in environment '%s' is not available on the salt master", sls, env)
		}
		return nil
	}
	var own *value.Dict
	if file.Context = defaults.Copy(); err == nil {
		own, err = r.mapping(ctx, file, depth)
	}
	if err != nil {
		r.faults.add("Rendering SLS '%s' failed, render error:\n%v", sls, err)
		return nil
	}
	listed, _ := own.Delete("include")
	includes, isList := value.Items(listed)
	if listed != nil && !isList {
		r.faults.add("Include Declaration in SLS '%s' is not formed as a list", sls)
	}
	// A file that includes this one in turn gets its own keys.
	r.rendered[[2]string{env, sls}] = own
	var layers []*value.Dict
	for _, entry := range includes {
		layers = append(layers, r.included(ctx, file, entry, depth)...)
	}
	if value.Truthy(r.Setting("pillar_includes_override_sls")) {
		layers = append([]*value.Dict{own}, layers...)
	} else {
		layers = append(layers, own)
	}
	merged := value.NewDict(0)
	for _, layer := range layers {
		MergePillar(merged, layer, r.Setting)
	}
	return merged
}

// included returns the data of one entry of an include: a name, or {name: {defaults, key}}.
func (r *pillarRun) included(ctx context.Context, from render.Template, entry value.Value, depth int) []*value.Dict {
	var options *value.Dict
	if named, ok := entry.(*value.Dict); ok && named.Len() > 0 {
		entry = named.Keys()[0]
		options = named.Sub(value.Str(entry))
	}
	name := strings.ReplaceAll(value.Str(entry), "/", ".")
	if strings.HasPrefix(name, ".") {
		folder := from.Path[:max(strings.LastIndex(from.Path, "/"), 0)]
		name = strings.TrimPrefix(strings.ReplaceAll(folder, "/", ".")+name, ".")
	}
	all := r.matching(ctx, from.Env, name, options.Sub("defaults"), depth+1)
	for i := range all {
		for _, key := range slices.Backward(strings.Split(text(options.At("key")), ":")) {
			if key != "" && all[i].Len() > 0 {
				all[i] = value.DictOf(key, all[i])
			}
		}
	}
	return all
}

// MergePillar lays a copy of data over a pillar, by the options about merging.
func MergePillar(pillar, data *value.Dict, opt func(name string) value.Value) {
	if opt("pillar_source_merging_strategy") == "overwrite" {
		pillar.Update(data.Copy())
	} else {
		pillar.Merge(data.Copy(), value.Truthy(opt("pillar_merge_lists")))
	}
}
