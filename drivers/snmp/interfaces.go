package snmp

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"saltgate/drivers"
	"saltgate/drivers/netparse"
	"saltgate/drivers/transport/snmp"
)

type port struct{ index, name string }

// ports are the interfaces, with the one name that every getter gives each.
type ports struct {
	all     []port
	byIndex map[string]string
	// byLabel finds a name from an ifName or ifDescr. It is "" for one that several share.
	byLabel map[string]string
}

// name is the index itself for an interface that IF-MIB leaves out.
func (p ports) name(index string) string { return cmp.Or(p.byIndex[index], index) }

func (r *reader) ports() ports {
	descriptions, names := r.column("ifDescr"), r.column("ifName")
	rows := r.column("ifIndex")
	maps.Copy(rows, descriptions)
	maps.Copy(rows, names)
	p, taken := ports{byIndex: map[string]string{}, byLabel: map[string]string{}}, map[string]bool{}
	for _, index := range slices.SortedFunc(maps.Keys(rows), netparse.CompareNatural) {
		short, long := text(names[index]), text(descriptions[index])
		name := cmp.Or(short, long, index)
		// NAPALM spells Cisco's names out.
		if abbreviates(short, long) {
			name = long
		}
		for taken[name] {
			name += "#" + index
		}
		taken[name], p.byIndex[index], p.all = true, name, append(p.all, port{index, name})
		for _, label := range []string{short, long} {
			if other, shared := p.byLabel[label]; label == "" || shared && other != name {
				p.byLabel[label] = ""
			} else {
				p.byLabel[label] = name
			}
		}
	}
	return p
}

// abbreviates reports whether short is to long as Vl10 is to Vlan10.
func abbreviates(short, long string) bool {
	stem, number := netparse.SplitInterface(short)
	kind, longNumber := netparse.SplitInterface(long)
	return stem != "" && number != "" && number == longNumber && strings.HasPrefix(kind, stem) && !strings.Contains(long, " ")
}

// eachPort makes a table of all interfaces.
func eachPort[V any](r *reader, describe func(index string) V) (table drivers.Table[string, V]) {
	for _, p := range r.ports().all {
		table.Set(p.name, describe(p.index))
	}
	if table.Len() == 0 {
		r.explainEmpty("IF-MIB", "interfaces")
	}
	return table
}

// Interfaces reads ifTable and ifXTable.
func (d *Driver) Interfaces(ctx context.Context) (drivers.Table[string, drivers.Interface], error) {
	return read(ctx, d.Agent, func(r *reader) drivers.Table[string, drivers.Interface] {
		const up = 1
		admin, oper, changed := r.column("ifAdminStatus"), r.column("ifOperStatus"), r.column("ifLastChange")
		mtu, address, alias := r.column("ifMtu"), r.column("ifPhysAddress"), r.column("ifAlias")
		bits, megabits := r.column("ifSpeed"), r.column("ifHighSpeed")
		uptime := r.get("sysUpTime.0")[0].Int(0)
		return eachPort(r, func(index string) drivers.Interface {
			i := drivers.Interface{
				IsUp: oper[index].Int(0) == up, IsEnabled: admin[index].Int(0) == up, Description: text(alias[index]), LastFlapped: -1,
				MTU: mtu[index].Int(0), Speed: float64(bits[index].Int(0)) / 1e6, MACAddress: mac(address[index]),
			}
			// ifSpeed is the finer of the two, and ends at 4.29 Gbit/s.
			if high := megabits[index].Int(0); high > 4294 || i.Speed == 0 {
				i.Speed = float64(high)
			}
			if at := changed[index].Int(0); at > 0 && at <= uptime {
				i.LastFlapped = float64(uptime-at) / 100
			}
			return i
		})
	})
}

// mac is "" for an address of any other length.
func mac(v snmp.Var) string {
	if len(v.Octets()) != 6 {
		return ""
	}
	return v.Hex()
}

// InterfacesCounters takes each counter's 64-bit form where the interface has it.
func (d *Driver) InterfacesCounters(ctx context.Context) (drivers.Table[string, drivers.InterfaceCounters], error) {
	return read(ctx, d.Agent, func(r *reader) drivers.Table[string, drivers.InterfaceCounters] {
		columns := map[string]column{}
		at := func(name, index string) snmp.Var {
			if columns[name] == nil {
				columns[name] = r.column(name)
			}
			return columns[name][index]
		}
		return eachPort(r, func(index string) drivers.InterfaceCounters {
			narrow := func(name string) int { return at("if"+name, index).Int(-1) }
			wide := func(name string) int {
				if v := at("ifHC"+name, index); v.Value != nil {
					return v.Int(-1)
				}
				return narrow(name)
			}
			return drivers.InterfaceCounters{
				TxOctets: wide("OutOctets"), RxOctets: wide("InOctets"),
				TxUnicastPackets: wide("OutUcastPkts"), RxUnicastPackets: wide("InUcastPkts"),
				TxMulticastPackets: wide("OutMulticastPkts"), RxMulticastPackets: wide("InMulticastPkts"),
				TxBroadcastPackets: wide("OutBroadcastPkts"), RxBroadcastPackets: wide("InBroadcastPkts"),
				TxDiscards: narrow("OutDiscards"), RxDiscards: narrow("InDiscards"), TxErrors: narrow("OutErrors"), RxErrors: narrow("InErrors"),
			}
		})
	})
}

// indexIn reads a value that is an index into another table.
func indexIn(v snmp.Var) string { return strconv.Itoa(v.Int(0)) }
