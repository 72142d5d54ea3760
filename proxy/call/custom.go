package call

import (
	"context"
	"fmt"
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"
)

// The folders in which a master serves custom Python.
const (
	ModulesDir = "_modules"
	StatesDir  = "_states"
	grainsDir  = "_grains"
)

var virtualName = regexp.MustCompile(`(?m)^__virtualname__\s*=\s*["'](\w+)["']`)

// customFile is a Python file that a stock proxy would load.
type customFile struct {
	dir, path string
	// module is the name under which it would appear.
	module string
}

// Unavailable returns the error for a function (dir is ModulesDir) or state
// (StatesDir) that we lack, saying so if it is in a site's own Python.
func (j *Job) Unavailable(ctx context.Context, dir, name string) error {
	missing := &UnavailableError{Name: name, Reason: Instead(name)}
	for file, err := range j.customFiles(ctx) {
		if err == nil && file.dir == dir && file.module == Module(name) {
			missing.Reason = fmt.Sprintf("It is in salt://%s, and saltgate cannot run custom Python.", file.path)
			break
		}
	}
	return missing
}

// checkCustom refuses a commit while a template may have missed a custom grain,
// or run our function where the site has its own.
func (j *Job) checkCustom(ctx context.Context) error {
	ignored := j.Minion.Config().Saltgate.IgnoreCustom
	for file, err := range j.customFiles(ctx) {
		if err != nil {
			return fmt.Errorf("checking the master for custom Python before a commit: %w", err)
		}
		if slices.Contains(ignored, file.path) || file.dir != grainsDir && !j.Funcs.builtin[file.dir+"/"+file.module] {
			continue
		}
		return fmt.Errorf("commit refused: the master serves salt://%s, which saltgate cannot run, so this configuration could differ from Salt's; "+
			"if this minion does not depend on it, list %s under saltgate:ignore_custom", file.path, file.path)
	}
	return nil
}

func (j *Job) customFiles(ctx context.Context) iter.Seq2[customFile, error] {
	return func(yield func(customFile, error) bool) {
		envs, err := j.Files().Envs(ctx)
		if err != nil {
			yield(customFile{}, err)
		}
		for _, env := range envs {
			paths, err := j.Files().List(ctx, env)
			if err != nil {
				yield(customFile{}, err)
				return
			}
			first, _ := slices.BinarySearch(paths, "_")
			end, _ := slices.BinarySearch(paths, "`")
			for _, name := range paths[first:end] {
				dir, _, _ := strings.Cut(name, "/")
				if path.Ext(name) != ".py" || dir != ModulesDir && dir != StatesDir && dir != grainsDir {
					continue
				}
				source, err := j.Files().Get(ctx, env, name)
				if !yield(customFile{dir, name, moduleName(name, source.Data)}, err) {
					return
				}
			}
		}
	}
}

// moduleName returns the name under which Salt loads DIR/NAME.py or the package DIR/NAME/.
func moduleName(file, source string) string {
	if m := virtualName.FindStringSubmatch(source); m != nil {
		return m[1]
	}
	return strings.TrimSuffix(strings.Split(file, "/")[1], ".py")
}
