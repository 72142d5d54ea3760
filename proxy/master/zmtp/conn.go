// Package zmtp is a ZeroMQ connection that can be relied on: it has deadlines,
// a size limit and heartbeats, and it reports its own death. The wire protocol
// is go-zeromq's; reconnecting is the caller's.
package zmtp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

const (
	// handshakeTimeout bounds the dial and the greeting together.
	handshakeTimeout = 10 * time.Second
	// heartbeat is the time between our PINGs. A peer that sends no byte for
	// three of them, or takes none, is dead.
	heartbeat = 10 * time.Second
	// backlog is how many publications may wait for a busy reader.
	backlog = 1024
)

// Conn is one connection, read at all times so that the peer's PINGs are answered.
type Conn struct {
	socket   *socket
	zmq      *zmq4.Conn
	messages chan [][]byte
	sending  sync.Mutex
	life     context.Context
	end      context.CancelCauseFunc
	workers  sync.WaitGroup
	// pinged is when the unanswered PING went out, and roundTrip what the last one took.
	pinged    atomic.Pointer[time.Time]
	roundTrip atomic.Int64
}

// Dealer connects to a request port.
func Dealer(ctx context.Context, dialer *net.Dialer, address string) (*Conn, error) {
	return dial(ctx, dialer, address, zmq4.Dealer, 1)
}

// Subscriber connects to a publisher, which sends nothing until Subscribe is called.
func Subscriber(ctx context.Context, dialer *net.Dialer, address string) (*Conn, error) {
	return dial(ctx, dialer, address, zmq4.Sub, backlog)
}

func dial(ctx context.Context, dialer *net.Dialer, address string, kind zmq4.SocketType, queue int) (*Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	tcp, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	c, err := open(ctx, tcp, kind, queue, heartbeat)
	if err != nil {
		return nil, fmt.Errorf("no ZeroMQ greeting from %s: %w", address, err)
	}
	return c, nil
}

// open greets the peer and starts the reader and the heartbeat. It owns tcp.
func open(ctx context.Context, tcp net.Conn, kind zmq4.SocketType, queue int, beat time.Duration) (*Conn, error) {
	c := &Conn{socket: newSocket(tcp, 3*beat), messages: make(chan [][]byte, queue)}
	stop := context.AfterFunc(ctx, func() { tcp.Close() })
	err := c.greet(kind)
	if !stop() {
		err = ctx.Err()
	}
	if err != nil {
		tcp.Close()
		return nil, err
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	c.workers.Go(func() {
		c.fail(c.read())
		close(c.messages)
	})
	c.workers.Go(func() { c.ping(beat) })
	return c, nil
}

func (c *Conn) greet(kind zmq4.SocketType) (err error) {
	defer recoverMalformed(&err)
	c.zmq, err = zmq4.Open(c.socket, null.Security(), kind, nil, false, nil)
	return err
}

// recoverMalformed turns a panic into an error: zmq4 slices a peer's commands
// and metadata by the lengths that they claim.
func recoverMalformed(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("malformed ZeroMQ command: %v", cause)
	}
}

func (c *Conn) read() (err error) {
	defer recoverMalformed(&err)
	for {
		msg, err := c.receive()
		if err != nil {
			return err
		}
		if msg.Type == zmq4.CmdMsg {
			// Of the commands that a peer sends, only PONG has no body.
			if len(msg.Frames) == 0 {
				if sent := c.pinged.Swap(nil); sent != nil {
					c.roundTrip.Store(int64(time.Since(*sent)))
				}
			}
			continue
		}
		select {
		case c.messages <- msg.Frames:
		case <-c.life.Done():
			return net.ErrClosed
		}
	}
}

// receive reads one message. zmq4 writes a PONG from inside its read, so a
// command is read with other senders held off.
func (c *Conn) receive() (msg zmq4.Msg, err error) {
	command, err := c.socket.commandNext()
	if err != nil {
		return msg, err
	}
	if command {
		c.sending.Lock()
		defer c.sending.Unlock()
	}
	return c.zmq.RecvMsg()
}

func (c *Conn) ping(every time.Duration) {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	noTTL := []byte{0, 0}
	for {
		c.whole(func() error {
			c.pinged.CompareAndSwap(nil, new(time.Now()))
			return c.zmq.SendCmd(zmq4.CmdPing, noTTL)
		})
		select {
		case <-ticker.C:
		case <-c.life.Done():
			return
		}
	}
}

// RoundTrip is what the latest heartbeat took, or 0. The peer's ZeroMQ thread
// answers those, so it measures the network however busy the peer's workers are.
func (c *Conn) RoundTrip() time.Duration { return time.Duration(c.roundTrip.Load()) }

// fail ends the connection. The first cause is the one reported.
func (c *Conn) fail(cause error) {
	c.end(cause)
	c.socket.Close()
}

// Subscribe asks for the publications whose first frame starts with topic.
// A failure ends the connection.
func (c *Conn) Subscribe(topic string) { c.send(append([]byte{1}, topic...)) }

func (c *Conn) send(frames ...[]byte) {
	c.whole(func() error { return c.zmq.SendMsg(zmq4.NewMsgFrom(frames...)) })
}

// whole runs a send of zmq4's, which is several writes, as one. A failure ends the connection.
func (c *Conn) whole(send func() error) {
	c.sending.Lock()
	defer c.sending.Unlock()
	if err := c.socket.gather(send); err != nil {
		c.fail(err)
	}
}

// Receive returns the frames of the next message.
func (c *Conn) Receive(ctx context.Context) ([][]byte, error) {
	select {
	case frames, ok := <-c.messages:
		if !ok {
			return nil, c.Err()
		}
		return frames, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// Request sends payload as a REQ socket would and returns the reply. A reply
// names no request, so only one may be in flight, and any failure ends the
// connection: a late reply would pass for the next one's.
func (c *Conn) Request(ctx context.Context, payload []byte, timeout time.Duration) ([]byte, error) {
	stop := context.AfterFunc(ctx, func() { c.fail(context.Cause(ctx)) })
	timer := time.AfterFunc(timeout, func() { c.fail(fmt.Errorf("no reply in %v", timeout)) })
	defer func() {
		// One that has just fired must not end the connection under the next request.
		if cancelled, expired := !stop(), !timer.Stop(); cancelled || expired {
			c.fail(net.ErrClosed)
		}
	}()
	c.send(nil, payload)
	frames, err := c.Receive(ctx)
	if err == nil && (len(frames) != 2 || len(frames[0]) != 0) {
		err = errors.New("the reply is not an empty frame and a payload")
	}
	if err != nil {
		c.fail(err)
		return nil, err
	}
	return frames[1], nil
}

// Err is nil while the connection lives, and afterwards why it ended.
func (c *Conn) Err() error { return context.Cause(c.life) }

// Close ends the connection and waits for its goroutines.
func (c *Conn) Close() {
	c.fail(net.ErrClosed)
	c.workers.Wait()
}
