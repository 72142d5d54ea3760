// Package master is the link to one or several Salt masters, by version 3 of
// their ZeroMQ protocol. All the minions of a process share one subscription,
// one pool of request connections and one file cache for each master.
package master

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// The pause before reconnecting doubles between these. Jobs that are published
// meanwhile are lost, and an attempt costs next to nothing, so it stays short.
const (
	minReconnect = 100 * time.Millisecond
	maxReconnect = 2 * time.Second
)

// Link is a process's connection to its masters.
type Link struct {
	opts       Options
	encryption encryption
	signing    signing
	trust      *trust
	remotes    []*remote
	outbox     outbox
	seed       maphash.Seed

	// delivering makes publications from several masters take turns.
	delivering    sync.Mutex
	everConnected atomic.Bool

	mu       sync.Mutex
	sessions map[*Session]struct{}
	keyPairs map[string]*keyPair
	// changed is closed, and replaced, when a master's state changes.
	changed chan struct{}
}

// New checks the options and reads the key pair, making one if there is none.
// Nothing connects before Run.
func New(opts Options) (*Link, error) {
	l := &Link{
		opts: opts.withDefaults(), seed: maphash.MakeSeed(),
		sessions: map[*Session]struct{}{}, keyPairs: map[string]*keyPair{}, changed: make(chan struct{}),
	}
	var err error
	if l.encryption, err = parseEncryption(l.opts.EncryptionAlgorithm); err != nil {
		return nil, err
	}
	if l.signing, err = parseSigning(l.opts.SigningAlgorithm); err != nil {
		return nil, err
	}
	if l.trust, err = newTrust(&l.opts, l.signing); err != nil {
		return nil, err
	}
	if err := l.addRemotes(); err != nil {
		return nil, err
	}
	if _, err := l.keyPair(opts.PKIDir); err != nil {
		return nil, err
	}
	return l, nil
}

func (l *Link) addRemotes() error {
	dialer := &net.Dialer{KeepAlive: -1} // ZeroMQ's heartbeat is quicker.
	if source := l.opts.SourceIP; source != "" {
		ip := net.ParseIP(source)
		if ip == nil {
			return fmt.Errorf("source_address %q is not an IP address", source)
		}
		dialer.LocalAddr = &net.TCPAddr{IP: ip}
	}
	addresses := slices.Clone(l.opts.Masters)
	if len(addresses) == 0 {
		return errors.New("no master is configured")
	}
	if l.opts.Random {
		rand.Shuffle(len(addresses), func(i, j int) { addresses[i], addresses[j] = addresses[j], addresses[i] })
	}
	for i, address := range addresses {
		host, _, err := net.SplitHostPort(address)
		if err != nil {
			return fmt.Errorf("master: %w", err)
		}
		if slices.Index(addresses, address) == i {
			l.remotes = append(l.remotes, newRemote(l, host, address, dialer))
		}
	}
	return nil
}

func (l *Link) keyPair(dir string) (*keyPair, error) {
	l.mu.Lock()
	pair := l.keyPairs[dir]
	l.mu.Unlock()
	if pair != nil {
		return pair, nil
	}
	pair, err := loadKeyPair(dir, l.opts.KeySize)
	if err != nil {
		return nil, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.keyPairs[dir] = pair
	return pair, nil
}

// Run keeps the link up until ctx ends, and hands each verified publication to
// deliver, one at a time; deliver must not block. Sessions work only while Run
// does, so end it after the last job has returned.
func (l *Link) Run(ctx context.Context, deliver func(*Publication)) {
	var workers sync.WaitGroup
	if l.opts.Failover {
		workers.Go(func() { l.cycle(ctx, l.remotes, deliver) })
	} else {
		for i := range l.remotes {
			workers.Go(func() { l.cycle(ctx, l.remotes[i:i+1], deliver) })
		}
	}
	workers.Wait()
	for _, r := range l.remotes {
		r.pool.close()
	}
	if lost, _ := l.outbox.size(); lost > 0 {
		l.opts.Log.Error("stopping with returns that no master has taken; they are lost", "returns", lost)
	}
}

// cycle stays with one of remotes for as long as it serves, then tries the next.
func (l *Link) cycle(ctx context.Context, remotes []*remote, deliver func(*Publication)) {
	wait := minReconnect
	for {
		for _, r := range remotes {
			started := time.Now()
			err := r.serve(ctx, deliver)
			if ctx.Err() != nil {
				_ = r.setDown(errStopped) // The earlier cause no longer matters.
				return
			}
			if previous := r.setDown(err); previous == nil || previous.Error() != err.Error() {
				r.log.Error("cannot use the master; trying again. Check the option master, and that the master runs", "error", err)
			}
			if time.Since(started) > maxReconnect {
				wait = minReconnect
			}
		}
		if sleep(ctx, wait/2+rand.N(wait/2)) != nil {
			return
		}
		wait = min(2*wait, maxReconnect)
	}
}

// WaitConnected returns once jobs can arrive from some master, which takes an id that has signed in.
func (l *Link) WaitConnected(ctx context.Context) error {
	return l.await(ctx, func() bool { return slices.ContainsFunc(l.remotes, (*remote).connected) })
}

// await returns once a condition on the masters' state holds.
func (l *Link) await(ctx context.Context, holds func() bool) error {
	for {
		l.mu.Lock()
		changed := l.changed
		l.mu.Unlock()
		if holds() {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// announce wakes whoever is in await.
func (l *Link) announce() {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.changed)
	l.changed = make(chan struct{})
}

func (l *Link) allSessions() []*Session {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Collect(maps.Keys(l.sessions))
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
