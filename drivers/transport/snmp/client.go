package snmp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gosnmp/gosnmp"

	"saltgate/drivers"
)

// getBatch is how many OIDs one request asks for.
const getBatch = 24

// Client is one operation's socket. It is for one goroutine, and ends with the context that it was made with.
type Client struct {
	Agent
	ctx    context.Context
	lib    *gosnmp.GoSNMP
	conn   *watchedConn
	limits limits
	// answered is set once the agent has taken the credentials.
	answered bool
}

// With runs work with a client, and leaves no socket behind. A v3 client finds
// the agent's engine and its time afresh, so neither can go stale between operations.
func With[R any](ctx context.Context, agent Agent, work func(*Client) (R, error)) (result R, err error) {
	c := &Client{Agent: agent, ctx: ctx, limits: walkLimits}
	if err := c.connect(); err != nil {
		return result, err
	}
	defer func() { c.conn.release() }()
	return work(c)
}

// watchedConn keeps what gosnmp does not tell: the last datagram, and why none came.
type watchedConn struct {
	net.Conn
	stop func() bool
	last []byte
	err  error
}

func (w *watchedConn) Read(buffer []byte) (n int, err error) {
	if n, w.err = w.Conn.Read(buffer); w.err == nil {
		w.last = append(w.last[:0], buffer[:n]...)
	}
	return n, w.err
}

func (w *watchedConn) Write(datagram []byte) (n int, err error) {
	n, w.err = w.Conn.Write(datagram)
	return n, w.err
}

func (w *watchedConn) release() {
	w.stop()
	_ = w.Close()
}

func (c *Client) connect() error {
	lib := c.library()
	lib.Target, lib.Port, lib.Context, lib.Timeout = c.Host, uint16(c.Port), c.ctx, c.Timeout
	if err := lib.Connect(); err != nil {
		return drivers.Errorf(drivers.ErrUnreachable, "%s: %w", c.Address(), err)
	}
	if c.conn != nil {
		c.conn.release()
	}
	// gosnmp does not look at its context while it waits.
	socket := lib.Conn
	c.conn = &watchedConn{Conn: socket, stop: context.AfterFunc(c.ctx, func() { _ = socket.Close() })}
	c.lib, lib.Conn, lib.Context = lib, c.conn, context.Background()
	return nil
}

type request func(*gosnmp.GoSNMP) (*gosnmp.SnmpPacket, error)

// The reports of RFC 3414 and RFC 3413 that an agent sends instead of an answer.
const (
	reportLevel   = ".1.3.6.1.6.3.15.1.1.1.0"
	reportTime    = ".1.3.6.1.6.3.15.1.1.2.0"
	reportUser    = ".1.3.6.1.6.3.15.1.1.3.0"
	reportEngine  = ".1.3.6.1.6.3.15.1.1.4.0"
	reportDigest  = ".1.3.6.1.6.3.15.1.1.5.0"
	reportDecrypt = ".1.3.6.1.6.3.15.1.1.6.0"
	reportContext = ".1.3.6.1.6.3.12.1.5.0"
)

var refusals = map[string]string{
	reportLevel:   "the user does not have this security level; check auth_protocol and priv_protocol",
	reportUser:    "it does not know the user; check username",
	reportDigest:  "the signature is wrong; check auth_protocol and auth_password",
	reportDecrypt: "it cannot decrypt the request; check priv_protocol and priv_password",
}

// ErrNoContext is in the error for a v3 context that the agent says that it does not have.
var ErrNoContext = errors.New("it does not know the context; check context")

var errEngine = errors.New("the agent does not accept the engine id or time that it gave")

// exchange sends a request, and again up to retries times while no reply comes.
func (c *Client) exchange(retries int, send request) (*gosnmp.SnmpPacket, error) {
	reply, err := c.attempt(retries, send)
	// The agent has restarted, and says that it did not act on the request.
	if errors.Is(err, errEngine) {
		if err = c.connect(); err == nil {
			reply, err = c.attempt(retries, send)
		}
	}
	return reply, err
}

func (c *Client) attempt(retries int, send request) (*gosnmp.SnmpPacket, error) {
	c.lib.Retries, c.lib.Timeout = retries, c.Timeout/time.Duration(retries+1)
	c.conn.last, c.conn.err = c.conn.last[:0], nil
	reply, err := send(c.lib)
	if err == nil && reply.PDUType == gosnmp.GetResponse {
		c.answered = true
		return reply, nil
	}
	if c.ctx.Err() != nil {
		return nil, context.Cause(c.ctx)
	}
	if c.conn.err != nil {
		return nil, c.silence(c.conn.err)
	}
	// Most reports are not signed, so gosnmp throws them away.
	if reply == nil || reply.PDUType != gosnmp.Report {
		reply = peek(c.conn.last)
	}
	if reply.PDUType == gosnmp.Report && len(reply.Variables) > 0 {
		switch name := reply.Variables[0].Name; {
		case name == reportTime || name == reportEngine:
			return nil, errEngine
		case name == reportContext:
			return nil, drivers.Errorf(drivers.ErrLoginRefused, "the agent refuses the request: %w", ErrNoContext)
		case refusals[name] != "":
			return nil, drivers.Errorf(drivers.ErrLoginRefused, "the agent refuses the request: %s", refusals[name])
		default:
			return nil, drivers.Errorf(drivers.ErrRejected, "the agent refuses the request with the report %.80s", name)
		}
	}
	if err == nil {
		err = errors.New("it is not a response")
	}
	return nil, fmt.Errorf("the agent's reply cannot be read: %.200s", err.Error())
}

// silence explains a socket's error.
func (c *Client) silence(cause error) error {
	if timeout, ok := errors.AsType[net.Error](cause); !ok || !timeout.Timeout() {
		if errors.Is(cause, syscall.EMSGSIZE) {
			return drivers.Errorf(drivers.ErrUnsupported, "the request is too large for a datagram")
		}
		return drivers.Errorf(drivers.ErrUnreachable, "no agent can be reached at %s: %w", c.Address(), cause)
	}
	if c.answered {
		return drivers.Errorf(drivers.ErrTimedOut, "the agent stopped answering, for %s; if it is slow, raise timeout or lower max_repetitions", c.Timeout)
	}
	ignored := "community or version"
	if c.Version == "3" {
		ignored = "priv_password, priv_protocol or context"
	}
	return drivers.Errorf(drivers.ErrUnreachable, "no answer from %s within %s: the agent is down, or ignores a wrong %s", c.Address(), c.Timeout, ignored)
}

// peek decodes as much of a datagram as needs no key, and checks nothing.
func peek(datagram []byte) (packet *gosnmp.SnmpPacket) {
	defer func() {
		if recover() != nil {
			packet = &gosnmp.SnmpPacket{}
		}
	}()
	packet, err := new(gosnmp.GoSNMP).SnmpDecodePacket(slices.Clone(datagram))
	if err != nil {
		packet.PDUType, packet.Variables = 0, nil
	}
	return packet
}

// ErrNoAccess is in the error for a request that the agent's access rules forbid.
var ErrNoAccess = errors.New("check what the community or user is allowed, and at which security level")

// refused is the error for a response's error status.
func refused(reply *gosnmp.SnmpPacket, asked ...OID) error {
	status := reply.Error.String()
	status = strings.ToLower(status[:1]) + status[1:]
	if i := int(reply.ErrorIndex) - 1; i >= 0 && i < len(asked) {
		status += " for " + asked[i].Name()
	}
	if reply.Error == gosnmp.NoAccess || reply.Error == gosnmp.AuthorizationError {
		return drivers.Errorf(drivers.ErrRejected, "the agent answered %s; %w", status, ErrNoAccess)
	}
	return drivers.Errorf(drivers.ErrRejected, "the agent answered %s", status)
}

// Get returns a Var for each OID, in order. One that the agent lacks is Absent.
func (c *Client) Get(oids ...OID) ([]Var, error) {
	vars := make([]Var, 0, len(oids))
	for batch := range slices.Chunk(oids, getBatch) {
		got, err := c.get(batch)
		if err != nil {
			return nil, err
		}
		vars = append(vars, got...)
	}
	return vars, nil
}

func (c *Client) get(oids []OID) ([]Var, error) {
	names := make([]string, len(oids))
	for i, oid := range oids {
		names[i] = oid.wire()
	}
	reply, err := c.exchange(c.Retries, func(lib *gosnmp.GoSNMP) (*gosnmp.SnmpPacket, error) { return lib.Get(names) })
	switch {
	case err != nil:
		return nil, err
	// In v1, one missing object fails the whole request.
	case len(oids) > 1 && (reply.Error == gosnmp.TooBig || reply.Error == gosnmp.NoSuchName):
		first, err := c.get(oids[:len(oids)/2])
		if err != nil {
			return nil, err
		}
		second, err := c.get(oids[len(oids)/2:])
		return append(first, second...), err
	case reply.Error == gosnmp.NoSuchName:
		return []Var{{OID: oids[0]}}, nil
	case reply.Error != gosnmp.NoError:
		return nil, refused(reply, oids...)
	case !slices.EqualFunc(reply.Variables, names, func(pdu gosnmp.SnmpPDU, name string) bool { return pdu.Name == "."+name }):
		return nil, errors.New("the agent answered with other OIDs than were asked for")
	}
	vars := make([]Var, len(oids))
	for i, pdu := range reply.Variables {
		if vars[i], err = varOf(pdu); err != nil {
			return nil, err
		}
	}
	return vars, nil
}

// Set writes all the values in one request, which the agent takes whole or not
// at all. It is sent once, since a write may be an action such as a restart.
func (c *Client) Set(first Var, more ...Var) error {
	var pdus []gosnmp.SnmpPDU
	var oids []OID
	for _, v := range append([]Var{first}, more...) {
		pdus, oids = append(pdus, v.pdu()), append(oids, v.OID)
	}
	if c.ctx.Err() != nil {
		return context.Cause(c.ctx)
	}
	reply, err := c.exchange(0, func(lib *gosnmp.GoSNMP) (*gosnmp.SnmpPacket, error) { return lib.Set(pdus) })
	switch kind := drivers.KindOf(err); {
	case kind == drivers.ErrLoginRefused || kind == drivers.ErrRejected || kind == drivers.ErrUnsupported:
		return err
	case err != nil:
		return drivers.Errorf(drivers.ErrOutcomeUnknown, "the write was sent and may have been applied, so read the value back: %s", err.Error())
	case reply.Error == gosnmp.UndoFailed:
		return drivers.Errorf(drivers.ErrOutcomeUnknown, "part of the write may have been applied: %s", refused(reply, oids...).Error())
	case reply.Error != gosnmp.NoError:
		return refused(reply, oids...)
	}
	return nil
}
