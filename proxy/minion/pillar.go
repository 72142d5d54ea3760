package minion

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"saltgate/internal/value"
	"saltgate/pillar"
	"saltgate/proxy/config"
	"saltgate/proxy/master"
)

var (
	errNoPillar = errors.New("the pillar has not come from the master yet")
	errControl  = errors.New("this is a control proxy, which has no device; target the members of its pool")
)

// CompilePillar asks the master for a pillar without keeping it.
func (m *Minion) CompilePillar(ctx context.Context, req master.PillarRequest) (*value.Dict, error) {
	s := m.now.Load()
	req.Grains = cmp.Or(req.Grains, s.grains)
	req.SaltEnv = cmp.Or(req.SaltEnv, s.files.Text("saltenv"))
	req.PillarEnv = cmp.Or(req.PillarEnv, s.files.Text("pillarenv"))
	if s.files.Flag("pillarenv_from_saltenv") {
		req.PillarEnv = cmp.Or(req.PillarEnv, req.SaltEnv)
	}
	req.Extra = cmp.Or(req.Extra, m.forExternalPillars(s.files))
	return m.opts.Master.Pillar(ctx, req)
}

// forExternalPillars returns the options that pass_to_ext_pillars names.
func (m *Minion) forExternalPillars(files *config.Config) (extra *value.Dict) {
	for _, path := range files.Texts("pass_to_ext_pillars") {
		if v, ok := value.Lookup(files.Opts(m.opts.ID), path, ":"); ok {
			for _, key := range slices.Backward(strings.Split(path, ":")) {
				v = value.DictOf(key, v)
			}
			extra = extra.Merged(v.(*value.Dict), true)
		}
	}
	return extra
}

// RefreshPillar replaces the pillar, and applies what changed in it. A broken
// one is an error, and replaces only one that was no better.
func (m *Minion) RefreshPillar(ctx context.Context) error {
	err := m.fetchPillar(ctx)
	if m.now.Load().device != nil {
		m.learnSoon()
	}
	return err
}

// Reread reads the minion's files again, and applies them to the pillar that it has.
func (m *Minion) Reread() error {
	before := m.now.Load().files
	if err := m.rereadFiles(); err != nil || !m.Started() {
		return err
	}
	// Jobs and beacons that were added but not saved stay, unless the files' own have changed.
	if after := m.now.Load().files; !value.Equal(before.Opt("schedule"), after.Opt("schedule")) || !value.Equal(before.Opt("beacons"), after.Opt("beacons")) {
		m.loadOwnServices()
	}
	err := m.pillarTurn.do(m.life, func() error {
		s := m.now.Load()
		if !s.facts.pillared {
			return m.usePillar(s.pillar, facts{})
		}
		return m.usePillar(s.pillar, s.facts)
	})
	if m.now.Load().device != nil {
		m.learnSoon() // The files may name another device.
	}
	return err
}

func (m *Minion) fetchPillar(ctx context.Context) error {
	return m.pillarTurn.do(ctx, func() error {
		asked := m.now.Load()
		data, err := m.CompilePillar(ctx, master.PillarRequest{Grains: asked.grains})
		if err != nil {
			return fmt.Errorf("fetching the pillar: %w", err)
		}
		return m.usePillar(data, asked.facts)
	})
}

// usePillar applies a pillar that was compiled with the given facts. The caller has pillarTurn.
func (m *Minion) usePillar(data *value.Dict, with facts) error {
	var members []string
	err := m.update(func(next *state) (err error) {
		members, err = m.apply(next, data, with)
		return err
	})
	if err != nil {
		return fmt.Errorf("the old pillar stays, since the new one is broken: %w", err)
	}
	m.loadPillarServices()
	now := m.now.Load()
	if now.control {
		m.opts.OnMembers(members)
		return nil
	}
	if m.opts.OnSpec != nil {
		m.opts.OnSpec(now.spec)
	}
	return now.fault
}

// apply puts a pillar, compiled with the given facts, into the next state.
func (m *Minion) apply(next *state, data *value.Dict, with facts) (members []string, err error) {
	proxy := ProxyMapping(next.files, data)
	control := proxy.At("proxytype") == "deltaproxy"
	var spec pillar.Spec
	if control {
		members, err = m.members(proxy)
	} else {
		spec, err = DeviceSpec(next.files, proxy, m.pool.Platforms)
	}
	unrendered := RenderErrors(data)
	if working := next.device != nil || next.control; working && (err != nil || unrendered != nil && RenderErrors(next.pillar) == nil) {
		return nil, errors.Join(unrendered, err)
	}
	if next.device != nil && control || next.control && !control {
		return nil, errors.New("proxytype changes to or from deltaproxy, which needs a restart")
	}
	next.pillar, next.config = data, withPillar(next.files, data)
	switch {
	case err != nil:
		next.fault = fmt.Errorf("%s has no device: %w", m.opts.ID, errors.Join(unrendered, err))
		return nil, nil
	case control:
		next.control, next.fault = true, errControl
		return members, nil
	}
	if next.facts.of != identity(spec) {
		next.facts = facts{}
	}
	next.facts.pillared = next.facts.of != "" && with.of == next.facts.of && value.Equal(with.steady(), next.facts.steady())
	return nil, m.attach(next, spec)
}

func (m *Minion) members(proxy *value.Dict) ([]string, error) {
	if m.opts.OnMembers == nil {
		return nil, errors.New("a pool's member cannot be a control proxy too")
	}
	return Members(proxy)
}

// withPillar applies proxy_merge_pillar_in_opts.
func withPillar(files *config.Config, data *value.Dict) *config.Config {
	if !files.Flag("proxy_merge_pillar_in_opts") {
		return files
	}
	merged := value.NewDict(data.Len())
	for key, v := range data.All() {
		// The pillar may not move the minion, or its files.
		if name := value.Str(key); !slices.Contains([]string{"master", "saltgate", "root_dir", "cachedir", "default_include"}, name) {
			merged.Set(key, value.Copy(files.Opt(name)))
			merged.Merge(value.DictOf(key, v), files.Flag("proxy_deep_merge_pillar_in_opts"))
		}
	}
	return files.With(merged)
}
