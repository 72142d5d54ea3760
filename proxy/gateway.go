// Package proxy is the gateway: it owns the link to the master and the set of
// minions, and hands each job to those that it targets.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"saltgate/internal/value"
	"saltgate/proxy/config"
	"saltgate/proxy/master"
	"saltgate/proxy/minion"
	"saltgate/proxy/traps"
)

// Options describe a gateway.
type Options struct {
	// ID is the proxy's own: a device's, or a control proxy's.
	ID     string
	Config *config.Config
	Pool   *minion.Pool
	// OnRequest, if set, hears of each request to the master.
	OnRequest func(cmd string, took time.Duration, err error)
}

// Gateway is one process's minions.
type Gateway struct {
	id   string
	pool *minion.Pool
	log  *slog.Logger
	link *master.Link
	// traps is nil unless saltgate:trap_listen is set.
	traps *traps.Listener
	// config is the proxy's own. Its members' are made from it.
	config atomic.Pointer[config.Config]
	own    *member

	// all is the proxy's own minion and then its pool's. It is replaced, never changed.
	all atomic.Pointer[[]*member]
	// mu orders the changes to the pool.
	mu sync.Mutex
	// leaving holds the members that are still finishing their jobs.
	leaving  map[string]*member
	stopping bool
	// work counts the goroutines that serve members and their jobs.
	work sync.WaitGroup
	// fatal takes the reason why the process cannot go on.
	fatal chan error
}

// New returns a gateway that has not connected yet.
func New(opts Options) (*Gateway, error) {
	g := &Gateway{id: opts.ID, pool: opts.Pool, log: opts.Pool.Log, leaving: map[string]*member{}, fatal: make(chan error, 1)}
	g.config.Store(opts.Config)
	link := linkOptions(opts.Config, opts.ID)
	link.Log, link.OnRequest, link.OnConnect = g.log, opts.OnRequest, g.connected
	var err error
	if g.link, err = master.New(link); err != nil {
		return nil, err
	}
	if address := opts.Config.Saltgate.TrapListen; address != "" && address != "off" {
		if g.traps, err = traps.Listen(address, opts.ID, g.log); err != nil {
			return nil, err
		}
	}
	if g.own = g.newMember(opts.ID); g.own.minion == nil {
		g.traps.Close()
		return nil, g.own.reason()
	}
	g.all.Store(&[]*member{g.own})
	return g, nil
}

// Run serves until ctx ends, and then lets running jobs finish and return, within the limit.
func (g *Gateway) Run(ctx context.Context) (err error) {
	linkCtx, closeLink := context.WithCancel(context.Background())
	var link sync.WaitGroup
	link.Go(func() { g.link.Run(linkCtx, g.deliver) })
	g.work.Go(func() { g.join(g.own) })
	// Ids in the configuration need not wait for the control proxy's key or pillar.
	if proxy, _ := g.config.Load().Opt("proxy").(*value.Dict); proxy.At("proxytype") == "deltaproxy" {
		if ids, err := minion.Members(proxy); err == nil {
			g.setMembers(ids)
		}
	}
	select {
	case <-ctx.Done():
	case err = <-g.fatal:
	}
	g.traps.Close()
	g.mu.Lock()
	g.stopping = true
	for _, m := range g.members() {
		g.work.Go(func() { g.retire(m) })
	}
	g.mu.Unlock()
	g.work.Wait()
	closeLink()
	link.Wait()
	return err
}

// Reload reads the configuration files and the proxy's own pillar again, and
// applies the difference. Whatever is broken leaves the old one running.
func (g *Gateway) Reload(ctx context.Context) error {
	var errs []error
	// The proxy's own files come first, and its members' are laid over them.
	for _, m := range g.members() {
		if m.minion == nil {
			continue
		}
		if err := m.minion.Reread(); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", m.id, err))
		}
	}
	return errors.Join(append(errs, g.own.minion.RefreshPillar(ctx))...)
}

// reread returns a minion's configuration as its files have it now.
func (g *Gateway) reread(id string) (*config.Config, error) {
	if id != g.id {
		return g.config.Load().Member(id)
	}
	cfg, err := g.config.Load().Reread(id)
	if err == nil {
		g.config.Store(cfg)
	}
	return cfg, err
}

// connected repeats the start events to a master whose subscription opens later, as Salt does.
func (g *Gateway) connected(ctx context.Context, again bool) {
	for _, m := range g.members() {
		if again && m.minion != nil {
			m.minion.Announce(ctx)
		}
	}
}

func (g *Gateway) members() []*member { return *g.all.Load() }

// Minion returns one of the gateway's minions, or nil.
func (g *Gateway) Minion(id string) *minion.Minion {
	for _, m := range g.members() {
		if m.id == id {
			return m.minion
		}
	}
	return nil
}
