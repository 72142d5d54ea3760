package master

import (
	"context"
	"crypto"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
)

// signIn gets the id a session key in place of stale, which may be nil. If
// another request has done so by the time that it is this one's turn, that key serves.
func (s *Session) signIn(ctx context.Context, r *remote, stale *symmetricKey) (key *symmetricKey, err error) {
	err = r.attempts(ctx, r.pool.signIns, func() (err error) {
		if key = s.credential(r).key; key == nil || key == stale {
			key, err = s.handshake(ctx, r, r.keys.epoch() == 0)
		}
		return err
	})
	return key, err
}

// handshake is one sign-in. The master's signature over our nonce already
// proves that it holds its key; the challenge proves it again, for two more
// private-key operations, and is kept for sign-ins that expect a new publish key.
func (s *Session) handshake(ctx context.Context, r *remote, challenge bool) (*symmetricKey, error) {
	l, nonce := s.link, newNonce()
	load := value.DictOf("cmd", "_auth", "id", s.id, "pub", s.keys.public, "nonce", nonce,
		"enc_algo", l.opts.EncryptionAlgorithm, "sig_algo", l.opts.SigningAlgorithm)
	if s.autosign != nil {
		load.Set("autosign_grains", s.autosign)
	}
	offer := offer{session: s, remote: r, nonce: nonce, expected: r.knownIdentity()}
	if offer.expected == nil && !l.opts.VerifyMasterPubkeySign {
		offer.expected = l.trust.pinned()
	}
	if challenge && offer.expected != nil {
		offer.token = rand.Text()
		sealed, err := l.encryption.encrypt(offer.expected.PublicKey, []byte(offer.token))
		if err != nil {
			return nil, err
		}
		load.Set("token", value.Bytes(sealed))
	}
	reply, err := r.exchange(ctx, "_auth", value.DictOf("enc", "clear", "load", load, "version", protocolVersion), l.opts.AuthTimeout)
	if err != nil {
		return nil, err
	}
	key, epoch, err := offer.settle(reply)
	if err != nil {
		err = r.blame(err)
	}
	s.record(r, key, epoch, err)
	return key, err
}

// record notes a master's answer to a sign-in.
func (s *Session) record(r *remote, key *symmetricKey, epoch uint32, refusal error) {
	if errors.Is(refusal, ErrUntrusted) {
		r.learn(nil, 0, refusal)
	}
	s.mu.Lock()
	c := &s.credentials[r.index]
	lost, regained := c.key != nil && key == nil, c.refusal != nil && key != nil && s.enrolled
	c.key, c.proven, c.refusal, c.refusedAt = key, epoch, refusal, time.Time{}
	if refusal != nil {
		c.refusedAt = time.Now()
	}
	joined := !s.enrolled && key != nil
	s.enrolled = s.enrolled || joined
	s.mu.Unlock()
	switch {
	case lost:
		r.log.Error("the master no longer accepts this minion, so it runs none of its jobs", "minion", s.id, "error", refusal)
		r.untended.Store(true)
	case regained:
		r.log.Info("the master accepts this minion", "minion", s.id)
	case joined:
		s.link.markUntended(r)
	}
}

// offer is a sign-in that awaits its answer.
type offer struct {
	session      *Session
	remote       *remote
	nonce, token string
	// expected is the key that the master is thought to have. It may be nil.
	expected *publicKey
}

// settle checks the master's reply, and returns the session key and the epoch of the publish key.
func (o *offer) settle(reply value.Value) (*symmetricKey, uint32, error) {
	l := o.session.link
	outer, _ := reply.(*value.Dict)
	switch outer.Sub("load").At("ret") {
	case "bad enc algo":
		return nil, 0, fmt.Errorf("it does not take encryption_algorithm %s: set the one that it has", l.opts.EncryptionAlgorithm)
	case "bad sig algo":
		return nil, 0, fmt.Errorf("it does not take signing_algorithm %s: set the one that it has", l.opts.SigningAlgorithm)
	}
	signed, signature := binary(outer.At("load")), binary(outer.At("sig"))
	unpacked, _ := msgpack.Unmarshal(signed)
	load, ok := unpacked.(*value.Dict)
	if !ok {
		return nil, 0, fmt.Errorf("it answered the sign-in with %s; it must speak version 3 of the protocol, as current releases of Salt 3006 and later do", excerpt(reply))
	}
	signedBy := func(key *publicKey) error {
		if !l.signing.verify(key.PublicKey, signed, signature) {
			return fmt.Errorf("%w: its reply is not signed by the key in %s", ErrUntrusted, l.trust.path)
		}
		return nil
	}
	if load.At("nonce") != o.nonce {
		return nil, 0, fmt.Errorf("%w: its reply answers another sign-in", ErrUntrusted)
	}
	if !load.Has("pub_key") {
		// A refusal carries no key, so on first contact it cannot be checked.
		if o.expected != nil {
			if err := signedBy(o.expected); err != nil {
				return nil, 0, err
			}
		}
		return nil, 0, refusalOf(load.At("ret"))
	}
	identity, err := l.trust.admit(binary(load.At("pub_key")), binary(load.At("pub_sig")), signedBy)
	if err != nil {
		return nil, 0, err
	}
	return o.takeKeys(load, identity)
}

func refusalOf(ret value.Value) error {
	switch ret {
	case true:
		return ErrPending
	case "full":
		return ErrFull
	}
	return ErrRejected
}

// takeKeys reads the keys out of an acceptance that identity has signed.
func (o *offer) takeKeys(load *value.Dict, identity *publicKey) (*symmetricKey, uint32, error) {
	port, _ := load.At("publish_port").(int)
	if text, ok := load.At("publish_port").(string); ok {
		_, _ = fmt.Sscan(text, &port) // Checked below.
	}
	if port <= 0 {
		return nil, 0, fmt.Errorf("it names the publish_port %s", excerpt(load.At("publish_port")))
	}
	if o.token != "" && !identity.Equal(o.expected.PublicKey) {
		o.token = "" // It was sealed for the key that this one replaces.
	}
	text, err := o.decrypt(load, "session")
	if err != nil {
		return nil, 0, err
	}
	key, err := parseSymmetricKey([]byte(text))
	if err != nil {
		return nil, 0, err
	}
	epoch, err := o.takePublishKey(load, identity)
	if err != nil {
		return nil, 0, err
	}
	o.remote.learn(identity, port, nil)
	return key, epoch, nil
}

func (o *offer) takePublishKey(load *value.Dict, identity *publicKey) (epoch uint32, err error) {
	vouched := func(text string) bool {
		return verifyX931(identity.PublicKey, []byte(hexDigest(crypto.SHA256, []byte(text))), binary(load.At("sig")))
	}
	// Nearly every sign-in repeats the key in use, as its signature shows without decrypting it.
	if current := o.remote.keys.current(); current != nil && o.token == "" && vouched(current.text) {
		return current.epoch, nil
	}
	text, err := o.decrypt(load, "aes")
	if err != nil {
		return 0, err
	}
	if !vouched(text) {
		return 0, fmt.Errorf("%w: its publish key is not signed", ErrUntrusted)
	}
	// With auth_mode 2, the token comes back joined to the key.
	text, echoed, joined := strings.Cut(text, "_|-")
	if o.token != "" {
		if !joined {
			echoed, _ = o.decrypt(load, "token")
		}
		if echoed != o.token {
			return 0, fmt.Errorf("%w: it could not read a token that was encrypted to its key", ErrUntrusted)
		}
	}
	return o.remote.keys.install(text)
}

func (o *offer) decrypt(load *value.Dict, field string) (string, error) {
	text, err := o.session.link.encryption.decrypt(o.session.keys.private, binary(load.At(field)))
	if err != nil {
		return "", fmt.Errorf("the %q of its acceptance is not encrypted to this minion's key: %w", field, err)
	}
	return string(text), nil
}
