package snmp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"saltgate/drivers"
	"saltgate/drivers/transport/snmp"
)

// vtpVlanState lists a Cisco switch's VLANs.
const vtpVlanState = "1.3.6.1.4.1.9.9.46.1.3.1.1.2"

// MACTable reads Q-BRIDGE-MIB, or else BRIDGE-MIB. A VLAN that the agent does not tell is 0.
func (d *Driver) MACTable(ctx context.Context) ([]drivers.MACEntry, error) {
	return read(ctx, d.Agent, func(r *reader) (entries []drivers.MACEntry) {
		ports := r.ports()
		if entries = r.forwarding("dot1qTpFdb", ports, r.vlanOfDatabase()); entries != nil {
			return entries
		}
		vlans := r.ciscoVLANs()
		if vlans == nil || !d.hasContexts(ctx, vlans) {
			// This read also tells an agent that has no contexts from one that has gone down.
			entries = r.forwarding("dot1dTpFdb", ports, func(snmp.OID) int { return 0 })
			if vlans != nil {
				r.remark = "The agent answers in no VLAN's own context, so this is its default table, which on most Cisco switches holds VLAN 1 alone."
			} else if entries == nil {
				r.explainEmpty("BRIDGE-MIB", "dot1dBridge")
			}
			return entries
		}
		// Such a switch's own BRIDGE-MIB holds VLAN 1 alone.
		for _, vlan := range vlans {
			some, err := read(ctx, d.Agent.InVLAN(vlan), func(r *reader) []drivers.MACEntry {
				return r.forwarding("dot1dTpFdb", ports, func(snmp.OID) int { return vlan })
			})
			if err != nil {
				// The error's kind is dropped, since the device itself is up.
				r.fail(fmt.Errorf("this switch has a table for each VLAN, under the community with @%d or the context vlan-%[1]d, and that failed: %s; "+
					"snmp.table dot1dTpFdbTable gives the default VLAN's alone", vlan, err.Error()))
				return nil
			}
			entries = append(entries, some...)
		}
		return entries
	})
}

// hasContexts reports whether the agent knows any of a sample of the VLANs' contexts, even if only to refuse it.
// One that it does not know may cost a whole timeout, so they are asked at once.
func (d *Driver) hasContexts(ctx context.Context, vlans []int) bool {
	const sample = 8
	ctx, found := context.WithCancel(ctx)
	defer found()
	var asking sync.WaitGroup
	for some := range slices.Chunk(vlans, (len(vlans)+sample-1)/sample) {
		asking.Go(func() {
			_, err := snmp.With(ctx, d.Agent.InVLAN(some[0]), func(c *snmp.Client) (bool, error) { return c.Has(snmp.MustOID("dot1dBridge")) })
			if !errors.Is(err, drivers.ErrUnreachable) && !errors.Is(err, snmp.ErrNoContext) {
				found()
			}
		})
	}
	asking.Wait()
	return ctx.Err() != nil
}

func (r *reader) ciscoVLANs() (vlans []int) {
	if r.client.Narrowed() {
		return nil
	}
	const operational = 1
	for _, cell := range r.cells(vtpVlanState) {
		// 1002 to 1005 are for FDDI and Token Ring, and have no bridge.
		if len(cell.OID) == 2 && cell.Int(0) == operational && (cell.OID[1] < 1002 || cell.OID[1] > 1005) {
			vlans = append(vlans, int(cell.OID[1]))
		}
	}
	return vlans
}

// vlanOfDatabase returns what finds the VLAN of a row of dot1qTpFdbTable, whose index begins with a database's number.
func (r *reader) vlanOfDatabase() func(snmp.OID) int {
	vlans := map[int]int{}
	for _, cell := range r.cells("dot1qVlanFdbId") {
		if len(cell.OID) == 0 {
			r.badRow("dot1qVlanFdbId", cell.OID)
			break
		}
		database, vlan := cell.Int(0), int(cell.OID[len(cell.OID)-1])
		if other, shared := vlans[database]; shared && other != vlan || vlan > 4094 {
			vlan = 0
		}
		vlans[database] = vlan
	}
	return func(index snmp.OID) int {
		// Agents that give no mapping number each database as its VLAN.
		if len(vlans) == 0 && index[0] <= 4094 {
			return int(index[0])
		}
		return vlans[int(index[0])]
	}
}

// forwarding reads a table whose index ends in a MAC address.
func (r *reader) forwarding(table string, ports ports, vlan func(index snmp.OID) int) (entries []drivers.MACEntry) {
	const invalid, self, managed = 2, 4, 5
	cells := r.cells(table + "Port")
	if len(cells) == 0 {
		return nil
	}
	statuses, bridged := r.column(table+"Status"), r.column("dot1dBasePortIfIndex")
	for _, cell := range cells {
		octets, ok := octetsOf(cell.OID[max(len(cell.OID)-6, 0):])
		if !ok || len(octets) != 6 {
			r.badRow(table+"Port", cell.OID)
			return nil
		}
		status := statuses[cell.OID.String()].Int(0)
		if status == invalid {
			continue
		}
		e := drivers.MACEntry{
			MAC: snmp.Var{Value: string(octets)}.Hex(), VLAN: vlan(cell.OID), Static: status == self || status == managed, Active: true, Moves: -1, LastMove: -1,
		}
		if index, known := bridged[indexIn(cell)]; known && index.Int(0) > 0 {
			e.Interface = ports.name(indexIn(index))
		}
		entries = append(entries, e)
	}
	return entries
}
