// Package junos is Juniper's Junos over NETCONF, with the RPCs that NAPALM and PyEZ send.
package junos

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"saltgate/drivers"
	"saltgate/drivers/netmiko"
	"saltgate/drivers/transport/netconf"
	"saltgate/drivers/xmlreply"
)

// Platform is the junos driver.
var Platform = &drivers.Platform{Name: "junos", Driver: (*Driver)(nil), ReadArgs: readArgs, Open: open}

// NAPALM asks for the NETCONF subsystem on the port of SSH.
const usualPort = 22

type node = xmlreply.Node

// Driver is one NETCONF session with a Junos device.
type Driver struct {
	netmiko.Side
	session *netconf.Session
	options options
	timeout time.Duration
	// locked and private say that the session has the exclusive lock, or a private candidate.
	locked, private bool
	known           lastingFacts
}

func open(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	session, err := netconf.Open(ctx, s, pins, usualPort)
	if err != nil {
		return nil, err
	}
	session.MendWith(closeEngines)
	d := &Driver{session: session, options: drivers.OptionsOf[options](s), timeout: s.Timeout}
	sshPort := d.options.sshPort
	if sshPort == 0 && s.Port != netconf.Port { // That one serves only NETCONF.
		sshPort = s.Port
	}
	d.Side = netmiko.NewSide(s, pins, "juniper_junos", sshPort)
	if d.options.keepLock {
		// Somebody else's lock is no reason to stop reading. The next change asks again.
		if err := d.lockExclusive(ctx); err != nil && !refused(err) {
			return nil, errors.Join(err, d.Close())
		}
	}
	return d, nil
}

// Alive implements drivers.Driver.
func (d *Driver) Alive() bool { return d.session.Alive() }

// Close implements drivers.Driver. Junos then frees the session's lock, and drops what was loaded under it.
func (d *Driver) Close() error { return d.session.Close() }

// Manner is what one of Salt's junos functions asks of every step of its job.
type Manner struct {
	// Timeout, if set, replaces the wait for each reply.
	Timeout time.Duration
	// Private makes a change in a private candidate instead of locking the shared one.
	Private bool
}

type mannerKey struct{}

// With returns a context under which the driver works in that manner.
func With(ctx context.Context, m Manner) context.Context {
	return context.WithValue(ctx, mannerKey{}, m)
}

func mannerOf(ctx context.Context) Manner {
	m, _ := ctx.Value(mannerKey{}).(Manner)
	return m
}

// call returns the whole <rpc-reply>, also with a refusal.
func (d *Driver) call(ctx context.Context, rpc string) (*node, error) {
	if !utf8.ValidString(rpc) || strings.ContainsFunc(rpc, func(r rune) bool { return !xmlreply.Allows(r) }) {
		return nil, errors.New("the request was not sent: it holds a control character or bytes that are not UTF-8, which XML cannot carry")
	}
	if d.session.Timeout = mannerOf(ctx).Timeout; d.session.Timeout == 0 {
		d.session.Timeout = d.timeout
	}
	reply, err := d.session.Call(ctx, rpc)
	// Some daemons answer with Junos's own <xnm:error> instead of an <rpc-error>.
	for _, path := range []string{"error", "*/error", "commit-results//error"} {
		if fault := reply.Find(path); err == nil && fault.Has("message") && (path != "*/error" || fault.Prefix() == "xnm") {
			err = &netconf.Refusal{Errors: []netconf.Error{{Message: fault.Text("message"), Path: fault.Text("edit-path"), BadElement: fault.Text("token")}}}
		}
	}
	return reply, err
}

// RPC sends one operation and returns the first element of the answer, or the
// <rpc-reply> itself if it holds none.
func (d *Driver) RPC(ctx context.Context, rpc string) (*xmlreply.Node, error) {
	reply, err := d.call(ctx, rpc)
	if err != nil {
		return nil, err
	}
	return bodyOf(reply), nil
}

func bodyOf(reply *node) *node {
	for _, child := range reply.All("*") {
		if child.Name != "rpc-error" && child.Name != "warning" {
			return child
		}
	}
	return reply
}

// read sends an RPC and parses the answer.
func read[T any](ctx context.Context, d *Driver, rpc string, parse func(*node) T) (result T, err error) {
	body, err := d.RPC(ctx, rpc)
	if err != nil {
		return result, err
	}
	return parse(body), body.Err()
}

// rows returns the elements at a path, from each member of a cluster that answered.
func rows(body *node, path string) []*node {
	if body != nil && body.Name == "multi-routing-engine-results" {
		path = "multi-routing-engine-item/*/" + path
	}
	return body.All(path)
}

// configuration reads the part of the configuration at a path, with inner inside its last element.
func (d *Driver) configuration(ctx context.Context, path, inner string) (*node, error) {
	steps := strings.Split("configuration/"+path, "/")
	for i := len(steps) - 1; i >= 0; i-- {
		inner = wrap(steps[i], "", inner)
	}
	return d.RPC(ctx, wrap("get-configuration", d.options.configAttrs, inner))
}

// readConfigured parses the elements at a path of the configuration.
func readConfigured[T any](ctx context.Context, d *Driver, path string, parse func([]*node) T) (result T, err error) {
	config, err := d.configuration(ctx, path, "")
	if err != nil {
		return result, err
	}
	return parse(config.All(path)), config.Err()
}

// wrap returns an element around XML.
func wrap(name, attrs, inner string) string {
	if inner == "" {
		return "<" + name + attrs + "/>"
	}
	return "<" + name + attrs + ">" + inner + "</" + name + ">"
}

// textEscaper keeps line ends and quotes as they are, so that a transcript can be masked line by line.
var textEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")

// element returns an element that holds text.
func element(name, text string) string {
	return "<" + name + ">" + textEscaper.Replace(text) + "</" + name + ">"
}

func attr(name, text string) string { return fmt.Sprintf(` %s="%s"`, name, xmlreply.Escape(text)) }

func seconds(n *node, missing int) int { return intOr(n.Attr("seconds"), missing) }

func texts(n *node, path string) (found []string) {
	for _, item := range n.All(path) {
		if text := item.Text(""); text != "" {
			found = append(found, text)
		}
	}
	return found
}

func refused(err error) bool { return errors.Is(err, drivers.ErrRejected) }

// lacking reports whether a refusal means that the device has no such feature, and not that we may not ask.
func lacking(err error) bool {
	return refused(err) && !strings.Contains(strings.ToLower(err.Error()), "permission denied")
}
