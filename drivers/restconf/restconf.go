// Package restconf is the platform behind proxytype restconf: RFC 8040, in JSON.
package restconf

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/restapi"
)

// usualRoot is the root that paths are written with, whatever the device's is.
const usualRoot = "/restconf"

// Platform is the restconf driver.
var Platform = &drivers.Platform{Name: "restconf", Driver: (*Driver)(nil), ReadArgs: readArgs, Open: open}

type options struct {
	restapi.Options
	root string
}

func readArgs(s *drivers.Settings, args *drivers.Args) {
	var o options
	var host, transport string
	args.String(&host, "hostname", "host")
	args.Choice(&transport, []string{"https", "http"}, "transport")
	if address, err := netip.ParseAddr(host); err == nil && address.Is6() {
		host = "[" + host + "]"
	}
	if strings.Contains(host, "/") || !o.SetURL(s, cmp.Or(transport, "https")+"://"+host) {
		args.Refuse("hostname", "must be a name or address, with or without :port")
	}
	if args.String(&o.root, "root"); o.root != "" {
		o.root = "/" + strings.Trim(o.root, "/")
	}
	o.ReadLogin(s, args)
	s.Options = o
}

// Driver is the RESTCONF server of one device.
type Driver struct {
	*restapi.Driver
	// root is "" until it has been discovered.
	root string
}

func open(_ context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	o := drivers.OptionsOf[options](s)
	api, err := restapi.New(s, o.Options, pins, http.Header{
		// The second is the name that the drafts had.
		"Accept":       {"application/yang-data+json,application/yang.data+json"},
		"Content-Type": {"application/yang-data+json"},
	})
	return &Driver{api, o.root}, err
}

// Send implements restapi.API. A path that starts with restconf/ goes below the device's own root.
func (d *Driver) Send(ctx context.Context, r restapi.Request) (*restapi.Reply, error) {
	reply, err := d.send(ctx, r)
	// RFC 8040 lets 401 also mean that a good account may not touch this resource.
	if reply != nil && errors.Is(err, drivers.ErrLoginRefused) && d.Probe(ctx) == nil {
		return reply, nil
	}
	return reply, err
}

func (d *Driver) send(ctx context.Context, r restapi.Request) (*restapi.Reply, error) {
	root, err := d.discover(ctx)
	if err != nil {
		return nil, err
	}
	path := "/" + strings.TrimPrefix(r.Path, "/")
	if isBelow(path, usualRoot) && !isBelow(path, root) {
		r.Path = strings.TrimSuffix(root, "/") + path[len(usualRoot):]
	}
	return d.Driver.Send(ctx, r)
}

func isBelow(path, root string) bool {
	rest, ok := strings.CutPrefix(path, root)
	return ok && (rest == "" || rest[0] == '/' || rest[0] == '?')
}

// discover returns the root that the device names (RFC 8040, section 3.1), or else the usual one.
func (d *Driver) discover(ctx context.Context) (string, error) {
	if d.root != "" {
		return d.root, nil
	}
	reply, err := d.Driver.Send(ctx, restapi.Request{
		Method: http.MethodGet, Path: "/.well-known/host-meta", Header: http.Header{"Accept": {"application/xrd+xml"}},
	})
	switch {
	case drivers.KindOf(err) != "" || ctx.Err() != nil:
		return "", cmp.Or(err, ctx.Err())
	case err != nil || reply.Status >= http.StatusInternalServerError || reply.Status == http.StatusTooManyRequests:
		return usualRoot, nil //nolint:nilerr // Its web server sent us elsewhere or is not ready, so we ask again next time.
	}
	d.root = cmp.Or(rootIn(reply.Body), usualRoot)
	return d.root, nil
}

// rootIn reads a host-meta document. Only the link's path counts: its host may be one behind a NAT.
func rootIn(document string) string {
	var xrd struct {
		Link []struct {
			Rel  string `xml:"rel,attr"`
			Href string `xml:"href,attr"`
		}
	}
	_ = xml.Unmarshal([]byte(document), &xrd) // Many devices have no such document, and answer with a page.
	for _, link := range xrd.Link {
		if u, err := url.Parse(link.Href); err == nil && link.Rel == "restconf" {
			return "/" + strings.Trim(u.EscapedPath(), "/")
		}
	}
	return ""
}

// Probe implements drivers.Prober, with the request that Salt's proxy makes.
func (d *Driver) Probe(ctx context.Context) error {
	const leaf = "yang-library-version"
	reply, err := d.send(ctx, restapi.Request{Method: http.MethodGet, Path: usualRoot + "/" + leaf})
	if err != nil || reply.Busy() {
		return err
	}
	if err = reply.Err(); err == nil && !strings.Contains(reply.Body, leaf) {
		err = fmt.Errorf("the reply has no %s", leaf)
	}
	if err != nil {
		return drivers.Errorf(drivers.ErrUnreachable, "no RESTCONF server answers: %w", err)
	}
	return nil
}

// Absent reports whether a reply to a GET says that there is no data at its path.
func Absent(r *restapi.Reply) bool {
	switch r.Status {
	case http.StatusNoContent, http.StatusNotFound:
		// A page comes from the web server in front, as when RESTCONF is off.
		return !r.IsPage()
	case http.StatusBadRequest, http.StatusConflict:
		faults := r.Faults()
		return len(faults) > 0 && (faults[0].Tag == "data-missing" || faults[0].Tag == "invalid-value")
	}
	return false
}
