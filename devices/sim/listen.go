package sim

import (
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// acceptPause is the wait after a failed accept, as when out of file descriptors.
const acceptPause = 100 * time.Millisecond

func (d *Device) listen(protocol Protocol, port int) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.listeners[protocol] == nil {
		serve, err := d.server(protocol)
		if err != nil {
			return 0, err
		}
		l, err := net.Listen("tcp4", net.JoinHostPort(Host, strconv.Itoa(port)))
		if err != nil {
			return 0, fmt.Errorf("simulated device %s: %w", d.Name, err)
		}
		d.listeners[protocol] = l
		d.serving.Go(func() { serve(&listener{l, d}) })
	}
	return d.listeners[protocol].Addr().(*net.TCPAddr).Port, nil
}

func (d *Device) server(protocol Protocol) (func(*listener), error) {
	switch protocol {
	case SSH:
		return func(l *listener) { l.serveEach(d.serveSSH) }, nil
	case Telnet:
		if _, ok := d.machine.(Shell); ok {
			return func(l *listener) { l.serveEach(d.serveTelnet) }, nil
		}
	case HTTP, HTTPS:
		if serve := d.httpServer(protocol); serve != nil {
			return serve, nil
		}
	}
	return nil, fmt.Errorf("the simulated %s does not speak %q", d.Personality.Name, protocol)
}

// listener yields the connections that the device lets in.
type listener struct {
	net.Listener
	device *Device
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		socket, err := l.Listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		if err != nil {
			time.Sleep(acceptPause)
			continue
		}
		if c := l.device.admit(socket); c != nil {
			return c, nil
		}
		socket.Close()
	}
}

func (l *listener) serveEach(serve func(*conn)) {
	for {
		c, err := l.Accept()
		if err != nil {
			return
		}
		l.device.serving.Go(func() {
			defer c.Close()
			serve(c.(*conn))
		})
	}
}

func (d *Device) admit(socket net.Conn) *conn {
	d.mu.Lock()
	lockOut := d.lockOut
	d.mu.Unlock()
	if lockOut != "" && strings.Contains(d.Running(), lockOut) {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.down || d.closed {
		return nil
	}
	c := &conn{Conn: socket, device: d, closed: make(chan struct{})}
	d.conns[c] = struct{}{}
	return c
}

// conn is a connection that the device can delay and drop.
type conn struct {
	net.Conn
	device   *Device
	lastRead atomic.Int64
	closing  sync.Once
	closed   chan struct{}
}

func (c *conn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.lastRead.Store(time.Now().UnixNano())
	}
	return n, err
}

func (c *conn) Write(p []byte) (int, error) {
	if latency := c.device.latency.Load(); latency > 0 {
		select {
		case <-time.After(time.Until(time.Unix(0, c.lastRead.Load()+latency))):
		case <-c.closed:
		}
	}
	return c.Conn.Write(p)
}

func (c *conn) Close() error {
	c.closing.Do(func() {
		close(c.closed)
		c.device.mu.Lock()
		defer c.device.mu.Unlock()
		delete(c.device.conns, c)
	})
	return c.Conn.Close()
}

// Session is one login, shell, subsystem or HTTP request.
type Session struct {
	Device *Device

	conn *conn
	// hang returns when the client has given up.
	hang func()
}

// Do is how a machine takes a command: it logs it, applies the faults, and
// runs effect under the device's lock. On ErrRefused, answer with the
// platform's error. On ErrDropped, return. A Terminal calls Do by itself.
func (s *Session) Do(command string, effect func()) error {
	select {
	case <-s.conn.closed:
		return ErrDropped
	default:
	}
	fault := s.Device.receive(command)
	if fault.Action == Refuse {
		return ErrRefused
	}
	if fault.Action == "" || fault.After {
		s.Device.Locked(effect)
	}
	if fault.Action == "" {
		return nil
	}
	if fault.Action == Hang {
		s.hang()
	}
	s.conn.Close()
	return ErrDropped
}

// Stream is a session that carries bytes: an exec request or a subsystem.
type Stream struct {
	*Session
	io.ReadWriter
}

func (d *Device) newStream(c *conn, rw io.ReadWriter) *Stream {
	hang := func() { _, _ = io.Copy(io.Discard, rw) }
	return &Stream{&Session{Device: d, conn: c, hang: hang}, rw}
}
