// Package netconf drives any device that speaks NETCONF, by the RFCs and the IETF's models alone.
package netconf

import (
	"context"

	"saltgate/drivers"
	protocol "saltgate/drivers/transport/netconf"
	"saltgate/drivers/transport/sshdial"
	"saltgate/drivers/xmlreply"
)

// Platform is the driver of proxytype netconf.
var Platform = &drivers.Platform{Name: "netconf", Driver: (*Driver)(nil), ReadArgs: sshdial.ReadArgs, Open: open}

// Driver is a login to one device.
type Driver struct {
	protocol.Store
	// waiting holds what is loaded, on a device that has no candidate to hold it.
	waiting []edit
	// refused names the last change whose candidate the device would not commit.
	refused string
}

func open(ctx context.Context, s drivers.Settings, pins drivers.Pins) (drivers.Driver, error) {
	session, err := protocol.Open(ctx, s, pins, protocol.Port)
	if err != nil {
		return nil, err
	}
	d := &Driver{Store: protocol.Store{Session: session}}
	if d.Offers("writable-running") {
		d.Locks = append(d.Locks, protocol.Running)
	}
	if d.Offers(protocol.Candidate) {
		d.Locks = append(d.Locks, protocol.Candidate)
	}
	return d, nil
}

// Config is get_config. Each datastore that the device has comes as the XML that goes inside <config>.
func (d *Driver) Config(ctx context.Context, q drivers.ConfigQuery) (config drivers.Config, err error) {
	if q.Sanitized {
		return config, drivers.Errorf(drivers.ErrUnsupported, "which values are secret is not known for a NETCONF device, so it cannot be sanitized")
	}
	if q.Format != "xml" {
		if err := q.OnlyText(); err != nil {
			return config, err
		}
	}
	var parameters []string
	if q.Full {
		if !d.reportsDefaults() {
			return config, drivers.Errorf(drivers.ErrUnsupported, "the device does not offer with-defaults report-all, which full needs")
		}
		parameters = []string{withDefaults}
	}
	for _, part := range []struct {
		datastore string
		text      *string
	}{{protocol.Running, &config.Running}, {protocol.Candidate, &config.Candidate}, {protocol.Startup, &config.Startup}} {
		if q.Wants(part.datastore) && (part.datastore == protocol.Running || d.Offers(part.datastore)) {
			data, err := d.GetConfig(ctx, part.datastore, parameters...)
			if err != nil {
				return config, err
			}
			*part.text = xmlreply.FormatAll(data.Children)
		}
	}
	return config, nil
}
