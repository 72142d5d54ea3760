package master

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
)

const (
	// maxKeptBytes bounds the returns that wait for a master.
	maxKeptBytes = 64 << 20
	// keptOverhead is what one costs besides its bytes.
	keptOverhead = 128
)

// Return sends a job's return: jid, fun, return and the rest. If the master
// cannot be reached, the link keeps it and sends it later, and Return reports success.
func (s *Session) Return(ctx context.Context, fields *value.Dict) error {
	origin := s.link.origin(ctx)
	if r := s.choose(origin); r != nil {
		if err := s.returnTo(ctx, r, fields); !errors.Is(err, ErrUnreachable) {
			return err
		}
	}
	packed, err := msgpack.Marshal(fields)
	if err != nil {
		return err
	}
	if !s.link.outbox.add(&keptReturn{session: s, origin: origin, packed: packed}) {
		return fmt.Errorf("%w, and the returns kept for it have reached the limit of %d MiB", ErrUnreachable, maxKeptBytes>>20)
	}
	return nil
}

func (s *Session) returnTo(ctx context.Context, r *remote, fields *value.Dict) error {
	reply, err := s.send(ctx, r, r.pool.general, "_return", fields)
	switch {
	case err != nil:
		return err
	case reply == false:
		return r.blame(errors.New("it refused the return; if it sets require_minion_sign_messages, set minion_sign_messages here"))
	case reply == "" && s.link.opts.MinionSignMessages:
		return r.blame(errors.New("it failed on a signed return; Salt 3006 does unless its config sets signing_algorithm"))
	case reply == "":
		return r.blame(errors.New("it failed to store the return; see its log"))
	}
	return nil
}

// warnIfLarge tells of a return that the master's bus will cut short while the job reads as a success.
func (s *Session) warnIfLarge(fields *value.Dict, size int) {
	if size > s.link.opts.MaxEventSize {
		s.link.opts.Log.Warn("a return is larger than max_event_size: unless the master's is larger, callers get VALUE_TRIMMED in its place",
			"minion", s.id, "jid", fields.At("jid"), "bytes", size, "max_event_size", s.link.opts.MaxEventSize)
	}
}

type keptReturn struct {
	session *Session
	// origin is the master that it is for, or nil for any.
	origin *remote
	packed []byte
	// sending and settled are guarded by the outbox.
	sending, settled bool
}

// outbox holds returns, oldest first, until a master takes them.
type outbox struct {
	mu    sync.Mutex
	kept  []*keptReturn
	bytes int
}

func (o *outbox) add(k *keptReturn) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.bytes+len(k.packed)+keptOverhead > maxKeptBytes {
		return false
	}
	o.kept, o.bytes = append(o.kept, k), o.bytes+len(k.packed)+keptOverhead
	return true
}

// claim returns those that r may be sent, which the caller must release.
func (o *outbox) claim(r *remote) (claimed []*keptReturn) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, k := range o.kept {
		if !k.sending && k.session.choose(k.origin) == r {
			k.sending = true
			claimed = append(claimed, k)
		}
	}
	return claimed
}

// release drops the claimed returns that are settled, and keeps the others.
func (o *outbox) release(claimed []*keptReturn, settled []bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for i, k := range claimed {
		if k.sending, k.settled = false, settled[i]; k.settled {
			o.bytes -= len(k.packed) + keptOverhead
		}
	}
	o.kept = slices.DeleteFunc(o.kept, func(k *keptReturn) bool { return k.settled })
}

func (o *outbox) size() (returns, bytes int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.kept), o.bytes
}

// sendKept sends the returns that have been waiting for this master.
func (r *remote) sendKept(ctx context.Context) {
	claimed := r.link.outbox.claim(r)
	if len(claimed) == 0 {
		return
	}
	settled := make([]bool, len(claimed))
	defer r.link.outbox.release(claimed, settled)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.pool.general.width(r.pool.distance()))
	for i, k := range claimed {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			unpacked, err := msgpack.Unmarshal(k.packed)
			fields, _ := unpacked.(*value.Dict)
			if err == nil {
				err = k.session.returnTo(ctx, r, fields)
			}
			if err != nil && (ctx.Err() != nil || errors.Is(err, ErrUnreachable)) {
				return err
			}
			if err != nil {
				r.log.Error("a kept return is lost", "minion", k.session.id, "jid", fields.At("jid"), "error", err)
			}
			settled[i] = true
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		r.log.Debug("kept returns must wait longer", "error", err)
	}
}
