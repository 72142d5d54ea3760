package check

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"sync"

	"golang.org/x/sync/errgroup"

	"saltgate/devices"
	"saltgate/drivers/transport/pin"
	"saltgate/internal/value"
	"saltgate/pillar"
	"saltgate/proxy/config"
	"saltgate/proxy/grains"
	"saltgate/proxy/minion"
	"saltgate/proxy/state"
)

// PillarSource compiles the pillar of a minion with the given configuration and grains.
type PillarSource func(ctx context.Context, id string, cfg *config.Config, grains *value.Dict) (*value.Dict, error)

// Logins tries devices as a gateway would, and changes nothing on them.
type Logins struct {
	Pool   *minion.Pool
	Pillar PillarSource
	// Done hears of each device, one at a time: nil, or why it would fail.
	Done func(id string, err error)

	mu sync.Mutex
	// tried holds the ids so far, since a second wrong password could lock an account.
	tried sync.Map
}

// Try logs in to the device of the proxy id, or to those of its pool.
func (l *Logins) Try(ctx context.Context, id string, cfg *config.Config) {
	if _, again := l.tried.LoadOrStore(id, true); again {
		return
	}
	members, err := l.try(ctx, id, cfg)
	if members == nil {
		l.done(id, err)
	}
	var group errgroup.Group
	group.SetLimit(cmp.Or(cfg.Saltgate.MaxLogins, devices.DefaultLogins))
	for _, member := range members {
		if _, again := l.tried.LoadOrStore(member, true); again {
			continue
		}
		group.Go(func() error {
			own, err := cfg.Member(member)
			if err == nil {
				_, err = l.try(ctx, member, own)
			}
			l.done(member, err)
			return nil
		})
	}
	_ = group.Wait()
}

func (l *Logins) done(id string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.Done(id, err)
}

// try logs in and reads the facts, or returns the members of a control proxy.
func (l *Logins) try(ctx context.Context, id string, cfg *config.Config) (members []string, err error) {
	known, err := minion.New(l.Pool, minion.Options{ID: id, Config: cfg})
	if err != nil {
		return nil, err
	}
	data, err := l.Pillar(ctx, id, cfg, known.Grains())
	if err != nil {
		return nil, err
	}
	proxy := minion.ProxyMapping(cfg, data)
	if proxy.At("proxytype") == "deltaproxy" {
		return minion.Members(proxy)
	}
	spec, err := minion.DeviceSpec(cfg, proxy, l.Pool.Platforms)
	if err != nil {
		return nil, errors.Join(minion.RenderErrors(data), err)
	}
	facts, err := readFacts(ctx, id, cfg, spec)
	if err != nil {
		return nil, errors.New(spec.Settings.Scrub(err.Error()))
	}
	// A master targets by the grains of the last pillar that it compiled, so leave it the whole ones.
	facts.Update(known.SomeGrains(staticGrains(cfg)))
	data, err = l.Pillar(ctx, id, cfg, known.Grains().Merged(facts, false))
	return nil, errors.Join(err, minion.RenderErrors(data))
}

func staticGrains(cfg *config.Config) (names []string) {
	static, _ := cfg.Opt("grains").(*value.Dict)
	return state.Texts(static.Keys())
}

// readFacts goes by a copy of the pinned keys, so that nothing is pinned.
func readFacts(ctx context.Context, id string, cfg *config.Config, spec pillar.Spec) (*value.Dict, error) {
	dir, err := os.MkdirTemp("", "saltgate-check")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	pins, err := pin.Set{Minion: id, Dir: cfg.StateDir(id)}.CopyTo(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	driver, err := spec.Platform.Open(ctx, spec.Settings, pins)
	if err != nil {
		return nil, err
	}
	defer driver.Close()
	return grains.Device(ctx, driver, spec)
}
