package rest

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"

	"saltgate/drivers"
	"saltgate/internal/scratch"
)

const maxHeader = 1 << 20

var errTooLarge = errors.New("the reply is too large")

type conn struct {
	// socket is closed directly, since closing a TLS stream first writes to the peer.
	socket net.Conn
	stream net.Conn
	// answered is when it last did.
	answered time.Time
}

// quiet reports whether the peer has neither closed the connection nor sent anything more.
func (c *conn) quiet() (quiet bool) {
	raw, err := c.socket.(syscall.Conn).SyscallConn()
	return err == nil && raw.Control(func(fd uintptr) {
		_, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK|syscall.MSG_DONTWAIT)
		quiet = errors.Is(err, syscall.EAGAIN)
	}) == nil && quiet
}

// buffers are borrowed for one exchange, so that an idle connection has none.
type buffers struct {
	in  *bufio.Reader
	out *bufio.Writer
}

var spareBuffers = sync.Pool{New: func() any { return &buffers{in: bufio.NewReader(nil), out: bufio.NewWriter(nil)} }}

var bodies scratch.Pool

// acquire returns the kept connection, or else a new one. A request that cannot
// be repeated gets the kept one only if that is as sure to be open as a new one.
func (c *Client) acquire(ctx context.Context, repeatable bool) (_ *conn, kept bool, _ error) {
	c.mu.Lock()
	if held := c.conn; held != nil && (repeatable || c.keepsAlive && time.Since(held.answered) < c.warmFor && held.quiet()) {
		c.stopIdling()
		c.mu.Unlock()
		return held, true, nil
	}
	c.drop()
	closed := c.closed
	c.mu.Unlock()
	if closed {
		return nil, false, c.explain(ctx, "connecting to", net.ErrClosed)
	}
	fresh, err := c.dial(ctx)
	if err != nil {
		return nil, false, c.explain(ctx, "connecting to", err)
	}
	return fresh, false, nil
}

func (c *Client) dial(ctx context.Context) (*conn, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", c.origin.Host)
	if err != nil {
		return nil, err
	}
	fresh := &conn{socket: socket, stream: socket}
	c.mu.Lock()
	if c.conn = fresh; c.closed {
		c.drop()
	}
	c.mu.Unlock()
	if c.tls != nil {
		stream := tls.Client(socket, c.tls)
		if err := stream.HandshakeContext(ctx); err != nil {
			c.release(fresh, false)
			return nil, explainHandshake(err)
		}
		fresh.stream = stream
	}
	return fresh, nil
}

func (c *Client) release(used *conn, reusable bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !reusable || c.conn != used {
		c.drop()
		return
	}
	c.keepsAlive = c.keepsAlive || !used.answered.IsZero()
	used.answered = time.Now()
	var timer *time.Timer
	timer = time.AfterFunc(c.keepIdle, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.idle == timer {
			c.drop()
		}
	})
	c.idle = timer
}

func (c *Client) stopIdling() {
	if c.idle != nil {
		c.idle.Stop()
		c.idle = nil
	}
}

func (c *Client) drop() {
	c.stopIdling()
	if c.conn != nil {
		c.conn.socket.Close()
		c.conn = nil
	}
}

func (c *conn) roundTrip(request *http.Request, timeout time.Duration, limit int64) (_ *Response, reusable bool, _ error) {
	if err := c.socket.SetDeadline(time.Now().Add(timeout)); err != nil {
		return nil, false, err
	}
	stop := context.AfterFunc(request.Context(), func() { c.socket.Close() })
	defer stop()
	b := spareBuffers.Get().(*buffers)
	defer func() {
		b.in.Reset(nil)
		b.out.Reset(nil)
		spareBuffers.Put(b)
	}()

	b.out.Reset(c.stream)
	if err := errors.Join(request.Write(b.out), b.out.Flush()); err != nil {
		return nil, false, err
	}
	// The body is never closed, since that would read all of an oversized one. The socket is.
	wire := &io.LimitedReader{R: c.stream, N: maxHeader}
	b.in.Reset(wire)
	reply, err := http.ReadResponse(b.in, request) //nolint:bodyclose
	for err == nil && reply.StatusCode < http.StatusOK {
		reply, err = http.ReadResponse(b.in, request) //nolint:bodyclose
	}
	if err != nil {
		return nil, false, err
	}
	if reply.ContentLength > limit {
		return nil, false, errTooLarge
	}
	wire.N = 2*limit + maxHeader // With room for the chunks' headers.
	body := bodies.Get()
	defer bodies.Put(body)
	body.Grow(int(max(reply.ContentLength, 0)) + bytes.MinRead)
	if n, err := body.ReadFrom(io.LimitReader(reply.Body, limit+1)); err != nil {
		return nil, false, err
	} else if n > limit {
		return nil, false, errTooLarge
	}
	return &Response{reply.StatusCode, reply.Header, body.String()}, !reply.Close && b.in.Buffered() == 0 && stop(), nil
}

// explain gives an error of the network its kind.
func (c *Client) explain(ctx context.Context, doing string, err error) error {
	timeout, ok := errors.AsType[net.Error](err)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("%s %s: %w", doing, c.origin.Host, ctx.Err())
	case drivers.KindOf(err) != "":
		return err
	case errors.Is(err, errTooLarge):
		return fmt.Errorf("%s %s: %w (the limit is %d bytes)", doing, c.origin.Host, err, c.maxReply)
	case ok && timeout.Timeout():
		return drivers.Errorf(drivers.ErrTimedOut, "%s %s: no answer in time (the timeout is %v)", doing, c.origin.Host, c.timeout)
	}
	return drivers.Errorf(drivers.ErrUnreachable, "%s %s: %w", doing, c.origin.Host, err)
}
