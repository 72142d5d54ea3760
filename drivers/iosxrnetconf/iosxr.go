// Package iosxrnetconf drives Cisco IOS XR over NETCONF, with the requests and results of NAPALM's iosxr_netconf driver.
package iosxrnetconf

import (
	"context"
	"strings"
	"time"

	"saltgate/drivers"
	"saltgate/drivers/transport/netconf"
	"saltgate/drivers/transport/sshdial"
	"saltgate/drivers/xmlreply"
)

// Platform is the iosxr_netconf driver.
var Platform = &drivers.Platform{Name: "iosxr_netconf", Driver: (*Driver)(nil), ReadArgs: readArgs, Open: open}

// Driver is a login to one router.
type Driver struct {
	netconf.Store
	options options
	// native holds the namespaces of the router's own models, if it lists them.
	native map[string]bool
}

type options struct {
	// xml is config_encoding: xml, in place of the command line's text.
	xml bool
}

func readArgs(s *drivers.Settings, args *drivers.Args) {
	sshdial.ReadArgs(s, args)
	var encoding string
	args.Choice(&encoding, []string{"cli", "xml"}, "config_encoding")
	s.Options = options{xml: encoding == "xml"}
	// Each change takes the lock, and a host key is always checked.
	args.Accept("config_lock", "hostkey_verify")
}

const yangLibrary = "urn:ietf:params:xml:ns:yang:ietf-yang-library"

func open(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	session, err := netconf.Open(ctx, s, pins, netconf.Port)
	if err != nil {
		return nil, err
	}
	d := &Driver{options: drivers.OptionsOf[options](s), Store: netconf.Store{
		Session: session, Locks: []string{netconf.Candidate}, ShortestTimer: 30 * time.Second, LongestTimer: 65535 * time.Second,
	}}
	// Only XML needs the list, which has some thousand entries.
	if d.options.xml && d.Names(yangLibrary) {
		data, err := d.get(ctx, xmlreply.Nest(yangLibrary, "yang-library/module-set", xmlreply.Element("name", "XR-only"), in("module/namespace")))
		if err != nil {
			_ = d.Close()
			return nil, err
		}
		d.native = map[string]bool{}
		for _, namespace := range data.All("yang-library/module-set/module/namespace") {
			d.native[namespace.Text("")] = true
		}
	}
	return d, nil
}

// model is in for the top of one of Cisco's models.
func model(name, path string, inner ...string) string {
	return xmlreply.Nest("http://cisco.com/ns/yang/Cisco-IOS-XR-"+name, path, inner...)
}

// in puts XML inside the elements of a path.
func in(path string, inner ...string) string { return xmlreply.Nest("", path, inner...) }

// each selects the paths, which blanks separate.
func each(paths string) string {
	var selected strings.Builder
	for path := range strings.FieldsSeq(paths) {
		selected.WriteString(in(path))
	}
	return selected.String()
}

func (d *Driver) get(ctx context.Context, filter string) (*xmlreply.Node, error) {
	return d.Get(ctx, netconf.Subtree(filter))
}

// getSeveral reads several models at once. Its namespace is not NETCONF's own, but is the one that NAPALM sends.
func (d *Driver) getSeveral(ctx context.Context, filters ...string) (*xmlreply.Node, error) {
	return d.Data(ctx, xmlreply.Nest("urn:ietf:params:xml:ns:netconf:base:1.1", "get/filter", filters...))
}

func (d *Driver) getRunning(ctx context.Context, filter string) (*xmlreply.Node, error) {
	return d.GetConfig(ctx, netconf.Running, netconf.Subtree(filter))
}

// parsed gives a reply to parse, and fails if any of it could not be read.
func parsed[T any](parse func(*xmlreply.Node) T) func(*xmlreply.Node, error) (T, error) {
	return func(data *xmlreply.Node, err error) (result T, _ error) {
		if err != nil {
			return result, err
		}
		return parse(data), data.Err()
	}
}

func isTrue(n *xmlreply.Node, path string) bool { return n.Text(path) == "true" }

// address reads an address that a row cannot do without.
func address(n *xmlreply.Node, path string) string {
	n.Need(path)
	return n.IP(path)
}
