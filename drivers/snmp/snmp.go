// Package snmp is the platform of a device that speaks only SNMP. Its getters read the standard MIBs.
package snmp

import (
	"context"
	"errors"
	"fmt"

	"saltgate/drivers"
	"saltgate/drivers/transport/snmp"
)

// Platform is proxytype: snmp. Its Settings.Options are an snmp.Agent.
var Platform = &drivers.Platform{
	Name:   "snmp",
	Driver: (*Driver)(nil),
	Open: func(_ context.Context, s drivers.Settings, _ drivers.Pins) (drivers.Driver, error) {
		agent := drivers.OptionsOf[snmp.Agent](s)
		if agent.Host == "" {
			return nil, drivers.Errorf(drivers.ErrUnsupported, "snmp is no NAPALM driver; use proxytype: snmp")
		}
		return &Driver{agent}, nil
	},
}

// Driver holds nothing but settings. Each call has a socket of its own.
type Driver struct{ Agent snmp.Agent }

// Alive is always true.
func (*Driver) Alive() bool { return true }

// Close has nothing to close.
func (*Driver) Close() error { return nil }

// Probe asks for one value. An agent that says that it has none has answered too.
func (d *Driver) Probe(ctx context.Context) error {
	_, err := read(ctx, d.Agent, func(r *reader) []snmp.Var { return r.system("sysObjectID.0") })
	return err
}

// reader keeps its first error and then reads nothing more, so that a getter checks once, at the end.
type reader struct {
	client *snmp.Client
	err    error
	// remark goes with the result.
	remark string
}

func read[R any](ctx context.Context, agent snmp.Agent, work func(*reader) R) (R, error) {
	return snmp.With(ctx, agent, func(c *snmp.Client) (none R, _ error) {
		r := &reader{client: c}
		if result := work(r); r.err == nil {
			if r.remark != "" {
				drivers.Remark(ctx, r.remark)
			}
			return result, nil
		}
		return none, r.err
	})
}

// get returns a Var for each name, whatever happens.
func (r *reader) get(names ...string) (vars []snmp.Var) {
	oids := make([]snmp.OID, len(names))
	for i, name := range names {
		oids[i] = snmp.MustOID(name)
	}
	if r.err == nil {
		vars, r.err = r.client.Get(oids...)
	}
	if r.err != nil {
		return make([]snmp.Var, len(names))
	}
	return vars
}

// system is get for the system group. Credentials that may not read even that are of no use.
func (r *reader) system(names ...string) []snmp.Var {
	vars := r.get(names...)
	if errors.Is(r.err, snmp.ErrNoAccess) {
		r.err = drivers.Errorf(drivers.ErrLoginRefused, "%w", r.err)
	}
	return vars
}

// cells returns a column's values, each with its index in place of its OID.
func (r *reader) cells(name string) (cells []snmp.Var) {
	root := snmp.MustOID(name)
	if r.err == nil {
		cells, r.err = r.client.Walk(root)
	}
	for i := range cells {
		cells[i].OID = cells[i].OID[len(root):]
	}
	return cells
}

// column holds a column's values by index. One that is not there is Absent.
type column map[string]snmp.Var

func (r *reader) column(name string) column {
	cells := r.cells(name)
	c := make(column, len(cells))
	for _, cell := range cells {
		c[cell.OID.String()] = cell
	}
	return c
}

// explainEmpty tells the caller if a table is empty because the agent shows nothing at all below root.
func (r *reader) explainEmpty(mib string, root string) {
	var has bool
	if r.err == nil {
		has, r.err = r.client.Has(snmp.MustOID(root))
	}
	if !has {
		r.remark = "There is nothing to report: the agent does not have " + mib + ", or hides it from this community or user."
	}
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// badRow fails the getter, since leaving the row out would pass a shorter table off as the whole one.
func (r *reader) badRow(name string, index snmp.OID) {
	r.fail(fmt.Errorf("the agent's row %s.%s does not have the form that its MIB gives", name, index))
}

// octetsOf reads the part of an index that is an address.
func octetsOf(index snmp.OID) (octets []byte, ok bool) {
	for _, arc := range index {
		if arc > 0xff {
			return nil, false
		}
		octets = append(octets, byte(arc))
	}
	return octets, true
}
