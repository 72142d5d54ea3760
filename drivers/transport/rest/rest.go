// Package rest is the HTTP and HTTPS client of one device.
//
// It speaks HTTP/1.1 through net/http's request writer and response reader,
// but not through its Transport, which keeps two goroutines and two buffers for
// each idle connection. Here an idle client has no goroutine, and after half a
// minute no socket.
package rest

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/jsonreply"
	"saltgate/internal/secret"
)

// MaxReply is the largest body that is read, in bytes.
const MaxReply = 256 << 20

const (
	keepIdle = 30 * time.Second
	// warmFor is well below any server's time for closing an idle connection.
	warmFor      = time.Second / 2
	maxRedirects = 5
)

// Client sends requests to one origin, one at a time. Close may be called at any time.
type Client struct {
	origin            url.URL
	timeout           time.Duration
	tls               *tls.Config
	keepIdle, warmFor time.Duration
	maxReply          int64
	// transcript, if not nil, gets the bodies. Headers hold credentials, and stay out.
	transcript io.Writer

	mu     sync.Mutex
	conn   *conn
	idle   *time.Timer // Set only while conn waits for its next request.
	closed bool
	// keepsAlive is set once the device has answered twice on one connection.
	keepsAlive bool
}

// Request is one call.
type Request struct {
	Method string
	// Path starts with a slash, is already escaped, and may have a query.
	Path   string
	Header http.Header
	Body   []byte
	// ReadOnly marks a POST that changes nothing. Such a request, like a GET,
	// may use a kept connection, and is sent again if the device had closed
	// it. Any other is sent once, on a connection that is new or has just answered.
	ReadOnly bool
	// Confidential keeps the body out of the transcript, whose mask would miss a secret that has been escaped.
	Confidential bool
	// Patience is added to the settings' timeout, for a request known to be slow.
	Patience time.Duration
}

// Response is a whole reply.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// New returns a client for the settings' host, over "http" or "https". It connects on demand.
func New(scheme string, s drivers.Settings, pins drivers.Pins) (*Client, error) {
	c := &Client{origin: url.URL{Scheme: scheme}, timeout: s.Timeout, keepIdle: keepIdle, warmFor: warmFor, maxReply: MaxReply, transcript: s.Transcript}
	switch scheme {
	case "http":
		c.origin.Host = s.Address(80)
		return c, nil
	case "https":
		c.origin.Host = s.Address(443)
		var err error
		if c.tls, err = tlsConfig(s, c.origin.Host, pins); err != nil {
			return nil, err
		}
		return c, nil
	}
	return nil, drivers.Errorf(drivers.ErrUnsupported, "the transport must be http or https, not %q", scheme)
}

// SetLimits replaces the largest body that is read, and how long a connection
// is kept for the next request. Call it before the first.
func (c *Client) SetLimits(maxReply int64, keepIdle time.Duration) {
	c.maxReply, c.keepIdle = maxReply, keepIdle
}

// UnansweredError is the failure of a request that may have reached the device.
type UnansweredError struct{ error }

func (e UnansweredError) Unwrap() error { return e.error }

// BasicAuth returns a header with the settings' user and password, and the given type of content.
func BasicAuth(s drivers.Settings, contentType string) http.Header {
	r := http.Request{Header: http.Header{"Content-Type": {contentType}}}
	r.SetBasicAuth(s.User, s.Password.Reveal())
	return r.Header
}

// Do sends a request. Status 401 comes with ErrLoginRefused, and any other is
// the caller's to judge. A redirect is followed only within the device's origin.
func (c *Client) Do(ctx context.Context, r Request) (*Response, error) {
	target, err := c.origin.Parse(r.Path)
	if err != nil || !strings.HasPrefix(r.Path, "/") || !c.IsOrigin(target) {
		return nil, fmt.Errorf("%q is not a path on the device", r.Path)
	}
	for range maxRedirects + 1 {
		reply, err := c.exchange(ctx, r, target)
		if err != nil {
			return nil, err
		}
		if reply.Status == http.StatusUnauthorized {
			return reply, drivers.Errorf(drivers.ErrLoginRefused, "%s refused the credentials (HTTP 401)", c.origin.Host)
		}
		if !r.follows(reply) {
			return reply, nil
		}
		if target, err = target.Parse(reply.Header.Get("Location")); err != nil {
			return nil, fmt.Errorf("%s sent a bad redirect: %w", c.origin.Host, err)
		}
		if !c.IsOrigin(target) {
			return nil, fmt.Errorf("%s redirects to %s://%s, where its credentials are not sent; if that is the device, set the host, port and transport to match",
				&c.origin, target.Scheme, target.Host)
		}
	}
	return nil, fmt.Errorf("%s redirected more than %d times", c.origin.Host, maxRedirects)
}

func (r Request) repeatable() bool {
	return r.ReadOnly || r.Method == http.MethodGet || r.Method == http.MethodHead || r.Method == http.MethodOptions
}

// follows reports whether reply asks for the same request elsewhere. Only 307
// and 308 promise that a write was not carried out.
func (r Request) follows(reply *Response) bool {
	switch reply.Status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther:
		return r.repeatable() && reply.Header.Get("Location") != ""
	case http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return reply.Header.Get("Location") != ""
	}
	return false
}

// IsOrigin reports whether u has the device's scheme, host and port.
func (c *Client) IsOrigin(u *url.URL) bool {
	port := u.Port()
	if port == "" {
		port = "80"
		if u.Scheme == "https" {
			port = "443"
		}
	}
	return u.Scheme == c.origin.Scheme && strings.EqualFold(u.Hostname(), c.origin.Hostname()) && port == c.origin.Port()
}

func (c *Client) exchange(ctx context.Context, r Request, target *url.URL) (*Response, error) {
	for {
		request, err := http.NewRequestWithContext(ctx, r.Method, target.String(), bytes.NewReader(r.Body))
		if err != nil {
			return nil, err
		}
		if r.Header != nil {
			request.Header = r.Header
		}
		conn, kept, err := c.acquire(ctx, r.repeatable())
		if err != nil {
			return nil, err
		}
		if r.Confidential {
			c.record("%s %s %s\n", r.Method, target.Path, secret.Mask)
		} else {
			c.record("%s %s %s\n", r.Method, target.Path, r.Body)
		}
		reply, reusable, err := conn.roundTrip(request, c.timeout+r.Patience, c.maxReply)
		c.release(conn, reusable)
		if err == nil {
			c.record("%d %s\n", reply.Status, reply.Body)
			return reply, nil
		}
		if err = c.explain(ctx, "reading from", err); !kept || !r.repeatable() || drivers.KindOf(err) != drivers.ErrUnreachable {
			return nil, UnansweredError{err}
		}
	}
}

func (c *Client) record(format string, args ...any) {
	if c.transcript != nil {
		fmt.Fprintf(c.transcript, format, args...)
	}
}

// Alive is false once the client is closed.
func (c *Client) Alive() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.closed
}

// Close ends the request under way, if any, and refuses later ones.
func (c *Client) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	c.drop()
	return nil
}

// JSON parses the body, whatever the status, as a reply of the named API.
func (r *Response) JSON(api string) (jsonreply.Value, error) {
	v, err := jsonreply.Parse(r.Body)
	if err != nil && !errors.Is(err, jsonreply.ErrTooLarge) {
		err = r.Unexpected(api)
	}
	return v, err
}

// Unexpected describes a reply that is not of the API that the driver speaks.
func (r *Response) Unexpected(api string) error {
	text := fmt.Sprintf("expected %s, but got HTTP %d %.200q", api, r.Status, r.Body)
	switch r.Status {
	case http.StatusForbidden:
		return drivers.Errorf(drivers.ErrLoginRefused, "%s", text)
	case http.StatusGatewayTimeout:
		return drivers.Errorf(drivers.ErrTimedOut, "%s", text)
	}
	// Whatever answered says nothing of what the device did, just as if the line had dropped.
	return drivers.Errorf(drivers.ErrUnreachable, "%s", text)
}
