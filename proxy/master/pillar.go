package master

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
)

var errPillarUnsigned = errors.New("the pillar is not signed by the master")

// PillarRequest asks the master to compile a minion's pillar. The session may
// keep it, so its dicts must not change afterwards.
type PillarRequest struct {
	Grains *value.Dict
	// SaltEnv and PillarEnv are empty for none.
	SaltEnv, PillarEnv string
	// Override is laid over the result, as pillar= does. It may be nil.
	Override *value.Dict
	// Extra is extra_minion_data, for external pillars. It may be nil.
	Extra *value.Dict
	// Transient keeps the result out of the master's cache, where the master can.
	Transient bool
}

// Pillar has the master compile the id's pillar. That is also how a master
// learns the grains and pillar that it targets by, so the link repeats the
// request to the other masters whenever the grains have changed.
func (s *Session) Pillar(ctx context.Context, req PillarRequest) (*value.Dict, error) {
	r, err := s.route(ctx, s.link.opts.RequestTimeout)
	if err != nil {
		return nil, err
	}
	pillar, err := s.pillarFrom(ctx, r, &req)
	if err == nil && len(s.link.remotes) > 1 && !req.Transient && req.Override.Len() == 0 {
		s.update(r, func(c *credential) {
			if s.profile == nil || !value.Equal(s.profile.Grains, req.Grains) {
				s.profile = &req
			}
			c.profile = s.profile
		})
		s.link.markUntended(r)
	}
	return pillar, err
}

func (s *Session) pillarFrom(ctx context.Context, r *remote, req *PillarRequest) (*value.Dict, error) {
	none := value.NewDict(0)
	reply, err := s.send(ctx, r, r.pool.pillars, "_pillar", value.DictOf(
		"grains", cmp.Or(req.Grains, none), "saltenv", textOrNil(req.SaltEnv), "pillarenv", textOrNil(req.PillarEnv),
		"pillar_override", cmp.Or(req.Override, none), "extra_minion_data", cmp.Or(req.Extra, none),
		"snapshot", !req.Transient, "ver", "2"))
	if err != nil {
		return nil, err
	}
	pillar, ok := reply.(*value.Dict)
	if !ok {
		return nil, r.blame(fmt.Errorf("it failed to compile the pillar, and sent a %s; see its log", value.TypeName(reply)))
	}
	return pillar, nil
}

func textOrNil(text string) value.Value {
	if text == "" {
		return nil
	}
	return text
}

// openPillar reads a reply that is sealed for this id's key pair alone, and signed.
func (s *Session) openPillar(r *remote, reply *value.Dict, nonce string) (value.Value, error) {
	sealedKey := binary(reply.At("key"))
	text, err := s.link.encryption.decrypt(s.keys.private, sealedKey)
	if err != nil {
		return nil, fmt.Errorf("the pillar is not encrypted to this minion's key: %w", err)
	}
	key, err := parseSymmetricKey(text)
	if err != nil {
		return nil, err
	}
	opened, err := key.open(binary(reply.At("pillar")), "")
	if err != nil {
		return nil, err
	}
	signed, _ := opened.(*value.Dict)
	data := binary(signed.At("data"))
	if !s.link.signing.verify(r.knownIdentity().PublicKey, data, binary(signed.At("sig"))) {
		return nil, errPillarUnsigned
	}
	unpacked, err := msgpack.Unmarshal(data)
	if err != nil {
		return nil, err
	}
	load, _ := unpacked.(*value.Dict)
	if load.At("nonce") != nonce || !bytes.Equal(binary(load.At("key")), sealedKey) {
		return nil, errors.New("the pillar answers another request")
	}
	return load.At("pillar"), nil
}
