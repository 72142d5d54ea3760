// Package restapi is the platform behind proxytype rest: any HTTP API that speaks JSON.
package restapi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/transport/rest"
)

// MaxReply is the largest body that is read, in bytes.
const MaxReply = 64 << 20

const (
	// keepIdle lets the requests of one job share a connection.
	keepIdle = time.Second
	// maxTries bounds the requests to a device that keeps asking for a wait.
	maxTries = 4
	// maxWait bounds a Retry-After, so that a mistaken one cannot silence a device for good.
	maxWait = time.Hour
)

// Platform is the rest driver.
var Platform = &drivers.Platform{
	Name: "rest", Driver: (*Driver)(nil), ReadArgs: readArgs,
	Open: func(_ context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
		return New(s, drivers.OptionsOf[Options](s), pins, http.Header{"Accept": {"application/json"}, "Content-Type": {"application/json"}})
	},
}

// API is a driver that takes HTTP requests.
type API interface {
	// Send returns the device's reply, whatever its status. A refused login
	// has both a reply and an error. A write that was sent and not answered is
	// ErrOutcomeUnknown.
	Send(ctx context.Context, r Request) (*Reply, error)
}

// Driver is the API of one device.
type Driver struct {
	client  *rest.Client
	options Options
	timeout time.Duration
	// usual are the headers that a request may replace, unlike those of its credentials.
	usual       http.Header
	credentials credentials
	// notBefore is when the device's last Retry-After runs out.
	notBefore time.Time
}

// New returns a driver that has not yet contacted its device.
func New(s drivers.Settings, o Options, pins drivers.Pins, usual http.Header) (*Driver, error) {
	d := &Driver{options: o, timeout: s.Timeout, usual: usual, credentials: o.credentials(s)}
	if s.Transcript != nil {
		s.Transcript = scrubbed{s.Transcript, d.credentials}
	}
	var err error
	if d.client, err = rest.New(o.Scheme, s, pins); err != nil {
		return nil, err
	}
	d.client.SetLimits(MaxReply, keepIdle)
	return d, nil
}

// Alive implements drivers.Driver.
func (d *Driver) Alive() bool { return d.client.Alive() }

// Close implements drivers.Driver.
func (d *Driver) Close() error { return d.client.Close() }

// Probe implements drivers.Prober. With no ping_path, even a 404 shows that the API is there.
func (d *Driver) Probe(ctx context.Context) error {
	reply, err := d.Send(ctx, Request{Method: http.MethodGet, Path: d.options.pingPath})
	switch {
	case err != nil:
		return err
	case reply.Busy() || reply.OK():
		return nil
	case d.options.pingPath != "" || reply.Status >= http.StatusBadGateway:
		return drivers.Errorf(drivers.ErrUnreachable, "%w", reply.Err())
	}
	return nil
}

// Send implements API.
func (d *Driver) Send(ctx context.Context, r Request) (*Reply, error) {
	path, err := d.locate(r)
	if err != nil {
		return nil, err
	}
	header := d.usual.Clone()
	maps.Copy(header, d.credentials.header)
	for name, values := range r.Header {
		if isCredential(name) && d.credentials.header[name] != nil {
			return nil, drivers.Errorf(drivers.ErrUnsupported, "the header %s is set by the pillar, and a call cannot replace it", name)
		}
		header[name] = values
	}
	request := rest.Request{Method: r.Method, Path: path, Header: header, Body: r.Body, Confidential: r.Body != nil}
	patience := time.Now().Add(d.timeout)
	for try := 1; ; try++ {
		if err := d.await(ctx, patience); err != nil {
			return nil, err
		}
		response, err := d.client.Do(ctx, request)
		if response == nil {
			if _, sent := errors.AsType[rest.UnansweredError](err); sent && !r.Reads() {
				err = drivers.Errorf(drivers.ErrOutcomeUnknown, "it is not known whether the %s took effect, and it was not sent again: %w", r.Method, err)
			}
			return nil, err
		}
		reply := d.newReply(r, response)
		if !reply.Busy() {
			return reply, err
		}
		d.notBefore = time.Now().Add(min(reply.retryAfter, maxWait))
		if !r.idempotent() || try == maxTries || d.notBefore.After(patience) {
			return reply, nil
		}
	}
}

// await waits out the device's last Retry-After, if that ends in time.
func (d *Driver) await(ctx context.Context, patience time.Time) error {
	wait := time.Until(d.notBefore)
	if wait <= 0 {
		return nil
	}
	if d.notBefore.After(patience) {
		return fmt.Errorf("the device asked for no requests until %s (Retry-After), so none was sent", d.notBefore.Format(time.DateTime))
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// retryAfter reads a number of seconds or a date. It returns -1 if there is neither.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(text, 10, 32); err == nil || errors.Is(err, strconv.ErrRange) {
		return time.Duration(seconds) * time.Second
	}
	until, err := http.ParseTime(text)
	if err != nil {
		return -1
	}
	now, _ := http.ParseTime(header.Get("Date")) // The device's clock may be far from ours.
	return max(until.Sub(cmp.Or(now, time.Now())), 0)
}
