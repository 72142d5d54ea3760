package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"saltgate/drivers/transport/snmp"
	"saltgate/pillar"
	"saltgate/proxy/config"
	"saltgate/proxy/master"
	"saltgate/proxy/minion"
	"saltgate/proxy/traps"
)

// rejectedWait is the least pause before a rejected key is offered again.
const rejectedWait = time.Minute

// member is one id of the gateway. Its minion is nil if its files could not be read.
type member struct {
	id      string
	minion  *minion.Minion
	session *master.Session
	traps   *traps.Source
	// standing is its key's.
	standing atomic.Pointer[standing]

	// joined ends when the member is to leave, and left is closed once it has.
	joined context.Context
	leave  context.CancelFunc
	left   chan struct{}
	// vacant, if set, is closed once the earlier members with its id have left.
	vacant <-chan struct{}
}

// standing says why a member is not signed in, or since when it has been.
type standing struct {
	since time.Time
	err   error
}

var errSigningIn = errors.New("signing in")

func (m *member) reason() error { return m.standing.Load().err }

// stand records the member's standing, and reports whether that is news.
func (m *member) stand(err error) bool {
	if before := m.standing.Load(); before != nil && fmt.Sprint(before.err) == fmt.Sprint(err) {
		return false
	}
	m.standing.Store(&standing{time.Now(), err})
	return true
}

func (g *Gateway) newMember(id string) *member {
	m := &member{id: id, left: make(chan struct{})}
	m.joined, m.leave = context.WithCancel(context.Background())
	m.stand(errSigningIn)
	if err := g.equip(m); err != nil {
		m.stand(err)
	}
	return m
}

// equip gives a member its session and its minion.
func (g *Gateway) equip(m *member) (err error) {
	own := g.config.Load()
	opts := minion.Options{ID: m.id, Config: own, Announce: true}
	opts.OnMembers = func(ids []string) {
		g.setMembers(ids)
		m.traps.Await(false)
	}
	opts.Reread = func() (*config.Config, error) { return g.reread(m.id) }
	var keys master.SessionOptions
	if m.id != g.id {
		if opts.Config, err = own.Member(m.id); err != nil {
			return err
		}
		opts.Announce, opts.OnMembers = own.Saltgate.StartEvents, nil
		keys.PKIDir = keyDir(own, opts.Config, m.id)
	}
	// The session offers some of the minion's grains, and the minion needs the session.
	var session struct{ *master.Session }
	opts.Master = &session
	opts.OnSpec = func(spec pillar.Spec) { m.traps.Set(cmp.Or(spec.SNMP, snmp.Agent{Host: spec.Settings.Host})) }
	made, err := minion.New(g.pool, opts)
	if err != nil {
		return err
	}
	if names := opts.Config.Texts("autosign_grains"); len(names) > 0 {
		keys.AutosignGrains = made.SomeGrains(names)
	}
	if session.Session, err = g.link.Session(m.id, keys); err == nil {
		m.minion, m.session, m.traps = made, session.Session, g.traps.Add(m.id, session.Event)
	}
	return err
}

// join signs a member in and starts it, once an earlier one with its id has left.
func (g *Gateway) join(m *member) {
	if m.minion == nil {
		g.log.Error("the minion cannot start", "minion", m.id, "error", m.reason())
		return
	}
	m.awaitVacancy()
	cfg := m.minion.Config()
	if pause(m.joined, rand.N(cfg.Seconds("random_startup_delay")+1)) && g.signIn(m, cfg) && g.link.WaitConnected(m.joined) == nil {
		m.minion.Start()
	}
}

// awaitVacancy keeps two members with one id from sharing its device and its files.
func (m *member) awaitVacancy() {
	if m.vacant != nil {
		<-m.vacant
	}
}

// signIn offers a member's key until it is accepted.
func (g *Gateway) signIn(m *member, cfg *config.Config) bool {
	step := max(cfg.Seconds("acceptance_wait_time"), 100*time.Millisecond)
	for wait := step; ; wait = min(wait+step, max(cfg.Seconds("acceptance_wait_time_max"), step)) {
		err := m.session.SignIn(m.joined)
		if m.joined.Err() != nil {
			return false
		}
		m.traps.Await(err == nil || errors.Is(err, master.ErrUnreachable))
		// A master that is away is one piece of news, not one for each minion.
		if m.stand(err) && err != nil && (m == g.own || !errors.Is(err, master.ErrUnreachable)) {
			g.log.Warn("not signed in", "minion", m.id, "error", err)
		}
		switch rejected := errors.Is(err, master.ErrRejected); {
		case err == nil:
			return true
		case m == g.own && len(g.members()) == 1 && (rejected && !cfg.Flag("rejected_retry") || errors.Is(err, master.ErrUntrusted)):
			g.fatal <- fmt.Errorf("%s cannot sign in: %w", m.id, err)
			return false
		case rejected && !cfg.Flag("rejected_retry"):
			wait = max(wait, rejectedWait)
		}
		if !pause(m.joined, wait*3/4+rand.N(wait/4)) {
			return false
		}
	}
}

// pause waits, and reports false if ctx ended first.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// retire lets a member's jobs finish, within the limit, and takes it off the link.
func (g *Gateway) retire(m *member) {
	defer close(m.left)
	defer m.awaitVacancy()
	m.leave()
	m.traps.Close()
	if m.minion == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), g.config.Load().Saltgate.ShutdownTimeout)
	defer cancel()
	m.minion.Stop(ctx)
	m.session.Close()
}

// setMembers makes ids the pool. Members that stay are not touched.
func (g *Gateway) setMembers(ids []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.stopping {
		return
	}
	before := map[string]*member{}
	for _, m := range g.members()[1:] {
		// One whose files were broken gets another try.
		if m.minion != nil {
			before[m.id] = m
		}
	}
	all, listed := []*member{g.own}, map[string]bool{g.id: true}
	for _, id := range ids {
		if listed[id] {
			continue
		}
		listed[id] = true
		m, stays := before[id]
		if delete(before, id); !stays {
			m = g.newMember(id)
			if earlier := g.leaving[id]; earlier != nil {
				m.vacant = earlier.left
			}
			g.work.Go(func() { g.join(m) })
		}
		all = append(all, m)
	}
	if len(all) != len(g.members()) {
		g.checkOpenFiles(len(all))
	}
	g.all.Store(&all)
	for id, m := range before {
		g.leaving[id] = m
		g.work.Go(func() {
			g.retire(m)
			g.mu.Lock()
			defer g.mu.Unlock()
			if g.leaving[id] == m {
				delete(g.leaving, id)
			}
		})
	}
}
