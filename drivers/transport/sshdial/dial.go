// Package sshdial logs in to a device over SSH and opens channels to it: a
// shell, a subsystem, single commands and SCP. Its errors have the kinds of
// package drivers.
//
// An idle connection sends nothing but TCP keepalives, and holds one goroutine
// besides those of x/crypto/ssh.
package sshdial

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"saltgate/drivers"
)

// Port is SSH's usual port.
const Port = 22

// defaultConnectTimeout is netmiko's wait for a TCP connection.
const defaultConnectTimeout = 10 * time.Second

// Client is one SSH login. It is a drivers.Driver.
type Client struct {
	conn    ssh.Conn
	address string
	timeout time.Duration
	// socket is the connection to the first hop. Closing it ends all the others.
	socket net.Conn
	closed atomic.Bool
	// lifeline hands the goroutine the requests of a channel whose end is the session's end.
	lifeline chan (<-chan *ssh.Request)
}

// Dial logs in, through any jump hosts. usualPort applies if neither the
// settings nor their ssh_config_file name one. The context bounds the login only.
func Dial(ctx context.Context, s drivers.Settings, pins drivers.Pins, usualPort int) (*Client, error) {
	hops, err := route(s, usualPort)
	if err != nil {
		return nil, err
	}
	socket, err := DialTCP(ctx, s, hops[0].address)
	if err != nil {
		return nil, hops[0].describe(err)
	}
	var client *Client
	var at hop
	watch := Watch(ctx, s.Timeout, socket)
	for _, at = range hops {
		if client, err = at.login(s, pins, socket, client); err != nil {
			break
		}
	}
	if cut := watch.Stop(); cut != nil {
		err = drivers.Errorf(drivers.KindOf(cut), "logging in to %s: %w", at.address, cut)
	}
	if err != nil {
		_ = socket.Close()
		return nil, at.describe(err)
	}
	return client, nil
}

// DialTCP connects with TCP keepalive on, which notices a dead peer within 90 seconds.
func DialTCP(ctx context.Context, s drivers.Settings, address string) (*net.TCPConn, error) {
	dialer := net.Dialer{
		Timeout:         cmp.Or(s.SSH.ConnectTimeout, min(defaultConnectTimeout, cmp.Or(s.Timeout, drivers.DefaultTimeout))),
		KeepAliveConfig: net.KeepAliveConfig{Enable: true, Idle: time.Minute, Interval: 10 * time.Second, Count: 3},
	}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, drivers.Errorf(drivers.ErrUnreachable, "Cannot connect to %s: %w", address, err)
	}
	return conn.(*net.TCPConn), nil
}

// login shakes hands with the hop, on the socket or else through the hop before it.
func (h hop) login(s drivers.Settings, pins drivers.Pins, socket *net.TCPConn, before *Client) (*Client, error) {
	var wire net.Conn = &readAhead{TCPConn: socket}
	if before != nil {
		var err error
		if wire, err = before.forward(h.address); err != nil {
			return nil, err
		}
	}
	auth, err := newAuthenticator(s, h)
	if err != nil {
		return nil, err
	}
	defer auth.close()
	trust := hostTrust{s.SSH, pins, h.address}
	config := &ssh.ClientConfig{User: h.user, Auth: auth.methods(), HostKeyCallback: trust.check}
	setAlgorithms(config, s.SSH.OldAlgorithms, trust.keyTypes())
	conn, channels, requests, err := ssh.NewClientConn(wire, h.address, config)
	if err != nil {
		return nil, h.loginError(s, err)
	}
	c := &Client{conn: conn, address: h.address, timeout: s.Timeout, socket: socket, lifeline: make(chan (<-chan *ssh.Request), 1)}
	go c.serve(channels, requests)
	return c, nil
}

func (h hop) loginError(s drivers.Settings, err error) error {
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		return algorithmError(h.address, mismatch, s.SSH.OldAlgorithms)
	}
	if ours, ok := errors.AsType[localError](err); ok {
		return ours.error
	}
	// x/crypto/ssh has no error type for a refusal.
	text := s.Scrub(strings.TrimPrefix(err.Error(), "ssh: handshake failed: "))
	if slices.ContainsFunc([]string{"authenticat", "password", "denied"}, func(word string) bool {
		return strings.Contains(strings.ToLower(err.Error()), word)
	}) {
		return drivers.Errorf(drivers.ErrLoginRefused, "%s refused the login of %q: %s", h.address, h.user, text)
	}
	return drivers.Errorf(drivers.ErrUnreachable, "Cannot connect to %s: %s", h.address, text)
}

// localError marks an error of ours on its way through x/crypto/ssh.
type localError struct{ error }

// serve turns down whatever the peer asks for, until the connection or its lifeline ends.
func (c *Client) serve(channels <-chan ssh.NewChannel, requests <-chan *ssh.Request) {
	var lifeline <-chan *ssh.Request
	for channels != nil || requests != nil || lifeline != nil {
		select {
		case lifeline = <-c.lifeline:
		case offer, ok := <-channels:
			if ok {
				_ = offer.Reject(ssh.Prohibited, "")
			} else {
				channels = nil
			}
		case request, ok := <-requests:
			c.decline(request, ok, &requests)
		case request, ok := <-lifeline:
			c.decline(request, ok, &lifeline)
		}
	}
}

func (c *Client) decline(request *ssh.Request, open bool, from *<-chan *ssh.Request) {
	if open {
		_ = request.Reply(false, nil)
		if request.Type == "hostkeys-00@openssh.com" {
			// OpenSSH holds back its next packet until this one is acknowledged, which takes 40 ms unless we send something.
			_, _, _ = c.conn.SendRequest("keepalive@openssh.com", false, nil)
		}
		return
	}
	*from = nil
	_ = c.Close()
}

// Alive is false once either side has closed the connection.
func (c *Client) Alive() bool { return !c.closed.Load() }

// Close drops the connection at once.
func (c *Client) Close() error {
	if !c.closed.Swap(true) {
		_ = c.socket.Close() // The peer may have been first, and nothing is left to do about it.
	}
	return nil
}
