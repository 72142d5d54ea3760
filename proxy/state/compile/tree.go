// Package compile turns a tree of SLS files into a plan: from the top file to
// high data, and from high data to chunks in the order that they run.
package compile

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/call"
	"saltgate/proxy/render"
	"saltgate/proxy/state"
)

// Errors is what is wrong with a tree. Salt returns it as a list.
type Errors []string

func (e Errors) Error() string { return strings.Join(e, "\n") }

func (e *Errors) add(format string, args ...any) { *e = append(*e, fmt.Sprintf(format, args...)) }

// orNil keeps an empty list from being an error.
func (e Errors) orNil() error {
	if len(e) == 0 {
		return nil
	}
	return e
}

// Tree is the master's state tree as one job renders it.
type Tree struct {
	job *call.Job
	// settings is the master's options about states.
	settings *value.Dict
	// names holds the SLS names of each environment that was listed.
	names map[string][]string
}

// Open asks for the master's settings, and gives the scope j those about
// rendering. Its pillar and options are what the tree's templates see.
func Open(ctx context.Context, j *call.Job) (*Tree, error) {
	settings, err := j.Files().MasterOpts(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading the master's state settings: %w", err)
	}
	render.UseMasterOptions(j, settings)
	return &Tree{job: j.Fork(), settings: settings, names: map[string][]string{}}, nil
}

// Setting returns one of the master's options about states, or else the minion's.
func (t *Tree) Setting(name string) value.Value {
	if v, ok := t.settings.Field(name); ok {
		return v
	}
	return t.job.Opt(name)
}

// Envs returns every environment: base, the master's file_roots, then the other backends'.
func (t *Tree) Envs(ctx context.Context) ([]string, error) {
	served, err := t.job.Files().Envs(ctx)
	return distinct(slices.Concat([]string{"base"}, state.Texts(t.settings.Sub("file_roots").Keys()), slices.Sorted(slices.Values(served)))), err
}

func (t *Tree) hasEnv(ctx context.Context, env string) (bool, error) {
	if env == "base" {
		return true, nil
	}
	envs, err := t.Envs(ctx)
	return slices.Contains(envs, env) || slices.Contains(envs, "__env__"), err
}

// Names returns the SLS names of an environment, in order. The caller must not change them.
func (t *Tree) Names(ctx context.Context, env string) ([]string, error) {
	if _, listed := t.names[env]; !listed {
		paths, err := t.job.Files().List(ctx, env)
		if err != nil {
			return nil, err
		}
		var names []string
		for _, path := range paths {
			if stem, ok := strings.CutSuffix(path, ".sls"); ok {
				names = append(names, strings.ReplaceAll(strings.TrimSuffix(stem, "/init"), "/", "."))
			}
		}
		slices.Sort(names)
		t.names[env] = slices.Compact(names)
	}
	return t.names[env], nil
}

// expand returns the SLS names that a glob matches. A plain name, which needs
// no listing, and a glob that matches nothing stand for themselves.
func (t *Tree) expand(ctx context.Context, env, pattern string) ([]string, error) {
	if !isGlob(pattern) {
		return []string{pattern}, nil
	}
	names, err := t.Names(ctx, env)
	if err != nil {
		return nil, err
	}
	glob := pyre.CompileGlob(pattern)
	matched := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !glob.Match(name) })
	if len(matched) == 0 {
		return []string{pattern}, nil
	}
	return matched, nil
}

// find returns the file of an SLS name, or an error that is fs.ErrNotExist.
func (t *Tree) find(ctx context.Context, env, sls string) (render.Template, error) {
	stem := strings.ReplaceAll(sls, ".", "/")
	file, err := t.read(ctx, env, stem+".sls")
	if errors.Is(err, fs.ErrNotExist) {
		file, err = t.read(ctx, env, stem+"/init.sls")
	}
	file.SLS = sls
	return file, err
}

func (t *Tree) read(ctx context.Context, env, path string) (render.Template, error) {
	file, err := t.job.Files().Get(ctx, env, path)
	return render.Template{Source: file.Data, Path: path, Env: env}, err
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?[]") }

// distinct drops the later of equal elements, in place.
func distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return slices.DeleteFunc(items, func(item T) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

// text returns a string, and "" for any other value.
func text(v value.Value) string {
	s, _ := v.(string)
	return s
}
