package master

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"saltgate/internal/msgpack"
	"saltgate/internal/value"
	"saltgate/proxy/master/zmtp"
)

// listener turns one subscription's messages into publications.
type listener struct {
	*remote
	subscriber *zmtp.Conn
	// renewed is when a message last made us ask for the publish key.
	renewed time.Time
}

// listen delivers publications until the subscription fails.
func (r *remote) listen(ctx context.Context, subscriber *zmtp.Conn, deliver func(*Publication)) error {
	l := listener{remote: r, subscriber: subscriber}
	var last []byte
	for {
		frames, err := subscriber.Receive(ctx)
		if err != nil {
			return fmt.Errorf("the subscription ended: %w", err)
		}
		// A filtering master puts a topic first, and sends a copy for each id.
		message := frames[len(frames)-1]
		if bytes.Equal(message, last) {
			continue
		}
		last = message
		pub, err := l.read(ctx, message)
		if err != nil {
			r.dropped.Add(1)
			r.log.Warn("dropped a publication", "error", err)
			continue
		}
		r.publications.Add(1)
		r.link.delivering.Lock()
		deliver(pub)
		r.link.delivering.Unlock()
	}
}

func (l *listener) read(ctx context.Context, message []byte) (*Publication, error) {
	unpacked, err := msgpack.Unmarshal(message)
	if err != nil {
		return nil, err
	}
	envelope, _ := unpacked.(*value.Dict)
	if envelope.At("enc") != "aes" {
		return nil, errors.New("it is not encrypted")
	}
	sealed := binary(envelope.At("load"))
	load, key, err := l.keys.open(sealed)
	if errors.Is(err, errWrongKey) {
		if err := l.renewPatiently(ctx); err != nil {
			return nil, fmt.Errorf("it needs a new publish key: %w", err)
		}
		load, key, err = l.keys.open(sealed)
	}
	if err != nil {
		return nil, err
	}
	if l.link.opts.SignPubMessages {
		if err := l.checkSignature(envelope, sealed); err != nil {
			return nil, err
		}
	}
	if err := key.advance(load); err != nil {
		return nil, err
	}
	load.Delete("serial") // It is no part of the job.
	return newPublication(load, l.remote, key.epoch)
}

// renewPatiently outlasts a master that is too busy to answer at first, and
// keeps a stream of bad messages from becoming a stream of sign-ins.
func (l *listener) renewPatiently(ctx context.Context) error {
	for tries := 1; ; tries++ {
		if err := sleep(ctx, l.tick()/10-time.Since(l.renewed)); err != nil {
			return err
		}
		err := l.renew(ctx)
		l.renewed = time.Now()
		if !errors.Is(err, ErrUnreachable) || tries == 4*l.link.opts.RequestTries || l.subscriber.Err() != nil {
			return err
		}
	}
}

func (l *listener) checkSignature(envelope *value.Dict, sealed []byte) error {
	algorithm := l.link.signing
	if name, named := envelope.At("sig_algo").(string); named {
		var err error
		if algorithm, err = parseSigning(name); err != nil {
			return err
		}
	}
	if !algorithm.verify(l.knownIdentity().PublicKey, sealed, binary(envelope.At("sig"))) {
		return errors.New("sign_pub_messages is on, and it is not signed by the master")
	}
	return nil
}
