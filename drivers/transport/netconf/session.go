// Package netconf is a NETCONF client over SSH: go-netconf's session on our own RFC 6242 framing.
package netconf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	gonetconf "github.com/Juniper/go-netconf/netconf"

	"saltgate/drivers"
	"saltgate/drivers/transport/sshdial"
	"saltgate/drivers/xmlreply"
)

// Port is NETCONF's usual port.
const Port = 830

// Session is one NETCONF session. It is a drivers.Driver.
type Session struct {
	drivers.Driver
	// Timeout bounds each call.
	Timeout   time.Duration
	session   *gonetconf.Session
	transport *transport
}

// Open logs in and exchanges hellos.
func Open(ctx context.Context, s drivers.Settings, pins drivers.Pins, usualPort int) (*Session, error) {
	for pause := 200 * time.Millisecond; ; pause *= 4 {
		session, err := greet(ctx, s, pins, usualPort)
		if err != nil || !session.isNetconfd() {
			return session, err
		}
		if err = session.settle(ctx, pause); !Lost(err) {
			return session, nil
		}
		_ = session.Close()
		if !errors.Is(err, drivers.ErrTimedOut) || pause > 2*time.Second {
			return nil, err
		}
	}
}

func (s *Session) isNetconfd() bool { return s.Names("http://netconfcentral.org/ns/yuma-") }

// settle is for netconfd, which never answers a request that it reads together
// with the hello. A pause nearly always keeps them apart, and a harmless request shows whether it did.
func (s *Session) settle(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
	}
	usual := s.Timeout
	defer func() { s.Timeout = usual }()
	s.Timeout = min(cmp.Or(usual, drivers.DefaultTimeout), 15*pause)
	return s.Touch(ctx)
}

// Touch reads nothing, to show that the session works.
func (s *Session) Touch(ctx context.Context) error {
	_, err := s.GetConfig(ctx, Running, Subtree(""))
	return err
}

func greet(ctx context.Context, s drivers.Settings, pins drivers.Pins, usualPort int) (*Session, error) {
	stream, err := sshdial.Subsystem(ctx, s, pins, usualPort, "netconf")
	if err != nil {
		return nil, err
	}
	session := &Session{Driver: stream, Timeout: s.Timeout, transport: &transport{Closer: stream, framer: NewFramer(stream), transcript: s.Transcript}}
	if err := session.exchange(ctx, func() { session.session = gonetconf.NewSession(session.transport) }); err != nil {
		return nil, err
	}
	return session, nil
}

// exchange bounds some talk with the server. If that fails, the session is over.
func (s *Session) exchange(ctx context.Context, talk func()) error {
	watch := sshdial.Watch(ctx, s.Timeout, s.Driver)
	talk()
	if err := watch.Stop(); err != nil {
		return err
	}
	if s.transport.broken != nil {
		_ = s.Close()
		return drivers.Errorf(drivers.ErrUnreachable, "the NETCONF session was lost: %w", s.transport.broken)
	}
	return nil
}

// Capabilities returns those in the server's hello, which the caller must not change.
func (s *Session) Capabilities() []string { return s.session.ServerCapabilities }

// Offers reports whether the server has one of the standard capabilities, such as "candidate" or "validate:1.1".
func (s *Session) Offers(name string) bool {
	return slices.ContainsFunc(s.Capabilities(), func(capability string) bool {
		uri, _, _ := strings.Cut(capability, "?")
		return strings.Contains(uri+":", ":netconf:capability:"+name+":")
	})
}

// Names reports whether the hello names a YANG module by its namespace.
func (s *Session) Names(namespace string) bool {
	return slices.ContainsFunc(s.Capabilities(), func(capability string) bool { return strings.Contains(capability, namespace) })
}

// MendWith names the repair for a platform's known fault. It sees only replies that are not well-formed.
func (s *Session) MendWith(mend func(reply string) string) { s.transport.mend = mend }

// Call sends one operation, and returns the <rpc-reply>. An operation that is
// not one whole element is never sent. An rpc-error that is no mere warning
// is a *Refusal, of the kind ErrRejected, and the reply comes with it.
func (s *Session) Call(ctx context.Context, operation string) (*xmlreply.Node, error) {
	if _, err := xmlreply.Parse(operation); err != nil {
		return nil, fmt.Errorf("the request was not sent: %w", err)
	}
	if !s.transport.framer.Chunked && strings.Contains(operation, endOfMessage) {
		return nil, fmt.Errorf("the request was not sent: it holds %s, which would end a NETCONF 1.0 message", endOfMessage)
	}
	var failure error
	if err := s.exchange(ctx, func() { _, failure = s.session.Exec(gonetconf.RawMethod(operation)) }); err != nil {
		return nil, err
	}
	reply := s.transport.reply
	s.transport.reply = nil
	if failure != nil {
		return nil, failure
	}
	refusal := &Refusal{}
	for _, fault := range reply.All("//rpc-error") {
		if fault.Text("error-severity") != "warning" {
			refusal.Errors = append(refusal.Errors, Error{
				fault.Text("error-tag"), fault.Text("error-message"), fault.Text("error-path"), fault.Text("error-info/bad-element"),
			})
		}
	}
	if len(refusal.Errors) > 0 {
		return reply, refusal
	}
	return reply, nil
}

// Error is one rpc-error.
type Error struct {
	Tag, Message, Path string
	// BadElement is what the server could not take, if it says.
	BadElement string
}

// Refusal is the errors of one reply.
type Refusal struct{ Errors []Error }

func (r *Refusal) Error() string {
	messages := make([]string, len(r.Errors))
	for i, e := range r.Errors {
		messages[i] = cmp.Or(e.Message, e.Tag, "an error with no message")
		if where := strings.TrimSpace(e.Path + " " + e.BadElement); where != "" {
			messages[i] += " (at " + where + ")"
		}
	}
	return strings.Join(messages, "; ")
}

// Unwrap gives the error its kind.
func (*Refusal) Unwrap() error { return drivers.ErrRejected }
