package roster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/master"
	"saltgate/proxy/state"
)

// maxFolderDepth stops a listing at links that lead round in a circle.
const maxFolderDepth = 40

// files serves folders as a master's file server does. Each file is read once.
type files struct {
	// roots maps each environment to its folders.
	roots, masterOpts *value.Dict
	// unusable, if set, answers every request for a file.
	unusable error
	ignore   func(path string) bool
	answers  sync.Map
}

func newFiles(roots, masterOpts *value.Dict) *files {
	opts := masterOpts.Clone()
	opts.Set("file_roots", roots)
	return &files{roots: roots, masterOpts: opts, ignore: func(string) bool { return false }}
}

// ignoring returns the test of file_ignore_glob and file_ignore_regex.
func ignoring(globs, expressions []string) (func(path string) bool, error) {
	var compiled []*pyre.Regexp
	for _, expression := range expressions {
		re, err := pyre.Compile(expression, 0)
		if err != nil {
			return nil, fmt.Errorf("file_ignore_regex: %w", err)
		}
		compiled = append(compiled, re)
	}
	return func(path string) bool {
		return slices.ContainsFunc(globs, func(glob string) bool { return pyre.Fnmatch(path, glob) }) ||
			slices.ContainsFunc(compiled, func(re *pyre.Regexp) bool {
				match, _ := re.Search(path)
				return match != nil
			})
	}, nil
}

func once[T any](f *files, key [3]string, ask func() (T, error)) (none T, _ error) {
	if f.unusable != nil {
		return none, f.unusable
	}
	answer, _ := f.answers.LoadOrStore(key, sync.OnceValues(ask))
	return answer.(func() (T, error))()
}

func (f *files) folders(env string) (folders []string) {
	listed, known := f.roots.Field(env)
	if !known && filepath.IsLocal(env) {
		listed = f.roots.At("__env__")
	}
	for _, pattern := range state.Texts(state.ListOf(listed)) {
		matches, _ := filepath.Glob(strings.ReplaceAll(pattern, "__env__", env))
		folders = append(folders, matches...)
	}
	return folders
}

func (f *files) Get(_ context.Context, env, name string) (master.File, error) {
	return once(f, [3]string{"get", env, name}, func() (master.File, error) {
		for _, folder := range f.folders(env) {
			if !filepath.IsLocal(name) || f.ignore(filepath.Join(folder, name)) {
				continue
			}
			data, err := os.ReadFile(filepath.Join(folder, name))
			if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.EISDIR) && !errors.Is(err, syscall.ENOTDIR) {
				return master.File{Data: string(data), Hash: fmt.Sprintf("%x", sha256.Sum256(data)), HashType: "sha256"}, err
			}
		}
		return master.File{}, fmt.Errorf("salt://%s in saltenv %s: %w", name, env, fs.ErrNotExist)
	})
}

func (f *files) List(_ context.Context, env string) ([]string, error) {
	return once(f, [3]string{"list", env}, func() (all []string, err error) {
		for _, folder := range f.folders(env) {
			if all, err = f.walk(all, folder, ""); err != nil {
				return nil, err
			}
		}
		slices.Sort(all)
		return slices.Compact(all), nil
	})
}

// walk adds the files below a folder. Like Salt, and unlike fs.WalkDir, it follows links.
func (f *files) walk(all []string, root, below string) ([]string, error) {
	if strings.Count(below, "/") > maxFolderDepth {
		return nil, fmt.Errorf("%s: folders are nested past the limit of %d levels", filepath.Join(root, below), maxFolderDepth)
	}
	entries, err := os.ReadDir(filepath.Join(root, below))
	for _, entry := range entries {
		name := path.Join(below, entry.Name())
		switch info, statErr := os.Stat(filepath.Join(root, name)); {
		case statErr != nil || f.ignore(name):
		case !info.IsDir():
			all = append(all, name)
		default:
			if all, err = f.walk(all, root, name); err != nil {
				return nil, err
			}
		}
	}
	return all, err
}

func (f *files) Envs(context.Context) ([]string, error) { return state.Texts(f.roots.Keys()), nil }

func (f *files) MasterOpts(context.Context) (*value.Dict, error) { return f.masterOpts, nil }
