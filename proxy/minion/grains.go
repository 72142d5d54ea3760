package minion

import (
	"context"
	"errors"
	"slices"

	"saltgate/internal/pyre"
	"saltgate/internal/value"
	"saltgate/proxy/config"
)

// compose lays the sources of grains over each other in Salt's order.
func (m *Minion) compose(s *state) *value.Dict {
	all := m.pool.HostGrains.Clone()
	all.Update(value.DictOf("id", m.opts.ID, "master", s.files.Opt("master")))
	lay := func(layer *value.Dict) {
		if s.files.Flag("grains_deep_merge") {
			all = all.Merged(layer.Copy(), false)
		} else {
			all.Update(layer)
		}
	}
	lay(s.set)
	lay(s.facts.grains)
	lay(s.spec.Grains)
	if blocked := s.files.Texts("grains_blacklist"); len(blocked) > 0 {
		for _, name := range all.Keys() {
			if slices.ContainsFunc(blocked, func(pattern string) bool { return blocks(pattern, value.Str(name)) }) {
				all.Delete(name)
			}
		}
	}
	static, _ := s.files.Opt("grains").(*value.Dict)
	lay(static)
	return all.Clone() // It is kept, and a clone has no room to spare.
}

// blocks reads a pattern as a glob, and as a regular expression.
func blocks(pattern, name string) bool {
	if pyre.Fnmatch(name, pattern) {
		return true
	}
	re, err := pyre.Compile(pattern, 0)
	if err != nil {
		return false
	}
	match, _ := re.FullMatch(name)
	return match != nil
}

// SomeGrains returns those of the named grains that the minion has.
func (m *Minion) SomeGrains(names []string) *value.Dict {
	some := value.NewDict(len(names))
	for _, name := range names {
		if v, ok := m.Grains().Field(name); ok {
			some.Set(name, v)
		}
	}
	return some
}

// EditGrains changes the grains that users have set, in their file and in the minion.
func (m *Minion) EditGrains(edit func(set *value.Dict)) error {
	return m.update(func(next *state) error {
		// People edit that file too.
		set, err := next.files.ReadSaved(m.opts.ID, config.Grains)
		if err != nil {
			return err
		}
		edit(set)
		next.set = set.Copy()
		made := m.compose(next)
		for name, v := range set.All() {
			if shown, _ := made.Get(name); !value.Equal(shown, v) && !next.files.Flag("grains_deep_merge") {
				m.Log().Warn("a grain that was set is hidden by the device's or the configuration's", "grain", value.Str(name))
			}
		}
		return next.files.Save(m.opts.ID, config.Grains, set)
	})
}

// RefreshGrains reads the minion's files and its device's facts again. A
// device that is down keeps its last facts.
func (m *Minion) RefreshGrains(ctx context.Context) error {
	if err := m.rereadFiles(); err != nil {
		return err
	}
	err := m.factsTurn.do(ctx, func() error { return m.readFacts(ctx) })
	if err != nil && ctx.Err() == nil && !errors.Is(err, errControl) {
		m.Log().Warn("the device's facts could not be read, so the last ones stay", "error", err)
	}
	return context.Cause(ctx)
}

func (m *Minion) rereadFiles() error {
	return m.update(func(next *state) (err error) {
		if m.opts.Reread != nil {
			if next.files, err = m.opts.Reread(); err != nil {
				return err
			}
			next.config = withPillar(next.files, next.pillar)
		}
		next.set, err = next.files.ReadSaved(m.opts.ID, config.Grains)
		return err
	})
}
