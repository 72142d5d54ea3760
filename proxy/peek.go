package proxy

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"saltgate/internal/value"
	"saltgate/proxy/config"
	"saltgate/proxy/master"
)

// ErrNoKey means that a proxy has never run with a configuration.
var ErrNoKey = errors.New("the proxy has no key yet")

// Peek is a link that asks for pillars with a proxy's keys, and takes no jobs.
type Peek struct {
	link *master.Link
	own  *config.Config
}

// NewPeek connects as the proxy id, until ctx ends. It makes no key.
func NewPeek(ctx context.Context, cfg *config.Config, id string, log *slog.Logger) (*Peek, error) {
	opts := linkOptions(cfg, id)
	if _, err := os.Stat(filepath.Join(opts.PKIDir, "minion.pem")); errors.Is(err, os.ErrNotExist) {
		return nil, ErrNoKey
	}
	opts.Log = log
	link, err := master.New(opts)
	if err != nil {
		return nil, err
	}
	go link.Run(ctx, func(*master.Publication) {})
	return &Peek{link, cfg}, nil
}

// Pillar returns the pillar of the proxy, or of a member of its pool.
func (p *Peek) Pillar(ctx context.Context, id string, cfg *config.Config, grains *value.Dict) (*value.Dict, error) {
	session, err := p.link.Session(id, master.SessionOptions{PKIDir: keyDir(p.own, cfg, id)})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	if err := session.SignIn(ctx); err != nil {
		return nil, err
	}
	return session.Pillar(ctx, master.PillarRequest{Grains: grains, SaltEnv: cfg.Text("saltenv"), PillarEnv: cfg.Text("pillarenv"), Transient: true})
}
