package master

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// originKey is the context key of the master that a job came from.
type originKey struct{}

func (r *remote) bind(ctx context.Context) context.Context {
	if len(r.link.remotes) == 1 {
		return ctx
	}
	return context.WithValue(ctx, originKey{}, r)
}

// origin returns the master that requests made with ctx must go to, or nil for
// any. After a failover, the new master takes over the old one's jobs.
func (l *Link) origin(ctx context.Context) *remote {
	if len(l.remotes) == 1 {
		return l.remotes[0]
	}
	if l.opts.Failover {
		return nil
	}
	r, _ := ctx.Value(originKey{}).(*remote)
	return r
}

// toAllKey is the context key that ToAll sets.
type toAllKey struct{}

// ToAll returns a context whose requests go to every master in use, unless they are a job's.
func ToAll(ctx context.Context) context.Context { return context.WithValue(ctx, toAllKey{}, true) }

// isForAll reports whether every master should get a request. Each has a mine of its own.
func (l *Link) isForAll(ctx context.Context, cmd string) bool {
	return l.origin(ctx) == nil && (cmd == "_mine" || cmd == "_mine_delete" || cmd == "_mine_flush" || ctx.Value(toAllKey{}) != nil)
}

// choose returns a master that is up for the session's request, or nil.
func (s *Session) choose(origin *remote) (chosen *remote) {
	for _, r := range s.link.remotes {
		if origin != nil && r != origin || r.downCause() != nil {
			continue
		}
		if s.credential(r).key != nil {
			return r
		}
		if chosen == nil {
			chosen = r
		}
	}
	return chosen
}

// route returns the master for a request, and waits up to patience for one to be up.
func (s *Session) route(ctx context.Context, patience time.Duration) (*remote, error) {
	origin := s.link.origin(ctx)
	r := s.choose(origin)
	if r != nil {
		return r, nil
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if s.link.await(waiting, func() bool { r = s.choose(origin); return r != nil }) == nil {
		return r, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var causes []error
	for _, r := range s.link.remotes {
		if cause := r.downCause(); cause != nil && (origin == nil || r == origin) {
			causes = append(causes, r.unreachable(cause))
		}
	}
	if len(causes) == 0 {
		return nil, ErrUnreachable
	}
	return nil, errors.Join(causes...)
}

func (r *remote) unreachable(cause error) error {
	return r.blame(fmt.Errorf("%w: %w", ErrUnreachable, cause))
}

// blame names the master in an error.
func (r *remote) blame(err error) error { return fmt.Errorf("master %s: %w", r.address, err) }
