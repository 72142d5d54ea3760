// Package roster runs jobs with no master: on the hosts of a salt-ssh roster,
// with files and pillar from local folders.
package roster

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/proxy"
	"saltgate/proxy/config"
	"saltgate/proxy/minion"
	"saltgate/proxy/state"
)

// Site is what a master's configuration folder describes.
type Site struct {
	// Options are the master's, as its files have them.
	Options *value.Dict
	// Config is what every host's configuration starts from.
	Config *config.Config

	pool           *minion.Pool
	files, pillars *files
	// pillarFault is why no pillar can be whole.
	pillarFault error
	// desk lends a minion's empty parts to work that has no device.
	desk *minion.Minion
}

// inherited reports whether hosts take one of the master's options as their own.
func inherited(name string) bool {
	return slices.Contains([]string{
		"saltgate", "root_dir", "renderer", "allow_undefined", "failhard", "test", "nodegroups", "saltenv", "pillarenv",
		"pillarenv_from_saltenv", "env_order", "default_top", "top_file_merging_strategy", "hash_type", "features", "use_superseded",
	}, name) || slices.ContainsFunc([]string{"jinja_", "state_", "renderer_", "pillar_"}, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Open reads the master's configuration in dir, which need not exist, and lays overrides over it.
func Open(dir string, overrides *value.Dict, log *slog.Logger) (*Site, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	s := &Site{}
	if s.Options, err = config.ReadFiles(filepath.Join(dir, "master")); err != nil {
		return nil, err
	}
	s.Options.Update(overrides)
	shared := value.NewDict(0)
	for key, v := range s.Options.All() {
		if inherited(value.Str(key)) {
			shared.Set(key, v)
		}
	}
	own := shared.Merged(s.Options.Sub("ssh_minion_opts"), false)
	if s.Config, err = config.New(dir, own); err != nil {
		return nil, err
	}
	cache, err := s.cacheDir()
	if err != nil {
		return nil, err
	}
	s.Config = s.Config.With(value.DictOf("root_dir", "/", "cachedir", cache, "pki_dir", filepath.Join(cache, ".keys"), "default_include", filepath.Join(cache, "*.conf")))
	s.pool = proxy.NewPool(s.Config.Saltgate, log)
	// A host's grains are all its own.
	s.pool.HostGrains = value.DictOf("saltversion", s.pool.HostGrains.At("saltversion"), "saltversioninfo", s.pool.HostGrains.At("saltversioninfo"))
	if s.desk, err = minion.New(s.pool, minion.Options{ID: "local", Config: s.Config, Brief: true}); err != nil {
		return nil, err
	}
	return s, s.openTrees(shared)
}

// path returns one of the master's paths under its root_dir.
func (s *Site) path(option, usual string) string {
	return s.Config.With(value.DictOf("root_dir", cmp.Or(s.Options.At("root_dir"), "/"), option, cmp.Or(s.Options.At(option), value.Value(usual)))).Path(option)
}

// cacheDir is inside the master's, or the user's own if the configuration names none.
func (s *Site) cacheDir() (string, error) {
	if s.Options.Has("cachedir") || s.Options.Has("root_dir") {
		return filepath.Abs(filepath.Join(s.path("cachedir", "/var/cache/salt/master"), "saltgate"))
	}
	cache, err := os.UserCacheDir()
	return filepath.Join(cache, "saltgate", "hosts"), err
}

func (s *Site) openTrees(shared *value.Dict) (err error) {
	roots := func(option, usual string) *value.Dict {
		return cmp.Or(s.Options.Sub(option), value.DictOf("base", value.NewList(usual)))
	}
	s.files, s.pillars = newFiles(roots("file_roots", "/srv/salt"), shared), newFiles(roots("pillar_roots", "/srv/pillar"), shared)
	for _, backend := range s.texts("fileserver_backend") {
		if backend != "roots" {
			s.files.unusable = fmt.Errorf("fileserver_backend %s is not supported without a master; check the files out into file_roots", backend)
		}
	}
	for _, option := range []string{"ext_pillar", "decrypt_pillar", "pillar_opts"} {
		if value.Truthy(s.Options.At(option)) {
			s.pillarFault = fmt.Errorf("the master's configuration has %s, which saltgate cannot read, so the pillar would have gaps", option)
		}
	}
	if strategy := s.Config.Text("pillar_source_merging_strategy"); !slices.Contains([]string{"smart", "recurse", "overwrite"}, strategy) {
		s.pillarFault = fmt.Errorf("pillar_source_merging_strategy %s is not supported; use smart, recurse or overwrite", strategy)
	}
	s.files.ignore, err = ignoring(s.texts("file_ignore_glob"), s.texts("file_ignore_regex"))
	return err
}

func (s *Site) texts(option string) []string { return state.Texts(state.ListOf(s.Options.At(option))) }

// Roots returns the folders of the state tree and of the pillar tree.
func (s *Site) Roots() (states, pillars []string) {
	all := func(f *files) (folders []string) {
		for _, env := range f.roots.Keys() {
			folders = append(folders, f.folders(value.Str(env))...)
		}
		return folders
	}
	return all(s.files), all(s.pillars)
}
