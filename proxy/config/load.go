package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/internal/yaml"
)

const (
	mainFile = "proxy"
	// maxIncludeDepth stops files that include each other.
	maxIncludeDepth = 10
)

// Load reads the configuration of the proxy id from dir: the file proxy, then
// proxy.d/*.conf, then proxy.d/ID/*.conf. An empty id is taken from the files.
func Load(dir, id string) (*Config, string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, "", err
	}
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil, "", fmt.Errorf("there is no folder %s; write `master: HOST` in %s, or name another folder with -c", dir, filepath.Join(dir, mainFile))
	}
	opts, err := ReadFiles(filepath.Join(dir, mainFile))
	if err != nil {
		return nil, "", err
	}
	if named := texts(opts.At("proxyid")); id == "" && len(named) == 1 {
		id = named[0]
	}
	var saved *value.Dict
	if id != "" {
		var written *value.Dict
		if written, saved, err = readOwn(dir, opts.At("default_include"), id); err != nil {
			return nil, "", err
		}
		opts.Update(written)
	}
	c, err := New(dir, opts)
	if err != nil {
		return nil, "", err
	}
	// Members have a device of their own, and never the jobs that were added to the control proxy.
	members := c.With(value.DictOf("proxy", nil))
	c = c.With(saved)
	c.members = members
	return c, id, nil
}

// Reread returns the proxy's configuration as its files have it now. What
// holds for the whole process must not have changed.
func (c *Config) Reread(id string) (*Config, error) {
	again, _, err := Load(c.Dir, id)
	if err != nil {
		return nil, err
	}
	for _, name := range poolWide {
		if name != "saltgate" && !value.Equal(again.Opt(name), c.Opt(name)) {
			return nil, fmt.Errorf("the option %s has changed, which needs a restart", name)
		}
	}
	return again, nil
}

// Member returns the configuration of a member of this proxy's pool.
func (c *Config) Member(id string) (*Config, error) {
	written, saved, err := readOwn(c.Dir, c.Opt("default_include"), id)
	if err != nil {
		return nil, err
	}
	for key, v := range written.All() {
		if name := value.Str(key); slices.Contains(poolWide, name) && !value.Equal(v, c.Opt(name)) {
			return nil, fmt.Errorf("%s: %s differs from the control proxy's, and a pool has only one", c.ownDir(id), name)
		}
	}
	written.Update(saved)
	return c.members.Checked(written)
}

// ReadFile returns the mapping in one YAML file, which need not exist.
func ReadFile(path string) (*value.Dict, error) { return readFile(path, os.ReadFile) }

// ReadFiles reads one of Salt's main files, which need not exist, and those that it includes.
func ReadFiles(path string) (*value.Dict, error) {
	opts, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	usual, named := opts.Field("default_include")
	if !named {
		usual = filepath.Base(path) + ".d/*.conf"
	}
	for _, patterns := range []value.Value{usual, opts.At("include")} {
		included, err := include(path, texts(patterns), 0)
		if err != nil {
			return nil, err
		}
		opts.Update(included)
	}
	return opts, nil
}

// readOwn reads a minion's own folder: what people wrote there, and what its jobs saved.
func readOwn(dir string, defaultInclude value.Value, id string) (written, saved *value.Dict, err error) {
	if err := CheckID(id); err != nil {
		return nil, nil, err
	}
	dir, pattern := ownFiles(dir, defaultInclude, id)
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	written, saved = value.NewDict(0), value.NewDict(0)
	for _, entry := range entries {
		if ok, _ := filepath.Match(pattern, entry.Name()); !ok || hidden(entry.Name()) {
			continue
		}
		into, read := written, os.ReadFile
		if i := slices.IndexFunc(savedFiles, func(s Saved) bool { return s.file == entry.Name() }); i >= 0 {
			into, read = saved, savedFiles[i].format.Load
		}
		if err := mergeFile(into, filepath.Join(dir, entry.Name()), read, 0); err != nil {
			return nil, nil, err
		}
	}
	// What was saved holds the jobs of the files beside it, as Salt merges them.
	for key, v := range saved.All() {
		if beside, ok := written.At(value.Str(key)).(*value.Dict); ok {
			if jobs, ok := v.(*value.Dict); ok {
				saved.Set(key, beside.Merged(jobs, false))
			}
		}
	}
	return written, saved, nil
}

func ownFiles(dir string, defaultInclude value.Value, id string) (folder, pattern string) {
	patterns := append(texts(defaultInclude), mainFile+".d/*.conf")
	folder, pattern = filepath.Split(resolve(dir, patterns[0]))
	return filepath.Join(folder, id), pattern
}

func (c *Config) ownDir(id string) string {
	dir, _ := ownFiles(c.Dir, c.Opt("default_include"), id)
	return dir
}

// Included returns the files that a pattern in the file from stands for.
func Included(from, pattern string) []string {
	paths, _ := filepath.Glob(resolve(filepath.Dir(from), pattern))
	return slices.DeleteFunc(paths, func(path string) bool { return pattern == "" || hidden(path) && !hidden(pattern) })
}

// include merges the files that match the patterns, in order.
func include(from string, patterns []string, depth int) (*value.Dict, error) {
	merged := value.NewDict(0)
	for _, pattern := range patterns {
		for _, path := range Included(from, pattern) {
			if err := mergeFile(merged, path, os.ReadFile, depth); err != nil {
				return nil, err
			}
		}
	}
	return merged, nil
}

func mergeFile(into *value.Dict, path string, read func(string) ([]byte, error), depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: files include each other past the limit of %d levels", path, maxIncludeDepth)
	}
	opts, err := readFile(path, read)
	if err != nil {
		return err
	}
	nested, err := include(path, texts(opts.At("include")), depth+1)
	if err != nil {
		return err
	}
	opts.Update(nested)
	into.Merge(opts, true)
	return nil
}

// readFile returns the mapping in a YAML file. A missing file is an empty one.
func readFile(path string, read func(string) ([]byte, error)) (*value.Dict, error) {
	text, err := read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	doc, err := yaml.Load(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	opts, ok := doc.(*value.Dict)
	if !ok && doc != nil {
		return nil, fmt.Errorf("%s must hold `key: value` lines, not a %s", path, value.TypeName(doc))
	}
	return opts.Clone(), nil
}

func resolve(dir, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// hidden reports a file that Python's glob passes over, such as an editor's lock.
func hidden(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
