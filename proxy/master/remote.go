package master

import (
	"cmp"
	"context"
	"crypto"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"saltgate/proxy/master/zmtp"
)

var (
	errNotTried = errors.New("not tried yet")
	errStopped  = errors.New("saltgate is stopping")
)

// remote is one master. It is down, then up once its request port answers, then
// connected once an id has signed in and the subscription is open.
type remote struct {
	link          *Link
	index         int
	host, address string
	dialer        *net.Dialer
	log           *slog.Logger
	pool          *pool
	files         *fileCache
	keys          publishKeys

	// untended is set when some session may need a sign-in here, or its grains sent.
	untended              atomic.Bool
	publications, dropped atomic.Uint64

	mu sync.Mutex
	// down is why the master is not in use, and nil while it is up.
	down error
	// identity and publishPort are from the latest sign-in.
	identity    *publicKey
	publishPort int
	// distrust is the failure of a sign-in since then that the master is to blame for.
	distrust   error
	subscriber *zmtp.Conn
}

func newRemote(l *Link, host, address string, dialer *net.Dialer) *remote {
	dial := func(ctx context.Context) (*zmtp.Conn, error) { return zmtp.Dealer(ctx, dialer, address) }
	return &remote{
		link: l, index: len(l.remotes), host: host, address: address, dialer: dialer, down: errNotTried,
		log: l.opts.Log.With("master", address), pool: newPool(dial, &l.opts), files: newFileCache(l.opts.FileCacheBytes),
	}
}

// serve uses the master until that fails, and returns why.
func (r *remote) serve(ctx context.Context, deliver func(*Publication)) error {
	if err := r.pool.probe(ctx); err != nil {
		return err
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	defer r.pool.trim(0)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	_ = r.setDown(nil) // The earlier cause was logged.
	r.untended.Store(true)
	workers.Go(func() { r.every(ctx, r.tend) })
	workers.Go(func() { r.every(ctx, r.sendKept) })

	subscriber, err := r.subscribe(ctx)
	if err != nil {
		return err
	}
	defer subscriber.Close()
	defer r.setSubscriber(nil)
	r.log.Info("connected to the master")
	again := r.link.everConnected.Swap(true)
	if onConnect := r.link.opts.OnConnect; onConnect != nil {
		workers.Go(func() { onConnect(r.bind(ctx), again) })
	}
	return r.listen(ctx, subscriber, deliver)
}

// tick is the time between looks at what is left to do.
func (r *remote) tick() time.Duration { return min(r.link.opts.RetryWait, time.Second) }

func (r *remote) every(ctx context.Context, chore func(context.Context)) {
	for chore(ctx); sleep(ctx, r.tick()) == nil; {
		chore(ctx)
	}
}

func (r *remote) subscribe(ctx context.Context) (*zmtp.Conn, error) {
	port, err := r.awaitPublishPort(ctx)
	if err != nil {
		return nil, err
	}
	subscriber, err := zmtp.Subscriber(ctx, r.dialer, net.JoinHostPort(r.host, strconv.Itoa(cmp.Or(r.link.opts.PublishPort, port))))
	if err != nil {
		r.mu.Lock()
		r.publishPort = 0 // It may have moved.
		r.mu.Unlock()
		return nil, fmt.Errorf("publish port: %w", err)
	}
	// A subscription that fails ends the connection, which listen then reports.
	if !r.link.opts.Filtering {
		subscriber.Subscribe("")
		r.setSubscriber(subscriber)
		return subscriber, nil
	}
	subscriber.Subscribe("broadcast")
	r.setSubscriber(subscriber)
	for _, s := range r.link.allSessions() {
		r.subscribeTo(s.id)
	}
	return subscriber, nil
}

// subscribeTo asks a filtering master for the jobs of one id.
func (r *remote) subscribeTo(id string) {
	r.mu.Lock()
	subscriber := r.subscriber
	r.mu.Unlock()
	if subscriber != nil {
		subscriber.Subscribe(hexDigest(crypto.SHA1, []byte(id)))
	}
}

// awaitPublishPort waits for a sign-in to name the port, while the master stays up.
func (r *remote) awaitPublishPort(ctx context.Context) (port int, err error) {
	known := func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		port = r.publishPort
		if r.link.opts.Failover && len(r.link.remotes) > 1 {
			err, r.distrust = r.distrust, nil
		}
		return port != 0 || err != nil
	}
	for !known() {
		if err := r.pool.probe(ctx); err != nil {
			return 0, err
		}
		patience := r.tick()
		if err := r.renew(ctx); errors.Is(err, ErrUntrusted) {
			r.log.Error("cannot sign in", "error", err)
			patience = r.link.opts.RetryWait
		}
		waiting, cancel := context.WithTimeout(ctx, patience)
		timedOut := r.link.await(waiting, known)
		cancel()
		if timedOut == nil {
			break
		}
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
	}
	return port, err
}

// learn records the outcome of a sign-in: who the master is, or why it is not trusted.
func (r *remote) learn(identity *publicKey, publishPort int, distrust error) {
	r.mu.Lock()
	news := distrust != nil || publishPort != r.publishPort
	if r.distrust = distrust; distrust == nil {
		r.identity, r.publishPort = identity, publishPort
	}
	r.mu.Unlock()
	if news {
		r.link.announce()
	}
}

// knownIdentity returns the master's key, or nil before the first sign-in.
func (r *remote) knownIdentity() *publicKey {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.identity
}

func (r *remote) setDown(cause error) (previous error) {
	defer r.link.announce()
	r.mu.Lock()
	defer r.mu.Unlock()
	previous, r.down = r.down, cause
	return previous
}

func (r *remote) downCause() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.down
}

func (r *remote) setSubscriber(subscriber *zmtp.Conn) {
	defer r.link.announce()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subscriber = subscriber
}

func (r *remote) connected() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.subscriber != nil
}
