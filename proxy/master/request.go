package master

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
)

const protocolVersion = 3

// errStaleKey is the master's "bad load".
var errStaleKey = errors.New(`it answers "bad load" even after a new sign-in; if it sets request_server_ttl, check both clocks`)

// Request sends cmd with the given fields, which may be nil, and returns the
// reply. An exception on the master comes back as "", and an unknown cmd as {}.
func (s *Session) Request(ctx context.Context, cmd string, fields *value.Dict) (value.Value, error) {
	r, err := s.route(ctx, s.link.opts.RequestTimeout)
	if err != nil {
		return nil, err
	}
	reply, err := s.send(ctx, r, r.pool.laneFor(cmd), cmd, fields)
	if s.link.isForAll(ctx, cmd) {
		s.repeat(ctx, r, cmd, fields)
	}
	return reply, err
}

// repeat sends a request to the other masters that are up and have not refused the id.
func (s *Session) repeat(ctx context.Context, first *remote, cmd string, fields *value.Dict) {
	for _, r := range s.link.remotes {
		if r == first || r.downCause() != nil || s.credential(r).refusal != nil {
			continue
		}
		if _, err := s.send(ctx, r, r.pool.laneFor(cmd), cmd, fields); err != nil {
			r.log.Warn("a request that is for every master failed", "minion", s.id, "cmd", cmd, "error", err)
		}
	}
}

// Event fires one event on the master's bus.
func (s *Session) Event(ctx context.Context, tag string, data value.Value) error {
	_, err := s.Request(ctx, "_minion_event", value.DictOf("tag", tag, "data", data, "pretag", nil))
	return err
}

// send makes a request of one master, signing in first where that is needed.
func (s *Session) send(ctx context.Context, r *remote, l *lane, cmd string, fields *value.Dict) (reply value.Value, err error) {
	var stale *symmetricKey
	for range 2 {
		key := s.credential(r).key
		if key == nil || key == stale {
			if key, err = s.signIn(ctx, r, stale); err != nil {
				return nil, err
			}
		}
		err = r.attempts(ctx, l, func() (err error) {
			reply, err = s.sendOnce(ctx, r, key, cmd, fields)
			return err
		})
		// A sign-in also shows whether the master has a new key that is to be trusted.
		if !errors.Is(err, errStaleKey) && !errors.Is(err, errPillarUnsigned) {
			break
		}
		stale = key
	}
	return reply, err
}

func (s *Session) sendOnce(ctx context.Context, r *remote, key *symmetricKey, cmd string, fields *value.Dict) (value.Value, error) {
	opts, nonce, epoch := &s.link.opts, newNonce(), r.keys.epoch()
	var sealed []byte
	load, err := s.load(cmd, fields, nonce)
	if err == nil {
		err = msgpack.Lend(load, func(packed []byte) {
			if sealed = key.seal(packed); cmd == "_return" {
				s.warnIfLarge(fields, len(packed))
			}
		})
	}
	if err != nil {
		return nil, fmt.Errorf("%s cannot be sent: %w", cmd, err)
	}
	reply, err := r.exchange(ctx, cmd, value.DictOf("enc", "aes", "load", value.Bytes(sealed), "version", protocolVersion,
		"id", s.id, "enc_algo", opts.EncryptionAlgorithm, "sig_algo", opts.SigningAlgorithm), opts.RequestTimeout)
	if err != nil {
		return nil, err
	}
	if reply, err = s.openReply(r, key, cmd, reply, nonce); err != nil {
		return nil, r.blame(fmt.Errorf("%s: %w", cmd, err))
	}
	s.update(r, func(c *credential) { c.proven = max(c.proven, epoch) })
	return reply, nil
}

func (s *Session) load(cmd string, fields *value.Dict, nonce string) (*value.Dict, error) {
	load := value.NewDict(fields.Len() + 6)
	load.Update(fields)
	load.Set("cmd", cmd)
	load.Set("id", s.id)
	load.Set("ts", int(time.Now().Unix()))
	// The master checks the signature of returns alone.
	if s.link.opts.MinionSignMessages && cmd == "_return" {
		signed, err := msgpack.Marshal(load)
		if err != nil {
			return nil, err
		}
		signature, err := s.link.signing.sign(s.keys.private, signed)
		if err != nil {
			return nil, err
		}
		load.Set("sig", value.Bytes(signature))
	}
	load.Set("nonce", nonce)
	load.Set("tok", s.keys.token)
	return load, nil
}

func (s *Session) openReply(r *remote, key *symmetricKey, cmd string, reply value.Value, nonce string) (value.Value, error) {
	switch reply := reply.(type) {
	case value.Bytes:
		if cmd == "_pillar" {
			return nil, errStaleKey // The id's key was deleted while the pillar was compiled.
		}
		opened, err := key.open([]byte(reply), nonce)
		if errors.Is(err, errWrongKey) {
			// The request was carried out, and the session expired before the reply was sealed.
			return nil, errStaleKey
		}
		return opened, err
	case *value.Dict:
		if cmd == "_pillar" && reply.Has("key") {
			return s.openPillar(r, reply, nonce)
		}
		if value.Truthy(reply.Sub("load").At("cluster_retry")) {
			return nil, fmt.Errorf("%w: its cluster is not ready", ErrUnreachable)
		}
	case string:
		if reply == "bad load" {
			return nil, errStaleKey
		}
	}
	return nil, fmt.Errorf("it answered %s; see its log", excerpt(reply))
}

// attempts runs try in the lane's turn, and again while the master cannot be reached.
func (r *remote) attempts(ctx context.Context, l *lane, try func() error) error {
	for tries := 1; ; tries++ {
		err := r.pool.inTurn(ctx, l, try)
		if tries == r.link.opts.RequestTries || !errors.Is(err, ErrUnreachable) {
			return err
		}
		if err := sleep(ctx, r.tick()); err != nil {
			return err
		}
	}
}

// exchange sends one message and unpacks the reply.
func (r *remote) exchange(ctx context.Context, cmd string, message *value.Dict, timeout time.Duration) (value.Value, error) {
	// Those that were queued when the master went down do not each wait to find out.
	if cause := r.downCause(); cause != nil {
		return nil, r.unreachable(cause)
	}
	payload, err := msgpack.Marshal(message)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be sent: %w", cmd, err)
	}
	started := time.Now()
	packed, err := r.pool.exchange(ctx, payload, timeout)
	if observe := r.link.opts.OnRequest; observe != nil {
		observe(cmd, time.Since(started), err)
	}
	if err != nil {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return nil, r.unreachable(fmt.Errorf("%s: %w", cmd, err))
	}
	reply, err := msgpack.Unmarshal(packed)
	if err != nil {
		return nil, r.blame(fmt.Errorf("its reply to %s: %w", cmd, err))
	}
	return reply, nil
}

func newNonce() string {
	var random [16]byte
	rand.Read(random[:])
	return hex.EncodeToString(random[:])
}

// binary returns a field of bytes, which is text whenever it happens to be valid UTF-8.
func binary(v value.Value) []byte {
	switch v := v.(type) {
	case string:
		return []byte(v)
	case value.Bytes:
		return []byte(v)
	}
	return nil
}

// excerpt shows an unexpected reply that was not encrypted.
func excerpt(v value.Value) string { return fmt.Sprintf("%.120s", value.Repr(v)) }
