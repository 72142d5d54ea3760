package sshdial

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"sync"

	"golang.org/x/crypto/ssh"

	"saltgate/drivers"
)

// MaxReply is the most that a device may answer to one command, in bytes.
const MaxReply = 128 << 20

// Stream is a shell or a subsystem, with the connection that it runs on. When
// either ends, so does the other. Bound its reads and writes with Watch.
type Stream struct {
	*Client
	io.ReadWriter
}

// Shell logs in and starts a command line on a terminal 511 columns wide.
func Shell(ctx context.Context, s drivers.Settings, pins drivers.Pins) (*Stream, error) {
	terminal := struct {
		Name                         string
		Columns, Rows, Width, Height uint32
		Modes                        string
	}{Name: "vt100", Columns: 511, Rows: 1000, Modes: "\x00"}
	return openStream(ctx, s, pins, Port, "a shell", request{"pty-req", ssh.Marshal(terminal)}, request{"shell", nil})
}

// Subsystem logs in and starts a subsystem, such as netconf.
func Subsystem(ctx context.Context, s drivers.Settings, pins drivers.Pins, usualPort int, name string) (*Stream, error) {
	return openStream(ctx, s, pins, usualPort, "the "+name+" subsystem", textRequest("subsystem", name))
}

// Program logs in and starts a command, with no terminal. Its standard error is not read.
func Program(ctx context.Context, s drivers.Settings, pins drivers.Pins, command string) (*Stream, error) {
	return openStream(ctx, s, pins, Port, command, textRequest("exec", command))
}

type request struct {
	name    string
	payload []byte
}

func textRequest(name, text string) request {
	return request{name, ssh.Marshal(struct{ Text string }{text})}
}

func openStream(ctx context.Context, s drivers.Settings, pins drivers.Pins, usualPort int, what string, setup ...request) (*Stream, error) {
	c, err := Dial(ctx, s, pins, usualPort)
	if err != nil {
		return nil, err
	}
	watch := Watch(ctx, s.Timeout, c)
	channel, err := c.session(func(requests <-chan *ssh.Request) { c.lifeline <- requests }, setup...)
	if err = cmp.Or(watch.Stop(), err); err != nil {
		_ = c.Close()
		return nil, drivers.Errorf(lostOr(err), "starting %s on %s: %w", what, c.address, err)
	}
	return &Stream{c, channel}, nil
}

func lostOr(err error) drivers.Kind { return cmp.Or(drivers.KindOf(err), drivers.ErrUnreachable) }

// session opens a channel, gives its requests to drain, and sets it up.
func (c *Client) session(drain func(<-chan *ssh.Request), setup ...request) (ssh.Channel, error) {
	channel, requests, err := c.conn.OpenChannel("session", nil)
	if err != nil {
		return nil, err
	}
	drain(requests)
	for _, r := range setup {
		granted, err := channel.SendRequest(r.name, true, r.payload)
		if err == nil && !granted {
			err = drivers.Errorf(drivers.ErrRejected, "the device refused the SSH request %q", r.name)
		}
		if err != nil {
			_ = channel.Close()
			return nil, err
		}
	}
	return channel, nil
}

// Result is what a command printed, and how it ended.
type Result struct {
	Stdout, Stderr []byte
	// Status is -1 if the command was killed by Signal, or the device gave none.
	Status int
	Signal string
}

// Exec runs one command on a channel of its own, with stdin, which may be nil,
// as its input. A status other than 0 is no error. The command is given up,
// and the connection closed, after Settings.Timeout.
func (c *Client) Exec(ctx context.Context, command string, stdin []byte) (Result, error) {
	watch := Watch(ctx, c.timeout, c)
	result, err := c.exec(command, stdin)
	if err = cmp.Or(watch.Stop(), err); err != nil {
		_ = c.Close()
		return Result{}, drivers.Errorf(lostOr(err), "running a command on %s: %w", c.address, err)
	}
	return result, nil
}

func (c *Client) exec(command string, stdin []byte) (Result, error) {
	result := Result{Status: -1}
	var running sync.WaitGroup
	channel, err := c.session(func(requests <-chan *ssh.Request) {
		running.Go(func() { result.readExit(requests) })
	}, textRequest("exec", command))
	if err != nil {
		return Result{}, err
	}
	running.Go(func() {
		_, _ = channel.Write(stdin) // A command need not read its input.
		_ = channel.CloseWrite()
	})
	var errStderr error
	running.Go(func() { result.Stderr, errStderr = c.readAll(channel.Stderr()) })
	result.Stdout, err = c.readAll(channel)
	running.Wait()
	if err == nil && errStderr == nil && result.Status < 0 && result.Signal == "" {
		// Output that was cut off with the connection must not pass for the whole.
		_, _, err = c.conn.SendRequest("keepalive@openssh.com", true, nil)
	}
	return result, errors.Join(err, errStderr)
}

func (r *Result) readExit(requests <-chan *ssh.Request) {
	for request := range requests {
		var exit struct{ Status uint32 }
		var killed struct {
			Signal string
			Rest   []byte `ssh:"rest"`
		}
		switch {
		case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &exit) == nil:
			r.Status = int(exit.Status)
		case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &killed) == nil:
			r.Signal = killed.Signal
		}
		_ = request.Reply(false, nil)
	}
}

func (c *Client) readAll(r io.Reader) ([]byte, error) {
	var all bytes.Buffer
	n, err := io.Copy(&all, io.LimitReader(r, MaxReply+1))
	if n > MaxReply {
		_ = c.Close()
		return nil, fmt.Errorf("its output is over the limit of %d MB", MaxReply>>20)
	}
	return all.Bytes(), err
}

// tunnel is a connection through a jump host. x/crypto/ssh wants a net.Conn,
// and the first hop's socket stands in for all but the reading and writing.
type tunnel struct {
	net.Conn
	channel ssh.Channel
}

func (t tunnel) Read(p []byte) (int, error)  { return t.channel.Read(p) }
func (t tunnel) Write(p []byte) (int, error) { return t.channel.Write(p) }

// forward has the jump host connect to address.
func (c *Client) forward(address string) (net.Conn, error) {
	host, portText, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(portText, 10, 16)
	if err != nil {
		return nil, fmt.Errorf("%q is not a port", portText)
	}
	channel, requests, err := c.conn.OpenChannel("direct-tcpip", ssh.Marshal(struct {
		Host       string
		Port       uint32
		Origin     string
		OriginPort uint32
	}{host, uint32(port), "127.0.0.1", 0}))
	if err != nil {
		return nil, drivers.Errorf(drivers.ErrUnreachable, "Cannot connect to %s from the jump host %s: %w", address, c.address, err)
	}
	// The device's connection closes the shared socket once it has read all that the tunnel holds.
	go ssh.DiscardRequests(requests)
	return tunnel{c.socket, channel}, nil
}
