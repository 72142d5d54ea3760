package master

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
)

// refusalSpacing keeps the retries of many refused ids to a hundred a second.
const refusalSpacing = 10 * time.Millisecond

var errNobodyAccepted = errors.New("the master accepts none of this process's minions")

// markUntended has every master but one look over the sessions.
func (l *Link) markUntended(except *remote) {
	for _, r := range l.remotes {
		if r != except {
			r.untended.Store(true)
		}
	}
}

// tend signs in the enrolled ids that this master has not accepted, and sends
// it the grains that only another master has been told.
func (r *remote) tend(ctx context.Context) {
	r.pool.trim(idleLimit)
	if !r.untended.Swap(false) {
		return
	}
	var due []*Session
	for _, s := range r.link.allSessions() {
		if s.needsTending(r) {
			due = append(due, s)
		}
	}
	wait := max(r.link.opts.RetryWait, time.Duration(len(due))*refusalSpacing)
	var group errgroup.Group
	group.SetLimit(r.pool.pillars.width(r.pool.distance()))
	for _, s := range due {
		r.untended.Store(true)
		if ctx.Err() == nil && time.Since(s.credential(r).refusedAt) >= wait {
			group.Go(func() error { s.catchUp(ctx, r); return nil })
		}
	}
	_ = group.Wait() // None fails.
}

func (s *Session) needsTending(r *remote) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &s.credentials[r.index]
	return s.enrolled && (c.key == nil || c.profile != s.profile)
}

func (s *Session) catchUp(ctx context.Context, r *remote) {
	before := s.credential(r)
	if before.key == nil {
		if _, err := s.signIn(ctx, r, nil); err != nil {
			if before.refusal == nil && s.credential(r).refusal != nil {
				r.log.Warn("cannot sign in; trying again", "minion", s.id, "error", err)
			}
			return
		}
	}
	s.mu.Lock()
	profile := s.profile
	s.mu.Unlock()
	if profile == before.profile {
		return
	}
	_, err := s.pillarFrom(ctx, r, profile)
	if ctx.Err() != nil || errors.Is(err, ErrUnreachable) || refused(err) {
		return
	}
	if err != nil {
		r.log.Warn("the master may not know this minion's grains", "minion", s.id, "error", err)
	}
	s.update(r, func(c *credential) { c.profile = profile })
}

// renew fetches the publish key, for the whole process, under any id that the master still accepts.
func (r *remote) renew(ctx context.Context) error {
	for _, s := range r.link.allSessions() {
		if s.credential(r).key == nil {
			continue
		}
		// It skips the queue of sign-ins, since every job waits for it.
		if _, err := s.handshake(ctx, r, true); !refused(err) {
			return err
		}
	}
	return errNobodyAccepted
}
